//! Decides which failures do not fail a run.

use std::collections::{BTreeMap, HashSet};

use crate::boundaries::diff::{Direction, Drift};
use crate::experiment::{CaseResult, Finding, Status};

/// Why each failure is tolerated, by the position of its case.
pub type Tolerated = BTreeMap<usize, &'static str>;

fn has_failed(result: &CaseResult) -> bool {
    matches!(result.status(), Status::Failed(_))
}

/// The failures of each corpus in which enough entries pass, or may once all are measured.
pub fn within_their_share(results: &[CaseResult]) -> Tolerated {
    let mut tolerated = Tolerated::new();
    for entries in results.chunk_by(|a, b| (&a.id.spec, &a.id.probe) == (&b.id.spec, &b.id.probe)) {
        let with_share = entries.iter().filter_map(|own| match &own.finding {
            Finding::Corpus(corpus) => Some((own, corpus.entry_pass_rate?)),
            _ => None,
        });
        let failures = Vec::from_iter(with_share.filter(|(own, _)| has_failed(own)));
        // A corpus has one share, and most have none.
        let Some((_, share)) = failures.first() else {
            continue;
        };
        let ran = entries.iter().filter(|own| own.status() != Status::Skipped);
        if 1.0 - failures.len() as f64 / ran.count() as f64 + 1e-9 >= *share {
            let positions = failures.iter().map(|(own, _)| own.position);
            tolerated.extend(positions.map(|at| (at, "enough entries of its corpus pass")));
        }
    }
    tolerated
}

/// The failures that the boundaries file already knows of. A case that the file lacks counts as a
/// new failure, unless it passes more often than not.
pub fn not_new(results: &[CaseResult], drift: &Drift) -> Tolerated {
    let appeared = (drift.changes.iter()).filter(|change| change.change == Direction::Appeared);
    let appeared = HashSet::<_>::from_iter(appeared.map(|change| change.key()));
    let is_known = |result: &&CaseResult| {
        let is_new = appeared.contains(&result.id.key());
        match &result.finding {
            Finding::Corpus(corpus) => {
                !corpus.stubbed && (!is_new || corpus.counts().mostly_passes())
            }
            _ => !is_new,
        }
    };
    let known = results
        .iter()
        .filter(|own| has_failed(own))
        .filter(is_known);
    known
        .map(|own| {
            (
                own.position,
                "it is not shown to be worse than in the boundaries file",
            )
        })
        .collect()
}
