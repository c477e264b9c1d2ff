//! Questions about a route and not about a schema: does the model repeat values, does the endpoint
//! heed schemas at all, and does it heed them only some of the time?

use super::Search;
use crate::experiment::evidence::{Evidence, Takes};
use crate::experiment::observe::Observation;
use crate::experiment::route::RouteEvidence;
use crate::experiment::trial::{Ask, Check, Step};

/// A leak of one request in ten shows in this many 99 times in 100, if the model takes every bait.
const FEWEST_SENTINELS: f64 = 45.0;
const MOST_SENTINELS: u32 = 80;
const MOST_CONTROLS: u32 = 40;
const BATCH: u32 = 5;
const SIGNIFICANCE: f64 = 0.002;
/// Fewer may be a leak, or a model that now and then writes prose.
const UNHEEDED: u32 = 3;

/// Asks once whether the model repeats values, unless that is known. Searches that begin together
/// would each ask it for themselves.
#[derive(Default)]
pub struct CopyingSearch {
    is_done: bool,
}

impl Search for CopyingSearch {
    type Found = ();

    fn learn(&mut self, route: &RouteEvidence, _: Option<&str>) {
        self.is_done |= route.copies().is_some();
    }

    fn next(&self) -> Step<()> {
        match self.is_done {
            true => Step::Done(()),
            false => Step::Ask(Ask::Check(Check::Copies), 1),
        }
    }

    fn record(&mut self, _: Ask, _: Observation) {
        self.is_done = true;
    }
}

/// Finds whether the simplest schema is broken every time.
#[derive(Default)]
pub struct HeedingSearch {
    broke: u32,
    is_cleared: bool,
}

impl Search for HeedingSearch {
    type Found = bool;

    fn next(&self) -> Step<bool> {
        match self.is_cleared || self.broke >= UNHEEDED {
            true => Step::Done(!self.is_cleared),
            false => Step::Ask(Ask::Check(Check::Heeds), 1),
        }
    }

    fn record(&mut self, _: Ask, observation: Observation) {
        match observation {
            Observation::Broke | Observation::Malformed => self.broke += 1,
            _ => self.is_cleared = true,
        }
    }
}

/// Baits the simplest schema. A decoder never lets it break, and with no decoder it breaks as
/// often as its controls do. Anything in between is a leak.
#[derive(Default)]
pub struct LeakSearch {
    held: u32,
    broke: u32,
    sentinels: u32,
    wanted: u32,
    takes: Takes,
    controls: u32,
    halted: bool,
}

impl Search for LeakSearch {
    /// The evidence of a leak, if there is one.
    type Found = Option<Evidence>;

    fn learn(&mut self, route: &RouteEvidence, _: Option<&str>) {
        self.wanted = MOST_SENTINELS.min((FEWEST_SENTINELS / route.takes.rate()) as u32);
    }

    fn next(&self) -> Step<Option<Evidence>> {
        let evidence = self.takes.against(self.held, self.broke);
        let never_holds = self.held == 0 && self.broke >= BATCH;
        let breaks_as_freely = self.controls >= 2 * BATCH && evidence.p_value() > 0.5;
        let (wanted, wants_controls) = match self.broke {
            0 => (self.wanted, false),
            _ => (
                MOST_SENTINELS,
                self.controls < self.sentinels.min(MOST_CONTROLS),
            ),
        };
        if self.broke > 0 && evidence.p_value() < SIGNIFICANCE {
            Step::Done(Some(evidence))
        } else if self.halted || never_holds || breaks_as_freely {
            Step::Done(None)
        } else if wants_controls {
            Step::Ask(Ask::Check(Check::Copies), BATCH)
        } else if self.sentinels < wanted {
            Step::Ask(Ask::Check(Check::Sentinel), BATCH)
        } else {
            Step::Done(None)
        }
    }

    fn record(&mut self, ask: Ask, observation: Observation) {
        use Observation::*;
        *match ask {
            Ask::Check(Check::Sentinel) => &mut self.sentinels,
            _ => &mut self.controls,
        } += 1;
        match (ask, observation) {
            (_, Halted(_)) => self.halted = true,
            (_, Taken | Left) => self.takes.count(observation == Taken),
            (_, Broke) => self.broke += 1,
            (Ask::Check(Check::Sentinel), Held | Withheld | Rejected { .. } | Crashed { .. }) => {
                self.held += 1
            }
            _ => {}
        }
    }
}
