//! A canned reply, which a spec gives in place of a request.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

/// A canned chat-completions reply.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stub {
    /// The text of the reply.
    pub content: Option<String>,
    /// `stop` unless given.
    pub finish_reason: Option<String>,
    /// A refusal, in place of content.
    pub refusal: Option<String>,
    /// Reasoning that comes beside the content.
    pub reasoning: Option<String>,
    /// 200 unless given.
    pub status: Option<u16>,
    /// Sent in place of the usual envelope: a string as it is, anything else as JSON.
    pub body: Option<Value>,
    /// The connection closes with no reply.
    #[serde(default)]
    pub drop: bool,
}

impl Stub {
    /// The status and body that this stub stands for.
    pub fn response(&self) -> (u16, String) {
        let status = self.status.unwrap_or(200);
        let body = match &self.body {
            Some(Value::String(raw)) => raw.clone(),
            Some(json) => json.to_string(),
            None if status >= 400 => {
                serde_json::json!({"error": {"message": self.content}}).to_string()
            }
            None => serde_json::json!({
                "id": "stub",
                "object": "chat.completion",
                "created": 0,
                "model": "stub",
                "choices": [{
                    "index": 0,
                    "finish_reason": self.finish_reason.as_deref().unwrap_or("stop"),
                    "message": {
                        "role": "assistant",
                        "content": self.content,
                        "refusal": self.refusal,
                        "reasoning_content": self.reasoning,
                    },
                }],
            })
            .to_string(),
        };
        (status, body)
    }
}
