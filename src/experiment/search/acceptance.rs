//! Finds the largest `n` that an endpoint accepts: try a hint, double, bisect, confirm.

use std::collections::BTreeMap;

use schemaprobe_core::profile::Stop;

use super::edge::{Edge, approach, double};
use crate::experiment::observe::Observation;
use crate::experiment::trial::{Ask, Step};

/// Messages that keep naming new limits are naming something else.
const MOST_HINTS: u32 = 3;

#[derive(Clone, Debug)]
pub struct Acceptance {
    from: u64,
    to: u64,
    points: BTreeMap<u64, Point>,
    hint: Option<u64>,
    hints_taken: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Point {
    accepted: bool,
    refusal: Option<Stop>,
    block: Option<Stop>,
    tries: u32,
}

impl Acceptance {
    pub fn new(from: u64, to: u64, hint: Option<u64>) -> Self {
        Self {
            from,
            to,
            points: BTreeMap::new(),
            hint,
            hints_taken: 0,
        }
    }

    pub fn record(&mut self, n: u64, observation: Observation) {
        let point = self.points.entry(n).or_default();
        point.tries += 1;
        match observation {
            Observation::Crashed { .. } => point.refusal = Some(Stop::Crashed),
            Observation::TooLarge => point.block = Some(Stop::OtherLimit),
            Observation::Blocked(stop) => point.block = Some(stop),
            Observation::Halted(_) => {}
            Observation::Rejected { hint, .. } => {
                point.refusal = Some(Stop::Rejected);
                if hint.is_some() && hint != self.hint && self.hints_taken < MOST_HINTS {
                    self.hint = hint;
                    self.hints_taken += 1;
                }
            }
            _ => point.accepted = true,
        }
    }

    /// The largest accepted `n` below every refusal.
    pub fn passed(&self) -> Option<u64> {
        let unrefused = self
            .points
            .iter()
            .take_while(|(_, point)| point.refusal.is_none());
        unrefused
            .filter(|(_, point)| point.accepted)
            .map(|(n, _)| *n)
            .last()
    }

    pub fn next(&self) -> Step<Edge> {
        let passed = self.passed();
        let done = |stopped_at, stop| {
            Step::Done(Edge {
                passed,
                stopped_at,
                stop,
            })
        };
        let ask = |n| Step::Ask(Ask::Accept(n), 1);

        let above = || self.points.iter().filter(|(n, _)| Some(**n) > passed);
        if above().any(|(_, point)| point.accepted) {
            let refused = above().find(|(_, point)| point.refusal.is_some());
            return done(refused.map(|(n, _)| *n), Stop::Unstable);
        }
        let wall =
            above().find_map(|(n, point)| Some((*n, point.refusal.or(point.block)?, point.tries)));

        let is_open = |n: &u64| {
            (self.from..=self.to).contains(n)
                && Some(*n) > passed
                && wall.is_none_or(|(wall, ..)| *n < wall)
        };
        if let Some(n) = self
            .hint
            .into_iter()
            .flat_map(|hint| [hint, hint.saturating_add(1)])
            .find(is_open)
        {
            return ask(n);
        }

        match (passed, wall) {
            (None, _) if is_open(&self.from) => ask(self.from),
            (Some(passed), None) if passed < self.to => ask(double(passed).min(self.to)),
            (_, None) => done(None, Stop::Ceiling),
            (Some(passed), Some((fence, stop, _)))
                if !stop.is_exact() && stop != Stop::OtherLimit =>
            {
                approach(passed, fence, stop).map_or(done(Some(fence), stop), ask)
            }
            (Some(passed), Some((wall, ..))) if passed + 1 < wall => ask(passed.midpoint(wall)),
            (_, Some((wall, stop, tries))) if tries < self.tries_at_edge(stop) => ask(wall),
            (_, Some((wall, stop, _))) => done(Some(wall), stop),
        }
    }

    /// One stray 400 must not become a limit. A hint that agrees is a second witness already.
    fn tries_at_edge(&self, stop: Stop) -> u32 {
        match stop {
            _ if self.hint.is_some() && self.hint == self.passed() => 1,
            Stop::Rejected => 3,
            Stop::OtherLimit => 1,
            _ => 2,
        }
    }
}
