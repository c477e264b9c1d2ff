//! Replies, whole and streamed, in every protocol.

use std::sync::Arc;
use std::time::SystemTime;

use serde_json::json;

use super::{files, fuzz};
use crate::experiment::{Answer, judge};
use crate::provider::{Endpoint, HttpResponse, Request};
use crate::schema::Schema;
use crate::spec::config::TargetConfig;
use crate::spec::{Message, Mode};

#[test]
fn replies_and_streams() {
    let schema =
        Arc::new(Schema::new(json!({"type": "object", "additionalProperties": false})).unwrap());
    let endpoint = |provider: &str, stream| {
        let config = TargetConfig {
            provider: provider.into(),
            model: Some("m".into()),
            base_url: Some("http://127.0.0.1".into()),
            stream,
            ..Default::default()
        };
        Endpoint::new(&config).unwrap()
    };
    let providers = [
        "openai",
        "openai-responses",
        "anthropic",
        "gemini",
        "ollama",
    ];
    let endpoints: Vec<_> = providers
        .iter()
        .flat_map(|provider| [false, true].map(|stream| endpoint(provider, stream)))
        .collect();
    fuzz(files("tests/fixtures/replies", ""), |body| {
        for (status, mode) in [
            (200, Mode::JsonSchema),
            (200, Mode::Tool),
            (400, Mode::JsonObject),
            (429, Mode::Text),
        ] {
            let request = Request {
                mode,
                schema: Some(schema.clone()),
                messages: vec![Message::user("Hi")],
                max_tokens: 50,
            };
            let response = HttpResponse {
                status,
                headers: Default::default(),
                body: body.to_vec().into(),
                received: SystemTime::now(),
            };
            for reply in endpoints
                .iter()
                .flat_map(|endpoint| endpoint.decode(&request, &response))
            {
                judge(
                    &Answer::Replied {
                        reply,
                        max_tokens: 50,
                        latency_ms: 0,
                    },
                    Some(&schema),
                );
            }
        }
    });
}
