//! The ways in which a schema fails, and the requests that bring them out.

use std::sync::Arc;

use serde_json::Value;

use super::wording::Wording;
use crate::experiment::{Answer, Ask, Sample, TokenCap, judge};
use crate::input::json;
use crate::provider::{ErrorClass, Failure, Finish, Request};
use crate::schema::instance::conform;
use crate::schema::{Schema, Validity};
use crate::spec::{Message, Mode, Outcome, prompt};

#[derive(Clone, Debug)]
pub struct Candidate {
    pub schema: Arc<Schema>,
    pub bait: Option<Value>,
}

impl Candidate {
    /// The keywords that the bait breaks.
    pub fn baited(&self) -> Vec<String> {
        let bait = self.bait.as_ref();
        bait.map_or(Vec::new(), |bait| broken_keywords(&self.schema, bait))
    }
}

/// How a candidate is put to the endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    /// One token of reply is enough.
    Greeting,
    WholeReply,
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub candidate: Candidate,
    pub kind: RequestKind,
    pub request: Request,
    /// One server error that a canary does not share may pass for a crash.
    pub is_screening: bool,
}

impl Trial {
    pub fn new(candidate: Candidate, kind: RequestKind, mode: Mode, token_cap: TokenCap) -> Self {
        let (prompt, max_tokens) = match (kind, &candidate.bait) {
            (RequestKind::Greeting, _) => (prompt::GREETING.to_owned(), 1),
            (_, Some(bait)) => {
                let bait = bait.to_string();
                (
                    prompt::with_bait(&bait),
                    token_cap.cap(prompt::tokens_with_bait(&bait)),
                )
            }
            (_, None) => {
                let rng = &mut fastrand::Rng::with_seed(0);
                let small = conform(candidate.schema.value(), None, rng).unwrap_or_default();
                let tokens =
                    prompt::TOKENS_WITHOUT_BAIT.saturating_add(small.to_string().len() as u32);
                (prompt::WITHOUT_BAIT.to_owned(), token_cap.cap(tokens))
            }
        };
        let request = Request {
            mode,
            schema: Some(candidate.schema.clone()),
            messages: vec![Message::user(prompt)],
            max_tokens,
        };
        Self {
            candidate,
            kind,
            request,
            is_screening: false,
        }
    }

    pub fn ask(&self) -> Ask {
        match self.kind {
            RequestKind::Greeting => Ask::Accept(0),
            RequestKind::WholeReply => Ask::Sample(0),
        }
    }

    /// What became of it, and every way in which that is a failure of the schema, baited ones first.
    pub fn read(&self, answer: &Answer) -> (Sample, Vec<Symptom>) {
        let schema = &*self.candidate.schema;
        let (mut sample, _) = judge(
            answer,
            (self.kind == RequestKind::WholeReply).then_some(schema),
        );
        let symptoms = match (answer, self.kind, sample.outcome) {
            (Answer::Rejected(failure), ..) => vec![Symptom::Rejected(failure.clone())],
            (Answer::Crashed(_), ..) => vec![Symptom::Crashed],
            (Answer::Replied { reply, .. }, RequestKind::Greeting, _)
                if self.request.mode == Mode::JsonSchema
                    && reply.finish != Finish::Refused
                    && starts_as_prose(&reply.text) =>
            {
                (sample.outcome, sample.cause) = (Outcome::NotJson, None);
                vec![Symptom::NotJson]
            }
            (_, RequestKind::WholeReply, Outcome::NotJson) => vec![Symptom::NotJson],
            (Answer::Replied { reply, .. }, RequestKind::WholeReply, Outcome::Invalid) => {
                let value = json::parse(&reply.text);
                let mut keywords =
                    value.map_or(Vec::new(), |value| broken_keywords(schema, &value));
                let baited = self.candidate.baited();
                keywords.sort_by_key(|keyword| !baited.contains(keyword));
                match keywords.is_empty() {
                    true => vec![Symptom::Malformed],
                    false => keywords.into_iter().map(Symptom::Broke).collect(),
                }
            }
            _ => Vec::new(),
        };
        (sample, symptoms)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    Rejected(Failure),
    Crashed,
    NotJson,
    /// A reply broke this keyword.
    Broke(String),
    /// A reply repeated a key, or the endpoint itself said that it broke the format.
    Malformed,
}

impl Symptom {
    pub fn is_same(&self, other: &Self, wording: &Wording) -> bool {
        match (self, other) {
            (Self::Rejected(one), Self::Rejected(other)) => {
                one.status == other.status
                    && wording.is_same_complaint(&one.message, &other.message)
            }
            _ => self == other,
        }
    }

    /// Whether it lies in a reply. Models comply unforced, so one sound reply does not rule it out.
    pub fn is_in_reply(&self) -> bool {
        !matches!(self, Self::Rejected(_) | Self::Crashed)
    }

    /// Whether a passing fault of the endpoint can look the same.
    pub fn needs_confirming(&self) -> bool {
        match self {
            Self::Rejected(failure) => failure.class == ErrorClass::BadRequest,
            other => *other == Self::Crashed,
        }
    }
}

fn broken_keywords(schema: &Schema, value: &Value) -> Vec<String> {
    match schema.validate(value) {
        Validity::Invalid(found) => found.into_iter().map(|found| found.keyword).collect(),
        _ => Vec::new(),
    }
}

/// No JSON starts so, however it goes on. A `<think>` block may yet be followed by JSON.
fn starts_as_prose(text: &str) -> bool {
    let text = text.trim_start();
    let is_literal = |word: &&str| word.starts_with(text) || text.starts_with(word);
    text.starts_with(|c: char| c.is_alphabetic() || c == '`')
        && !["true", "false", "null"].iter().any(is_literal)
}
