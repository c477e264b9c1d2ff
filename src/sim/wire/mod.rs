//! The protocols that the simulator speaks, one to a file. They decide nothing about the reply.

mod chat;
mod ollama;

use serde_json::Value;

use super::exchange::{Ask, Completion, Message, Refusal};
pub use chat::CHAT;

const PROTOCOLS: [&Protocol; 2] = [&CHAT, &ollama::OLLAMA];

pub struct Protocol {
    /// How its path ends. What comes before is the client's base URL.
    route: &'static str,
    pub read: fn(&Value) -> Result<Ask<'_>, Refusal>,
    pub reply: fn(&Completion) -> Value,
    pub refuse: fn(&Refusal) -> Value,
}

pub fn protocol(path: &str) -> Option<&'static Protocol> {
    PROTOCOLS
        .into_iter()
        .find(|protocol| path.ends_with(protocol.route))
}

/// Reads `messages`, whose content is a string or a list of text parts.
fn messages(request: &Value) -> Result<Vec<Message<'_>>, Refusal> {
    let listed = request["messages"]
        .as_array()
        .filter(|list| !list.is_empty());
    listed
        .and_then(|list| list.iter().map(message).collect())
        .ok_or_else(|| Refusal::invalid(None, "'messages' must list messages, each with a role."))
}

fn message(message: &Value) -> Option<Message<'_>> {
    let text = match &message["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    let role = message["role"].as_str()?;
    Some(Message { role, text })
}

/// Turns down a parameter that changes the shape of the reply, rather than answer in the wrong one.
fn unsupported(parameter: &str) -> Refusal {
    let message = format!("Unsupported parameter: '{parameter}' is not supported with this model.");
    Refusal::invalid(Some("unsupported_parameter"), message)
}

fn has_tools(request: &Value) -> bool {
    request["tools"]
        .as_array()
        .is_some_and(|tools| !tools.is_empty())
}
