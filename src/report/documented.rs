//! Words where a run contradicts what its provider documents.

use schemaprobe_core::profile::Profile;
use schemaprobe_core::source::printable;

use super::text::{Detail, named, route, section};
use crate::boundaries::contradiction::{contradiction, contradicts};
use crate::experiment::{CaseResult, Finding};
use crate::record::TargetRecord;

const MOST_ROWS: usize = 10;

/// The results that contradict `profile`.
pub fn differences(profile: &Profile, target: &TargetRecord, detail: Detail) -> Option<String> {
    let difference = |result: &CaseResult| {
        let (documented, found) = match &result.finding {
            Finding::Sweep(sweep) => {
                let limit = profile.limit(&sweep.metric)?;
                let found = contradiction(limit, sweep)?;
                (limit.stop.at(limit.up_to), found.stopped_by.at(found.up_to))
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
        Some(vec![
            result.title().unwrap_or_default().to_owned(),
            probe,
            documented,
            found,
        ])
    };
    let rows: Vec<_> = target.results.iter().filter_map(difference).collect();
    let found = if target.info.simulated {
        "simulated"
    } else {
        "measured"
    };
    let explanation = format!(
        "{} against what {} documents, as of {}.",
        printable(&named(&target.info.name, target.info.simulated)),
        profile.target,
        profile.documented_on()?
    );
    let header = ["what", "probe", "documented", found];
    section(
        "Not as documented",
        &explanation,
        &header,
        rows,
        detail.most(MOST_ROWS),
    )
}
