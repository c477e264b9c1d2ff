//! Decides when valid replies prove enforcement: only against controls that took the bait.

use serde::{Deserialize, Serialize};

use super::search::{Ask, Observation, Step};

const SIGNIFICANCE: f64 = 0.01;
/// The fewest that can reach significance against three samples.
const FEWEST_CONTROLS: u32 = 7;
pub const MOST_CONTROLS: u32 = 30;
/// Unless the spec asks for more.
pub const MOST_SAMPLES: u32 = 20;
/// Samples sent together. One violation makes the rest of them a waste.
const BATCH: u32 = 3;

/// The counts behind a verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    /// Samples that kept to the real schema.
    pub held: u32,
    pub broke: u32,
    pub controls: u32,
    /// Controls that took the bait.
    pub taken: u32,
}

impl Evidence {
    /// One-sided Fisher's exact test for samples that all held: were the constraint ignored, how
    /// likely is it that every taking of the bait would fall among the controls?
    pub fn p_value(self) -> f64 {
        let all = self.controls + self.held;
        (0..self.taken)
            .map(|i| f64::from(self.controls - i) / f64::from(all - i))
            .product()
    }

    pub fn proves_enforcement(self) -> bool {
        self.broke == 0 && self.p_value() < SIGNIFICANCE
    }
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}/{} samples held", self.held, self.held + self.broke)?;
        if self.controls > 0 {
            write!(
                out,
                ", {}/{} controls took the bait",
                self.taken, self.controls
            )?;
        }
        if self.proves_enforcement() {
            write!(out, ", p = {:.4}", self.p_value().max(0.0001))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    pub sent: u32,
    pub taken: u32,
    /// The endpoint refused the control's schema, so controls go without one.
    bare: bool,
    failures: u32,
}

impl Controls {
    pub fn record(&mut self, bare: bool, observation: Observation) {
        match observation {
            Observation::Broke => (self.sent, self.taken) = (self.sent + 1, self.taken + 1),
            Observation::Held | Observation::Unclear(_) => self.sent += 1,
            Observation::Rejected { .. } | Observation::Crashed if !bare => self.bare = true,
            Observation::Rejected { .. } | Observation::Crashed | Observation::Blocked(_) => {
                self.failures += 1
            }
            Observation::Halted(_) => {}
        }
    }

    pub fn evidence(self, held: u32) -> Evidence {
        Evidence {
            held,
            broke: 0,
            controls: self.sent,
            taken: self.taken,
        }
    }

    /// What to send next so that `held` valid samples at `n` become proof, if that is in reach.
    pub fn prove(self, n: u64, held: u32) -> Step<Evidence> {
        let evidence = self.evidence(held);
        let controls = |count| Step::Ask(Ask::Control { bare: self.bare }, count);
        if evidence.proves_enforcement() || self.is_hopeless() {
            Step::Done(evidence)
        } else if self.sent == 0 {
            controls(1)
        } else if self.sent < FEWEST_CONTROLS {
            controls(FEWEST_CONTROLS - self.sent)
        } else if self.sent < MOST_CONTROLS && (self.sent <= 2 * held || self.taken == 0) {
            controls(1)
        } else if held < MOST_SAMPLES {
            Step::Ask(Ask::Sample(n), 1)
        } else {
            Step::Done(evidence)
        }
    }

    /// At the caps, proof needs three controls in ten to take the bait.
    fn is_hopeless(self) -> bool {
        self.failures >= 2
            || (self.sent >= 10 && self.taken == 0)
            || (self.sent >= 15 && self.taken * 6 < self.sent)
    }
}

/// Asks for samples at `n` until `held` reaches `wanted`. The first goes alone: it often settles it.
pub fn samples<T>(n: u64, held: u32, wanted: u32) -> Option<Step<T>> {
    let count = if held == 0 {
        1
    } else {
        wanted.saturating_sub(held).min(BATCH)
    };
    (held < wanted).then_some(Step::Ask(Ask::Sample(n), count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seven_controls_against_three_samples_is_the_least_proof() {
        let evidence = |held, controls, taken| Evidence {
            held,
            broke: 0,
            controls,
            taken,
        };
        assert!((evidence(3, 7, 7).p_value() - 1.0 / 120.0).abs() < 1e-12);
        assert!((evidence(10, 20, 10).p_value() - 184_756.0 / 30_045_015.0).abs() < 1e-12);
        assert!(evidence(3, 7, 7).proves_enforcement());
        for weak in [
            evidence(3, 6, 6),
            evidence(3, 7, 6),
            evidence(500, 30, 0),
            evidence(0, 30, 30),
        ] {
            assert!(!weak.proves_enforcement(), "{weak:?}");
        }
    }
}
