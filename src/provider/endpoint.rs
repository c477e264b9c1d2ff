//! A target's config, checked once and turned into an address, headers and request bodies.

use bytes::Bytes;
use reqwest::Url;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use super::body::touches;
use super::envelope;
use super::exchange::{Failure, HttpResponse, Reply, Request};
use super::hosts::{self, Host};
use super::key::ApiKey;
use super::protocol::{Protocol, Settings};
use crate::source::nearest;
use crate::spec::config::TargetConfig;
use crate::spec::{Mode, is_variable_name};

/// Fields by which some server lets a request generate more than its cap. Budgets rely on the cap.
const CAP_FIELDS: [&[&str]; 10] = [
    &["max_tokens"],
    &["max_completion_tokens"],
    &["max_output_tokens"],
    &["max_new_tokens"],
    &["n_predict"],
    &["num_predict"],
    &["options", "num_predict"],
    &["n"],
    &["n_cmpl"],
    &["best_of"],
];
const KEY_HEADERS: [&str; 4] = ["authorization", "api-key", "x-api-key", "x-goog-api-key"];
const KEY_PARAMETERS: [&str; 6] = [
    "key",
    "api_key",
    "api-key",
    "apikey",
    "token",
    "access_token",
];
const FRAMING_HEADERS: [&str; 2] = ["content-length", "transfer-encoding"];

/// No message repeats a URL, a header's value or `api_key_env`, any of which may hold a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EndpointError {
    #[error("unknown provider `{name}`; {hint}")]
    UnknownProvider { name: String, hint: String },
    #[error("provider `{0}` needs a model: set `model`, or write the target as `{0}:MODEL`")]
    MissingModel(String),
    #[error(
        "provider `{0}` needs the server's address: set `base_url` or pass --base-url, as in http://localhost:8080/v1"
    )]
    MissingBaseUrl(String),
    #[error("the base URL is not valid ({0}); write it as in http://localhost:8080/v1")]
    BadUrl(String),
    #[error(
        "the base URL holds a credential; put the key in an environment variable and name that in `api_key_env`"
    )]
    CredentialInUrl,
    #[error(
        "`api_key_env` takes the name of an environment variable, such as OPENAI_API_KEY, and not the key itself"
    )]
    BadKeyVariable,
    #[error("header `{name}` {problem}")]
    BadHeader { name: String, problem: &'static str },
    #[error(
        "`extra_body` may not set `{0}`: budgets rely on each request's token cap; use `max_tokens` in the spec or `max_output_tokens` on the target"
    )]
    ChangesCap(String),
    #[error("`extra_body` may not set `{0}`: that would change what is measured")]
    ChangesProbe(String),
}

