//! What sets one provider apart from another: addresses, keys, modes and quirks.

use schemaprobe_core::request::Mode;
use serde_json::{Value, json};

use crate::provider::tests::support::{changed, endpoint, request, with_extra};
use crate::provider::{ApiKey, Endpoint, hosts};

fn sent(endpoint: &Endpoint, mode: Mode) -> Value {
    serde_json::from_slice(&endpoint.encode(&request(mode))).unwrap()
}

#[test]
fn every_host_sends_the_schema_as_written_and_only_when_it_should() {
    let written = r#"{"type":"object","properties":{"z":{},"a":{}}}"#;
    for endpoint in hosts::names().map(endpoint) {
        for mode in [Mode::JsonSchema, Mode::JsonObject, Mode::Tool, Mode::Text] {
            if endpoint.unsupported(mode).is_none() {
                let body = String::from_utf8(endpoint.encode(&request(mode)).into()).unwrap();
                // Converse takes the schema as a string.
                let body = body.replace("\\\"", "\"");
                assert_eq!(body.contains(written), mode.sends_schema(), "{body}");
                assert_eq!(body.contains("tool"), mode == Mode::Tool, "{body}");
            }
        }
    }
}

#[test]
#[rustfmt::skip]
fn addresses() {
    for (provider, base, expected) in [
        ("openai-responses", "/v1/responses/", "/v1/responses"),
        ("anthropic", "", "/v1/messages"),
        ("anthropic", "/claude/v1", "/claude/v1/messages"),
        ("gemini", "/", "/v1/models/m:generateContent"),
        ("gemini", "/v1beta/models/x:generateContent", "/v1beta/models/m:generateContent"),
        ("azure", "/", "/openai/v1/chat/completions"),
        ("azure", "/openai/v1/?api-version=preview", "/openai/v1/chat/completions?api-version=preview"),
        ("azure", "?api-version=1", "/openai/deployments/m/chat/completions?api-version=1"),
        ("azure", "/openai/deployments/x/chat/completions?api-version=1", "/openai/deployments/m/chat/completions?api-version=1"),
        ("azure-responses", "/openai", "/openai/v1/responses"),
        ("azure-responses", "/openai/responses?api-version=1", "/openai/responses?api-version=1"),
    ] {
        let endpoint = changed(provider, |config| config.base_url = Some(format!("http://a.test{base}")));
        assert_eq!(endpoint.unwrap().url().as_str(), format!("http://a.test{expected}"));
    }
    let streamed = changed("gemini", |config| {
        config.model = Some("models/../a?b".into());
        config.stream = true;
    });
    let url = streamed.unwrap().url().to_string();
    assert!(url.ends_with("/v1/models/..%2Fa%3Fb:streamGenerateContent?alt=sse"), "{url}");
}

#[test]
fn each_key_goes_in_its_own_header() {
    let key = ApiKey::new("dummy".into()).unwrap();
    for (provider, header, value) in [
        ("azure-responses", "api-key", "dummy"),
        ("gemini", "x-goog-api-key", "dummy"),
        ("anthropic", "authorization", "Bearer dummy"),
    ] {
        let headers = endpoint(provider).headers(Some(&key));
        assert_eq!(headers[header], value);
        assert_eq!(headers.len(), endpoint(provider).headers(None).len() + 1);
    }
}

#[test]
fn the_usual_key_may_be_missing_only_where_none_may_be_needed() {
    let wants_key = |provider, host: &str, variable: Option<&str>| {
        let endpoint = changed(provider, |config| {
            config.base_url = Some(format!("http://{host}:8080"));
            config.api_key_env = variable.map(Into::into);
        });
        let mut endpoint = endpoint.unwrap();
        endpoint.waive_key_unless(|_| false);
        endpoint.key_env().is_some()
    };
    let names = ["LOCALHOST", "localhost.", "llm.localhost"];
    let addresses = ["127.0.0.2", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"];
    for host in names.into_iter().chain(addresses) {
        assert!(!wants_key("anthropic", host, None), "{host}");
        assert!(wants_key("anthropic", host, Some("MINE")), "{host}");
    }
    for host in ["localhost.example.com", "notlocalhost", "192.0.2.1"] {
        assert!(wants_key("anthropic", host, None), "{host}");
        assert!(!wants_key("vllm", host, None), "{host}");
    }
}

#[test]
fn a_router_is_held_to_the_upstream_that_the_target_names() {
    let named = |model: &str| changed("openrouter", |config| config.model = Some(model.into()));
    let endpoint = named("a/b:free@up/fp8").unwrap();
    assert_eq!(endpoint.model, "a/b:free@up/fp8");
    let body = sent(&endpoint, Mode::Tool);
    let pin = json!({"require_parameters": true, "allow_fallbacks": false, "only": ["up/fp8"]});
    assert_eq!(body["model"], "a/b:free");
    assert_eq!(body["provider"], pin);
    assert_eq!(body.get("parallel_tool_calls"), None);

    for model in ["a/b", "a/b@", "@up"] {
        let message = named(model).unwrap_err().to_string();
        assert!(message.contains("MODEL@UPSTREAM"), "{message}");
    }
    let routed = |provider| with_extra("openrouter", json!({"provider": provider}));
    assert!(routed(json!({"allow_fallbacks": true})).is_err());
    assert!(routed(json!({"zdr": true})).is_ok());
}

#[test]
fn quirks_come_from_the_rows() {
    let streamed = |provider| changed(provider, |config| config.stream = true).unwrap();
    let options = |provider| sent(&streamed(provider), Mode::Text)["stream_options"].clone();
    assert_eq!(options("groq"), json!({"include_usage": true}));
    assert_eq!(options("mistral"), Value::Null);

    let local = endpoint("llama.cpp");
    assert_eq!(local.provider, "llamacpp");
    assert_eq!(sent(&local, Mode::Tool)["tool_choice"], "required");
    let why = endpoint("deepseek").unsupported(Mode::JsonSchema).unwrap();
    assert!(why.starts_with("provider `deepseek` has no json_schema mode: "));
}

#[test]
fn options_for_one_mode_stay_out_of_the_others() {
    let unforced = json!({"tool_choice": {"type": "auto", "name": null}});
    let claude = with_extra("anthropic", unforced).unwrap();
    let choice = json!({"type": "auto", "disable_parallel_tool_use": true});
    assert_eq!(sent(&claude, Mode::Tool)["tool_choice"], choice);
    assert_eq!(sent(&claude, Mode::Text).get("tool_choice"), None);

    let lax = json!({"text": {"format": {"strict": false}, "verbosity": "low"}});
    let lax = with_extra("openai-responses", lax).unwrap();
    assert_eq!(
        sent(&lax, Mode::JsonSchema)["text"]["format"]["strict"],
        false
    );
    assert_eq!(sent(&lax, Mode::Text)["text"], json!({"verbosity": "low"}));

    let generation = |config| with_extra("gemini", json!({"generationConfig": config}));
    assert!(generation(json!({"thinkingConfig": {"thinkingBudget": 0}})).is_ok());
    for field in ["maxOutputTokens", "candidate_count", "responseSchema"] {
        assert!(generation(json!({field: 2})).is_err(), "{field}");
    }
}
