//! How a request ended, and what became of its sample.

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::provider::{ErrorClass, Failure, Reply};
use crate::spec::Outcome;

/// How one request ended, after retries and canaries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Replied {
        reply: Reply,
        max_tokens: u32,
        latency_ms: u64,
    },
    Rejected(Failure),
    Crashed(Failure),
    Unmeasured(NotMeasured),
}

/// Why something could not be measured, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotMeasured {
    pub cause: Cause,
    pub message: String,
    /// Something smaller may still pass. Never so once a whole target or mode is given up.
    pub too_large: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    RunawayWhitespace,
    Reasoning,
    Length,

    NoToolCall,

    CodeFence,
    Prose,
    ThinkBlock,
    TrailingText,
    Syntax,

    RepeatedKey,
    BareArray,

    Auth,
    Quota,
    RateLimit,
    Overloaded,
    Network,
    Timeout,
    ContextOverflow,
    UnknownModel,
    UnsupportedParameter,
    Budget,
    Interrupted,
    /// A reply that can be called neither right nor wrong.
    Undecidable,
    /// A template that loaded has failed for this `n` or this target.
    Template,
}

impl NotMeasured {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self {
            cause,
            message: message.into(),
            too_large: false,
        }
    }
}

impl From<&Failure> for NotMeasured {
    fn from(failure: &Failure) -> Self {
        use ErrorClass::*;
        let cause = match failure.class {
            Auth => Cause::Auth,
            Quota => Cause::Quota,
            RateLimit | OverRateLimit => Cause::RateLimit,
            Overloaded | ServerError => Cause::Overloaded,
            ContextOverflow => Cause::ContextOverflow,
            UnknownModel => Cause::UnknownModel,
            UnsupportedParameter | OutputCap | BadRequest | SchemaRejected | JsonWordMissing => {
                Cause::UnsupportedParameter
            }
            Dropped | Unreachable | WrongRoute | Unreadable => Cause::Network,
            ContentFilter => Cause::Undecidable,
            Timeout => Cause::Timeout,
        };
        let message = format!(
            "{}; {}",
            quote(failure).trim_end_matches('.'),
            failure.class.advice()
        );
        Self {
            cause,
            message,
            too_large: matches!(
                failure.class,
                OverRateLimit | OutputCap | Timeout | ContextOverflow
            ),
        }
    }
}

impl From<Sample> for NotMeasured {
    fn from(sample: Sample) -> Self {
        Self::new(sample.cause.unwrap_or(Cause::Undecidable), sample.detail)
    }
}

pub fn quote(failure: &Failure) -> String {
    match failure.status {
        Some(status) => format!("HTTP {status}: {}", failure.message),
        None => failure.message.clone(),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub outcome: Outcome,
    pub cause: Option<Cause>,
    /// What was wrong, or the endpoint's own message.
    pub detail: String,
    /// The start of the reply.
    pub excerpt: Option<String>,
}

impl Sample {
    pub fn new(outcome: Outcome, cause: Option<Cause>, detail: impl Into<String>) -> Self {
        Self {
            outcome,
            cause,
            detail: detail.into(),
            excerpt: None,
        }
    }

    pub fn undecidable(why: impl std::fmt::Display) -> Self {
        Self::new(
            Outcome::Error,
            Some(Cause::Undecidable),
            format!("the reply cannot be judged: {why}"),
        )
    }

    /// Whether the reply shows that the schema was not enforced.
    pub fn is_violation(&self) -> bool {
        matches!(self.outcome, Outcome::Invalid | Outcome::NotJson)
    }
}

impl std::fmt::Display for Sample {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.outcome)?;
        if let Some(cause) = self.cause {
            write!(out, " ({})", cause.to_string().replace('_', " "))?;
        }
        if !self.detail.is_empty() {
            write!(out, ": {}", self.detail)?;
        }
        match self.excerpt.as_deref() {
            None | Some("") => Ok(()),
            Some(excerpt) => write!(out, "; reply: {excerpt}"),
        }
    }
}
