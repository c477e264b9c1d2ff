//! A feature's probe was rejected: is the feature why?

use super::Search;
use crate::experiment::observe::Observation;
use crate::experiment::trial::{Ask, Step};

/// Asks for each way to write the probe without its feature, until one is accepted.
pub struct BlameSearch {
    ways: u32,
    refused: u32,
    /// A refusal that names no schema must be seen twice.
    is_doubted: bool,
    found: Option<Blame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Feature,
    SomethingElse,
    NotMeasured,
}

impl BlameSearch {
    pub fn new(ways: u32) -> Self {
        Self {
            ways,
            refused: 0,
            is_doubted: false,
            found: None,
        }
    }
}

impl Search for BlameSearch {
    type Found = Blame;

    fn next(&self) -> Step<Blame> {
        match self.found {
            Some(blame) => Step::Done(blame),
            None if self.refused < self.ways => Step::Ask(Ask::Without(self.refused), 1),
            None => Step::Done(Blame::SomethingElse),
        }
    }

    fn record(&mut self, _: Ask, observation: Observation) {
        match observation {
            Observation::Held => self.found = Some(Blame::Feature),
            Observation::Rejected { sure: false, .. } if !self.is_doubted => self.is_doubted = true,
            Observation::Rejected { .. } | Observation::Crashed { .. } => {
                (self.refused, self.is_doubted) = (self.refused + 1, false);
            }
            _ => self.found = Some(Blame::NotMeasured),
        }
    }
}
