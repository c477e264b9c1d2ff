//! Whole searches against endpoints that are plain functions.

mod checks;
mod constraints;
mod sweeps;

use schemaprobe_core::profile::Stop;

use super::Search;
use crate::experiment::observe::Observation::*;
use crate::experiment::observe::Observation::{self};
use crate::experiment::route::RouteEvidence;
use crate::experiment::trial::{Ask, Check, Step};

const REJECTED: Observation = Rejected {
    sure: true,
    hint: None,
};
const UNEXPLAINED: Observation = Rejected {
    sure: false,
    hint: None,
};
const CRASHED: Observation = Crashed { hung_up: false };

/// What `search` finds, and what it asked. It pools its controls as a probe does.
fn play_on<S: Search>(
    route: &mut RouteEvidence,
    kind: Option<&str>,
    mut search: S,
    mut endpoint: impl FnMut(Ask) -> Observation,
) -> (S::Found, Vec<Ask>) {
    let (mut asked, mut is_pooled) = (Vec::new(), true);
    loop {
        search.learn(route, kind);
        let (ask, count) = match search.next() {
            Step::Done(found) => return (found, asked),
            Step::Ask(ask, count) => (ask, count),
        };
        for _ in 0..count {
            let observation = endpoint(ask);
            if is_pooled && matches!(observation, Taken | Left) {
                is_pooled = observation == Taken;
                route.pool(kind, is_pooled);
            }
            asked.push(ask);
            search.record(ask, observation);
        }
    }
}

fn play<S: Search>(search: S, endpoint: impl FnMut(Ask) -> Observation) -> (S::Found, Vec<Ask>) {
    play_on(
        &mut RouteEvidence::of_a_copying_model(),
        None,
        search,
        endpoint,
    )
}

/// A model that takes this share of its baits, with nothing to hold it back.
fn wavering(takes: f64, rng: &mut fastrand::Rng, ask: Ask) -> Observation {
    match (
        matches!(ask, Ask::Control { .. } | Ask::Check(Check::Copies)),
        rng.f64() < takes,
    ) {
        (true, true) => Taken,
        (true, false) => Left,
        (false, true) => Broke,
        (false, false) => Held,
    }
}
