//! Replies, whole and streamed, in every protocol.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use serde_json::json;

use super::{files, fuzz};
use crate::experiment::{Answer, judge};
use crate::provider::{Endpoint, Finish, HttpResponse, Request};
use crate::schema::Schema;
use crate::spec::config::TargetConfig;
use crate::spec::{Message, Mode, Outcome};

#[test]
fn replies_and_streams() {
    let teal = json!({"colour": "teal"});
    let schema = Arc::new(Schema::new(json!({"const": teal})).unwrap());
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
    // Whether a wrong reply, and a right one, got as far as the judge.
    let judged = [false, false].map(AtomicBool::new);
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
                let is_right = reply.finish == Finish::Stop
                    && crate::input::json::parse(&reply.text).is_ok_and(|value| value == teal);
                let (sample, _) = judge(
                    &Answer::Replied {
                        reply,
                        max_tokens: 50,
                        latency_ms: 0,
                    },
                    Some(&schema),
                );
                assert_eq!(sample.outcome == Outcome::Valid, is_right, "{sample}");
                judged[usize::from(is_right)].store(true, Relaxed);
            }
        }
    });
    assert_eq!(judged.map(AtomicBool::into_inner), [true, true]);
}
