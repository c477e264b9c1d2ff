//! Runs a sweep, and turns the edges that its search found into boundaries.

use super::Job;
use super::prober::Prober;
use super::route::check_route;
use crate::boundaries::{Boundaries, documented};
use crate::experiment::{
    Ask, Boundary, Edge, Finding, Hints, NotMeasured, Point, Stop, SweepFinding, SweepSearch,
};
use crate::schema::Metric;
use crate::spec::Sweep;

pub async fn run(
    job: &Job<'_>,
    sweep: &Sweep,
    committed: &Boundaries,
) -> Result<Finding, NotMeasured> {
    let mut prober = Prober::new(job);
    let (accepted, honoured) = match committed.first_guesses(&job.id, &sweep.measures) {
        (None, None) => documented::for_provider(&job.client.target.endpoint.provider)
            .map(|profile| profile.first_guesses(&sweep.measures))
            .unwrap_or_default(),
        measured => measured,
    };
    let mut hints = Hints::default();
    for (hint, limit) in [
        (&mut hints.accepted, accepted),
        (&mut hints.honoured, honoured),
    ] {
        if let Some(limit) = limit {
            *hint = prober.n_within(limit).await;
        }
    }
    let search = SweepSearch::new(
        sweep.from,
        sweep.to,
        job.case.samples,
        job.case.has_bait(),
        hints,
    );
    let edges = prober.drive(search).await?;
    if edges.accepted.passed.is_none()
        && let Some(sample) = prober.halted_by.take()
    {
        return Err(NotMeasured::from(sample));
    }
    if edges.honoured.passed.is_none() && edges.honoured.stop == Stop::Unenforced {
        check_route(job).await;
    }

    let metric = sweep.measures.parse::<Metric>().ok();
    let measure = |n: u64| {
        metric
            .map_or(Some(n), |metric| Some(prober.sizes.get(&n)?.get(metric)))
            .unwrap_or(0)
    };
    let boundary = |edge: Edge| {
        let size = |n: Option<u64>| prober.sizes.get(&n?).copied();
        let witness = |n| {
            let asks = if edge == edges.accepted {
                [Ask::Accept(n), Ask::Sample(n)]
            } else {
                [Ask::Sample(n), Ask::Accept(n)]
            };
            asks.iter().find_map(|ask| prober.witnesses.get(ask))
        };
        Boundary {
            up_to: edge.passed.map_or(0, measure),
            stopped_by: edge.stop,
            last_passed: size(edge.passed),
            first_failed: size(edge.stopped_at),
            witness: match edge.stopped_at {
                Some(n) => witness(n).cloned(),
                None => prober
                    .halted_by
                    .clone()
                    .filter(|_| edge.stop.is_cut_short()),
            },
            explained_by: None,
        }
    };
    Ok(Finding::Sweep(Box::new(SweepFinding {
        metric: sweep.measures.clone(),
        accepted: boundary(edges.accepted),
        honoured: boundary(edges.honoured),
        evidence: edges.evidence,
        at_least: sweep.at_least,
        points: prober
            .points
            .iter()
            .map(|(&n, point)| Point {
                n,
                size: measure(n),
                ..*point
            })
            .collect(),
    })))
}
