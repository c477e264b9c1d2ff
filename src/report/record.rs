//! Everything that a run's events said, in the order of the plan.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::boundaries::{Boundaries, Measured};
use crate::probe::{CaseResult, Finding, Status, explain_overlaps};
use crate::runner::{Cost, Event, Target};

pub struct Record {
    pub started: Timestamp,
    pub targets: Vec<TargetRecord>,
}

pub struct TargetRecord {
    pub name: String,
    pub requested_model: String,
    pub simulated: bool,
    pub priced: bool,
    pub spent: Cost,
    pub results: Vec<CaseResult>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub skipped: usize,
}

impl Record {
    pub fn new(targets: &[Target], started: Timestamp) -> Self {
        let record = |target: &Target| TargetRecord {
            name: target.name.clone(),
            requested_model: target.endpoint.model.clone(),
            simulated: target.config.sim.is_some(),
            priced: target.config.price.is_some(),
            spent: Cost::default(),
            results: Vec::new(),
            warnings: Vec::new(),
        };
        Self {
            started,
            targets: targets.iter().map(record).collect(),
        }
    }

    pub fn take(&mut self, event: Event) {
        let name = match &event {
            Event::Spent { target, .. } | Event::Warning { target, .. } => *target,
            Event::Finished(result) => &result.id.target,
        };
        let Some(target) = self.targets.iter_mut().find(|target| target.name == name) else {
            return;
        };
        match event {
            Event::Spent { cost, .. } => target.spent += cost,
            Event::Warning { message, .. } => target.warnings.push(message),
            Event::Finished(result) => {
                target.simulated |= result.is_simulated();
                target.results.push(result);
            }
        }
    }

    /// Draws the conclusions that need all results at once.
    pub fn close(&mut self, committed: &Boundaries) {
        for target in &mut self.targets {
            target.results.sort_by_key(|result| result.position);
            target.explain_overlaps(committed);
            target.warnings.extend(target.model_warning());
            target.warnings.extend(target.identical_warning());
        }
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for result in self.targets.iter().flat_map(|target| &target.results) {
            *match result.status() {
                Status::Passed => &mut tally.passed,
                Status::Failed(_) => &mut tally.failed,
                Status::Error(_) => &mut tally.errors,
                Status::Skipped => &mut tally.skipped,
            } += 1;
        }
        tally
    }

    pub fn measured(&self) -> impl Iterator<Item = Measured<'_>> {
        self.targets.iter().flat_map(|target| {
            let usual = target.model();
            target.results.iter().map(move |result| Measured {
                result,
                model: result.model.as_deref().unwrap_or(usual),
                requested_model: &target.requested_model,
                simulated: target.simulated,
            })
        })
    }
}

impl TargetRecord {
    /// The id that the endpoint reported. A rejection reports none.
    pub fn model(&self) -> &str {
        self.results
            .iter()
            .find_map(|result| result.model.as_deref())
            .unwrap_or(&self.requested_model)
    }

    fn explain_overlaps(&mut self, committed: &Boundaries) {
        let mut by_mode: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for CaseResult { id, finding, .. } in &mut self.results {
            if let Finding::Sweep(sweep) = finding {
                let (ids, sweeps) = by_mode.entry(id.mode).or_default();
                ids.push(&*id);
                sweeps.push(&mut **sweep);
            }
        }
        for (ids, mut sweeps) in by_mode.into_values() {
            let remeasured: Vec<_> = ids.iter().map(|id| id.probe_path()).collect();
            explain_overlaps(&mut sweeps, &committed.known_limits(ids[0], &remeasured));
        }
    }

    fn model_warning(&self) -> Option<String> {
        let models: BTreeSet<_> = self
            .results
            .iter()
            .filter_map(|result| result.model.as_deref())
            .collect();
        (models.len() > 1).then(|| {
            format!(
                "more than one model answered ({}); pin the model",
                Vec::from_iter(models).join(", ")
            )
        })
    }

    fn identical_warning(&self) -> Option<String> {
        let mut identical = self.results.iter().filter(
            |result| matches!(&result.finding, Finding::Corpus(corpus) if corpus.identical),
        );
        let first = identical.next()?.id.path();
        let others = match identical.count() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        Some(format!(
            "all samples were identical for {first}{others}, so they count as one. \
             Unless only one reply is right, look for a temperature of 0 or a cache on the way"
        ))
    }
}