impl EndpointError {
    /// The key of the target's config that is at fault.
    pub fn key(&self) -> &'static str {
        match self {
            Self::UnknownProvider { .. } => "provider",
            Self::MissingModel(_) => "model",
            Self::MissingBaseUrl(_) | Self::BadUrl(_) | Self::CredentialInUrl => "base_url",
            Self::BadKeyVariable => "api_key_env",
            Self::BadHeader { .. } => "headers",
            Self::ChangesCap(_) | Self::ChangesProbe(_) => "extra_body",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub provider: String,
    pub model: String,
    pub stream: bool,
    host: &'static Host,
    url: Url,
    key_env: Option<String>,
    headers: HeaderMap,
    temperature: Option<f64>,
    extra_body: Map<String, Value>,
}

impl Endpoint {
    pub fn new(config: &TargetConfig) -> Result<Self, EndpointError> {
        let provider = &config.provider;
        let host = hosts::find(provider).ok_or_else(|| unknown_provider(provider))?;
        let protocol = host.protocol.protocol();
        let model = given(&config.model)
            .or(host.model.as_deref())
            .ok_or_else(|| EndpointError::MissingModel(provider.clone()))?;
        // A blank address, as from an unset shell variable, must not fall back on a paid host.
        let base_url = (config.base_url.as_ref().or(host.base_url.as_ref()))
            .ok_or_else(|| EndpointError::MissingBaseUrl(provider.clone()))?;
        let key_env = config.api_key_env.as_ref().or(host.key_env.as_ref());
        if key_env.is_some_and(|name| !is_variable_name(name)) {
            return Err(EndpointError::BadKeyVariable);
        }
        check_extra_body(&config.extra_body, protocol)?;
        Ok(Self {
            provider: provider.clone(),
            model: model.to_owned(),
            stream: config.stream,
            host,
            url: url(base_url, protocol)?,
            key_env: key_env.filter(|_| !host.keyless).cloned(),
            headers: headers(config)?,
            temperature: config.temperature,
            extra_body: config.extra_body.clone(),
        })
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The environment variable that holds the key, if a key is to be sent.
    pub fn key_env(&self) -> Option<&str> {
        self.key_env.as_deref()
    }

    pub fn headers(&self, key: Option<&ApiKey>) -> HeaderMap {
        let mut headers = self.headers.clone();
        if let Some(key) = key {
            let (name, scheme) = self.protocol().key_header();
            headers.insert(name, key.header_value(scheme));
        }
        headers
    }

    /// The lowest token cap that is safe to send, for asking only whether a schema is accepted.
    /// The headers as a command would give them, with `$VARIABLE` in place of the key.
    pub fn shown_headers(&self) -> Vec<(String, String)> {
        let stand_in = self
            .key_env()
            .and_then(|variable| ApiKey::new(format!("${variable}")).ok());
        let headers = self.headers(stand_in.as_ref());
        let shown = headers.iter().map(|(name, value)| {
            (
                name.to_string(),
                String::from_utf8_lossy(value.as_bytes()).into_owned(),
            )
        });
        shown.collect()
    }

    pub fn smallest_cap(&self) -> u32 {
        self.host.smallest_cap
    }

    pub fn default_concurrency(&self) -> u32 {
        self.host.concurrency
    }

    /// Why requests in this mode cannot be sent, if they cannot.
    pub fn unsupported(&self, mode: Mode) -> Option<String> {
        let what = match mode {
            _ if self.stream => "streaming",
            Mode::Tool => "tool mode",
            Mode::JsonSchema | Mode::JsonObject | Mode::Text => return None,
        };
        Some(format!(
            "schemaprobe does not support {what} with provider `{}`",
            self.provider
        ))
    }

    pub fn encode(&self, request: &Request) -> Bytes {
        let protocol = self.protocol();
        let settings = Settings {
            model: &self.model,
            cap_field: &self.host.cap_field,
            temperature: self.temperature,
        };
        let schema = request.sent_schema();
        let mut body = protocol.body(settings, request);
        let extras = self.host.extra_body.iter().chain(&self.extra_body);
        body.merge(extras.filter(|(key, _)| schema.is_some() || *key != protocol.schema_field()));

        let prompt_len: usize = request.messages.iter().map(|m| m.content.len()).sum();
        body.to_bytes(512 + prompt_len + schema.map_or(0, |schema| schema.text().get().len()))
    }

    pub fn decode(&self, request: &Request, response: &HttpResponse) -> Result<Reply, Failure> {
        envelope::decode(self.protocol(), request, response)
    }

    fn protocol(&self) -> &'static dyn Protocol {
        self.host.protocol.protocol()
    }
}

fn given(setting: &Option<String>) -> Option<&str> {
    setting
        .as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

fn unknown_provider(name: &str) -> EndpointError {
    let hint = match nearest(name, hosts::names()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!(
            "the providers are {}; `compatible` with a base URL reaches any chat-completions server",
            hosts::names().collect::<Vec<_>>().join(", ")
        ),
    };
    EndpointError::UnknownProvider {
        name: name.to_owned(),
        hint,
    }
}

fn url(base_url: &str, protocol: &dyn Protocol) -> Result<Url, EndpointError> {
    let base_url = base_url.trim();
    let scheme = base_url
        .split_once("://")
        .map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some("http" | "https")) {
        return Err(EndpointError::BadUrl(
            "it must start with http:// or https://".into(),
        ));
    }
    let mut url = Url::parse(base_url).map_err(|error| EndpointError::BadUrl(error.to_string()))?;
    let key_in_query = url
        .query_pairs()
        .any(|(name, _)| KEY_PARAMETERS.contains(&name.to_ascii_lowercase().as_str()));
    if key_in_query || !url.username().is_empty() || url.password().is_some() {
        return Err(EndpointError::CredentialInUrl);
    }
    url.set_path(&protocol.path(url.path().trim_end_matches('/')));
    url.set_fragment(None);
    Ok(url)
}

fn headers(config: &TargetConfig) -> Result<HeaderMap, EndpointError> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
    for (name, value) in &config.headers {
        let refuse = |problem| EndpointError::BadHeader {
            name: name.clone(),
            problem,
        };
        let name = HeaderName::try_from(name).map_err(|_| refuse("is not a valid header name"))?;
        if KEY_HEADERS.contains(&name.as_str()) {
            return Err(refuse(
                "carries a key; put the key in an environment variable and name that in `api_key_env`",
            ));
        }
        if FRAMING_HEADERS.contains(&name.as_str()) {
            return Err(refuse("is set for each request; remove it"));
        }
        let mut value = HeaderValue::try_from(value.trim())
            .map_err(|_| refuse("has a line break or a control character in its value"))?;
        value.set_sensitive(true);
        headers
            .try_insert(name, value)
            .map_err(|_| refuse("is one header too many"))?;
    }
    Ok(headers)
}

