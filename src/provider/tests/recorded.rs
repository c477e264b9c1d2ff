//! Checks the decoders against collected traffic, which is not part of the repository.
//!
//! `SCHEMAPROBE_DATA` names a folder that holds `data/errors.jsonl`, `data/field-cases/` and
//! `servers/captures/`.

use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::path::PathBuf;

use schemaprobe_core::request::Mode;
use schemaprobe_core::schema::{Schema, Validity};
use schemaprobe_core::source::json::{self, JsonError};
use serde_json::{Value, json};

use crate::provider::tests::support::{changed, decode, endpoint, request, response};
use crate::provider::{ErrorClass, Finish};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SCHEMAPROBE_DATA").expect("set SCHEMAPROBE_DATA")).join(path)
}

fn files(folder: &str, ending: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(data(folder)).into_iter();
    let paths = entries.map(|entry| entry.unwrap().path().display().to_string());
    let paths: Vec<_> = paths.filter(|path| path.ends_with(ending)).collect();
    assert!(!paths.is_empty(), "nothing in {folder}");
    paths
}

#[test]
#[ignore = "needs SCHEMAPROBE_DATA"]
fn reported_errors_get_their_class_and_limit() {
    let lines = read_to_string(data("data/errors.jsonl")).unwrap();
    let mut wrong = Vec::new();
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let body = case["body"].as_str().unwrap();
        let mut bodies = vec![body.to_owned()];
        if !body.starts_with('{') {
            bodies.push(json!({"error": body}).to_string());
            bodies.push(json!({"error": {"message": body}}).to_string());
        }
        // Where the report gave no status, the words alone must do.
        let statuses = case["status"]
            .as_u64()
            .map_or(vec![400, 500], |s| vec![s as u16]);
        for provider in [
            "openai",
            "openai-responses",
            "anthropic",
            "gemini",
            "ollama",
        ] {
            for (status, body) in statuses
                .iter()
                .flat_map(|s| bodies.iter().map(move |b| (*s, b)))
            {
                let failure = decode(provider, status, body).unwrap_err();
                let class = match failure.class {
                    ErrorClass::OverRateLimit => ErrorClass::RateLimit,
                    ErrorClass::OutputCap => ErrorClass::UnsupportedParameter,
                    class => class,
                };
                if json!([class, failure.limit_hint]) != json!([case["class"], case["limit_hint"]])
                {
                    wrong.push(format!("{}: {failure:?}", case["class"]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    println!("{} errors", lines.lines().count());
}

#[test]
#[ignore = "needs SCHEMAPROBE_DATA"]
fn field_cases_are_read_as_their_outcome_needs() {
    let mut checked = 0;
    for path in files("data/field-cases", ".json") {
        let case: Value = serde_json::from_str(&read_to_string(&path).unwrap()).unwrap();
        let reply = &case["reply"];
        let body = match reply["sse"].as_str().or(reply["raw"].as_str()) {
            Some(text) => text.to_owned(),
            None if reply["body"].is_null() => continue,
            None => reply["body"].to_string(),
        };
        let mode = match body.contains("tool_calls") {
            true => Mode::Tool,
            false => Mode::JsonSchema,
        };
        let response = response(reply["status"].as_u64().unwrap() as u16, &body);
        let schema = Schema::new(case["schema"].clone()).unwrap();
        let outcome = match endpoint("openai").decode(&request(mode), &response) {
            Ok(reply) if reply.finish == Finish::Length => "truncated",
            Ok(reply) if reply.text.is_empty() => "empty",
            Ok(reply) => match json::parse(&reply.text) {
                Ok(value) if matches!(schema.validate(&value), Validity::Valid) => "valid",
                Ok(_) | Err(JsonError::RepeatedKey { .. }) => "invalid",
                Err(_) => "not_json",
            },
            // As they end when the canary passes.
            Err(failure) => match failure.class {
                ErrorClass::SchemaRejected | ErrorClass::BadRequest => "rejected",
                ErrorClass::ServerError => "crashed",
                _ => "error",
            },
        };
        assert_eq!(outcome, case["expected"]["outcome"], "{path}");
        checked += 1;
    }
    assert!(checked > 0);
    println!("{checked} field cases");
}

#[test]
#[ignore = "needs SCHEMAPROBE_DATA"]
fn captures_of_local_servers_are_understood() {
    let mut tally = BTreeMap::<String, u32>::new();
    for path in files("servers/captures", ".request.http") {
        let asked = read_to_string(&path).unwrap();
        let answered = read_to_string(path.replace(".request.", ".response.")).unwrap();
        let provider = match asked.split(' ').nth(1) {
            Some("/v1/chat/completions") => "compatible",
            Some("/api/chat") => "ollama",
            Some("/v1/responses") => "openai-responses",
            Some("/v1/messages") => "anthropic",
            _ => continue,
        };
        let Some((head, body)) = answered.split_once("\r\n\r\n") else {
            continue;
        };
        let body = match head.contains("chunked") {
            true => body.split("\r\n").skip(1).step_by(2).collect(),
            false => body.to_owned(),
        };
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        let sent = asked.split_once("\r\n\r\n").unwrap().1;
        let sent: Value = serde_json::from_str(sent).unwrap_or_default();
        let mode = sent.get("tools").map_or(Mode::JsonSchema, |_| Mode::Tool);
        let mut request = request(mode);
        let texts = schemaprobe_core::source::json::list(&sent["messages"])
            .iter()
            .filter_map(|own| own["content"].as_str());
        request.messages = texts
            .map(schemaprobe_core::request::Message::user)
            .collect();
        let cap = sent["max_output_tokens"].as_u64();
        request.max_tokens = cap.map_or(u32::MAX, |cap| cap as u32);

        let endpoint = changed(provider, |config| config.stream = sent["stream"] == true).unwrap();
        let got = match endpoint.decode(&request, &response(status, &body)) {
            Ok(reply) => {
                let at_the_cap = cap.map(|cap| format!("\"output_tokens\":{cap},"));
                let signs = ["reason\":\"length\"", "reason\":\"max_tokens\""];
                let mut signs = signs.into_iter().chain(at_the_cap.as_deref());
                let is_cut = signs.any(|sign| body.contains(sign));
                assert_eq!(reply.finish == Finish::Length, is_cut, "{path}");
                let said = match endpoint.stream {
                    true => !reply.text.is_empty(),
                    false => body.contains(&json!(reply.text).to_string()),
                };
                assert!(said || (is_cut && mode == Mode::Tool), "{path}");
                assert!(reply.model.is_some(), "{path}");
                assert_eq!(
                    reply.usage.is_some(),
                    body.contains("_tokens\"") || provider == "ollama",
                    "{path}"
                );
                "reply".to_owned()
            }
            Err(failure) => failure.class.to_string(),
        };
        let named = |part| path.contains(part);
        let expected = match status {
            _ if named("context-overflow") => "context_overflow",
            200 if body.contains("{\"error\":{") => "server_error",
            200 => "reply",
            _ if named("invalid-schema") => "schema_rejected",
            _ if named("unknown-model") => "unknown_model",
            _ if named("format-type-unknown") || named("-tool") => "unsupported_parameter",
            404 => "wrong_route",
            400 => "bad_request",
            _ => "server_error",
        };
        assert_eq!(got, expected, "{path}");
        *tally.entry(got).or_default() += 1;
    }
    println!("{} captures: {tally:?}", tally.values().sum::<u32>());
}
