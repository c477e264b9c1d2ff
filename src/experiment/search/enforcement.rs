//! Finds the largest accepted `n` at which a schema is still enforced.
//!
//! On the way, one violation settles a point, and a point that held is only believed for now. Then
//! both sides of the edge are confirmed. If the near side breaks, the search falls back to the
//! highest point that has not. If the far side does not break again, there is no edge.

use std::collections::BTreeMap;

use schemaprobe_core::profile::Stop;

use super::controls::{Controls, MOST_SAMPLES};
use super::edge::{Edge, approach};
use super::replies::{Ending, Replies};
use crate::experiment::evidence::Evidence;
use crate::experiment::observe::Observation;
use crate::experiment::trial::{Ask, Step};

/// Violations that make the far side of an edge certain.
const VIOLATIONS_AT_THE_EDGE: u32 = 3;
/// Malformed replies, with no sound one, before a point is taken as failed for now.
const MALFORMED_ON_THE_WAY: u32 = 2;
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
    replies: Replies,
    block: Option<Stop>,
    was_blocked: bool,
    tries: u32,
}

impl Point {
    fn stop(self) -> Option<Stop> {
        let seems_garbled =
            self.replies.malformed >= MALFORMED_ON_THE_WAY && self.replies.held() == 0;
        match self.replies.ending() {
            Some(Ending::Broken | Ending::Garbled) => Some(Stop::Unenforced),
            Some(Ending::Crashed) => Some(Stop::Crashed),
            Some(Ending::Rejected { .. }) => Some(Stop::Error),
            Some(Ending::Unclear(stop)) => Some(stop),
            None => self.block.or(seems_garbled.then_some(Stop::Unenforced)),
        }
    }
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

    pub fn record(&mut self, n: u64, ask: Ask, observation: Observation) {
        let point = self.points.entry(n).or_default();
        point.tries += 1;
        match observation {
            // There is nothing smaller to fall back on, so `from` gets a second chance.
            Observation::Blocked(_) if n == self.from && !point.was_blocked => {
                point.was_blocked = true
            }
            Observation::Blocked(stop) => point.block = Some(stop),
            // The bait is part of the body, so this is no limit on the schema.
            Observation::TooLarge => point.block = Some(Stop::Truncated),
            _ => point
                .replies
                .record(ask, observation, self.controls.is_some()),
        }
    }

    pub fn replies(&self, n: u64) -> Replies {
        self.points
            .get(&n)
            .map_or_else(Replies::default, |point| point.replies)
    }

    pub fn next(&self, accepted: Edge) -> Step<(Edge, Evidence)> {
        let Some(top) = accepted.passed else {
            return Step::Done((accepted, Evidence::default()));
        };
        let mut unblocked = self
            .points
            .iter()
            .filter(|(_, point)| point.block.is_none());
        if let Some(step) = unblocked.find_map(|(n, point)| point.replies.question(*n)) {
            return step;
        }
        let wall = self.wall(top);
        let is_open =
            |n: &u64| (self.from..=top).contains(n) && wall.is_none_or(|(wall, _)| *n < wall);
        let standing = self
            .points
            .iter()
            .rev()
            .find(|(n, point)| is_open(n) && point.replies.held() > 0);
        let passed = standing.map(|(n, _)| *n);
        let sample = |n| self.replies(n).samples(n, self.replies(n).held() + 1);

        let failed_above = wall.is_some_and(|(_, stop)| stop.is_exact());
        if let Some(n) = passed
            && failed_above
            && let Some(step) = self
                .replies(n)
                .samples(n, self.samples_for(RISK_ON_THE_WAY).min(5))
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
        let near_side = match passed {
            Some(n) => self.confirm(n, failed_above),
            None => {
                let first = self.replies(self.from);
                Step::Done(Evidence {
                    held: first.held(),
                    broke: first.broke,
                    ..Evidence::default()
                })
            }
        };
        near_side.then(|evidence| match wall {
            Some((wall, Stop::Unenforced)) => (self.confirm_failure(wall))
                .then(|stop| Step::Done((Edge { stop, ..edge }, evidence))),
            _ => Step::Done((edge, evidence)),
        })
    }

    /// The highest point already proven, for a search that cannot go on.
    pub fn proven_so_far(&self) -> Option<(u64, Evidence)> {
        let controls = self.controls?;
        let has_failed = |point: &Point| point.stop().is_some_and(Stop::is_exact);
        let unbroken = self
            .points
            .iter()
            .take_while(|(_, point)| !has_failed(point));
        let weighed = unbroken.map(|(n, point)| (*n, controls.evidence(point.replies.held())));
        weighed
            .filter(|(_, evidence)| evidence.proves_enforcement())
            .last()
    }

    fn confirm(&self, n: u64, failed_above: bool) -> Step<Evidence> {
        let replies = self.replies(n);
        let wanted = match failed_above {
            true => self
                .samples_for(RISK_AT_THE_EDGE)
                .clamp(FEWEST_AT_SILENT_EDGE, MOST_SAMPLES),
            false => 1,
        };
        (replies.samples(n, wanted.max(self.least_samples))).unwrap_or_else(|| {
            match self.controls {
                Some(controls) if failed_above => controls.prove(n, replies.held()),
                Some(controls) => controls.prove_with_few_samples(n, replies.held()),
                None => Step::Done(Evidence {
                    held: replies.held(),
                    ..Evidence::default()
                }),
            }
        })
    }

    /// A size that is not enforced breaks about as often as the controls do. One that breaks far
    /// less often slipped through for another reason.
    fn confirm_failure(&self, n: u64) -> Step<Stop> {
        let (replies, point) = (self.replies(n), self.points[&n]);
        let takes = self.controls.unwrap_or_default().takes();
        let again = takes.against(replies.held_since, replies.broke.saturating_sub(1));
        if replies.broke >= VIOLATIONS_AT_THE_EDGE || replies.ending() == Some(Ending::Garbled) {
            Step::Done(Stop::Unenforced)
        } else if let Some(stop) = point.block {
            Step::Done(stop)
        } else if again.p_value() < RISK_AT_THE_EDGE || point.tries >= 2 * MOST_SAMPLES {
            Step::Done(Stop::Unstable)
        } else {
            Step::Ask(Ask::Sample(n), 1)
        }
    }

    /// The lowest point that failed or could not be measured.
    fn wall(&self, top: u64) -> Option<(u64, Stop)> {
        let mut points = self.points.range(..=top);
        points.find_map(|(n, point)| Some((*n, point.stop()?)))
    }

    /// How many samples an unenforced point survives with no more than `risk`, going by how often
    /// the bait was taken wherever nothing held the model back.
    fn samples_for(&self, risk: f64) -> u32 {
        let controls = self.controls.unwrap_or_default().takes();
        let replies = self.points.values().map(|point| point.replies);
        let loose = replies.skip_while(|point| point.broke == 0);
        let (taken, left) = loose.fold((controls.taken, controls.left), |(taken, left), point| {
            (taken + point.broke, left + point.held())
        });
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
