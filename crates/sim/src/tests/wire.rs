//! Tool calls and streams, read as a client would.

use serde::Deserialize;
use serde_json::json;

use super::*;

fn calling(strict: bool) -> Value {
    let parameters = json!({"properties": {"colour": {"const": "赤い色"}}});
    let function = json!({"name": "pick", "strict": strict, "parameters": parameters});
    let mut asked = saying(r#"Repeat this JSON exactly: {"colour":"teal"}"#);
    asked["tools"] = json!([{"function": {"name": "other"}}, {"function": function}]);
    asked["tool_choice"] = json!({"type": "function", "function": {"name": "pick"}});
    asked
}

fn body(simulator: &Simulator, path: &str, request: &Value, content_type: &str) -> String {
    let answer = simulator.answer(path, request.to_string().as_bytes());
    assert_eq!(answer.headers, [("content-type", content_type.to_owned())]);
    String::from_utf8(answer.body).unwrap()
}

fn chunks(simulator: &Simulator, mut request: Value) -> Vec<Value> {
    request["stream"] = json!(true);
    let body = body(simulator, CHAT, &request, "text/event-stream");
    let events = body.strip_suffix("data: [DONE]\n\n").unwrap();
    let chunk = |event: &str| json::parse(event.strip_prefix("data: ").unwrap()).unwrap();
    events.split_terminator("\n\n").map(chunk).collect()
}

fn joined(events: &[Value], pointer: &str) -> String {
    let pieces = events.iter().filter_map(|event| event.pointer(pointer));
    pieces.filter_map(Value::as_str).collect()
}

#[test]
fn only_a_strict_tool_is_held_to_its_schema_and_its_limits() {
    let plain = simulator(json!({}));
    let narrow = simulator(json!({"accept": {"properties": 0}}));
    for (strict, colour, status) in [(true, "赤い色", 400), (false, "teal", 200)] {
        let choice = &post(&plain, CHAT, &calling(strict)).1["choices"][0];
        let arguments = json!({"colour": colour}).to_string();
        assert_eq!(
            choice["message"]["tool_calls"][0]["function"],
            json!({"name": "pick", "arguments": arguments})
        );
        assert_eq!(choice["finish_reason"], "tool_calls");
        assert_eq!(post(&narrow, CHAT, &calling(strict)).0, status);
    }
}

#[test]
fn no_tool_is_called_under_the_choice_none_or_behind_a_gateway_that_drops_it() {
    let mut declined = calling(true);
    declined["tool_choice"] = json!("none");
    for (asked, dropped) in [(declined, false), (calling(true), true)] {
        let (_, reply) = post(&simulator(json!({"ignore_schemas": dropped})), CHAT, &asked);
        let message = &reply["choices"][0]["message"];
        assert_eq!(message["content"], r#"{"colour":"teal"}"#);
        assert!(message["tool_calls"].is_null());
    }
}

#[test]
fn a_stream_brings_arguments_in_pieces_and_usage_on_request() {
    let (plain, mut asked) = (simulator(json!({})), calling(true));
    let events = chunks(&plain, asked.clone());
    assert!(events.len() > 5 && events.iter().all(|event| event["usage"].is_null()));
    assert_eq!(
        joined(&events, "/choices/0/delta/tool_calls/0/function/arguments"),
        r#"{"colour":"赤い色"}"#
    );

    asked["stream_options"] = json!({"include_usage": true});
    asked["max_tokens"] = json!(2);
    let events = chunks(&plain, asked);
    assert_eq!(joined(&events, "/choices/0/finish_reason"), "length");
    assert_eq!(events.last().unwrap()["usage"]["completion_tokens"], 2);
}

#[test]
fn a_long_reply_comes_in_few_events() {
    let bait = json!("é".repeat(50_000)).to_string();
    let asked = saying(&format!("Repeat this JSON exactly: {bait}"));
    let events = chunks(&simulator(json!({})), asked);
    assert!(events.len() < 300);
    assert_eq!(joined(&events, "/choices/0/delta/content"), bait);
}

#[test]
fn ollama_streams_lines_unless_told_not_to() {
    let (plain, asked) = (simulator(json!({})), saying(r#"Like {"a":[1,2]}"#));
    let body = body(&plain, "/api/chat", &asked, "application/x-ndjson");
    let lines = Vec::from_iter(body.lines().map(|line| json::parse(line).unwrap()));
    assert_eq!(joined(&lines, "/message/content"), r#"{"a":[1,2]}"#);
    let done = Vec::from_iter(lines.iter().map(|line| line["done"] == true));
    assert_eq!(done, [false, false, false, true]);
    assert_eq!(lines[3]["eval_count"], 3);
}

#[test]
fn a_stub_is_streamed_unless_it_gives_its_own_body() {
    let serving = |stub: Value| {
        let stubs = [("any".into(), Stub::deserialize(stub).unwrap())];
        Simulator::new(Profile::default(), stubs.into())
    };
    let refusing = serving(json!({"refusal": "I would rather not."}));
    assert_eq!(
        joined(&chunks(&refusing, saying("Hi")), "/choices/0/delta/refusal"),
        "I would rather not."
    );
    let raw = serving(json!({"body": "{ }"}));
    let asked = json!({"model": "any", "stream": true});
    assert_eq!(body(&raw, CHAT, &asked, "application/json"), "{ }");
}
