//! Runs a sweep or a feature probe, and words what its search found.

use super::canary::route_check;
use super::event::Question;
use super::job::Job;
use super::prober::Prober;
use crate::boundaries::{Boundaries, documented};
use crate::probe::{
    Answer, Ask, Boundary, Cause, Edge, Evidence, FeatureFinding, FeatureSearch, Finding, Hints,
};
use crate::probe::{Point, Sample, Stop, SweepFinding, SweepSearch, Trouble, judge};
use crate::schema::{Feature, Metric};
use crate::spec::{Sweep, Verdict};

pub async fn sweep(
    job: &Job<'_>,
    sweep: &Sweep,
    committed: &Boundaries,
) -> Result<Finding, Trouble> {
    let mut prober = Prober::new(job);
    let (accepted, honoured) = match committed.first_guesses(&job.id, &sweep.measures) {
        (None, None) => documented::for_provider(&job.courier.target.endpoint.provider)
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
        return Err(trouble(sample));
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

/// What the replies said of one schema.
#[derive(Clone)]
pub struct Judged {
    pub verdict: Verdict,
    pub evidence: Evidence,
    pub witness: Option<Sample>,
}

/// Unless `baited`, it asks only whether the schema is accepted.
pub async fn judged(job: &Job<'_>, baited: bool) -> Result<Judged, Trouble> {
    let mut prober = Prober::new(job);
    let (verdict, evidence) = prober
        .drive(FeatureSearch::new(job.case.samples, baited))
        .await?;
    let witness = prober
        .witnesses
        .into_iter()
        .find(|(ask, _)| !matches!(ask, Ask::Control { .. }))
        .map(|(_, sample)| sample);
    let Some(verdict) = verdict else {
        return Err(trouble(prober.halted_by.or(witness).unwrap_or_default()));
    };
    Ok(Judged {
        verdict,
        evidence,
        witness,
    })
}

pub async fn feature(
    job: &Job<'_>,
    feature: &Feature,
    expect: Option<Verdict>,
) -> Result<Finding, Trouble> {
    let Judged {
        verdict,
        evidence,
        witness,
    } = judged(job, job.case.has_bait()).await?;
    if verdict == Verdict::Unenforced {
        check_route(job).await;
    }
    Ok(Finding::Feature(Box::new(FeatureFinding {
        feature: feature.clone(),
        verdict,
        evidence,
        witness,
        expect,
        documented: documented_verdict(job, feature),
    })))
}

fn documented_verdict(job: &Job, feature: &Feature) -> Option<Verdict> {
    let target = job.courier.target;
    let profile = documented::for_provider(&target.endpoint.provider)?;
    let schema = job.case.schema(&target.scope(None, job.nonce(0))).ok()??;
    profile.expected_verdict(feature, schema.value(), job.case.mode)
}

fn trouble(sample: Sample) -> Trouble {
    Trouble::new(sample.cause.unwrap_or(Cause::Undecidable), sample.detail)
}

/// After the first sign of a loose schema, asks once whether this route heeds schemas at all.
pub async fn check_route(job: &Job<'_>) {
    let mode = job.case.mode;
    if !job.courier.claim_route_check(mode) {
        return;
    }
    let request = route_check(mode);
    let schema = request.schema.clone();
    let answer = job
        .ask(Question::ROUTE_CHECK, Ask::Sample(0), request)
        .await;
    let rambles = match &answer {
        Answer::Replied { reply, .. } => reply.text.trim_start().starts_with(char::is_alphabetic),
        _ => false,
    };
    let (sample, _) = judge(&answer, schema.as_deref());
    if sample.is_violation() || (rambles && sample.cause == Some(Cause::Length)) {
        job.courier.warn(format!(
            "this route ignores schemas altogether in {mode} mode: even a one-value enum was broken ({sample}). \
             A gateway may be dropping the format; try the provider's own endpoint"
        ));
    }
}
