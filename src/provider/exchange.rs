//! One request and its answer, in terms that no protocol owns.

use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};

use crate::schema::Schema;
use crate::spec::{Message, Mode, Role, Usage};

const TOO_FEW_FOR_A_CALL: u32 = 16;

#[derive(Clone, Debug)]
pub struct Request {
    pub mode: Mode,
    /// Sent only in the modes that send one.
    pub schema: Option<Arc<Schema>>,
    pub messages: Vec<Message>,
    pub max_tokens: u32,
    /// The cap is meant for the reply alone, and may be raised for a model that reasons.
    pub room_to_reason: bool,
}

impl Request {
    /// The schema, if the endpoint is to be given it.
    pub fn sent_schema(&self) -> Option<&Schema> {
        self.schema.as_deref().filter(|_| self.mode.sends_schema())
    }

    /// The system message, for protocols that keep it apart. A conversation has at most one.
    pub(super) fn instructions(&self) -> Option<&str> {
        let system = self.messages.iter().find(|m| m.role == Role::System)?;
        Some(&system.content)
    }

    /// The same, with `instruction` at the end of its system message.
    pub(super) fn instructed(&self, instruction: &str) -> Self {
        let content = match self.instructions() {
            Some(own) => format!("{own}\n\n{instruction}"),
            None => instruction.to_owned(),
        };
        let role = Role::System;
        let messages = [Message { role, content }].into_iter();
        Self {
            messages: messages.chain(self.turns().cloned()).collect(),
            schema: self.schema.clone(),
            ..*self
        }
    }

    /// Every other message.
    pub(super) fn turns(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter().filter(|m| m.role != Role::System)
    }
}

/// Under a cap that only asks whether the schema is accepted, no call can be written in full.
pub fn has_no_room_for_a_call(request: &Request) -> bool {
    request.mode == Mode::Tool && request.max_tokens <= TOO_FEW_FOR_A_CALL
}

#[derive(Clone, Debug)]
pub struct HttpResponse {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// `Retry-After` may be a date.
    pub received: SystemTime,
}

/// The endpoint took the request, and the model ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The content, the arguments of a tool call or the words of a refusal, exactly as they came.
    pub text: String,
    pub finish: Finish,
    /// Whether the model reasoned apart from `text`.
    pub reasoned: bool,
    pub model: Option<String>,
    pub usage: Option<Usage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Stop,
    /// The token cap or the context ran out.
    Length,
    /// A refusal or a content filter.
    Refused,
    /// The endpoint itself says that the model broke the format.
    BrokeFormat,
    /// The model was to call the tool, and finished without doing so.
    NoCall,
}
