//! From a target's config to an address, headers and a request body.

use std::sync::Arc;

use schemaprobe_core::request::Mode;
use schemaprobe_core::schema::Schema;
use serde_json::json;

use crate::provider::endpoint::EndpointError;
use crate::provider::replay::CAP_FIELDS;
use crate::provider::tests::support::{changed, endpoint, request, with_extra};
use crate::provider::{ApiKey, Endpoint, Request, hosts};

fn sent(endpoint: &Endpoint, mode: Mode) -> String {
    String::from_utf8(endpoint.encode(&request(mode)).into()).unwrap()
}

#[test]
fn each_mode_on_the_wire() {
    let start = r#"{"model":"m","messages":[{"role":"user","content":"Hi"}],"#;
    for (provider, mode, rest) in [
        (
            "openai",
            Mode::JsonSchema,
            r#""max_completion_tokens":100,"response_format":{"type":"json_schema","json_schema":{"name":"probe","strict":true,"schema":{"type":"object","properties":{"z":{},"a":{}}}}}}"#,
        ),
        (
            "compatible",
            Mode::JsonObject,
            r#""max_tokens":100,"response_format":{"type":"json_object"}}"#,
        ),
        ("sim", Mode::Text, r#""max_tokens":100}"#),
        (
            "ollama",
            Mode::JsonSchema,
            r#""stream":false,"options":{"num_predict":100},"format":{"type":"object","properties":{"z":{},"a":{}}},"truncate":false,"shift":false}"#,
        ),
        (
            "ollama",
            Mode::JsonObject,
            r#""stream":false,"options":{"num_predict":100},"format":"json","truncate":false,"shift":false}"#,
        ),
        (
            "ollama",
            Mode::Text,
            r#""stream":false,"options":{"num_predict":100},"truncate":false,"shift":false}"#,
        ),
    ] {
        assert_eq!(sent(&endpoint(provider), mode), format!("{start}{rest}"));
    }
}

#[test]
fn the_deepest_schema_is_sent_as_written_beside_an_extra_body() {
    crate::input::on_big_stack(|| {
        let mut value = json!({"type": "null"});
        for _ in 0..500 {
            let mut level = json!({"type": "object", "properties": {}});
            level["properties"]["c"] = value;
            value = level;
        }
        let schema = Arc::new(Schema::new(value).unwrap());
        let request = Request {
            schema: Some(schema.clone()),
            ..request(Mode::JsonSchema)
        };
        let body = with_extra("openai", json!({"seed": 1}))
            .unwrap()
            .encode(&request);
        assert!(
            std::str::from_utf8(&body)
                .unwrap()
                .contains(schema.text().get())
        );
    });
}

#[test]
fn extra_body_merges_at_depth() {
    let ollama = changed("ollama", |config| {
        config.temperature = Some(0.5);
        let extra = json!({"options": {"num_ctx": 8192}, "shift": null, "think": false});
        config.extra_body = serde_json::from_value(extra).unwrap();
    });
    let end = r#""options":{"num_predict":100,"temperature":0.5,"num_ctx":8192},"truncate":false,"think":false}"#;
    assert!(sent(&ollama.unwrap(), Mode::Text).ends_with(end));

    let lax = with_extra(
        "openai",
        json!({"response_format": {"json_schema": {"strict": false}}}),
    )
    .unwrap();
    assert!(sent(&lax, Mode::JsonSchema).contains(r#""strict":false,"schema":{"type""#));
    assert_eq!(
        sent(&lax, Mode::Text),
        sent(&endpoint("openai"), Mode::Text)
    );
}

#[test]
fn extra_body_cannot_touch_the_cap_or_the_probe() {
    use EndpointError::{ChangesCap, ChangesProbe};
    for (provider, extra, error) in [
        (
            "openai",
            json!({"max_tokens": 9}),
            ChangesCap("max_tokens".into()),
        ),
        (
            "compatible",
            json!({"Max_Tokens": null}),
            ChangesCap("Max_Tokens".into()),
        ),
        ("compatible", json!({"n": 4}), ChangesCap("n".into())),
        (
            "ollama",
            json!({"options": null}),
            ChangesCap("options".into()),
        ),
        (
            "ollama",
            json!({"options": {"num_predict": -1}}),
            ChangesCap("options.num_predict".into()),
        ),
        (
            "ollama",
            json!({"format": "json"}),
            ChangesProbe("format".into()),
        ),
        (
            "openai",
            json!({"response_format": {"json_schema": 1}}),
            ChangesProbe("response_format.json_schema".into()),
        ),
    ] {
        assert_eq!(with_extra(provider, extra).unwrap_err(), error);
    }
}

#[test]
fn every_host_is_usable_guarded_and_documented() {
    let page = include_str!("../../../docs/targets.md");
    for name in hosts::names() {
        assert_eq!(endpoint(name).provider, name);
        let host = hosts::find(name).unwrap();
        assert!(
            CAP_FIELDS
                .iter()
                .any(|path| path.ends_with(&[&host.cap_field]))
        );
        assert!(page.contains(&format!("| `{name}` |")), "{name}");
    }
}

#[test]
fn a_base_url_is_taken_as_people_paste_it() {
    for (provider, base, expected) in [
        (
            "compatible",
            " http://a.test/v1/ ",
            "http://a.test/v1/chat/completions",
        ),
        (
            "compatible",
            "http://a.test",
            "http://a.test/chat/completions",
        ),
        (
            "openai",
            "https://a.test/v1/chat/completions/?v=2#top",
            "https://a.test/v1/chat/completions?v=2",
        ),
        ("ollama", "http://a.test:1/v1/", "http://a.test:1/api/chat"),
        (
            "ollama",
            "http://a.test/llm/api/chat",
            "http://a.test/llm/api/chat",
        ),
    ] {
        let endpoint = changed(provider, |config| config.base_url = Some(base.into()));
        assert_eq!(endpoint.unwrap().url().as_str(), expected);
    }
}

#[test]
fn a_mistake_names_its_key_and_repeats_no_secret() {
    let base = |url: &str| changed("openai", |config| config.base_url = Some(url.into()));
    let variable = |name: &str| changed("openai", |config| config.api_key_env = Some(name.into()));
    let header = |name: &str, value: &str| {
        changed("openai", |config| {
            config.headers = [(name.into(), value.into())].into()
        })
    };
    for (result, key, words) in [
        (
            changed("Olama", |_| ()),
            "provider",
            "did you mean `ollama`?",
        ),
        (
            changed("my-own-server", |_| ()),
            "provider",
            "`compatible` with a base URL",
        ),
        (
            changed("openai", |config| config.model = Some(" ".into())),
            "model",
            "openai:MODEL",
        ),
        (
            changed("compatible", |config| config.base_url = None),
            "base_url",
            "--base-url",
        ),
        (base("localhost:8080"), "base_url", "must start with http"),
        (base(""), "base_url", "must start with http"),
        (base("http://me:hush@a.test"), "base_url", "credential"),
        (base("http://a.test?API_KEY=hush"), "base_url", "credential"),
        (variable("sk-hush"), "api_key_env", "not the key itself"),
        (
            variable("gsk_hush0123456789hush0123456789"),
            "api_key_env",
            "not the key itself",
        ),
        (header("Authorization", "hush"), "headers", "api_key_env"),
        (header("x team", "hush"), "headers", "valid header name"),
        (header("x-team", "hush\nb"), "headers", "line break"),
    ] {
        let error = result.unwrap_err();
        let message = error.to_string();
        assert_eq!(error.key(), key);
        assert!(
            message.contains(words) && !message.contains("hush"),
            "{message}"
        );
    }
}

#[test]
fn a_key_is_wanted_only_where_one_is_expected() {
    assert_eq!(endpoint("openai").key_env(), Some("OPENAI_API_KEY"));
    assert_eq!(endpoint("compatible").key_env(), None);
    let named =
        |provider| changed(provider, |config| config.api_key_env = Some("MINE".into())).unwrap();
    assert_eq!(named("compatible").key_env(), Some("MINE"));
    assert_eq!(named("sim").key_env(), None);

    let key = ApiKey::new("dummy".into()).unwrap();
    assert_eq!(
        named("ollama").headers(Some(&key))["authorization"],
        "Bearer dummy"
    );
    assert!(!named("ollama").headers(None).contains_key("authorization"));
}
