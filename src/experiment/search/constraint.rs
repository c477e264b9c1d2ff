//! One feature probe: is this schema rejected, enforced or silently ignored?

use super::enforcement::MOST_UNCLEAR;
use super::{Ask, Observation, Search, Step, Stop};
use crate::experiment::evidence::{Controls, Evidence, samples};
use crate::spec::Verdict;

/// A feature probe has one schema, which stands where a sweep has `n`.
const ONLY: u64 = 0;

#[derive(Clone, Debug, Default)]
pub struct ConstraintSearch {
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

impl ConstraintSearch {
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

impl Search for ConstraintSearch {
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

    fn record(&mut self, ask: Ask, observation: Observation) {
        match (ask, observation, &mut self.controls) {
            (_, Observation::Halted(_), _) => self.halted = true,
            (Ask::Control { bare }, _, Some(controls)) => controls.record(bare, observation),
            (_, Observation::Held, _) => self.held += 1,
            (_, Observation::Broke, _) => self.broke += 1,
            (_, Observation::Unclear(_) | Observation::Blocked(Stop::Truncated), _) => {
                self.unclear += 1
            }
            (_, Observation::Rejected { sure, .. }, _) => self.rejections += 1 + u32::from(sure),
            (_, Observation::Crashed, _) => self.crashed = true,
            (_, Observation::Blocked(_), _) => self.blocks += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(baited: bool, mut endpoint: impl FnMut(Ask) -> Observation) -> (Option<Verdict>, u32) {
        let mut search = ConstraintSearch::new(3, baited);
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
            (Observation::Held, Observation::Broke, (Some(Enforced), 10)),
            (Observation::Held, Observation::Held, (Some(Unproven), 13)),
            (
                Observation::Broke,
                Observation::Broke,
                (Some(Unenforced), 1),
            ),
            (
                Observation::Unclear(Stop::Truncated),
                Observation::Broke,
                (Some(Unproven), 3),
            ),
            (
                Observation::Rejected {
                    sure: true,
                    hint: None,
                },
                Observation::Broke,
                (Some(Rejected), 1),
            ),
            (
                Observation::Rejected {
                    sure: false,
                    hint: None,
                },
                Observation::Broke,
                (Some(Rejected), 2),
            ),
            (Observation::Crashed, Observation::Broke, (Some(Crashed), 1)),
            (
                Observation::Blocked(Stop::Timeout),
                Observation::Broke,
                (None, 2),
            ),
            (
                Observation::Held,
                Observation::Halted(Stop::Budget),
                (None, 4),
            ),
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
        assert_eq!(run(false, |_| Observation::Held), (Some(Accepted), 1));
    }

    /// The test is looked at after every request, which could make it easier to pass than it says.
    #[test]
    fn an_ignored_keyword_is_called_enforced_less_than_once_in_a_hundred() {
        let mut rng = fastrand::Rng::with_seed(2);
        for complies in [0.1, 0.3, 0.5, 0.7, 0.9] {
            let mut model = |_| {
                if rng.f64() < complies {
                    Observation::Held
                } else {
                    Observation::Broke
                }
            };
            let wrong = (0..5000)
                .filter(|_| run(true, &mut model).0 == Some(Verdict::Enforced))
                .count();
            assert!(wrong < 50, "{wrong} of 5,000 at {complies}");
        }
    }
}
