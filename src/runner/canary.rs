//! The small requests that ask about the route rather than about a schema.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::provider::Request;
use crate::schema::Schema;
use crate::spec::{Message, Mode, prompt};

/// The smallest request in a mode. JSON mode insists on the word JSON.
pub fn canary(mode: Mode, max_tokens: u32) -> Request {
    request(
        mode,
        json!({"type": "boolean"}),
        "Reply in JSON.",
        max_tokens,
    )
}

/// A request whose only valid reply cannot be guessed from the prompt.
pub fn route_check(mode: Mode) -> Request {
    request(
        mode,
        json!({"type": "string", "enum": ["k7q"]}),
        prompt::GREETING,
        64,
    )
}

fn request(mode: Mode, ok: Value, prompt: &str, max_tokens: u32) -> Request {
    let schema = json!({"type": "object", "properties": {"ok": ok}, "required": ["ok"], "additionalProperties": false});
    Request {
        mode,
        schema: Schema::new(schema).ok().map(Arc::new),
        messages: vec![Message::user(prompt)],
        max_tokens,
    }
}
