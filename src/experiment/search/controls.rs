//! Decides when valid replies prove enforcement: only against controls that took the bait.

use crate::experiment::evidence::{Evidence, SIGNIFICANCE, Takes};
use crate::experiment::observe::Observation;
use crate::experiment::route::RouteEvidence;
use crate::experiment::trial::{Ask, Check, Step};

/// The fewest that can reach significance against three samples.
const FEWEST_CONTROLS: u32 = 7;
pub const MOST_CONTROLS: u32 = 30;
const CONTROLS_SENT_FIRST: u32 = 20;
/// Unless the spec asks for more.
pub const MOST_SAMPLES: u32 = 20;
/// The test is looked at after every request, which makes it easier to pass by luck. So where the
/// model leaves a quarter of its baits, sampling goes on to this level if it can.
const STRICT_SIGNIFICANCE: f64 = 0.001;
/// The chance that an ignored constraint survives its samples, at the model's usual rate.
const USUAL_RISK: f64 = 0.002;
/// Below this share of taken baits, one taken control of a bait's own may be luck.
const READY_MODEL: f64 = 0.7;
const SAMPLES_AMONG_IGNORED: u32 = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    pub own: Takes,
    /// Of the constraints of this kind, this one included.
    shared: Option<Takes>,
    /// The fewest samples that the rest of the route calls for.
    least_samples: u32,
    copies: Option<bool>,
    /// Controls that showed nothing.
    wasted: u32,
    is_out_of_schemas: bool,
}

impl Controls {
    pub fn learn(&mut self, route: &RouteEvidence, kind: Option<&str>) {
        self.shared = kind.map(|kind| route.takes_of(kind));
        self.copies = route.copies();
        let usual = route.takes.tries_for(USUAL_RISK);
        let floor = SAMPLES_AMONG_IGNORED * u32::from(route.ignores_most());
        self.least_samples = usual.clamp(floor, MOST_SAMPLES);
    }

    pub fn record(&mut self, ask: Ask, observation: Observation) {
        match observation {
            Observation::Taken | Observation::Left if ask != Ask::CONTROL => {}
            Observation::Taken => self.own.count(true),
            Observation::Left => self.own.count(false),
            Observation::Halted(_) => {}
            Observation::Blocked(_) => self.wasted += FEWEST_CONTROLS,
            _ => self.wasted += 1,
        }
    }

    /// The endpoint takes no schema that allows the bait.
    pub fn give_up(&mut self) {
        self.is_out_of_schemas = true;
    }

    /// Shared controls stand in only for a bait that did at least as well as they.
    pub fn takes(self) -> Takes {
        let stands_in = |shared: &Takes| {
            self.own.taken > u32::from(shared.rate() < READY_MODEL)
                && shared.sent() > self.own.sent()
                && self.own.rate() >= shared.rate()
        };
        self.shared.filter(stands_in).unwrap_or(self.own)
    }

    pub fn evidence(self, held: u32) -> Evidence {
        let evidence = self.takes().against(held, 0);
        // Until the model is seen to copy, what looks like the bait may be a value of its own.
        match self.copies {
            Some(true) => evidence,
            _ => Evidence {
                taken: 0,
                ..evidence
            },
        }
    }

    /// What to send next so that `held` valid samples at `n` become proof, if that is in reach.
    pub fn prove(self, n: u64, held: u32) -> Step<Evidence> {
        let takes = self.takes();
        match 4 * takes.left < takes.sent() {
            true => self.prove_to(SIGNIFICANCE, n, held),
            false => self.prove_to(STRICT_SIGNIFICANCE, n, held),
        }
    }

    /// The same where a sample costs far more than a control. With the controls all sent first,
    /// the number of samples is fixed in advance, and the usual level is enough.
    pub fn prove_with_few_samples(self, n: u64, held: u32) -> Step<Evidence> {
        let takes = self.takes();
        match takes.left > 0 && takes.sent() < CONTROLS_SENT_FIRST && !self.is_hopeless() {
            true => Step::Ask(Ask::CONTROL, 1),
            false => self.prove_to(SIGNIFICANCE, n, held),
        }
    }

    fn prove_to(self, level: f64, n: u64, held: u32) -> Step<Evidence> {
        let (takes, done) = (self.takes(), Step::Done(self.evidence(held)));
        let is_significant = takes.against(held, 0).p_value() < level;
        let sample = Step::Ask(Ask::Sample(n), 1);
        if self.is_hopeless() {
            done
        } else if takes.taken > 0 && self.copies.is_none() {
            Step::Ask(Ask::Check(Check::Copies), 1)
        } else if is_significant && held < self.least_samples {
            sample
        } else if is_significant {
            done
        } else if takes.sent() < FEWEST_CONTROLS {
            // The first may be refused, and other searches may be adding to shared ones.
            let is_alone = takes.taken == 0 || self.shared.is_some();
            let missing = FEWEST_CONTROLS - takes.sent();
            Step::Ask(Ask::CONTROL, if is_alone { 1 } else { missing })
        } else if takes.sent() < MOST_CONTROLS && (takes.sent() <= 2 * held || takes.taken == 0) {
            Step::Ask(Ask::CONTROL, 1)
        } else if held < MOST_SAMPLES {
            sample
        } else {
            done
        }
    }

    /// At the caps, proof needs three controls in ten to take the bait.
    fn is_hopeless(self) -> bool {
        let Takes { taken, left } = self.own;
        self.is_out_of_schemas
            || self.wasted >= 10 + taken
            || (taken > 0 && self.copies == Some(false))
            || (left >= 10 && taken == 0)
            || (taken + left >= 15 && taken * 5 < left)
    }
}
