//! Everything that a run's events said, in the order of the plan.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use arcstr::ArcStr;
use jiff::Timestamp;

use super::drift;
use super::text::count;
use super::tolerance::{self, Tolerated};
use crate::boundaries::diff::Drift;
use crate::boundaries::{Boundaries, Measured, Update};
use crate::experiment::{CaseResult, Finding, Role, Status, conclusions, explain_overlaps};
use crate::input::thousands;
use crate::runner::journal::{DriftPolicy, Header, TargetInfo};
use crate::runner::{Cost, Event};

pub struct Record {
    pub started: Timestamp,
    /// How many results each target should have.
    cases: usize,
    pub targets: Vec<TargetRecord>,
}

pub struct TargetRecord {
    pub info: TargetInfo,
    pub spent: Cost,
    pub results: Vec<CaseResult>,
    pub warnings: Vec<String>,
    /// Why the target was given up in the last attempt.
    stopped: Option<String>,
    /// What got worse, by the position of the case, when that is to fail the run.
    regressions: BTreeMap<usize, String>,
    tolerated: Tolerated,
    /// The run is held to the boundaries file.
    is_compared: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Only assertions pass.
    pub passed: usize,
    pub measurements: usize,
    pub self_tests: usize,
    pub failed: usize,
    /// Failures that do not fail the run.
    pub tolerated: usize,
    pub errors: usize,
    pub skipped: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let number = |cases: usize| thousands(cases as u64);
        let parts = [
            (
                self.passed + self.failed + self.tolerated,
                format!(
                    "{} passed, {} failed",
                    number(self.passed),
                    number(self.failed)
                ),
            ),
            (
                self.tolerated,
                format!("{} allowed to fail", number(self.tolerated)),
            ),
            (
                self.measurements,
                count(self.measurements as u64, "measurement"),
            ),
            (self.self_tests, count(self.self_tests as u64, "self-test")),
            (self.errors, format!("{} not measured", number(self.errors))),
            (self.skipped, format!("{} skipped", number(self.skipped))),
        ];
        let parts = parts.into_iter().filter(|(cases, _)| *cases > 0);
        match Vec::from_iter(parts.map(|(_, words)| words)).join(", ") {
            none if none.is_empty() => out.write_str("No cases"),
            words => out.write_str(&words),
        }
    }
}

impl Record {
    pub fn new(header: &Header) -> Self {
        let record = |info: &TargetInfo| TargetRecord {
            info: info.clone(),
            spent: Cost::default(),
            results: Vec::new(),
            warnings: Vec::new(),
            stopped: None,
            regressions: BTreeMap::new(),
            tolerated: Tolerated::new(),
            is_compared: false,
        };
        Self {
            started: header.started,
            cases: header.cases,
            targets: header.targets.iter().map(record).collect(),
        }
    }

    pub fn take(&mut self, event: Event) {
        let name: &str = match &event {
            Event::Exchanged(exchange) => &exchange.target,
            Event::Answered { target, .. }
            | Event::Learned { target, .. }
            | Event::Warning { target, .. }
            | Event::Stopped { target, .. } => target,
            Event::Finished(result) => &result.id.target,
            Event::Resumed {} => {
                return self.targets.iter_mut().for_each(|target| {
                    target.stopped = None;
                    target.settle();
                });
            }
        };
        let Some(target) = self
            .targets
            .iter_mut()
            .find(|target| target.info.name == name)
        else {
            return;
        };
        match event {
            Event::Exchanged(exchange) => target.spent += exchange.cost,
            Event::Warning { message, .. } if !target.warnings.contains(&message) => {
                target.warnings.push(message)
            }
            Event::Stopped { message, .. } => target.stopped = Some(message),
            Event::Finished(mut result) => {
                if let Some(last) = target.results.last() {
                    result.share_names_with(last);
                }
                target.info.simulated |= result.is_simulated();
                target.results.push(*result);
            }
            _ => {}
        }
    }

    /// Cases that a killed run never came to, over all targets.
    pub fn unfinished(&self) -> usize {
        self.targets.iter().fold(0, |sum, target| {
            self.unfinished_on(target).saturating_add(sum)
        })
    }

    pub fn unfinished_message(&self, target: &TargetRecord) -> Option<String> {
        let cases = self.unfinished_on(target);
        (cases > 0).then(|| {
            format!(
                "the run ended with {cases} of {} cases to go; continue it with --resume",
                self.cases
            )
        })
    }

    fn unfinished_on(&self, target: &TargetRecord) -> usize {
        self.cases.saturating_sub(target.results.len())
    }

    /// Draws the conclusions that need all results at once.
    pub fn close(&mut self, committed: &Boundaries) {
        for target in &mut self.targets {
            target.settle();
            conclusions::book_other_violations(&mut target.results);
            target.tolerated = tolerance::within_their_share(&target.results);
            target.warnings.extend(target.stopped.take());
            target.explain_overlaps(committed);
            target.warnings.extend(target.effort_note());
            target.warnings.extend(target.model_warning());
            target
                .warnings
                .extend(conclusions::format_note(&target.results));
            target.warnings.extend(target.identical_warning());
        }
    }

