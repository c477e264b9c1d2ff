//! OpenAI's chat completions.

use serde_json::{Value, json};

use super::{Protocol, messages, pieces, tools};
use crate::sim::MODEL;
use crate::sim::exchange::{Completion, Format, Refusal, SimRequest};

pub const CHAT: Protocol = Protocol {
    route: "/chat/completions",
    read,
    reply,
    stream,
    stream_type: "text/event-stream",
    refuse,
};

fn read(request: &Value) -> Result<SimRequest<'_>, Refusal> {
    let (tool, format) = match chosen_tool(request)? {
        Some((name, parameters)) => (Some(name), parameters),
        None => (None, format(&request["response_format"])?),
    };
    Ok(SimRequest {
        messages: messages(request)?,
        format,
        tool,
        max_tokens: cap(request, "max_completion_tokens")?.or(cap(request, "max_tokens")?),
        checks_cap: true,
    })
}

/// The function that `tool_choice` names, or else the first, and the format of its arguments.
fn chosen_tool(request: &Value) -> Result<Option<(&str, Format<'_>)>, Refusal> {
    let choice = &request["tool_choice"];
    let wanted = choice["function"]["name"].as_str();
    if choice == "none" || (tools(request).is_empty() && wanted.is_none()) {
        return Ok(None);
    }
    let function = tools(request)
        .iter()
        .map(|tool| &tool["function"])
        .find(|function| wanted.is_none_or(|name| function["name"] == name))
        .ok_or_else(|| Refusal::invalid(None, "'tool_choice' must name one of the 'tools'."))?;
    match (function["name"].as_str(), &function["parameters"]) {
        (Some(name), schema @ Value::Object(_)) if function["strict"] == true => {
            Ok(Some((name, Format::Schema(schema))))
        }
        (Some(name), schema @ Value::Object(_)) => Ok(Some((name, Format::Hint(schema)))),
        _ => Err(Refusal::invalid(
            None,
            "'tools' must list functions, each with a name and an object as its parameters.",
        )),
    }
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

fn reply(ask: &SimRequest, completion: &Completion) -> Value {
    let mut message = json!({"role": "assistant", "content": null, "refusal": null});
    match ask.tool {
        Some(name) => {
            let function = json!({"name": name, "arguments": completion.text});
            message["tool_calls"] =
                json!([{"id": "call_simulated", "type": "function", "function": function}]);
        }
        None => message["content"] = json!(completion.text),
    }
    let finish_reason = match ask.tool {
        _ if completion.is_truncated => "length",
        Some(_) => "tool_calls",
        None => "stop",
    };
    json!({
        "id": "chatcmpl-simulated",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
        "usage": {
            "prompt_tokens": completion.input_tokens,
            "completion_tokens": completion.output_tokens,
            "total_tokens": completion.input_tokens + completion.output_tokens,
        },
    })
}

/// Server-sent events: the deltas, the finish reason, the usage if it is asked for, and `[DONE]`.
fn stream(request: &Value, reply: &Value) -> Option<String> {
    if request["stream"] != true {
        return None;
    }
    let event = |choices: Value, usage: &Value| {
        let chunk = json!({
            "id": reply["id"],
            "object": "chat.completion.chunk",
            "created": reply["created"],
            "model": reply["model"],
            "choices": choices,
            "usage": usage,
        });
        format!("data: {chunk}\n\n")
    };
    let step = |delta: Value, finish_reason: &Value| {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
        event(json!([choice]), &Value::Null)
    };
    let choice = &reply["choices"][0];
    let deltas = deltas(&choice["message"]).into_iter();
    let mut events = String::from_iter(deltas.map(|delta| step(delta, &Value::Null)));
    events += &step(json!({}), &choice["finish_reason"]);
    if request["stream_options"]["include_usage"] == true {
        events += &event(json!([]), &reply["usage"]);
    }
    Some(events + "data: [DONE]\n\n")
}

fn deltas(message: &Value) -> Vec<Value> {
    let mut deltas = vec![json!({"role": "assistant"})];
    for field in ["reasoning", "reasoning_content", "refusal", "content"] {
        deltas.extend(pieces(&message[field]).map(|piece| json!({field: piece})));
    }
    if let Some(call) = message["tool_calls"].get(0) {
        let function = json!({"name": call["function"]["name"], "arguments": ""});
        let opening =
            json!({"index": 0, "id": call["id"], "type": "function", "function": function});
        let arguments = pieces(&call["function"]["arguments"])
            .map(|piece| json!({"index": 0, "function": {"arguments": piece}}));
        let parts = [opening].into_iter().chain(arguments);
        deltas.extend(parts.map(|part| json!({"tool_calls": [part]})));
    }
    deltas
}

fn refuse(refusal: &Refusal) -> Value {
    let kind = match refusal.status {
        429 => "requests",
        500.. => "server_error",
        _ => "invalid_request_error",
    };
    json!({"error": {"message": refusal.message, "type": kind, "param": null, "code": refusal.code}})
}