fn check_extra_body(
    extra: &Map<String, Value>,
    protocol: &dyn Protocol,
) -> Result<(), EndpointError> {
    let touched = |paths: &[&[&str]]| {
        Some(
            paths
                .iter()
                .find_map(|path| touches(extra, path))?
                .join("."),
        )
    };
    if let Some(field) = touched(&CAP_FIELDS) {
        return Err(EndpointError::ChangesCap(field));
    }
    touched(protocol.reserved()).map_or(Ok(()), |field| Err(EndpointError::ChangesProbe(field)))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::super::testing::{config, endpoint, request};
    use super::*;
    use crate::schema::Schema;

    fn sent(endpoint: &Endpoint, mode: Mode) -> String {
        String::from_utf8(endpoint.encode(&request(mode)).into()).unwrap()
    }

    fn changed(
        provider: &str,
        change: impl FnOnce(&mut TargetConfig),
    ) -> Result<Endpoint, EndpointError> {
        let mut config = config(provider);
        change(&mut config);
        Endpoint::new(&config)
    }

    fn with_extra(provider: &str, extra: Value) -> Result<Endpoint, EndpointError> {
        changed(provider, |config| {
            config.extra_body = serde_json::from_value(extra).unwrap()
        })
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
        crate::source::on_big_stack(|| {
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
        let page = include_str!("../../docs/providers.md");
        for name in hosts::names() {
            let host = endpoint(name).host;
            assert!(
                CAP_FIELDS
                    .iter()
                    .any(|path| path.ends_with(&[&host.cap_field]))
            );
            assert_eq!(
                check_extra_body(&host.extra_body, host.protocol.protocol()),
                Ok(())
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
        let variable =
            |name: &str| changed("openai", |config| config.api_key_env = Some(name.into()));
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
                changed("vllm", |_| ()),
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
        let named = |provider| {
            changed(provider, |config| config.api_key_env = Some("MINE".into())).unwrap()
        };
        assert_eq!(named("compatible").key_env(), Some("MINE"));
        assert_eq!(named("sim").key_env(), None);

        let key = ApiKey::new("dummy".into()).unwrap();
        assert_eq!(
            named("ollama").headers(Some(&key))["authorization"],
            "Bearer dummy"
        );
        assert!(!named("ollama").headers(None).contains_key("authorization"));
    }

    #[test]
    fn tools_and_streams_are_reported_as_unsupported() {
        let sim = changed("sim", |config| config.model = None).unwrap();
        assert_eq!(sim.model, "schemaprobe-simulator");
        assert_eq!(sim.unsupported(Mode::Text), None);
        assert!(sim.unsupported(Mode::Tool).unwrap().contains("tool mode"));
        let streamed = changed("sim", |config| config.stream = true).unwrap();
        assert!(
            streamed
                .unsupported(Mode::Text)
                .unwrap()
                .contains("streaming")
        );
    }
}
