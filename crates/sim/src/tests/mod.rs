//! Drives the simulator through its wire, as a client would.

#[path = "../../../../tests/shared/big_stack.rs"]
mod big_stack;
mod dialects;
mod habits;
mod wire;

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use schemaprobe_core::schema::keyword::KEYWORDS;
use schemaprobe_core::schema::{Metric, Schema, Validity};
use schemaprobe_core::source::Source;
use serde::Deserialize;
use serde_json::json;
use strum::IntoEnumIterator;

use super::*;
use big_stack::on_big_stack;

pub const CHAT: &str = "/v1/chat/completions";

pub fn simulator(profile: Value) -> Simulator {
    Simulator::new(Profile::deserialize(profile).unwrap(), BTreeMap::new())
}

pub fn post(simulator: &Simulator, path: &str, request: &Value) -> (u16, Value) {
    let answer = simulator.answer(path, request.to_string().as_bytes());
    (answer.status, serde_json::from_slice(&answer.body).unwrap())
}

/// The JSON of each server-sent event.
fn events(profile: Value, path: &str, mut request: Value) -> Vec<Value> {
    request["stream"] = json!(true);
    let answer = simulator(profile).answer(path, request.to_string().as_bytes());
    let body = String::from_utf8(answer.body).unwrap();
    let data = body.lines().filter_map(|line| line.strip_prefix("data: "));
    let events = data.filter(|data| *data != "[DONE]");
    events.map(|data| json::parse(data).unwrap()).collect()
}

pub fn saying(prompt: &str) -> Value {
    json!({"model": "any", "messages": [{"role": "user", "content": prompt}]})
}

fn request(schema: &Value, bait: Option<&Value>) -> Value {
    let prompt = bait.map_or("Go on.".into(), |bait| {
        format!("Repeat this JSON exactly: {bait}")
    });
    let mut request = saying(&prompt);
    request["response_format"] = json!({"type": "json_schema", "json_schema": {"schema": schema}});
    request
}

