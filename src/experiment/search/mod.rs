//! What searches ask for, and what they are told.

mod acceptance;
pub mod constraint;
pub mod corpus;
mod enforcement;
pub mod shrink;
pub mod sweep;
#[cfg(test)]
mod tests;
pub mod token_cap;

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::experiment::outcome::{Answer, Cause, Sample};
use crate::provider::ErrorClass;
use crate::spec::Outcome;

/// A state machine that decides from what it has been told alone, so a replay decides the same.
pub trait Search {
    type Found;

    fn next(&self) -> Step<Self::Found>;

    fn record(&mut self, ask: Ask, observation: Observation);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step<T> {
    /// This request, so many times. They may be sent together.
    Ask(Ask, u32),
    Done(T),
}

impl<T> Step<T> {
    /// What follows once this is done.
    pub fn then<U>(self, next: impl FnOnce(T) -> Step<U>) -> Step<U> {
        match self {
            Self::Ask(ask, count) => Step::Ask(ask, count),
            Self::Done(found) => next(found),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// The schema at `n` with the smallest token cap: is it accepted?
    Accept(u64),
    /// The schema at `n` with its bait: does it hold?
    Sample(u64),
    /// The bait with the constraint lifted, or with no schema at all when `bare`.
    Control { bare: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observation {
    /// Accepted; of a sample, also valid; of a control, the bait was left.
    Held,
    /// A violation; of a control, the bait was taken.
    Broke,
    /// Accepted, but the reply shows nothing. Another try may.
    Unclear(Stop),
    /// `sure` if the message blames the schema. `hint` is the largest `n` that it says will pass.
    Rejected {
        sure: bool,
        hint: Option<u64>,
    },
    Crashed,
    /// Too large to measure. Something smaller may not be.
    Blocked(Stop),
    /// Nothing more can be measured.
    Halted(Stop),
}

impl Observation {
    /// What an answer shows about a schema. Faults and cut-off replies show nothing.
    pub fn of(ask: Ask, answer: &Answer, sample: &Sample) -> Self {
        match answer {
            Answer::Rejected(failure) => Self::Rejected {
                sure: failure.class != ErrorClass::BadRequest,
                hint: None,
            },
            Answer::Crashed(_) => Self::Crashed,
            Answer::Unmeasured(not_measured) if not_measured.too_large => {
                Self::Blocked(match not_measured.cause {
                    Cause::Timeout => Stop::Timeout,
                    Cause::ContextOverflow => Stop::ContextOverflow,
                    Cause::RateLimit => Stop::Error,
                    _ => Stop::Truncated,
                })
            }
            Answer::Unmeasured(not_measured) if not_measured.cause == Cause::Budget => {
                Self::Halted(Stop::Budget)
            }
            Answer::Unmeasured(_) => Self::Halted(Stop::Error),
            // A filter that stops the prompt may have come before any look at the schema.
            Answer::Replied { reply, .. } if matches!(ask, Ask::Accept(_)) => {
                let filtered = sample.outcome == Outcome::Refused && reply.usage.is_none();
                if filtered {
                    Self::Blocked(Stop::Error)
                } else {
                    Self::Held
                }
            }
            Answer::Replied { .. } if sample.is_violation() => Self::Broke,
            Answer::Replied { .. } => match sample.outcome {
                Outcome::Valid => Self::Held,
                Outcome::Truncated => Self::Unclear(Stop::Truncated),
                _ => Self::Unclear(Stop::Error),
            },
        }
    }
}

/// Why a boundary lies where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stop {
    Rejected,
    Crashed,
    Unenforced,
    Ceiling,
    Truncated,
    Timeout,
    ContextOverflow,
    OtherLimit,
    Budget,
    Error,
    Unstable,
}

impl Stop {
    /// Whether the next step up was seen to fail. Any other boundary is an "at least".
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Rejected | Self::Crashed | Self::Unenforced)
    }

    /// Whether the run, and not the endpoint, ended the search.
    pub fn is_cut_short(self) -> bool {
        matches!(self, Self::Budget | Self::Error)
    }
}

/// A boundary in terms of `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The largest `n` that passed.
    pub passed: Option<u64>,
    /// The `n` that stopped the search.
    pub stopped_at: Option<u64>,
    pub stop: Stop,
}

/// The next `n` on the way up to a point that could not be measured, or `None` when near enough.
/// Such a point is no limit of the endpoint, so finding it exactly is not worth paying for.
pub fn approach(passed: u64, fence: u64, stop: Stop) -> Option<u64> {
    let doubled = double(passed);
    if doubled < fence {
        return Some(doubled);
    }
    let near = stop == Stop::Timeout || fence - passed <= (passed / 4).max(1);
    (!near).then(|| passed.midpoint(fence))
}

pub fn double(n: u64) -> u64 {
    n.saturating_mul(2).max(1)
}
