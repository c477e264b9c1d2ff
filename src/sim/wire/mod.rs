//! The protocols that the simulator speaks, one to a file. They decide nothing about the reply.

mod chat;
mod ollama;

use serde_json::Value;

use super::exchange::{BYTES_PER_TOKEN, Completion, Message, Refusal, SimRequest};
pub use chat::CHAT;

const PROTOCOLS: [&Protocol; 2] = [&CHAT, &ollama::OLLAMA];

/// A long text comes in larger pieces, so that its envelopes cannot outgrow a client's size limit.
const MOST_PIECES: usize = 256;

pub struct Protocol {
    /// How its path ends. What comes before is the client's base URL.
    route: &'static str,
    pub read: fn(&Value) -> Result<SimRequest<'_>, Refusal>,
    pub reply: fn(&SimRequest, &Completion) -> Value,
    /// Breaks a whole reply into events, if the request asks for a stream.
    pub stream: fn(request: &Value, reply: &Value) -> Option<String>,
    pub stream_type: &'static str,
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

/// A string of a reply as a stream brings it: a token at a time, cut between characters.
fn pieces(text: &Value) -> impl Iterator<Item = &str> {
    let mut rest = text.as_str().unwrap_or_default();
    let size = rest.len().div_ceil(MOST_PIECES).max(BYTES_PER_TOKEN);
    std::iter::from_fn(move || {
        let piece;
        (piece, rest) = rest.split_at(rest.ceil_char_boundary(size));
        (!piece.is_empty()).then_some(piece)
    })
}

fn tools(request: &Value) -> &[Value] {
    request["tools"].as_array().map_or(&[], Vec::as_slice)
}
