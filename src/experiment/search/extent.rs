//! What a verdict on one bait leaves open: whether another bait gets through, and whether an
//! ignored feature takes the rest of the schema with it.

use super::Search;
use crate::experiment::evidence::{Evidence, SIGNIFICANCE, Takes};
use crate::experiment::observe::Observation;
use crate::experiment::route::RouteEvidence;
use crate::experiment::trial::{Ask, Check, Step};

/// After one violation: enough for the route to suspect a leak if none follows.
const MOST_HELD: u32 = 8;
const MOST_DAMAGE_SAMPLES: u32 = 12;

/// Tries one more bait, without controls: it can show a violation, and never enforcement.
#[derive(Default)]
pub struct BaitSearch {
    violations_wanted: u32,
    tries: u32,
    evidence: Evidence,
    halted: bool,
}

impl BaitSearch {
    pub fn until(violations_wanted: u32) -> Self {
        Self {
            violations_wanted,
            ..Self::default()
        }
    }
}

impl Search for BaitSearch {
    /// `None` if it could not be measured.
    type Found = Option<Evidence>;

    fn learn(&mut self, route: &RouteEvidence, _: Option<&str>) {
        self.tries = route.tries_to_tempt();
    }

    fn next(&self) -> Step<Self::Found> {
        let Evidence { held, broke, .. } = self.evidence;
        let enough = if broke == 0 { self.tries } else { MOST_HELD };
        if held >= enough || broke >= self.violations_wanted {
            Step::Done(Some(self.evidence))
        } else if self.halted {
            Step::Done(None)
        } else {
            Step::Ask(Ask::Sample(0), 1)
        }
    }

    fn record(&mut self, _: Ask, observation: Observation) {
        match observation {
            Observation::Broke => self.evidence.broke += 1,
            Observation::Halted(_) => self.halted = true,
            _ => self.evidence.held += 1,
        }
    }
}

/// Baits a plain constraint beside the feature. If that breaks, the same constraint alone must hold.
#[derive(Default)]
pub struct DamageSearch {
    tries: u32,
    beside: Takes,
    held_alone: u32,
    broke_alone: bool,
    halted: bool,
}

impl Search for DamageSearch {
    /// Whether the whole schema is dropped. `None` if that could not be measured.
    type Found = Option<bool>;

    fn learn(&mut self, route: &RouteEvidence, _: Option<&str>) {
        self.tries = route.tries_to_tempt().max(2);
    }

    fn next(&self) -> Step<Self::Found> {
        let (Takes { taken, left }, sent) = (self.beside, self.beside.sent());
        if self.beside.against(self.held_alone, 0).p_value() < SIGNIFICANCE {
            Step::Done(Some(true))
        } else if self.broke_alone || left >= self.tries + 2 * taken || sent >= MOST_DAMAGE_SAMPLES
        {
            Step::Done(Some(false))
        } else if self.halted {
            Step::Done(None)
        } else if self.held_alone < taken {
            Step::Ask(Ask::Check(Check::Sentinel), 1)
        } else {
            Step::Ask(Ask::Sample(0), 1)
        }
    }

    fn record(&mut self, ask: Ask, observation: Observation) {
        // With no grammar, a model may as well write prose.
        let is_free = matches!(observation, Observation::Broke | Observation::Malformed);
        match (ask, observation) {
            (_, Observation::Halted(_)) => self.halted = true,
            (Ask::Sample(_), _) => self.beside.count(is_free),
            (_, Observation::Held) => self.held_alone += 1,
            _ => self.broke_alone = true,
        }
    }
}
