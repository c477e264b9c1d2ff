//! Ollama's native chat.

use serde_json::{Value, json};

use super::{Protocol, messages, pieces, tools};
use crate::sim::MODEL;
use crate::sim::exchange::{Completion, Format, Refusal, SimRequest};

pub const OLLAMA: Protocol = Protocol {
    route: "/api/chat",
    read,
    reply,
    stream,
    stream_type: "application/x-ndjson",
    refuse,
};

fn read(request: &Value) -> Result<SimRequest<'_>, Refusal> {
    if !tools(request).is_empty() {
        return Err(Refusal::invalid(
            Some("unsupported_parameter"),
            format!("{MODEL} does not support tools"),
        ));
    }
    let format = match &request["format"] {
        schema @ Value::Object(_) => Format::Schema(schema),
        word if word == "json" => Format::Json,
        none if none.is_null() || none == "" => Format::Free,
        _ => {
            return Err(Refusal::invalid(
                None,
                "'format' must be \"json\" or a schema.",
            ));
        }
    };
    Ok(SimRequest {
        messages: messages(request)?,
        format,
        tool: None,
        // A negative number means no cap.
        max_tokens: request["options"]["num_predict"].as_u64(),
        checks_cap: false,
    })
}

fn reply(_: &SimRequest, completion: &Completion) -> Value {
    json!({
        "model": MODEL,
        "created_at": "1970-01-01T00:00:00Z",
        "message": {"role": "assistant", "content": completion.text},
        "done": true,
        "done_reason": if completion.is_truncated { "length" } else { "stop" },
        "prompt_eval_count": completion.input_tokens,
        "eval_count": completion.output_tokens,
    })
}

/// One object a line. Ollama streams unless it is told not to.
fn stream(request: &Value, reply: &Value) -> Option<String> {
    if request["stream"] == false {
        return None;
    }
    let line = |piece| {
        json!({
            "model": reply["model"],
            "created_at": reply["created_at"],
            "message": {"role": "assistant", "content": piece},
            "done": false,
        })
    };
    let mut last = reply.clone();
    last["message"]["content"] = json!("");
    let lines = pieces(&reply["message"]["content"]).map(line).chain([last]);
    Some(lines.map(|line| line.to_string() + "\n").collect())
}

fn refuse(refusal: &Refusal) -> Value {
    json!({"error": refusal.message})
}
