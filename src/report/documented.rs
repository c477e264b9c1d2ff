//! Words where a run contradicts what its provider documents.

use super::drift::edge;
use super::record::TargetRecord;
use super::text::{BOLD, named, route, table};
use crate::boundaries::documented::{Documented, contradicts};
use crate::experiment::{CaseResult, Finding};
use crate::input::printable;

/// The results that contradict `profile`.
pub fn differences(profile: &Documented, target: &TargetRecord) -> Option<String> {
    let difference = |result: &CaseResult| {
        let (documented, found) = match &result.finding {
            Finding::Sweep(sweep) => {
                let limit = profile.limit(&sweep.metric)?;
                let found = limit.contradicted_by(sweep)?;
                (
                    edge(limit.up_to, limit.past_it),
                    edge(found.up_to, found.stopped_by),
                )
            }
            Finding::Constraint(found) => {
                let documented = found
                    .documented
                    .filter(|documented| contradicts(*documented, found.verdict))?;
                (documented.to_string(), found.verdict.to_string())
            }
            _ => return None,
        };
        let probe = result.id.probe_path() + &route(result.id.mode, result.id.stream);
        Some(vec![probe, documented, found])
    };
    let rows: Vec<_> = target.results.iter().filter_map(difference).collect();
    let found = if target.info.simulated {
        "simulated"
    } else {
        "measured"
    };
    (!rows.is_empty()).then(|| {
        format!(
            "{BOLD}Not as documented{BOLD:#}  {} against what {} documents, as of {}.\n{}",
            printable(&named(&target.info.name, target.info.simulated)),
            profile.provider,
            profile.date,
            table(&["probe", "documented", found], rows)
        )
    })
}
