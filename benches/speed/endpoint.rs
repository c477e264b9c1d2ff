//! A loopback endpoint that gives one valid reply to everything, and notes when each request came.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::Fallible;

pub struct Endpoint {
    pub url: String,
    arrivals: Arc<Mutex<Vec<Instant>>>,
}

impl Endpoint {
    pub fn start(delay: Duration) -> Fallible<Self> {
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}/v1", listener.local_addr()?);
        let arrivals = Arc::new(Mutex::new(Vec::new()));
        let content =
            json!({"status": "paid", "total": 12.5, "items": ["tea", "milk"]}).to_string();
        let reply = bytes::Bytes::from(
            json!({
                "id": "r", "object": "chat.completion", "created": 0, "model": "instant",
                "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}],
                "usage": {"prompt_tokens": 60, "completion_tokens": 20, "total_tokens": 80},
            })
            .to_string(),
        );
        let noted = arrivals.clone();
        let answer = async move |_body: bytes::Bytes| {
            noted
                .lock()
                .expect("nothing panics while it holds the lock")
                .push(Instant::now());
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            ([("content-type", "application/json")], reply)
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        std::thread::spawn(move || {
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener)?;
                axum::serve(listener, axum::Router::new().fallback(answer)).await
            })
        });
        Ok(Self { url, arrivals })
    }

    pub fn take_arrivals(&self) -> Vec<Instant> {
        std::mem::take(
            &mut self
                .arrivals
                .lock()
                .expect("nothing panics while it holds the lock"),
        )
    }
}