    /// Closes the record, and folds it into `boundaries`.
    pub fn conclude(&mut self, boundaries: &mut Boundaries, drift_policy: DriftPolicy) -> Update {
        self.close(boundaries);
        let update = boundaries.update(self.measured());
        if let Some(drift) = update.drift.as_ref().filter(|_| drift_policy.frozen) {
            self.fail_regressions(drift);
            for target in &mut self.targets {
                target.is_compared = !update.new_targets.contains_key(target.info.name.as_str());
                if drift_policy.regressions_only && target.is_compared {
                    (target.tolerated).extend(tolerance::not_new(&target.results, drift));
                }
            }
        }
        update
    }

    fn fail_regressions(&mut self, drift: &Drift) {
        let mut sentences: HashMap<_, Vec<_>> = HashMap::new();
        for change in drift.regressions() {
            sentences
                .entry(change.key())
                .or_default()
                .push(drift::sentence(change));
        }
        for target in &mut self.targets {
            for CaseResult { id, position, .. } in &target.results {
                let probe = id.probe_path();
                if let Some(own) = sentences.get(&id.key(&probe)) {
                    target.regressions.insert(*position, own.join(". "));
                }
            }
        }
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally {
            errors: self.unfinished(),
            ..Tally::default()
        };
        for target in &self.targets {
            for result in &target.results {
                *match (target.status(result), result.role()) {
                    (Status::Passed, Role::Assertion) => &mut tally.passed,
                    (Status::Passed, Role::Measurement) => &mut tally.measurements,
                    (Status::Passed, Role::SelfTest) => &mut tally.self_tests,
                    (Status::Failed(_), _) => &mut tally.failed,
                    (Status::Tolerated(_), _) => &mut tally.tolerated,
                    (Status::Error(_), _) => &mut tally.errors,
                    (Status::Skipped, _) => &mut tally.skipped,
                } += 1;
            }
        }
        tally
    }

    pub fn measured(&self) -> impl Iterator<Item = Measured<'_>> {
        self.targets.iter().flat_map(|target| {
            let usual = target.reported_model();
            target.results.iter().map(move |result| Measured {
                result,
                model: result.model.as_ref().or(usual),
                requested_model: &target.info.requested_model,
                simulated: target.info.simulated,
                reasoning_effort: target.info.reasoning_effort,
            })
        })
    }
}

impl TargetRecord {
    /// Leaves one result for each case, none of them tainted. Gives the positions of those that were.
    pub fn settle(&mut self) -> Vec<usize> {
        // A resumed run may have finished a case a second time, and the later result stands.
        self.results.reverse();
        self.results.sort_by_cached_key(|result| result.position);
        self.results.dedup_by_key(|result| result.position);
        conclusions::withdraw_tainted(&mut self.results)
    }

    pub fn model(&self) -> &str {
        self.reported_model().unwrap_or(&self.info.requested_model)
    }

    /// A rejection reports none.
    fn reported_model(&self) -> Option<&ArcStr> {
        self.results.iter().find_map(|result| result.model.as_ref())
    }

    /// The result's own status, unless a regression outranks it or its failure is tolerated.
    pub fn status(&self, result: &CaseResult) -> Status {
        let is_tolerated = self.tolerated.contains_key(&result.position);
        match (result.status(), self.regression(result)) {
            (Status::Passed | Status::Error(_), Some(_)) => Status::Failed("regression".into()),
            (Status::Failed(_), None) if is_tolerated && self.is_in_doubt(result) => {
                Status::Error("unconfirmed".into())
            }
            (Status::Failed(how), None) if is_tolerated => Status::Tolerated(how),
            (own, _) => own,
        }
    }

    /// Whether more samples could have shown a regression.
    fn is_in_doubt(&self, result: &CaseResult) -> bool {
        self.is_compared
            && matches!(&result.finding, Finding::Corpus(corpus)
            if corpus.lacking() > 0 || corpus.unmeasured.is_some())
    }

    /// The result in one line, after what the run makes of it.
    pub fn message(&self, result: &CaseResult) -> String {
        let message = result.message();
        match (
            self.regression(result),
            self.tolerated.get(&result.position),
        ) {
            (Some(change), _) => format!("regression: {change}. {message}"),
            (None, Some(_)) if self.is_in_doubt(result) => format!(
                "too few samples could be drawn to tell a regression from chance; raise the budget, or use --resume. {message}"
            ),
            (None, Some(why)) => format!("allowed to fail, since {why}. {message}"),
            (None, None) => message,
        }
    }

    pub fn regression(&self, result: &CaseResult) -> Option<&str> {
        self.regressions.get(&result.position).map(String::as_str)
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
            // A sweep that was cut short leaves its committed limit standing.
            let finished = ids
                .iter()
                .zip(&sweeps)
                .filter(|(_, sweep)| !sweep.is_cut_short());
            let remeasured: Vec<_> = finished.map(|(id, _)| id.probe_path()).collect();
            explain_overlaps(&mut sweeps, &committed.known_limits(ids[0], &remeasured));
        }
    }

    fn effort_note(&self) -> Option<String> {
        let effort = self.info.reasoning_effort?;
        Some(format!(
            "measured with the reasoning effort `{effort}`; with another, the results may differ"
        ))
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
