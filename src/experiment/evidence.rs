//! The counts behind a verdict, and how sure they make it.

use serde::{Deserialize, Serialize};

pub const SIGNIFICANCE: f64 = 0.01;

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
    /// One-sided Fisher's exact test: were the constraint ignored, how likely is it that so few of
    /// the replies with the bait would fall among the samples?
    pub fn p_value(self) -> f64 {
        let (samples, baited) = (self.held + self.broke, self.taken + self.broke);
        let (all, unbaited) = (
            samples + self.controls,
            self.held + self.controls - self.taken,
        );
        let ways = |among: u32, chosen: u32| -> f64 {
            let factor = |i| (f64::from(among - i) / f64::from(i + 1)).ln();
            match chosen <= among {
                true => (0..chosen.min(among - chosen)).map(factor).sum(),
                false => f64::NEG_INFINITY,
            }
        };
        let exactly = |broke| {
            (ways(baited, broke) + ways(unbaited, samples - broke) - ways(all, samples)).exp()
        };
        (0..=self.broke).map(exactly).sum()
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

/// How often a model took a bait where nothing held it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Takes {
    pub taken: u32,
    pub left: u32,
}

impl Takes {
    pub fn count(&mut self, is_taken: bool) {
        *if is_taken {
            &mut self.taken
        } else {
            &mut self.left
        } += 1;
    }

    pub fn sent(self) -> u32 {
        self.taken + self.left
    }

    /// 1 until a bait has been left.
    pub fn rate(self) -> f64 {
        f64::from(self.taken + 1) / f64::from(self.sent() + 1)
    }

    /// How many tries bring the chance that every bait is left down to `risk`.
    pub fn tries_for(self, risk: f64) -> u32 {
        (risk.ln() / (1.0 - self.rate()).ln()).ceil() as u32
    }

    /// These as the controls of so many samples.
    pub fn against(self, held: u32, broke: u32) -> Evidence {
        Evidence {
            held,
            broke,
            controls: self.sent(),
            taken: self.taken,
        }
    }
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

    #[test]
    fn samples_that_broke_count_against_the_difference() {
        let p = |held, broke, taken, left| Takes { taken, left }.against(held, broke).p_value();
        // The textbook case of eight cups of tea.
        assert!((p(3, 1, 3, 1) - 17.0 / 70.0).abs() < 1e-12);
        assert!((p(0, 5, 7, 0) - 1.0).abs() < 1e-12);
        assert!((p(4, 1, 0, 0) - 1.0).abs() < 1e-12);
    }
}
