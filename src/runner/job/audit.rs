//! Runs one constraint of an audit. Whether its schema is accepted at all is asked once for all.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use tokio::sync::OnceCell;

use super::Job;
use super::feature::{Judged, judged};
use super::route::check_route;
use crate::probe::{ConstraintFinding, Finding, Trouble};
use crate::schema::baits::Constraint;
use crate::spec::{Mode, Verdict};

/// What one target said to each audited schema, by probe and mode.
#[derive(Default)]
pub struct Receptions(RefCell<HashMap<(String, Mode), Reception>>);

type Reception = Rc<OnceCell<Judged>>;

impl Receptions {
    /// The first job to come asks, and the others wait for its answer.
    async fn of(&self, job: &Job<'_>) -> Result<Judged, Trouble> {
        let key = (job.id.probe_path(), job.id.mode);
        let cell = Rc::clone(self.0.borrow_mut().entry(key).or_default());
        cell.get_or_try_init(|| judged(job, false)).await.cloned()
    }
}

pub async fn constraint(
    job: &Job<'_>,
    constraint: &Constraint,
    expect: Option<Verdict>,
) -> Result<Finding, Trouble> {
    let reception = job.courier.receptions.of(job).await?;
    let (found, unbaited) = match &constraint.bait {
        _ if reception.verdict != Verdict::Accepted => (reception, None),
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