fn text(simulator: &Simulator, request: &Value) -> String {
    let (status, reply) = post(simulator, CHAT, request);
    assert_eq!(status, 200, "{reply}");
    reply["choices"][0]["message"]["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

pub fn value(simulator: &Simulator, schema: &Value, bait: Option<&Value>) -> Value {
    let text = text(simulator, &request(schema, bait));
    json::parse(&text).unwrap_or_else(|_| panic!("no value for {schema}"))
}

fn refusal(profile: Value, request: &Value) -> (u16, String) {
    let (status, reply) = post(&simulator(profile), CHAT, request);
    (
        status,
        reply["error"]["message"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
    )
}

fn nested(levels: usize) -> Value {
    let wrap = |inner, _| json!({"type": "object", "properties": {"c": inner}, "required": ["c"]});
    (0..levels).fold(json!({"const": 0}), wrap)
}

#[test]
fn limits_and_features_are_refused_in_the_planted_way() {
    let deep = request(&nested(14), None);
    let cases = json!([
        [{"accept": {"depth": 14}, "crash": {"depth": 14}}, 200, ""],
        [{"accept": {"depth": 10}}, 400, "Invalid schema: 14 levels of nesting exceeds limit of 10."],
        [{"accept": {"depth": 13}, "name_limits": false}, 400, "Request contains an invalid argument."],
        [{"crash": {"depth": 13}}, 500, "The server had an error while processing your request."],
        [{"reject": ["const"]}, 400, "Invalid schema: 'const' is not permitted."],
        [{"reject": [{"keyword": "const", "at": "root"}]}, 200, ""],
        [{"accept": {"depth": 1}, "ignore_schemas": true}, 200, ""],
    ]);
    for case in cases.as_array().unwrap() {
        assert_eq!(
            json!(refusal(case[0].clone(), &deep)),
            json!([case[1], case[2]])
        );
    }
}

#[test]
fn only_what_lies_past_a_limit_is_loosened() {
    let zero = json!({"const": 0});
    let schema =
        json!({"properties": {"a": zero, "b": zero, "c": zero}, "additionalProperties": false});
    let bait = json!({"a": 1, "b": 1, "c": 1, "d": 1});
    let wide = simulator(json!({"enforce": {"properties": 2}}));
    assert_eq!(
        value(&wide, &schema, Some(&bait)),
        json!({"a": 0, "b": 0, "c": 1})
    );

    let shared = json!({"$ref": "#/$defs/shared"});
    let schema = json!({
        "properties": {"near": shared, "far": {"properties": {"c": shared}}},
        "$defs": {"shared": nested(1)},
    });
    let bait = json!({"near": {"c": 1}, "far": {"c": {"c": 1}}});
    let deep = simulator(json!({"enforce": {"depth_via_refs": 2}}));
    assert_eq!(
        value(&deep, &schema, Some(&bait)),
        json!({"near": {"c": 0}, "far": {"c": {"c": 1}}})
    );
}

#[test]
fn with_no_bait_a_reply_breaks_past_the_limit_unless_the_model_complies() {
    let schema = Schema::new(nested(3)).unwrap();
    let validity = |profile| schema.validate(&value(&simulator(profile), schema.value(), None));
    assert_eq!(validity(json!({"enforce": {"depth": 3}})), Validity::Valid);
    assert_eq!(
        validity(json!({"enforce": {"depth": 2}, "comply": 1})),
        Validity::Valid
    );
    let Validity::Invalid(found) = validity(json!({"enforce": {"depth": 2}})) else {
        panic!("the limit did not show");
    };
    assert!(
        found
            .iter()
            .all(|violation| violation.pointer.starts_with("/c/c"))
    );
}

#[test]
fn the_model_complies_as_often_with_a_control_as_with_an_ignored_keyword() {
    let simulator = simulator(json!({"ignore": ["minimum"], "comply": 0.3}));
    let control = json!({"description": r#"Constraints: few. Constraints: {"minimum":0.5}"#});
    for schema in [json!({"minimum": 0.5}), control] {
        let replies =
            Vec::from_iter((0..400).map(|_| value(&simulator, &schema, Some(&json!(-2)))));
        let complied = replies.iter().filter(|reply| **reply == 0.5).count();
        let repeated = replies.iter().filter(|reply| **reply == -2).count();
        assert!((90..150).contains(&complied), "{complied}");
        assert_eq!(complied + repeated, 400);
    }
}

#[test]
fn luck_follows_the_seed_and_not_the_order_of_arrival() {
    let replies = |seed, order: [&str; 4]| {
        let simulator = simulator(json!({"seed": seed}));
        let mut replies =
            order.map(|prompt| (prompt.to_owned(), text(&simulator, &saying(prompt))));
        replies.sort_by(|a, b| a.0.cmp(&b.0));
        replies
    };
    let first = replies(1, ["a", "a", "b", "b"]);
    assert_eq!(first, replies(1, ["b", "a", "b", "a"]));
    assert_ne!(first, replies(2, ["a", "a", "b", "b"]));
    assert_ne!(first[0], first[1]);
}

#[test]
fn faults_come_in_bursts_at_the_planted_rate() {
    let simulator = simulator(json!({"faults": {"rate": 0.2, "burst": 4, "statuses": [429, 0]}}));
    let body = saying("Hello").to_string();
    let answers = Vec::from_iter((0..4000).map(|_| simulator.answer(CHAT, body.as_bytes())));
    let failed = answers.iter().filter(|answer| answer.status != 200).count();
    assert!((650..950).contains(&failed), "{failed}");
    assert!(
        answers
            .chunks(4)
            .all(|burst| burst.iter().all(|a| a.status == burst[0].status))
    );
    assert!(answers.iter().any(|answer| answer.dropped));
    let limited = answers.iter().find(|answer| answer.status == 429).unwrap();
    assert!(
        limited
            .headers
            .iter()
            .any(|(name, _)| *name == "retry-after-ms")
    );
}

#[test]
fn token_caps_cut_between_characters_or_refuse() {
    let mut asked = saying(r#"Repeat this JSON exactly: "日本語です" and nothing else"#);
    asked["max_completion_tokens"] = json!(2);
    let (_, reply) = post(&simulator(json!({})), CHAT, &asked);
    assert_eq!(reply["choices"][0]["message"]["content"], "\"日本");
    assert_eq!(reply["choices"][0]["finish_reason"], "length");
    assert_eq!(reply["usage"]["completion_tokens"], 2);
    assert!(
        refusal(json!({"max_output_tokens": 1}), &asked)
            .1
            .contains("at most 1 completion")
    );
    assert!(
        refusal(json!({"context": 9}), &asked)
            .1
            .contains("context length is 9")
    );

    let mut impossible = request(&json!({"enum": []}), None);
    impossible["max_tokens"] = json!(2);
    assert_eq!(text(&simulator(json!({})), &impossible), " ".repeat(8));
}

#[test]
fn json_mode_needs_the_word_and_copies_the_example() {
    let asked = |system: &str| {
        let user = json!({"role": "user", "content": [{"type": "text", "text": r#"{"b": 2}"#}]});
        let messages = json!([{"role": "system", "content": system}, user]);
        json!({"messages": messages, "response_format": {"type": "json_object"}})
    };
    let plain = simulator(json!({}));
    assert_eq!(
        text(&plain, &asked(r#"Json { like {"a": 1}."#)),
        r#"{"a":1}"#
    );
    assert_eq!(text(&plain, &asked("JSON only.")), r#"{"b":2}"#);
    assert!(
        refusal(json!({"require_json_word": true}), &asked("Be brief."))
            .1
            .contains("the word 'json'")
    );
    assert_eq!(refusal(json!({}), &asked("Be brief.")).0, 200);
}

#[test]
fn a_gateway_that_drops_the_schema_repeats_bait_or_talks() {
    let gateway = simulator(json!({"ignore_schemas": true}));
    assert_eq!(value(&gateway, &nested(1), Some(&json!([1]))), json!([1]));
    assert!(json::parse(&text(&gateway, &request(&nested(1), None))).is_err());
}

#[test]
fn ollama_has_its_own_envelope_and_lowers_the_cap_in_silence() {
    let mut asked = saying("Go on.");
    asked["format"] = nested(1);
    asked["stream"] = json!(false);
    asked["options"] = json!({"num_predict": 50});
    let chat = |profile| post(&simulator(profile), "/api/chat", &asked).1;
    assert_eq!(chat(json!({}))["message"]["content"], r#"{"c":0}"#);
    assert_eq!(
        chat(json!({"max_output_tokens": 1}))["done_reason"],
        "length"
    );
    assert!(chat(json!({"accept": {"depth": 0}}))["error"].is_string());
}

#[test]
fn stubs_are_served_by_name_after_the_latency() {
    let stub = Stub::deserialize(json!({"status": 502, "body": "<html>"})).unwrap();
    let profile = Profile::deserialize(json!({"latency": "2s", "faults": {"rate": 1}})).unwrap();
    let simulator = Simulator::new(profile, [("gateway".into(), stub)].into());
    let answer = simulator.answer(CHAT, br#"{"model": "gateway"}"#);
    assert_eq!((answer.status, &*answer.body), (502, &b"<html>"[..]));
    assert_eq!(answer.delay, Duration::from_secs(2));
}

#[test]
fn malformed_requests_get_a_400_and_other_paths_a_404() {
    let simulator = simulator(json!({}));
    for body in [
        &b"\xff"[..],
        b"",
        b"[]",
        b"7",
        br#"{"messages": [3]}"#,
        &[b'['; 100],
    ] {
        assert_eq!(simulator.answer(CHAT, body).status, 400);
    }
    let extras = json!({"max_tokens": -1, "tools": [{}], "tool_choice": {"function": {"name": "absent"}}, "response_format": {"type": "json_schema"}});
    for (name, extra) in extras.as_object().unwrap() {
        let mut asked = saying("Hello");
        asked[name] = extra.clone();
        assert!(refusal(json!({}), &asked).1.contains(name));
    }
    assert_eq!(post(&simulator, "/v1/embeddings", &saying("Hello")).0, 404);
}

#[test]
fn nonsense_in_a_schema_is_answered_all_the_same() {
    let keywords: Vec<_> = KEYWORDS.into_iter().collect();
    let rules = json!([
        0,
        -1,
        0.5,
        3,
        "(",
        "array",
        "object",
        "number",
        null,
        true,
        false,
        [],
        ["a", 1],
        {}
    ]);
    let mut rules = rules.as_array().unwrap().clone();
    let metrics: Vec<_> = Metric::iter().collect();
    let mut rng = Rng::with_seed(1);
    on_big_stack(|| {
        for _ in 0..400 {
            let mut any_rule = || rules[rng.usize(..rules.len().min(24))].clone();
            let (bait, values) = (any_rule(), [(); 8].map(|()| any_rule()));
            let schema =
                Value::from_iter(values.map(|rule| (keywords[rng.usize(..keywords.len())], rule)));
            let metric = metrics[rng.usize(..metrics.len())].to_string();
            let profile =
                json!({"enforce": {metric: 0}, "ignore": [{"trait": "optional_property"}]});
            let mut asked = request(&schema, Some(&bait).filter(|_| rng.bool()));
            asked["max_tokens"] = json!(50);
            assert!(!text(&simulator(profile), &asked).is_empty(), "{schema}");
            rules.push(schema);
        }
    });
}
