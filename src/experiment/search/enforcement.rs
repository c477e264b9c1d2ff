//! Finds the largest accepted `n` at which a schema is still enforced.
//!
//! One violation settles a point. A point that held is only believed for now: when the edge is
//! confirmed and breaks, the search falls back to the highest point that has not.

use std::collections::BTreeMap;

use super::{Edge, Observation, Step, Stop, approach};
use crate::experiment::evidence::{Controls, Evidence, MOST_SAMPLES, samples};

/// Replies that show nothing before a point is given up.
pub const MOST_UNCLEAR: u32 = 3;
const FEWEST_AT_SILENT_EDGE: u32 = 10;
/// The chance, while bisecting, of believing a point that is not enforced. It costs only a detour.
const RISK_ON_THE_WAY: f64 = 0.1;
/// The same chance at the edge, where it would be a wrong number.
const RISK_AT_THE_EDGE: f64 = 0.002;

#[derive(Clone, Debug)]
pub struct EnforcementSearch {
    from: u64,
    least_samples: u32,
    /// `None` for a sweep with no bait.
    pub controls: Option<Controls>,
    hint: Option<u64>,
    points: BTreeMap<u64, Point>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Point {
    held: u32,
    broke: u32,
    unclear: u32,
    failure: Option<Stop>,
    block: Option<Stop>,
}

impl EnforcementSearch {
    pub fn new(from: u64, least_samples: u32, baited: bool, hint: Option<u64>) -> Self {
        let controls = baited.then(Controls::default);
        Self {
            from,
            least_samples,
            controls,
            hint,
            points: BTreeMap::new(),
        }
    }

    pub fn record(&mut self, n: u64, observation: Observation) {
        let point = self.points.entry(n).or_default();
        match observation {
            Observation::Held => point.held += 1,
            Observation::Broke => {
                point.broke += 1;
                point.failure = Some(Stop::Unenforced);
            }
            Observation::Crashed => point.failure = point.failure.or(Some(Stop::Crashed)),
            Observation::Unclear(stop) => {
                point.unclear += 1;
                if point.unclear >= MOST_UNCLEAR + point.held {
                    point.block = Some(stop);
                }
            }
            // There is nothing smaller to fall back on, so `from` gets a second chance.
            Observation::Blocked(_) if n == self.from && point.unclear == 0 => point.unclear += 1,
            Observation::Blocked(stop) => point.block = Some(stop),
            Observation::Rejected { .. } => point.block = Some(Stop::Error),
            Observation::Halted(_) => {}
        }
    }

    pub fn next(&self, accepted: Edge) -> Step<(Edge, Evidence)> {
        let Some(top) = accepted.passed else {
            return Step::Done((accepted, Evidence::default()));
        };
        let wall = self.wall(top);
        let is_open =
            |n: &u64| (self.from..=top).contains(n) && wall.is_none_or(|(wall, _)| *n < wall);
        let standing = self
            .points
            .iter()
            .rev()
            .find(|(n, point)| is_open(n) && point.held > 0);
        let passed = standing.map(|(n, _)| *n);
        let sample = |n| samples(n, self.held(n), self.held(n) + 1);

        let failed_above = wall.is_some_and(|(_, stop)| stop.is_exact());
        if let Some(n) = passed
            && failed_above
            && let Some(step) = samples(n, self.held(n), self.samples_for(RISK_ON_THE_WAY).min(5))
        {
            return step;
        }
        let mut hinted = self
            .hint
            .into_iter()
            .flat_map(|hint| [hint.saturating_add(1), hint]);
        let next = hinted
            .find(|n| is_open(n) && Some(*n) > passed)
            .or(match (passed, wall) {
                (_, None) => Some(top).filter(|top| Some(*top) > passed),
                (None, Some(_)) => Some(self.from).filter(is_open),
                (Some(passed), Some((wall, _))) if failed_above => between(passed, wall),
                (Some(passed), Some((fence, stop))) => approach(passed, fence, stop),
            });
        if let Some(step) = next.and_then(sample) {
            return step;
        }

        let edge = match wall {
            Some((wall, stop)) => Edge {
                passed,
                stopped_at: Some(wall),
                stop,
            },
            None => accepted,
        };
        let Some(n) = passed else {
            let first = self.points.get(&self.from).copied().unwrap_or_default();
            return Step::Done((
                edge,
                Evidence {
                    held: first.held,
                    broke: first.broke,
                    ..Evidence::default()
                },
            ));
        };
        self.confirm(n, failed_above)
            .then(|evidence| Step::Done((edge, evidence)))
    }

    /// The highest point already proven, for a search that cannot go on.
    pub fn proven_so_far(&self) -> Option<(u64, Evidence)> {
        let controls = self.controls?;
        let unbroken = self
            .points
            .iter()
            .take_while(|(_, point)| point.failure.is_none());
        let weighed = unbroken.map(|(n, point)| (*n, controls.evidence(point.held)));
        weighed
            .filter(|(_, evidence)| evidence.proves_enforcement())
            .last()
    }

    fn confirm(&self, n: u64, failed_above: bool) -> Step<Evidence> {
        let held = self.held(n);
        let wanted = match failed_above {
            true => self
                .samples_for(RISK_AT_THE_EDGE)
                .clamp(FEWEST_AT_SILENT_EDGE, MOST_SAMPLES),
            false => 1,
        };
        samples(n, held, wanted.max(self.least_samples)).unwrap_or(match self.controls {
            Some(controls) => controls.prove(n, held),
            None => Step::Done(Evidence {
                held,
                ..Evidence::default()
            }),
        })
    }

    fn held(&self, n: u64) -> u32 {
        self.points.get(&n).map_or(0, |point| point.held)
    }

    /// The lowest point that failed or could not be measured.
    fn wall(&self, top: u64) -> Option<(u64, Stop)> {
        self.points
            .range(..=top)
            .find_map(|(n, point)| Some((*n, point.failure.or(point.block)?)))
    }

    /// How many samples an unenforced point survives with no more than `risk`, going by how often
    /// the bait was taken wherever nothing held the model back.
    fn samples_for(&self, risk: f64) -> u32 {
        let controls = self.controls.unwrap_or_default();
        let loose = self.points.values().skip_while(|point| point.broke == 0);
        let (taken, left) = loose.fold(
            (controls.taken, controls.sent - controls.taken),
            |(taken, left), point| (taken + point.broke, left + point.held),
        );
        let complies = f64::from(left + 1) / f64::from(taken + left + 2);
        (risk.ln() / complies.ln()).ceil() as u32
    }
}

/// Replies cost more as `n` grows, so a wide gap is halved by ratio rather than by difference.
fn between(passed: u64, failed: u64) -> Option<u64> {
    let middle = match failed / 4 > passed {
        true => passed.max(1).saturating_mul(failed).isqrt(),
        false => passed.midpoint(failed),
    };
    (middle > passed).then_some(middle)
}
