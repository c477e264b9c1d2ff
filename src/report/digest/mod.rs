//! A run in plain words: what is safe, what is silently unenforced, what changed and what it cost.
//! The top of the page and the Markdown summary both show this. Its text is not yet escaped.

mod findings;

use serde::Serialize;

use super::drift;
use super::record::{Record, TargetRecord};
use super::text::{named, spent_on};
use crate::boundaries::Update;
use crate::input::excerpt;
use findings::Findings;

const LONGEST_MODEL: usize = 100;
const MOST_CHANGES: usize = 40;
const MOST_WARNINGS: usize = 10;

#[derive(Serialize)]
pub struct Digest {
    pub started: String,
    pub tally: String,
    pub targets: Vec<TargetDigest>,
    pub changes: Changes,
}

#[derive(Serialize)]
pub struct TargetDigest {
    /// Says so if the target is simulated.
    pub name: String,
    pub model: String,
    pub simulated: bool,
    pub groups: Vec<Group>,
    pub cost: String,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Group {
    pub kind: &'static str,
    pub title: &'static str,
    pub lines: Vec<Line>,
}

#[derive(Serialize)]
pub struct Line {
    pub lead: String,
    pub items: Vec<Item>,
    /// How many items were left out.
    pub more: usize,
}

#[derive(Serialize)]
pub struct Item {
    pub label: String,
    pub position: usize,
}

#[derive(Serialize)]
pub struct Changes {
    pub sentences: Vec<String>,
    pub header: [&'static str; 6],
    /// Regressions first.
    pub rows: Vec<Vec<String>>,
    pub more: usize,
}

impl Digest {
    pub fn of(record: &Record, update: &Update) -> Self {
        Self {
            started: record.started.strftime("%Y-%m-%d %H:%M UTC").to_string(),
            tally: record.tally().to_string(),
            targets: (record.targets.iter())
                .map(|target| TargetDigest::of(record, target))
                .collect(),
            changes: Changes::of(update),
        }
    }
}

impl TargetDigest {
    fn of(record: &Record, target: &TargetRecord) -> Self {
        let group = |kind, title, lines: Vec<Option<Line>>| {
            let lines: Vec<_> = lines.into_iter().flatten().collect();
            (!lines.is_empty()).then_some(Group { kind, title, lines })
        };
        let findings = Findings(target);
        let groups = [
            group("honoured", "Safe", findings.safe()),
            group("honoured", "No failure seen", findings.sampled()),
            group("unenforced", "Silently unenforced", findings.silent()),
            group("failed", "Failed", findings.failed()),
            group("rejected", "Turned down", findings.refused()),
            group("unproven", "Not known", findings.unknown()),
        ];
        let mut warnings = Vec::from_iter(record.unfinished_message(target));
        warnings.extend(target.warnings.iter().take(MOST_WARNINGS).cloned());
        if let more @ 1.. = target.warnings.len().saturating_sub(MOST_WARNINGS) {
            warnings.push(format!("{more} more were printed by the run"));
        }

        Self {
            name: named(&target.info.name, target.info.simulated),
            model: excerpt(target.model(), LONGEST_MODEL),
            simulated: target.info.simulated,
            groups: groups.into_iter().flatten().collect(),
            cost: spent_on(&target.info, target.spent)
                + if target.info.priced {
                    ""
                } else {
                    " (no price is set)"
                },
            warnings,
        }
    }
}

impl Changes {
    fn of(update: &Update) -> Self {
        let drift = update.drift.as_ref();
        let rows = Vec::from_iter(drift.into_iter().flat_map(drift::rows).take(MOST_CHANGES));
        let compared = drift.map(|drift| {
            format!(
                "{} Compared with the boundaries file as it was.",
                drift::conclusion(drift)
            )
        });
        let mut sentences =
            Vec::from_iter(compared.into_iter().chain(drift::first_results(update)));
        if sentences.is_empty() {
            sentences.push("Nothing was compared with the boundaries file.".into());
        }
        Self {
            sentences,
            header: drift::HEADER,
            more: drift.map_or(0, |drift| drift.len() - rows.len()),
            rows,
        }
    }
}
