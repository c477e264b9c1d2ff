//! OpenAI's chat completions.

use serde_json::{Value, json};

use super::{Protocol, has_tools, messages, unsupported};
use crate::sim::MODEL;
use crate::sim::exchange::{Ask, Completion, Format, Refusal};

pub const CHAT: Protocol = Protocol {
    route: "/chat/completions",
    read,
    reply,
    refuse,
};

fn read(request: &Value) -> Result<Ask<'_>, Refusal> {
    if request["stream"] == true {
        return Err(unsupported("stream"));
    }
    if has_tools(request) {
        return Err(unsupported("tools"));
    }
    Ok(Ask {
        messages: messages(request)?,
        format: format(&request["response_format"])?,
        max_tokens: cap(request, "max_completion_tokens")?.or(cap(request, "max_tokens")?),
        checks_cap: true,
    })
}

fn format(asked: &Value) -> Result<Format<'_>, Refusal> {
    match (asked["type"].as_str(), &asked["json_schema"]["schema"]) {
        (Some("json_schema"), schema @ Value::Object(_)) => Ok(Format::Schema(schema)),
        (Some("json_object"), _) => Ok(Format::Json),
        (Some("text"), _) => Ok(Format::Free),
        _ if asked.is_null() => Ok(Format::Free),
        _ => Err(Refusal::invalid(
            None,
            "'response_format' must be text, json_object, or json_schema with an object as its schema.",
        )),
    }
}

fn cap(request: &Value, name: &str) -> Result<Option<u64>, Refusal> {
    match &request[name] {
        Value::Null => Ok(None),
        given => match given.as_u64() {
            Some(cap @ 1..) => Ok(Some(cap)),
            _ => Err(Refusal::invalid(
                None,
                format!("'{name}' must be a positive integer."),
            )),
        },
    }
}

fn reply(completion: &Completion) -> Value {
    json!({
        "id": "chatcmpl-simulated",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{
            "index": 0,
            "finish_reason": completion.finish_reason(),
            "message": {"role": "assistant", "content": completion.text, "refusal": null},
        }],
        "usage": {
            "prompt_tokens": completion.input_tokens,
            "completion_tokens": completion.output_tokens,
            "total_tokens": completion.input_tokens + completion.output_tokens,
        },
    })
}

fn refuse(refusal: &Refusal) -> Value {
    let kind = match refusal.status {
        429 => "requests",
        500.. => "server_error",
        _ => "invalid_request_error",
    };
    json!({"error": {"message": refusal.message, "type": kind, "param": null, "code": refusal.code}})
}
