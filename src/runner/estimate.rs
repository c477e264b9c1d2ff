//! What a plan is likely to cost, and the most that it can. Sends nothing.

use serde::Serialize;

use super::client::MOST_SENDS;
use super::cost::Cost;
use super::target::Target;
use crate::experiment::{
    Ask, ConstraintSearch, Hints, MOST_ASKS, MOST_CONTROLS, MOST_SAMPLES, RouteEvidence,
    SweepSearch, TokenCap, nonce, rehearse,
};
use crate::input::Diagnostic;
use crate::provider::Request;
use crate::spec::{Budget, Case, Kind, Spec};

const BYTES_PER_TOKEN: u64 = 4;
/// Allows for a control's description and a longer nonce.
const SPARE_BYTES: u64 = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spending {
    pub requests: u64,
    pub tokens: u64,
    pub usd: f64,
}

impl Spending {
    fn plus(self, more: Self) -> Self {
        Self {
            requests: self.requests.saturating_add(more.requests),
            tokens: self.tokens.saturating_add(more.tokens),
            usd: self.usd + more.usd,
        }
    }

    fn within(self, budget: Budget) -> Self {
        Self {
            requests: self.requests.min(budget.requests.unwrap_or(u64::MAX)),
            tokens: self.tokens.min(budget.tokens.unwrap_or(u64::MAX)),
            usd: self.usd.min(budget.usd.unwrap_or(f64::INFINITY)),
        }
    }
}

