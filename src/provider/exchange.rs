//! One request and its answer, in terms that no protocol owns.

use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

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
    /// A team's own format or tools, in place of one strict `schema`. That is then the first of these.
    pub declared: Option<Arc<[Declared]>>,
}

/// A schema with what its file says around it.
#[derive(Debug)]
pub struct Declared {
    pub name: Option<String>,
    pub description: Option<String>,
    pub strict: Option<bool>,
    pub schema: Arc<Schema>,
    /// As written, if that is in one of Gemini's OpenAPI-style fields.
    pub typed: Option<Box<RawValue>>,
}

/// A format or a tool, ready to be written.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub name: &'a str,
    pub description: Option<&'a str>,
    pub strict: Option<bool>,
    pub schema: &'a RawValue,
    pub typed: Option<&'a RawValue>,
}

/// What a schema or a tool is called where the protocol wants a name.
const PROBE_NAME: &str = "probe";

impl Request {
    /// The schema, if the endpoint is to be given it.
    pub fn sent_schema(&self) -> Option<&Schema> {
        self.schema.as_deref().filter(|_| self.mode.sends_schema())
    }

    /// The format, or the tools. Empty in the modes that send no schema.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let Some(declared) = &self.declared else {
            let probe = |schema| Part {
                name: PROBE_NAME,
                description: None,
                strict: Some(true),
                schema,
                typed: None,
            };
            return Vec::from_iter(self.sent_schema().map(Schema::text).map(probe));
        };
        let parts = declared.iter().map(|own| Part {
            name: own.name.as_deref().unwrap_or(PROBE_NAME),
            description: own.description.as_deref(),
            strict: own.strict,
            schema: own.schema.text(),
            typed: own.typed.as_deref(),
        });
        parts.collect()
    }

    /// Every server takes a free choice among tools, and looks at all of them then.
    pub(super) fn leaves_tools_free(&self) -> bool {
        (self.declared.as_deref()).is_some_and(|tools| {
            !matches!(
                tools,
                [Declared {
                    strict: Some(true),
                    ..
                }]
            )
        })
    }

    /// Of all that a server may put in the prompt.
    pub fn text_bytes(&self) -> usize {
        let parts = self.parts().into_iter();
        let schema =
            parts.map(|part| part.schema.get().len() + part.description.map_or(0, str::len));
        let messages = self.messages.iter().map(|message| message.content.len());
        messages.chain(schema).sum()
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
            declared: self.declared.clone(),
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
