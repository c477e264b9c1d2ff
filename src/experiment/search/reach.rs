//! Can the endpoint produce one valid value? Only a model that copies it when free can show that
//! it cannot.

use super::Search;
use crate::experiment::evidence::Takes;
use crate::experiment::observe::Observation;
use crate::experiment::trial::{Ask, Step};

/// A run tries hundreds of values. A model that miscopies one in five fails this many in a row once
/// in ten million.
const FEWEST_FAILURES: u32 = 10;
const MOST_FAILURES: u32 = 16;
const SIGNIFICANCE: f64 = 1e-4;
const FAILURES_BEFORE_CONTROLS: u32 = 2;

#[derive(Default)]
pub struct ReachSearch {
    came_back: bool,
    failures: u32,
    free: Takes,
    halted: bool,
}

impl Search for ReachSearch {
    /// Whether the value is unreachable. `None` if that could not be measured.
    type Found = Option<bool>;

    fn next(&self) -> Step<Self::Found> {
        let is_weak_model = self.free.left > self.free.taken.max(1);
        let is_proven = self.failures >= FEWEST_FAILURES
            && self.free.against(self.failures, 0).p_value() < SIGNIFICANCE;
        if is_proven {
            Step::Done(Some(true))
        } else if self.came_back || is_weak_model || self.free.sent() >= MOST_FAILURES {
            Step::Done(Some(false))
        } else if self.halted {
            Step::Done(None)
        } else {
            let free =
                self.failures >= FAILURES_BEFORE_CONTROLS && self.free.sent() < self.failures;
            Step::Ask(Ask::Allowed { free }, 1)
        }
    }

    fn record(&mut self, ask: Ask, observation: Observation) {
        match (ask, observation) {
            (_, Observation::Halted(_)) => self.halted = true,
            (Ask::Allowed { free: true }, _) => self.free.count(observation == Observation::Taken),
            (_, Observation::Taken) => self.came_back = true,
            // Too large to send says nothing of the value.
            (_, Observation::Blocked(_) | Observation::TooLarge) => self.came_back = true,
            _ => self.failures += 1,
        }
    }
}
