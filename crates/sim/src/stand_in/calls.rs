//! Which tool the stand-in calls, if any.
//!
//! The application runs whatever is called, with made-up arguments. So a tool is called only if the
//! request forces that very call, the user has named the tool, or it is a framework's output tool.

use std::sync::LazyLock;

use regex::Regex;
use schemaprobe_core::request::recorded::allowed_tools;
use schemaprobe_core::request::{Declarations, Declared, Message, Role, ToolUse};
use schemaprobe_core::source::{self, Source};
use serde::{Deserialize, Deserializer};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OutputTool {
    #[serde(default, deserialize_with = "pattern")]
    name: Option<Regex>,
    #[serde(default, deserialize_with = "pattern")]
    description: Option<Regex>,
}

fn pattern<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Regex>, D::Error> {
    let regex = Regex::new(&String::deserialize(from)?);
    regex.map(Some).map_err(serde::de::Error::custom)
}

static OUTPUT_TOOLS: LazyLock<Vec<OutputTool>> = LazyLock::new(|| {
    let source = Source::decode("output_tools.yaml", include_bytes!("output_tools.yaml"));
    let rows = source.and_then(|source| source::parse(&source));
    serde_json::from_value(rows.expect("the table is tested")).expect("the table is tested")
});

pub enum Choice<'a> {
    Call(&'a Declared),
    Answer,
    /// The request wants a call of one of these tools, and none of them may be called.
    Withheld(Vec<&'a str>),
}

/// `named` are the tools that the user lets it call. Each is called once, so that an agent's loop ends.
pub fn choose<'a>(request: &'a Declarations, messages: &[Message], named: &[String]) -> Choice<'a> {
    let is_required = match &request.tool_use {
        ToolUse::None => return Choice::Answer,
        ToolUse::Named(name) => return request.tool(name).map_or(Choice::Answer, Choice::Call),
        other => *other == ToolUse::Required,
    };
    let allowed = (request.recorded.as_ref()).and_then(|own| allowed_tools(&own.body));
    let offered =
        Vec::from_iter(request.tools.iter().filter(|tool| {
            (allowed.as_ref()).is_none_or(|names| names.contains(&tool.name.as_str()))
        }));
    let asked = messages.iter().rposition(|own| own.role == Role::User);
    let this_turn = &messages[asked.unwrap_or(0)..];

    let find = |name: &String| offered.iter().copied().find(|tool| tool.name == *name);
    let mut named = named.iter().filter_map(find);
    let unused = named.clone().find(|tool| !may_have_called(messages, tool));
    let output = offered.iter().copied().find(|tool| is_output_tool(tool));
    let tool = match (is_required, &offered[..]) {
        (true, [only]) => Some(*only),
        // The last tool that the user names is taken to be the one that ends each turn.
        (true, _) => (unused.or(output))
            .or((named.next_back()).filter(|tool| !may_have_called(this_turn, tool))),
        (false, _) => unused.or(output.filter(|tool| !may_have_called(this_turn, tool))),
    };
    match tool {
        Some(tool) => Choice::Call(tool),
        None if is_required && !offered.is_empty() => {
            Choice::Withheld(offered.iter().map(|tool| tool.name.as_str()).collect())
        }
        None => Choice::Answer,
    }
}

/// When the provider keeps the conversation, a result comes without its call, which may have been any.
fn may_have_called(messages: &[Message], tool: &Declared) -> bool {
    let mut calls = messages.iter().flat_map(Message::made).peekable();
    match calls.peek() {
        Some(_) => calls.any(|call| call.name == tool.name),
        None => messages.iter().any(|own| own.role == Role::Tool),
    }
}

fn is_output_tool(tool: &Declared) -> bool {
    let fits =
        |pattern: &Option<Regex>, text| pattern.as_ref().is_none_or(|own| own.is_match(text));
    let description = tool.description.as_deref().unwrap_or_default();
    (OUTPUT_TOOLS.iter())
        .any(|row| fits(&row.name, &tool.name) && fits(&row.description, description))
}
