//! Runs one constraint of an audit. Whether its schema is accepted at all is asked once for all.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use tokio::sync::OnceCell;

use super::Job;
use super::feature::{Judged, judged};
use super::route::check_route;
use crate::experiment::{ConstraintFinding, Finding, NotMeasured};
use crate::schema::bait::Constraint;
use crate::spec::{Mode, Verdict};

/// What one target said to each audited schema, by probe and mode.
#[derive(Default)]
pub struct AcceptanceCache(RefCell<HashMap<(String, Mode), CachedAcceptance>>);

type CachedAcceptance = Rc<OnceCell<Judged>>;

impl AcceptanceCache {
    /// The first job to come asks, and the others wait for its answer.
    async fn of(&self, job: &Job<'_>) -> Result<Judged, NotMeasured> {
        let key = (job.id.probe_path(), job.id.mode);
        let cell = Rc::clone(self.0.borrow_mut().entry(key).or_default());
        cell.get_or_try_init(|| judged(job, false)).await.cloned()
    }
}

pub async fn constraint(
    job: &Job<'_>,
    constraint: &Constraint,
    expect: Option<Verdict>,
) -> Result<Finding, NotMeasured> {
    let acceptance = job.client.acceptance_cache.of(job).await?;
    let (found, unbaited) = match &constraint.bait {
        _ if acceptance.verdict != Verdict::Accepted => (acceptance, None),
        Ok(_) => (judged(job, true).await?, None),
        Err(why) => {
            let unproven = Judged {
                verdict: Verdict::Unproven,
                evidence: Default::default(),
                witness: None,
            };
            (unproven, Some(why.to_string()))
        }
    };
    if found.verdict == Verdict::Unenforced {
        check_route(job).await;
    }
    Ok(Finding::Constraint(Box::new(ConstraintFinding {
        pointer: constraint.pointer.clone(),
        keyword: constraint.keyword.clone(),
        verdict: found.verdict,
        evidence: found.evidence,
        witness: found.witness,
        expect,
        unbaited,
    })))
}
