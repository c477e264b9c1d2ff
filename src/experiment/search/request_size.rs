//! Finds the largest body that an endpoint takes, once a sweep has met such a limit. The canary is
//! padded with blanks, which cost no tokens.

use super::Search;
use crate::experiment::observe::Observation;
use crate::experiment::trial::{Ask, Check, Step};

pub struct RequestSizeSearch {
    passed: u64,
    /// A body of this size was too large.
    failed: u64,
    /// Whether a padded canary was, too. If none is, the limit is not on bytes.
    is_confirmed: bool,
    guess: Option<u64>,
    has_given_up: bool,
}

impl RequestSizeSearch {
    pub fn new(passed: u64, failed: u64, known: Option<u64>) -> Self {
        // Such limits are nearly always set in KiB.
        let roundest = (10..40).rev().map(|bits| (failed - 1) >> bits << bits);
        Self {
            passed,
            failed,
            is_confirmed: false,
            guess: known
                .into_iter()
                .chain(roundest)
                .find(|size| *size >= passed),
            has_given_up: passed >= failed,
        }
    }
}

impl Search for RequestSizeSearch {
    type Found = Option<u64>;

    fn next(&self) -> Step<Option<u64>> {
        let ask = |bytes| Step::Ask(Ask::Check(Check::Bytes(bytes)), 1);
        let mut guesses = self.guess.into_iter().flat_map(|size| [size, size + 1]);
        if self.has_given_up {
            Step::Done(None)
        } else if self.passed + 1 < self.failed {
            let is_open = |size: &u64| self.passed < *size && *size < self.failed;
            ask(guesses
                .find(is_open)
                .unwrap_or(self.passed.midpoint(self.failed)))
        } else if self.is_confirmed {
            Step::Done(Some(self.passed))
        } else {
            ask(self.failed)
        }
    }

    fn record(&mut self, ask: Ask, observation: Observation) {
        match (ask, observation) {
            (Ask::Check(Check::Bytes(size)), Observation::Held) if size < self.failed => {
                self.passed = size
            }
            (Ask::Check(Check::Bytes(size)), Observation::TooLarge) => {
                (self.failed, self.is_confirmed) = (size, true)
            }
            _ => self.has_given_up = true,
        }
    }
}
