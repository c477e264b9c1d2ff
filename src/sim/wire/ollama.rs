//! Ollama's native chat. A reply is one line marked done, so it also serves as a whole stream.

use serde_json::{Value, json};

use super::{Protocol, has_tools, messages, unsupported};
use crate::sim::MODEL;
use crate::sim::exchange::{Ask, Completion, Format, Refusal};

pub const OLLAMA: Protocol = Protocol {
    route: "/api/chat",
    read,
    reply,
    refuse,
};

fn read(request: &Value) -> Result<Ask<'_>, Refusal> {
    if has_tools(request) {
        return Err(unsupported("tools"));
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
    Ok(Ask {
        messages: messages(request)?,
        format,
        // A negative number means no cap.
        max_tokens: request["options"]["num_predict"].as_u64(),
        checks_cap: false,
    })
}

fn reply(completion: &Completion) -> Value {
    json!({
        "model": MODEL,
        "created_at": "1970-01-01T00:00:00Z",
        "message": {"role": "assistant", "content": completion.text},
        "done": true,
        "done_reason": completion.finish_reason(),
        "prompt_eval_count": completion.input_tokens,
        "eval_count": completion.output_tokens,
    })
}

fn refuse(refusal: &Refusal) -> Value {
    json!({"error": refusal.message})
}
