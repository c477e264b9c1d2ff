//! `run --failed`: finds the last run of the chosen probes, and keeps what failed in it.

use std::collections::HashSet;

use arcstr::ArcStr;

use super::journals;
use super::output::Output;
use crate::experiment::{Role, Status};
use crate::input::Diagnostic;
use crate::report::{Gap, Record};
use crate::runner::journal::Reader;
use crate::spec::{Case, Spec};

type Name = (ArcStr, ArcStr, Option<ArcStr>);

fn name(case: &Case) -> Name {
    (case.spec.clone(), case.probe.clone(), case.entry.clone())
}

/// Leaves in `specs` only the cases that failed or were not measured, and gives the run in which
/// they did. `specs` ends up empty only if nothing failed.
pub fn keep(specs: &mut Vec<Spec>, output: &Output) -> Result<Record, Diagnostic> {
    let record = last_run(specs, output)?;
    if record.unfinished() > 0 {
        return Err(Diagnostic::plain("the last run was killed before its end")
            .help("finish it with --resume first"));
    }
    let failed = names(&record, |status, _| is_failure(status));
    for spec in specs.iter_mut() {
        spec.cases.retain(|case| failed.contains(&name(case)));
    }
    specs.retain(|spec| !spec.cases.is_empty());
    match !failed.is_empty() && specs.is_empty() {
        true => Err(Diagnostic::plain(
            "none of the last run's failures is among the chosen probes",
        )),
        false => Ok(record),
    }
}

/// A run of other probes says nothing of the chosen ones, and a free run of their self-tests says
/// nothing of those that send requests.
fn last_run(specs: &[Spec], output: &Output) -> Result<Record, Diagnostic> {
    // A missing or damaged journal is reported, and not passed over.
    Reader::in_folder(&output.out)?;
    let cases = || specs.iter().flat_map(|spec| &spec.cases);
    let all_stubbed = cases().all(|case| case.is_stubbed());
    for (_, mut journal) in journals::all_in(&output.out) {
        let mut record = Record::new(&journal.header);
        journal.replay(|event| record.take(event))?;
        record.conclude(&mut output.committed()?, journal.header.drift_policy);
        let is_idle = |target| record.gap(target) == Some(Gap::NothingMeasured);
        let has_idle_target = record.targets.iter().any(is_idle);
        let told = names(&record, |status, role| match status {
            Status::Passed => all_stubbed || role != Role::SelfTest,
            Status::Skipped => has_idle_target,
            _ => true,
        });
        if record.unfinished() > 0 || cases().any(|case| told.contains(&name(case))) {
            return Ok(record);
        }
    }
    let folder = output.out.display();
    Err(Diagnostic::plain(format!(
        "no journal in {folder} has a run of the chosen probes"
    ))
    .help("run them once without --failed"))
}

fn is_failure(status: &Status) -> bool {
    !matches!(status, Status::Passed | Status::Skipped)
}

fn names(record: &Record, is_meant: impl Fn(&Status, Role) -> bool) -> HashSet<Name> {
    let results = record.targets.iter().flat_map(|target| {
        let is_meant = &is_meant;
        (target.results.iter()).filter(move |own| is_meant(&target.status(own), own.role()))
    });
    let ids = results.map(|result| &result.id);
    ids.map(|id| (id.spec.clone(), id.probe.clone(), id.entry.clone()))
        .collect()
}
