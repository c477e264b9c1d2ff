//! Runs a feature probe, or the same search for one constraint of an audit.

use super::Job;
use super::prober::Prober;
use super::route::check_route;
use crate::boundaries::documented;
use crate::experiment::{
    Ask, ConstraintSearch, Evidence, FeatureFinding, Finding, NotMeasured, Sample,
};
use crate::schema::Feature;
use crate::spec::Verdict;

/// What the replies said of one schema.
#[derive(Clone)]
pub struct Judged {
    pub verdict: Verdict,
    pub evidence: Evidence,
    pub witness: Option<Sample>,
}

/// Unless `baited`, it asks only whether the schema is accepted.
pub async fn judged(job: &Job<'_>, baited: bool) -> Result<Judged, NotMeasured> {
    let mut prober = Prober::new(job);
    let (verdict, evidence) = prober
        .drive(ConstraintSearch::new(job.case.samples, baited))
        .await?;
    let witness = prober
        .witnesses
        .into_iter()
        .find(|(ask, _)| !matches!(ask, Ask::Control { .. }))
        .map(|(_, sample)| sample);
    let Some(verdict) = verdict else {
        return Err(NotMeasured::from(
            prober.halted_by.or(witness).unwrap_or_default(),
        ));
    };
    Ok(Judged {
        verdict,
        evidence,
        witness,
    })
}

pub async fn run(
    job: &Job<'_>,
    feature: &Feature,
    expect: Option<Verdict>,
) -> Result<Finding, NotMeasured> {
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
    let target = job.client.target;
    let profile = documented::for_provider(&target.endpoint.provider)?;
    let schema = job.case.schema(&target.scope(None, job.nonce(0))).ok()??;
    profile.expected_verdict(feature, schema.value(), job.case.mode)
}
