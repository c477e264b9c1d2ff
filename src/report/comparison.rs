//! One row for each probe and one column for each target.

use std::collections::HashMap;

use super::record::Record;
use super::text::named;
use crate::experiment::{CaseResult, Finding, Status};
use crate::spec::Verdict;

pub struct Comparison {
    pub targets: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub probe: String,
    pub is_feature: bool,
    pub cells: Vec<String>,
}

impl Comparison {
    pub fn of(record: &Record) -> Self {
        let (mut rows, mut places) = (Vec::new(), HashMap::new());
        for (column, target) in record.targets.iter().enumerate() {
            let probes = target
                .results
                .chunk_by(|a, b| (&a.id.spec, &a.id.probe) == (&b.id.spec, &b.id.probe));
            for results in probes.filter(|results| !results.iter().all(is_stubbed)) {
                let place = *places
                    .entry((&results[0].id.spec, &results[0].id.probe))
                    .or_insert_with(|| {
                        let cells = vec![String::new(); record.targets.len()];
                        rows.push(Row {
                            probe: results[0].id.probe_path(),
                            is_feature: false,
                            cells,
                        });
                        rows.len() - 1
                    });
                rows[place].is_feature |= results[0].finding.feature().is_some();
                rows[place].cells[column] = cell(results);
            }
        }
        Self {
            targets: record
                .targets
                .iter()
                .map(|target| named(&target.info.name, target.info.simulated))
                .collect(),
            rows,
        }
    }
}

fn is_stubbed(result: &CaseResult) -> bool {
    matches!(&result.finding, Finding::Corpus(corpus) if corpus.stubbed)
}

fn cell(results: &[CaseResult]) -> String {
    let audited = results.iter().filter(|result| result.finding.is_audited());
    if audited.clone().next().is_some() {
        let enforced = audited.filter(|result| result.finding.verdict() == Some(Verdict::Enforced));
        return format!(
            "{}/{} constraints enforced",
            enforced.count(),
            results.len()
        );
    }
    let (mut passed, mut measured) = (0, 0);
    for result in results {
        match &result.finding {
            Finding::Sweep(sweep) if sweep.is_proven() || sweep.honoured.last_passed.is_none() => {
                return sweep.honoured.to_string();
            }
            Finding::Sweep(sweep) => return format!("{}, unproven", sweep.honoured),
            Finding::Constraint(feature) => return feature.standing(),
            Finding::Corpus(corpus) => {
                (passed, measured) = (passed + corpus.passed, measured + corpus.measured())
            }
            _ => {}
        }
    }
    let unmeasured = results.iter().find_map(|result| match result.status() {
        Status::Error(cause) => Some(cause),
        _ => None,
    });
    match (measured, unmeasured) {
        (0, None) => "skipped".into(),
        (0, Some(cause)) => format!("not measured ({cause})"),
        (_, None) => format!("{passed}/{measured} passed"),
        (_, Some(cause)) => format!("{passed}/{measured} passed; more not measured ({cause})"),
    }
}
