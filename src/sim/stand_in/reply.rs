//! Whether the stand-in calls a tool or answers. It calls one once, so that an agent's loop ends.

use serde_json::{Value, json};

use super::value::fitting;
use crate::input::{excerpt, json};
use crate::spec::{Declarations, Declared, Message, Mode, Role, ToolUse};

const PROSE: &str = "This is a made-up reply from schemaprobe capture.";
/// How frameworks begin the name of a tool that takes the final answer.
const ANSWER_TOOLS: [&str; 3] = ["final_result", "final_answer", "final_output"];

/// The tool to call, if any, and the text of its arguments or of the answer.
pub fn to(request: &Declarations) -> Result<(Option<&str>, String), String> {
    let recorded = request.recorded.as_ref();
    let messages = recorded.map_or(&[][..], |own| &own.messages);
    let tool = tool_to_call(request, messages);
    let text = match tool.or(request.format.as_deref()) {
        Some(declared) => fitting(declared.schema.value()).ok_or_else(|| {
            format!(
                "no value was found that fits the schema of `{}`",
                excerpt(&declared.name, 80)
            )
        })?,
        None => match schema_in(messages).as_ref().and_then(fitting) {
            Some(value) => value,
            None if recorded.is_some_and(|own| own.mode == Mode::JsonObject) => json!({}),
            None => return Ok((None, PROSE.into())),
        },
    };
    Ok((tool.map(|tool| tool.name.as_str()), text.to_string()))
}

fn tool_to_call<'a>(request: &'a Declarations, messages: &[Message]) -> Option<&'a Declared> {
    let has_called = messages
        .iter()
        .any(|own| own.role == Role::Tool || !own.made().is_empty());
    let is_new = |tool: &&Declared| {
        (messages.iter().flat_map(Message::made)).all(|call| call.name != tool.name)
    };
    let is_answer = |tool: &&Declared| {
        ANSWER_TOOLS
            .iter()
            .any(|start| tool.name.starts_with(start))
    };
    let tools = || request.tools.iter();
    match &request.tool_use {
        ToolUse::None => None,
        ToolUse::Named(name) => request.tool(name),
        _ if !has_called => tools().find(|tool| !is_answer(tool)).or(tools().next()),
        ToolUse::Auto => tools().filter(is_answer).find(is_new),
        // The loop must then have a tool that ends it, and that is usually listed last.
        ToolUse::Required => (tools().find(is_answer))
            .or(tools().rfind(is_new))
            .or(tools().next_back()),
    }
}

/// With no format, frameworks put the schema in the prompt.
fn schema_in(messages: &[Message]) -> Option<Value> {
    let prompts = messages
        .iter()
        .filter(|own| matches!(own.role, Role::System | Role::User));
    let mut objects = prompts.flat_map(|message| json::objects_in(&message.content));
    objects.find(|value| value["properties"].is_object())
}
