//! One request in each protocol, and where each protocol keeps the parts of its reply.

use serde_json::json;

use super::*;

pub const GEMINI: &str = "/v1beta/models/any:generateContent";
pub const MESSAGES: &str = "/v1/messages";
const BAIT: &str = r#"Repeat this JSON exactly: {"colour":"teal"}"#;
const MENDED: &str = r#"{"colour":"red"}"#;

/// Paths, requests, and pointers into requests and replies.
fn dialects() -> Vec<Value> {
    let schema = json!({"properties": {"colour": {"const": "red"}}});
    let user = json!([{"role": "user", "content": BAIT}]);
    vec![
        json!({
            "path": "/openai/deployments/any/chat/completions",
            "base": {"messages": user, "max_tokens": 99},
            "schema": {"response_format": {"type": "json_schema", "json_schema": {"schema": schema}}},
            "tool": {"tools": [{"function": {"name": "pick", "strict": true, "parameters": schema}}]},
            "named": {"tool_choice": {"function": {"name": "pick"}}},
            "any": {"tool_choice": "required"},
            "auto": {"tool_choice": "auto"},
            "low": {"reasoning": {"effort": "low"}},
            "none": {"reasoning_effort": "none"},
            "cap": "/max_tokens",
            "prompt": "/messages/0/content",
            "text": "/choices/0/message/content",
            "arguments": "/choices/0/message/tool_calls/0/function/arguments",
            "thoughts": "/choices/0/message/reasoning_content",
            "total": "/usage/total_tokens",
            "input": "/usage/prompt_tokens",
            "stop": ["/choices/0/finish_reason", "length"],
            "model": "/model",
            "error": ["/error/message", "/error/type", "requests"],
            "delta": "/choices/0/delta/content",
        }),
        json!({
            "path": "/openai/responses",
            "base": {"input": BAIT, "max_output_tokens": 99},
            "schema": {"text": {"format": {"type": "json_schema", "schema": schema}}},
            "tool": {"tools": [{"name": "pick", "strict": true, "parameters": schema}]},
            "named": {"tool_choice": {"type": "function", "name": "pick"}},
            "any": {"tool_choice": "required"},
            "auto": {},
            "low": {"reasoning": {"effort": "minimal"}},
            "none": {"reasoning": {"effort": "none"}},
            "cap": "/max_output_tokens",
            "prompt": "/input",
            "text": "/output/0/content/0/text",
            "arguments": "/output/0/arguments",
            "thoughts": "/output/0/summary/0/text",
            "total": "/usage/total_tokens",
            "input": "/usage/input_tokens",
            "stop": ["/incomplete_details/reason", "max_output_tokens"],
            "model": "/model",
            "error": ["/error/message", "/error/code", "rate_limit_exceeded"],
            "delta": "/delta",
        }),
        json!({
            "path": "/anthropic/v1/messages",
            "base": {"messages": user, "max_tokens": 99},
            "schema": {"output_config": {"format": {"type": "json_schema", "schema": schema}}},
            "tool": {"tools": [{"name": "pick", "strict": true, "input_schema": schema}]},
            "named": {"tool_choice": {"type": "tool", "name": "pick"}},
            "any": {"tool_choice": {"type": "any"}},
            "auto": {"tool_choice": {"type": "auto"}},
            "low": {"output_config": {"effort": "low"}},
            "none": {"thinking": {"type": "disabled"}},
            "cap": "/max_tokens",
            "prompt": "/messages/0/content",
            "text": "/content/0/text",
            "arguments": "/content/0/input",
            "thoughts": "/content/0/thinking",
            "total": "/usage/output_tokens",
            "stop": ["/stop_reason", "max_tokens"],
            "model": "/model",
            "error": ["/error/message", "/error/type", "rate_limit_error"],
            "delta": "/delta/text",
        }),
        json!({
            "path": "/v1/projects/p/locations/l/publishers/google/models/any:generateContent",
            "base": {"contents": [{"parts": [{"text": BAIT}]}], "generationConfig": {"maxOutputTokens": 99}},
            "schema": {"generationConfig": {"responseMimeType": "application/json", "responseJsonSchema": schema}},
            "tool": {"tools": [{"functionDeclarations": [{"name": "pick", "parametersJsonSchema": schema}]}]},
            "named": {"toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["pick"]}}},
            "any": {"toolConfig": {"functionCallingConfig": {"mode": "ANY"}}},
            "auto": {"toolConfig": {"functionCallingConfig": {"mode": "VALIDATED"}}},
            "low": {"generationConfig": {"thinkingConfig": {"thinkingLevel": "LOW"}}},
            "none": {"generationConfig": {"thinkingConfig": {"thinkingBudget": 0}}},
            "cap": "/generationConfig/maxOutputTokens",
            "prompt": "/contents/0/parts/0/text",
            "text": "/candidates/0/content/parts/0/text",
            "arguments": "/candidates/0/content/parts/0/functionCall/args",
            "thoughts": "/candidates/0/content/parts/0/text",
            "total": "/usageMetadata/totalTokenCount",
            "input": "/usageMetadata/promptTokenCount",
            "stop": ["/candidates/0/finishReason", "MAX_TOKENS"],
            "model": "/modelVersion",
            "error": ["/error/message", "/error/status", "RESOURCE_EXHAUSTED"],
            "delta": "/candidates/0/content/parts/0/text",
        }),
        json!({
            "path": "/model/us.any%3A0/converse",
            "base": {"messages": [{"role": "user", "content": [{"text": BAIT}]}], "inferenceConfig": {"maxTokens": 99}},
            "schema": {"outputConfig": {"textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"schema": schema.to_string()}}}}},
            "tool": {"toolConfig": {"tools": [{"toolSpec": {"name": "pick", "strict": true, "inputSchema": {"json": schema}}}]}},
            "named": {"toolConfig": {"toolChoice": {"tool": {"name": "pick"}}}},
            "any": {"toolConfig": {"toolChoice": {"any": {}}}},
            "auto": {"toolConfig": {"toolChoice": {"auto": {}}}},
            "low": {"outputConfig": {"effort": "low"}},
            "none": {"additionalModelRequestFields": {"thinking": {"type": "disabled"}}},
            "cap": "/inferenceConfig/maxTokens",
            "prompt": "/messages/0/content/0/text",
            "text": "/output/message/content/0/text",
            "arguments": "/output/message/content/0/toolUse/input",
            "thoughts": "/output/message/content/0/reasoningContent/reasoningText/text",
            "total": "/usage/outputTokens",
            "stop": ["/stopReason", "max_tokens"],
            "model": "/model",
            "error": ["/message", "/error", null],
        }),
        json!({
            "path": "/api/chat",
            "base": {"messages": user, "stream": false, "options": {"num_predict": 99}},
            "schema": {"format": schema},
            "low": {"think": "low"},
            "none": {"think": false},
            "cap": "/options/num_predict",
            "prompt": "/messages/0/content",
            "text": "/message/content",
            "thoughts": "/message/thinking",
            "total": "/eval_count",
            "stop": ["/done_reason", "length"],
            "model": "/model",
            "error": ["/error", "/message", null],
        }),
    ]
}

fn merge(into: &mut Value, part: &Value) {
    match part.as_object() {
        Some(fields) => (fields.iter()).for_each(|(key, inner)| merge(&mut into[key], inner)),
        None => *into = part.clone(),
    }
    if into.is_null() {
        *into = json!({});
    }
}

fn asking(dialect: &Value, parts: &[&str]) -> Value {
    let mut request = dialect["base"].clone();
    parts
        .iter()
        .for_each(|it| merge(&mut request, &dialect[it]));
    request
}

fn with(mut request: Value, pointer: &Value, value: Value) -> Value {
    *request.pointer_mut(pointer.as_str().unwrap()).unwrap() = value;
    request
}

fn send(dialect: &Value, profile: Value, request: &Value) -> (u16, Value) {
    let path = dialect["path"].as_str().unwrap();
    post(&simulator(profile), path, request)
}

/// What is at `pointer`, as JSON unless it is a string. Empty if nothing is.
fn at(reply: &Value, pointer: &Value) -> String {
    match pointer.as_str().and_then(|pointer| reply.pointer(pointer)) {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}

#[test]
fn each_protocol_holds_the_model_to_a_schema_and_names_the_model() {
    for dialect in dialects() {
        let reply = |profile, parts| send(&dialect, profile, &asking(&dialect, parts)).1;
        let plain = reply(json!({}), &["schema"]);
        assert_eq!(at(&plain, &dialect["text"]), MENDED, "{plain}");
        assert_eq!(at(&plain, &dialect["model"]), MODEL);
        assert!(BAIT.ends_with(&format!(
            " {}",
            at(&reply(json!({}), &[]), &dialect["text"])
        )));
    }
}

#[test]
fn each_protocol_has_its_own_error_envelope() {
    for dialect in dialects() {
        let profile = json!({"faults": {"rate": 1, "statuses": [429]}});
        let (status, reply) = send(&dialect, profile, &dialect["base"]);
        let error = &dialect["error"];
        assert_eq!(status, 429);
        assert_eq!(at(&reply, &error[0]), "Rate limit reached for requests.");
        assert_eq!(at(&reply, &error[1]), error[2].as_str().unwrap_or_default());
    }
    let answer = simulator(json!({})).answer("/model/any/converse", b"{}");
    let exception = ("x-amzn-errortype", "ValidationException".to_owned());
    assert!(answer.headers.contains(&exception));
}

#[test]
fn a_forced_tool_can_be_refused_and_a_free_one_is_called_only_when_told() {
    for dialect in dialects().iter().filter(|it| it["tool"].is_object()) {
        let called = |refused: &[&str], request: &Value| {
            let (status, reply) = send(dialect, json!({"refuse_tool_choice": refused}), request);
            (status, at(&reply, &dialect["arguments"]))
        };
        let [named, any, auto] = ["named", "any", "auto"].map(|it| asking(dialect, &["tool", it]));
        let told = json!(format!("Answer by calling `pick`. {BAIT}"));
        let told = with(auto.clone(), &dialect["prompt"], told);
        let (call, refusal) = ((200, MENDED.to_owned()), (400, String::new()));
        assert_eq!(called(&["any"], &named), call);
        assert_eq!(called(&["named"], &named), refusal);
        assert_eq!(called(&["named"], &any), call);
        assert_eq!(called(&["any"], &any), refusal);
        assert_eq!(called(&["named", "any"], &told), call);
        assert_eq!(called(&["named", "any"], &auto), (200, String::new()));
    }
}

#[test]
fn reasoning_follows_the_effort_in_each_protocols_field() {
    for dialect in dialects() {
        let spent = |parts: &[&str], ignore_effort| {
            let profile = json!({"reasoning_tokens": 40, "ignore_effort": ignore_effort});
            let reply = send(&dialect, profile, &asking(&dialect, parts)).1;
            let count = |name| at(&reply, &dialect[name]).parse().unwrap_or(0);
            count("total") - count("input")
        };
        assert_eq!(spent(&["schema"], false), 44, "{dialect}");
        assert_eq!(spent(&["schema", "low"], false), 14, "{dialect}");
        assert_eq!(spent(&["schema", "none"], false), 4, "{dialect}");
        assert_eq!(spent(&["schema", "none"], true), 44, "{dialect}");
    }
}

#[test]
fn reasoning_spends_the_cap_first_unless_it_is_outside() {
    for dialect in dialects() {
        let request = with(asking(&dialect, &["schema"]), &dialect["cap"], json!(10));
        for (tokens, is_outside, text) in [
            (8, false, &MENDED[..8]),
            (10, false, ""),
            (50, true, MENDED),
        ] {
            let profile = json!({"reasoning_tokens": tokens, "reasoning_outside_cap": is_outside, "reasoning_usage": "hidden"});
            let reply = send(&dialect, profile, &request).1;
            assert_eq!(at(&reply, &dialect["text"]), text, "{reply}");
            let is_cut = at(&reply, &dialect["stop"][0]) == dialect["stop"][1];
            assert_eq!(is_cut, !is_outside, "{reply}");
        }
    }
}

#[test]
fn the_reasoning_field_can_hold_thoughts_or_the_whole_answer() {
    for dialect in dialects() {
        let reply = |profile| send(&dialect, profile, &asking(&dialect, &["schema"])).1;
        let thoughts = |profile| at(&reply(profile), &dialect["thoughts"]);
        assert!(
            thoughts(json!({"reasoning_tokens": 5, "show_reasoning": true})).contains("Let me")
        );
        assert!(!thoughts(json!({"reasoning_tokens": 5})).contains("Let me"));
        let moved = json!({"answer_in_reasoning": true});
        assert_eq!(thoughts(moved.clone()), MENDED);
        assert_eq!(reply(moved).to_string().matches("colour").count(), 1);
    }
}

#[test]
fn a_reply_that_breaks_the_schema_can_be_withheld_by_a_stop_reason() {
    for dialect in dialects() {
        let profile = || json!({"check_after": "schema_enforcement_failed"});
        let baited = asking(&dialect, &["schema"]);
        let (status, reply) = send(&dialect, profile(), &baited);
        assert_eq!(at(&reply, &dialect["stop"][0]), "schema_enforcement_failed");
        assert_eq!((status, at(&reply, &dialect["text"])), (200, String::new()));
        let fair = json!(BAIT.replace("teal", "red"));
        let reply = send(&dialect, profile(), &with(baited, &dialect["prompt"], fair)).1;
        assert_eq!(at(&reply, &dialect["text"]), MENDED);
    }
}

#[test]
fn a_stream_brings_the_same_text_in_pieces() {
    for dialect in dialects().iter().filter(|it| it["delta"].is_string()) {
        let path = dialect["path"].as_str().unwrap();
        let path = path.replace(":generate", ":streamGenerate");
        let events = events(json!({}), &path, asking(dialect, &["schema"]));
        let pieces = events.iter().map(|event| at(event, &dialect["delta"]));
        let pieces = Vec::from_iter(pieces.filter(|piece| !piece.is_empty()));
        assert_eq!((pieces.len(), pieces.concat()), (4, MENDED.to_owned()));
    }
}

#[test]
fn no_value_at_any_place_in_a_request_causes_a_panic() {
    fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
        let fields = value.as_object().into_iter().flatten();
        fields.for_each(|(key, inner)| pointers(inner, format!("{here}/{key}"), all));
        let items = value.as_array().into_iter().flatten().enumerate();
        items.for_each(|(index, inner)| pointers(inner, format!("{here}/{index}"), all));
        all.push(here);
    }
    let odd = json!([null, true, -1, 0, 1, u64::MAX, "", "é", [], [[]], {}]);
    let simulators = [
        json!({"reasoning_tokens": [0, u64::MAX], "reasoning_outside_cap": true, "max_output_tokens": 9, "lower_large_caps": true}),
        json!({"reasoning_tokens": 1, "show_reasoning": true, "when_cut": "usage_only", "repeat_key": "type", "refuse_fields": ["a.b", ""], "max_output_tokens": 99}),
    ]
    .map(simulator);
    for dialect in dialects() {
        let path = dialect["path"].as_str().unwrap();
        let path = path.replace(":generate", ":streamGenerate");
        for parts in [&["schema", "low"], &["tool", "named"]] {
            let (mut request, mut all) = (asking(&dialect, parts), Vec::new());
            request["stream"] = json!(true);
            pointers(&request, String::new(), &mut all);
            for pointer in all {
                for value in odd.as_array().unwrap() {
                    let body = with(request.clone(), &json!(pointer), value.clone()).to_string();
                    for simulator in &simulators {
                        let status = simulator.answer(&path, body.as_bytes()).status;
                        assert!(matches!(status, 200 | 400), "{body}");
                    }
                }
            }
        }
    }
}
