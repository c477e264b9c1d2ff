//! `run --failed`: keeps the chosen cases that failed when they last ran.

use std::collections::{HashMap, HashSet};

use arcstr::ArcStr;
use schemaprobe_core::source::Diagnostic;

use super::journals;
use super::output::Output;
use crate::experiment::{CaseId, Role, Status};
use crate::report::{Gap, Record, TargetRecord};
use crate::runner::Target;
use crate::runner::journal::Reader;
use crate::spec::{Case, Spec};

type Name = (ArcStr, ArcStr, Option<ArcStr>);

fn name(case: &Case) -> Name {
    (case.spec.clone(), case.probe.clone(), case.entry.clone())
}

/// What the journals say of the chosen cases.
pub struct LastRuns {
    /// The newest first. Never empty.
    pub records: Vec<Record>,
    /// How many of the chosen cases are in none of them.
    pub unknown: usize,
}

/// Leaves in `specs` only the cases that failed or were not measured when they last ran. `specs`
/// ends up empty only if nothing failed.
pub fn keep(
    specs: &mut Vec<Spec>,
    output: &Output,
    targets: &[Target],
) -> Result<LastRuns, Diagnostic> {
    let mut records = runs_of(specs, output)?;
    let is_chosen = |own: &&TargetRecord| targets.iter().any(|it| it.name == own.info.name);
    // With no run on these targets, the user wants to try another target's failures on them.
    let has_own = records
        .iter()
        .any(|it| it.targets.iter().any(|own| is_chosen(&own)));
    records.retain(|it| !has_own || it.targets.iter().any(|own| is_chosen(&own)));
    if records[0].unfinished() > 0 {
        return Err(Diagnostic::plain("the last run was killed before its end")
            .help("finish it with --resume first"));
    }
    let mut has_failed = HashMap::new();
    for target in records
        .iter()
        .flat_map(|it| &it.targets)
        .filter(|own| !has_own || is_chosen(own))
    {
        for result in &target.results {
            let key = (&target.info.name, name_of(&result.id));
            has_failed
                .entry(key)
                .or_insert_with(|| is_failure(&target.status(result)));
        }
    }
    let known = HashSet::<_>::from_iter(has_failed.keys().map(|(_, name)| name));
    let failed = HashSet::<_>::from_iter(
        (has_failed.iter()).filter_map(|((_, name), failed)| failed.then_some(name)),
    );
    let cases = specs.iter().flat_map(|spec| &spec.cases);
    let unknown = cases.filter(|case| !known.contains(&name(case))).count();
    for spec in specs.iter_mut() {
        spec.cases.retain(|case| failed.contains(&name(case)));
    }
    specs.retain(|spec| !spec.cases.is_empty());
    if !failed.is_empty() && specs.is_empty() {
        return Err(Diagnostic::plain(
            "none of the last run's failures is among the chosen probes",
        ));
    }
    Ok(LastRuns { records, unknown })
}

/// A run of other probes says nothing of the chosen ones, and a free run of their self-tests says
/// nothing of those that send requests.
fn runs_of(specs: &[Spec], output: &Output) -> Result<Vec<Record>, Diagnostic> {
    // A missing or damaged journal is reported, and not passed over.
    Reader::in_folder(&output.out)?;
    let cases = || specs.iter().flat_map(|spec| &spec.cases);
    let all_stubbed = cases().all(|case| case.is_stubbed());
    let mut records = Vec::new();
    for (_, mut journal) in journals::all_in(&output.out) {
        let mut record = Record::new(&journal.header);
        journal.replay(|event| record.take(event))?;
        record.conclude(&mut output.committed()?, journal.header.drift_policy);
        let is_idle = |target| record.gap(target) == Some(Gap::NothingMeasured);
        let has_idle_target = record.targets.iter().any(is_idle);
        let told = record.targets.iter().flat_map(|target| {
            target
                .results
                .iter()
                .filter(|own| match target.status(own) {
                    Status::Passed => all_stubbed || own.role() != Role::SelfTest,
                    Status::Skipped => has_idle_target,
                    _ => true,
                })
        });
        let told = HashSet::<_>::from_iter(told.map(|result| name_of(&result.id)));
        if record.unfinished() > 0 || cases().any(|case| told.contains(&name(case))) {
            records.push(record);
        }
    }
    if records.is_empty() {
        let none = format!(
            "no journal in {} has a run of the chosen probes",
            output.out.display()
        );
        return Err(Diagnostic::plain(none).help("run them once without --failed"));
    }
    Ok(records)
}

fn is_failure(status: &Status) -> bool {
    !matches!(status, Status::Passed | Status::Skipped)
}

fn name_of(id: &CaseId) -> Name {
    (id.spec.clone(), id.probe.clone(), id.entry.clone())
}
