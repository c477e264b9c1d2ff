//! What the passes and failures of a corpus entry can show.

use serde::{Deserialize, Serialize};

/// An entry that fails is sampled until it has this many passes or this many failures.
pub const DECISIVE: u32 = 5;
/// A corpus has many entries and runs often, so a change must be this unlikely to be chance.
const SIGNIFICANCE: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counts {
    pub passed: u32,
    pub failed: u32,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Passes {
    Never,
    Sometimes,
    Always,
}

impl Counts {
    pub fn total(self) -> u32 {
        self.passed.saturating_add(self.failed)
    }

    /// The fewest further samples that could make them decisive.
    pub fn lacking(self) -> u32 {
        DECISIVE.saturating_sub(self.passed.max(self.failed))
    }

    pub fn mostly_passes(self) -> bool {
        self.passed > self.failed
    }

    /// Whether an entry that went from `old` to these got worse, and did not just have bad luck.
    pub fn is_worse_than(self, old: Self) -> bool {
        let broke_outright = self.passed == 0 && self.failed >= DECISIVE && old.mostly_passes();
        broke_outright || self.chance_of_so_few_passes(old) < SIGNIFICANCE
    }

    /// Fisher's exact test, one-sided.
    fn chance_of_so_few_passes(self, old: Self) -> f64 {
        let [passed, failed, old_passed, old_failed] =
            [self.passed, self.failed, old.passed, old.failed].map(f64::from);
        if passed * old_failed >= old_passed * failed {
            return 1.0;
        }
        // Each table with the same totals, as a multiple of the chance of this one.
        let side = |[up, up_too, down, down_too]: [f64; 4]| {
            let steps = (0..down.min(down_too).min(1e6) as u32).map(f64::from);
            let terms = steps.scan(1.0, |term, step| {
                *term *=
                    (down - step) * (down_too - step) / ((up + step + 1.0) * (up_too + step + 1.0));
                Some(*term)
            });
            terms.sum::<f64>()
        };
        let fewer = 1.0 + side([failed, old_passed, passed, old_failed]);
        fewer / (fewer + side([passed, old_failed, failed, old_passed]))
    }
}

/// The highest rate of an outcome that `samples` without it leave open, at 95% confidence.
pub fn rate_not_ruled_out(samples: impl Into<f64>) -> f64 {
    1.0 - 0.05_f64.powf(1.0 / samples.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts((passed, failed): (u32, u32)) -> Counts {
        Counts { passed, failed }
    }

    #[test]
    fn only_a_fall_that_chance_does_not_explain_is_worse() {
        for (old, new, is_worse) in [
            ((1, 0), (0, 5), true),
            ((5, 4), (0, 5), true),
            ((1, 0), (0, 4), false),
            ((1, 0), (1, 5), false),
            ((3, 0), (5, 3), false),
            ((2, 5), (0, 5), false),
            ((0, 5), (0, 5), false),
            ((20, 0), (16, 4), false),
            ((20, 0), (8, 12), true),
            ((40, 60), (10, 90), true),
            ((9000, 1000), (8950, 1050), false),
            ((9000, 1000), (100, 9900), true),
            ((0, 50), (50, 0), false),
        ] {
            assert_eq!(
                counts(new).is_worse_than(counts(old)),
                is_worse,
                "{old:?} to {new:?}"
            );
        }
    }

    #[test]
    fn the_chance_is_that_of_the_hypergeometric_tail() {
        // Of the 70 ways to split four passes and four failures in two, 17 are at least this uneven.
        let chance = counts((1, 3)).chance_of_so_few_passes(counts((3, 1)));
        assert!((chance - 17.0 / 70.0).abs() < 1e-12, "{chance}");
    }
}
