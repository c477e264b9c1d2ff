//! One feature probe: is this schema rejected, enforced or silently ignored?

use super::evidence::{Controls, Evidence, samples};
use super::honour::MOST_UNCLEAR;
use super::{Ask, Search, Seen, Step, Stop};
use crate::spec::Verdict;

/// A feature probe has one schema, which stands where a sweep has `n`.
const ONLY: u64 = 0;

#[derive(Clone, Debug, Default)]
pub struct FeatureSearch {
    least_samples: u32,
    /// `None` when there is nothing to violate.
    controls: Option<Controls>,
    held: u32,
    broke: u32,
    unclear: u32,
    /// A rejection that names the schema counts twice; any other must be seen again.
    rejections: u32,
    crashed: bool,
    blocks: u32,
    halted: bool,
}

impl FeatureSearch {
    pub fn new(least_samples: u32, baited: bool) -> Self {
        Self {
            least_samples,
            controls: baited.then(Controls::default),
            ..Self::default()
        }
    }

    fn unhalted(&self) -> Step<Option<Verdict>> {
        let done = |verdict| Step::Done(Some(verdict));
        let answered = self.held + self.unclear > 0;
        if self.broke > 0 {
            return done(Verdict::Unenforced);
        } else if self.crashed {
            return done(Verdict::Crashed);
        } else if self.rejections >= 2 {
            return done(if answered {
                Verdict::Unproven
            } else {
                Verdict::Rejected
            });
        } else if self.blocks >= 2 {
            return Step::Done(None);
        }
        let Some(controls) = self.controls else {
            return if answered {
                done(Verdict::Accepted)
            } else {
                Step::Ask(Ask::Accept(ONLY), 1)
            };
        };
        if self.unclear >= MOST_UNCLEAR + self.held {
            return done(Verdict::Unproven);
        }
        samples(ONLY, self.held, self.least_samples).unwrap_or(
            controls
                .prove(ONLY, self.held)
                .then(|evidence| match evidence.proves_enforcement() {
                    true => done(Verdict::Enforced),
                    false => done(Verdict::Unproven),
                }),
        )
    }
}

impl Search for FeatureSearch {
    /// No verdict if it could not be measured.
    type Found = (Option<Verdict>, Evidence);

    fn next(&self) -> Step<Self::Found> {
        let evidence = Evidence {
            broke: self.broke,
            ..self.controls.unwrap_or_default().evidence(self.held)
        };
        match self.unhalted() {
            Step::Ask(..) if self.halted => Step::Done((None, evidence)),
            step => step.then(|verdict| Step::Done((verdict, evidence))),
        }
    }

    fn record(&mut self, ask: Ask, seen: Seen) {
        match (ask, seen, &mut self.controls) {
            (_, Seen::Halted(_), _) => self.halted = true,
            (Ask::Control { bare }, _, Some(controls)) => controls.record(bare, seen),
            (_, Seen::Held, _) => self.held += 1,
            (_, Seen::Broke, _) => self.broke += 1,
            (_, Seen::Unclear(_) | Seen::Blocked(Stop::Truncated), _) => self.unclear += 1,
            (_, Seen::Rejected { sure, .. }, _) => self.rejections += 1 + u32::from(sure),
            (_, Seen::Crashed, _) => self.crashed = true,
            (_, Seen::Blocked(_), _) => self.blocks += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(baited: bool, mut endpoint: impl FnMut(Ask) -> Seen) -> (Option<Verdict>, u32) {
        let mut search = FeatureSearch::new(3, baited);
        let mut requests = 0;
        loop {
            match search.next() {
                Step::Done((verdict, _)) => return (verdict, requests),
                Step::Ask(ask, count) => {
                    requests += count;
                    (0..count).for_each(|_| search.record(ask, endpoint(ask)));
                }
            }
        }
    }

    #[test]
    fn each_verdict_and_its_cost() {
        use Verdict::*;
        for (sample, control, expected) in [
            (Seen::Held, Seen::Broke, (Some(Enforced), 10)),
            (Seen::Held, Seen::Held, (Some(Unproven), 13)),
            (Seen::Broke, Seen::Broke, (Some(Unenforced), 1)),
            (
                Seen::Unclear(Stop::Truncated),
                Seen::Broke,
                (Some(Unproven), 3),
            ),
            (
                Seen::Rejected {
                    sure: true,
                    hint: None,
                },
                Seen::Broke,
                (Some(Rejected), 1),
            ),
            (
                Seen::Rejected {
                    sure: false,
                    hint: None,
                },
                Seen::Broke,
                (Some(Rejected), 2),
            ),
            (Seen::Crashed, Seen::Broke, (Some(Crashed), 1)),
            (Seen::Blocked(Stop::Timeout), Seen::Broke, (None, 2)),
            (Seen::Held, Seen::Halted(Stop::Budget), (None, 4)),
        ] {
            let endpoint = |ask| {
                if matches!(ask, Ask::Control { .. }) {
                    control
                } else {
                    sample
                }
            };
            assert_eq!(run(true, endpoint), expected, "{sample:?} {control:?}");
        }
        assert_eq!(run(false, |_| Seen::Held), (Some(Accepted), 1));
    }

    /// The test is looked at after every request, which could make it easier to pass than it says.
    #[test]
    fn an_ignored_keyword_is_called_enforced_less_than_once_in_a_hundred() {
        let mut luck = fastrand::Rng::with_seed(2);
        for complies in [0.1, 0.3, 0.5, 0.7, 0.9] {
            let mut model = |_| {
                if luck.f64() < complies {
                    Seen::Held
                } else {
                    Seen::Broke
                }
            };
            let wrong = (0..5000)
                .filter(|_| run(true, &mut model).0 == Some(Verdict::Enforced))
                .count();
            assert!(wrong < 50, "{wrong} of 5,000 at {complies}");
        }
    }
}