impl From<Cost> for Spending {
    fn from(cost: Cost) -> Self {
        Self {
            requests: cost.requests,
            tokens: cost.tokens(),
            usd: cost.usd,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    /// On an endpoint that accepts and enforces everything, with no faults.
    pub likely: Spending,
    /// With every retry, canary and token cap used up, as far as the budgets allow.
    pub worst: Spending,
    /// The budget is too small even for the likely case.
    pub over_budget: bool,
}

impl Estimate {
    pub fn plus(self, more: Self) -> Self {
        Self {
            likely: self.likely.plus(more.likely),
            worst: self.worst.plus(more.worst),
            over_budget: self.over_budget || more.over_budget,
        }
    }

    pub fn within(self, budget: Budget) -> Self {
        let likely = self.likely.within(budget);
        Self {
            likely,
            worst: self.worst.within(budget),
            over_budget: self.over_budget || likely != self.likely,
        }
    }
}

/// For one spec on one target. `run` is the run's own budget.
pub fn estimate(
    spec: &Spec,
    target: &Target,
    seed: u64,
    run: Budget,
) -> Result<Estimate, Diagnostic> {
    let mut likely = Cost::default();
    let mut dearest = Vec::new();
    let mut last_probe = None;
    let mut route = RouteEvidence::of_a_copying_model();
    for case in &spec.cases {
        if case.is_stubbed() || target.skips(case)?.is_some() {
            continue;
        }
        let opens_probe = last_probe.replace(&case.probe) != Some(&case.probe);
        let (cost, most, asks) =
            of_case(case, target, nonce(seed, case, 0), opens_probe, &mut route)?;
        likely += cost;
        dearest.push((most, asks * u64::from(MOST_SENDS)));
    }

    let of_pack = spec.cap.as_ref().and_then(|cap| cap.budget.requests);
    let allowed = [spec.budget.requests, of_pack, run.requests]
        .into_iter()
        .flatten()
        .min()
        .unwrap_or(u64::MAX);
    dearest.sort_by_key(|(most, _)| most.tokens());
    let by_tokens = fill(&dearest, allowed);
    dearest.sort_by(|(a, _), (b, _)| a.usd.total_cmp(&b.usd));
    let worst = Spending {
        usd: fill(&dearest, allowed).usd,
        ..by_tokens.into()
    };
    Ok(Estimate {
        likely: likely.into(),
        worst,
        over_budget: false,
    }
    .within(spec.budget))
}

/// The cost of `allowed` requests, taken from the end of the list.
fn fill(requests: &[(Cost, u64)], allowed: u64) -> Cost {
    let mut total = Cost::default();
    for (each, count) in requests.iter().rev() {
        total += each.times((*count).min(allowed - total.requests));
    }
    total
}

/// The size of one rendered request.
#[derive(Clone, Copy)]
struct Size {
    body_bytes: u64,
    schema_bytes: u64,
    reply_tokens: u64,
    cap: u32,
}

/// The likely cost, the most that one request can cost, and the most questions.
fn of_case(
    case: &Case,
    target: &Target,
    nonce: u32,
    opens_probe: bool,
    route: &mut RouteEvidence,
) -> Result<(Cost, Cost, u64), Diagnostic> {
    let price = target.config.price.as_ref();
    let smallest = target.endpoint.form.smallest_cap;
    let most = |size: Size, cap: u32, spare| {
        Cost::at_most(size.body_bytes + spare, target.cap(cap).into(), price)
    };
    let (from, to) = match &case.kind {
        Kind::Sweep(sweep) => (Some(sweep.from), Some(sweep.to)),
        _ => (None, None),
    };
    let small = size(case, target, from, nonce)?;
    let large = if to.is_some() {
        size(case, target, to, nonce)?
    } else {
        small
    };
    let (from, to) = (from.unwrap_or(0), to.unwrap_or(0));

    let cost = |ask| {
        let n = Ask::point(ask).unwrap_or(from);
        let along = (n - from) as f64 / (to - from).max(1) as f64;
        let between = |part: fn(Size) -> u64| {
            (part(small) as f64 * (1.0 - along) + part(large) as f64 * along) as u64
        };
        match ask {
            Ask::Accept(_) => Cost::of(
                between(|size| size.schema_bytes) / BYTES_PER_TOKEN + 16,
                smallest.into(),
                price,
            ),
            _ => Cost::of(
                between(|size| size.body_bytes) / BYTES_PER_TOKEN,
                between(|size| size.reply_tokens),
                price,
            ),
        }
    };
    let total = |asks: Vec<Ask>| {
        let mut total = Cost::default();
        asks.into_iter().for_each(|ask| total += cost(ask));
        total
    };
    let widest = most(large, TokenCap::WIDEST.cap(large.cap), SPARE_BYTES);
    let samples = u64::from(case.samples);
    // The checks on the route, and the questions that errors raise, take up to four times as many.
    let verdict_asks = 5 * (3 * samples.max(MOST_SAMPLES.into()) + u64::from(MOST_CONTROLS));
    Ok(match case.kind {
        Kind::Corpus { .. } => (
            cost(Ask::Sample(0)).times(samples),
            most(small, small.cap, 0),
            samples,
        ),
        Kind::Sweep(_) => {
            let search =
                SweepSearch::new(from, to, case.samples, case.has_bait(), Hints::default());
            (
                total(rehearse(search, route, None)),
                widest,
                u64::from(MOST_ASKS) + verdict_asks,
            )
        }
        Kind::Constraint { ref constraint, .. } => {
            // An audit asks once whether its schema is accepted, and whether the model copies.
            let mut likely = cost(Ask::Accept(0)).times(2 * u64::from(opens_probe));
            if let Ok(bait) = &constraint.bait {
                let search = ConstraintSearch::new(case.samples, true);
                likely += total(rehearse(search, route, Some(&bait.keyword)));
            }
            (likely, widest, verdict_asks)
        }
        Kind::Feature { .. } => (
            total(rehearse(
                ConstraintSearch::new(case.samples, case.has_bait()),
                route,
                None,
            )),
            widest,
            verdict_asks,
        ),
    })
}

fn size(case: &Case, target: &Target, n: Option<u64>, nonce: u32) -> Result<Size, Diagnostic> {
    let scope = target.scope(n, nonce);
    let schema = case.schema(&scope)?;
    let rendered = case.render(&scope, schema.as_deref())?;
    let schema_bytes = schema
        .as_ref()
        .map_or(0, |schema| schema.text().get().len() as u64);
    let cap = rendered.max_tokens;
    let request = Request {
        mode: case.mode,
        schema,
        messages: rendered.messages,
        max_tokens: cap,
        room_to_reason: rendered.room_to_reason,
    };
    let reply_tokens = match rendered.bait {
        Some(bait) => bait.to_string().len() as u64 / BYTES_PER_TOKEN + 1,
        None => u64::from(cap.div_ceil(4)),
    };
    Ok(Size {
        body_bytes: target.endpoint.encode(&request).len() as u64,
        schema_bytes,
        reply_tokens,
        cap,
    })
}
