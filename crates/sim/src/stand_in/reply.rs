//! The text of the stand-in's reply: the arguments of a call, a value for the format, or prose.

use schemaprobe_core::request::{Declarations, Message, Mode, Role};
use schemaprobe_core::source::{excerpt, json};
use serde_json::{Value, json};

use super::calls::Choice;
use super::value::fitting;

const PROSE: &str = "This is a made-up reply from schemaprobe capture.";
const NO_CALL: &str =
    "This is a made-up reply from schemaprobe capture, which may call none of these tools.";

pub fn text(
    request: &Declarations,
    messages: &[Message],
    choice: &Choice,
) -> Result<String, String> {
    let declared = match choice {
        Choice::Call(tool) => Some(*tool),
        Choice::Answer => request.format.as_deref(),
        // A loop that waits for a call would ask for ever, so its second request gets an error.
        Choice::Withheld(_) if messages.iter().any(|own| own.content.contains(NO_CALL)) => {
            return Err(
                "it requires a call again, and --call-tool names no tool that is left".into(),
            );
        }
        Choice::Withheld(_) => return Ok(NO_CALL.into()),
    };
    let is_json = (request.recorded.as_ref()).is_some_and(|own| own.mode == Mode::JsonObject);
    let value = match declared {
        Some(declared) => fitting(declared.schema.value()).ok_or_else(|| {
            format!(
                "no value was found that fits the schema of `{}`",
                excerpt(&declared.name, 80)
            )
        })?,
        None => match schema_in(messages).as_ref().and_then(fitting) {
            Some(value) => value,
            None if is_json => json!({}),
            None => return Ok(PROSE.into()),
        },
    };
    Ok(value.to_string())
}

/// With no format, frameworks put the schema in the prompt.
fn schema_in(messages: &[Message]) -> Option<Value> {
    let prompts = messages
        .iter()
        .filter(|own| matches!(own.role, Role::System | Role::User));
    let mut objects = prompts.flat_map(|message| json::objects_in(&message.content));
    objects.find(|value| value["properties"].is_object())
}
