//! What a run tells the outside. Every output is folded from these.

use super::budget::Cost;
use crate::probe::CaseResult;

#[derive(Debug)]
pub enum Event<'a> {
    /// One request ended, be it a sample, a retry or a canary.
    Spent {
        target: &'a str,
        cost: Cost,
    },
    Finished(CaseResult),
    Warning {
        target: &'a str,
        message: String,
    },
}
