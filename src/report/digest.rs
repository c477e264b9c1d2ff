//! A run in plain words: what is safe, what is silently unenforced, what changed and what it cost.
//! The top of the page and the Markdown summary both show this. Its text is not yet escaped.

use serde::Serialize;

use super::concern::is_silent;
use super::drift;
use super::record::{Record, TargetRecord};
use super::text::{count, named, route, spent_on};
use crate::boundaries::Update;
use crate::probe::{CaseResult, Finding, Passes, Status, Stop, SweepFinding};
use crate::schema::Metric;
use crate::source::excerpt;
use crate::source::thousands;
use crate::spec::{Outcome, Verdict};

/// In one line. Limits get more room, since nothing else gives their figures.
const MOST_NAMES: usize = 8;
const MOST_LIMITS: usize = 16;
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
            group("unenforced", "Silently unenforced", findings.silent()),
            group("failed", "Failed", findings.failed()),
            group("rejected", "Turned down", findings.refused()),
            group("unproven", "Not known", findings.unknown()),
            group("unmeasured", "Other results", findings.other()),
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

/// One target's results, sorted into sentences.
struct Findings<'a>(&'a TargetRecord);

impl Findings<'_> {
    fn safe(&self) -> Vec<Option<Line>> {
        let always = |result: &&CaseResult| {
            matches!(&result.finding, Finding::Corpus(corpus)
                if !corpus.stubbed && corpus.expect == Outcome::Valid && corpus.passes() == Some(Passes::Always))
        };
        let entries = self.0.results.iter().filter(always).count();
        let lines = vec![
            self.sweeps("Proven to hold", |sweep| {
                is_safe(sweep).then(|| format!("up to {}", thousands(sweep.honoured.up_to)))
            }),
            self.features(Verdict::Enforced, "proven to be enforced"),
            (entries > 0)
                .then(|| Line::plain(format!("{} passed every sample.", corpus_entries(entries)))),
        ];
        or_say(lines, "Nothing was shown to be safe.")
    }

    fn silent(&self) -> Vec<Option<Line>> {
        let lines = vec![
            self.sweeps(
                "Requests succeed, and replies can break the schema",
                |sweep| {
                    let (held, taken) = (sweep.honoured.up_to, sweep.accepted.up_to);
                    (sweep.honoured.stopped_by == Stop::Unenforced).then(|| match held {
                        0 => "from the smallest size tried".to_owned(),
                        _ => format!(
                            "above {} (accepted up to {})",
                            thousands(held),
                            thousands(taken)
                        ),
                    })
                },
            ),
            self.features(Verdict::Unenforced, "accepted and ignored"),
            self.line(
                |cases| format!("{} broke a schema that was sent", corpus_entries(cases)),
                |result| {
                    (matches!(result.finding, Finding::Corpus(_)) && is_silent(result))
                        .then(|| result.id.name())
                },
            ),
        ];
        or_say(lines, "No sweep, feature probe or corpus found any.")
    }

    fn failed(&self) -> Vec<Option<Line>> {
        let label = |result: &CaseResult| match self.0.status(result) {
            Status::Failed(how) => Some(format!("{} ({how})", result.id.name())),
            _ => None,
        };
        vec![self.line(|cases| count(cases as u64, "case"), label)]
    }

    fn refused(&self) -> Vec<Option<Line>> {
        let past = |stop| {
            move |sweep: &SweepFinding| {
                let mut edges = [&sweep.honoured, &sweep.accepted].into_iter();
                Some(match edges.find(|edge| edge.stopped_by == stop)?.up_to {
                    0 => "from the smallest size tried".to_owned(),
                    up_to => format!("above {}", thousands(up_to)),
                })
            }
        };
        vec![
            self.sweeps("Rejected", past(Stop::Rejected)),
            self.sweeps("Crashed the server", past(Stop::Crashed)),
            self.features(Verdict::Rejected, "rejected"),
            self.features(Verdict::Crashed, "crashed the server"),
        ]
    }

    fn unknown(&self) -> Vec<Option<Line>> {
        let unmeasured = |result: &CaseResult| match self.0.status(result) {
            Status::Error(cause) => Some(format!("{} ({cause})", result.id.name())),
            _ => None,
        };
        vec![
            self.sweeps("Accepted, with no proof that it holds", |sweep| {
                let is_open = match sweep.honoured.up_to {
                    0 => !sweep.honoured.stopped_by.is_exact() && sweep.accepted.up_to > 0,
                    _ => !is_safe(sweep),
                };
                let up_to = match sweep.honoured.stopped_by.is_exact() {
                    true => sweep.honoured.up_to,
                    false => sweep.accepted.up_to,
                };
                is_open.then(|| format!("up to {}", thousands(up_to)))
            }),
            self.features(Verdict::Unproven, "accepted, and unproven"),
            self.line(
                |cases| format!("{} could not be measured", count(cases as u64, "case")),
                unmeasured,
            ),
        ]
    }

    /// Findings of a kind that has no sentence of its own here.
    fn other(&self) -> Vec<Option<Line>> {
        use Finding::{Corpus, Feature, Skipped, Sweep, Unmeasured};
        let label = |result: &CaseResult| {
            let is_told = matches!(
                result.finding,
                Skipped(_) | Unmeasured(_) | Sweep(_) | Feature(_) | Corpus(_)
            );
            (!is_told).then(|| format!("{}: {}", result.id.name(), result.message()))
        };
        vec![self.line(|cases| count(cases as u64, "case"), label)]
    }

    fn sweeps(&self, lead: &str, extent: impl Fn(&SweepFinding) -> Option<String>) -> Option<Line> {
        let label = |result: &CaseResult| {
            let Finding::Sweep(sweep) = &result.finding else {
                return None;
            };
            let extent = extent(sweep)?;
            Some(format!("{} {extent}", self.axis_name(result, sweep)))
        };
        self.line_of(MOST_LIMITS, |_| lead.to_owned(), label)
    }

    /// The metric, with the probe too where the metric alone would not say which.
    fn axis_name(&self, result: &CaseResult, sweep: &SweepFinding) -> String {
        let twins = self.0.results.iter().filter(
            |other| matches!(&other.finding, Finding::Sweep(other) if other.metric == sweep.metric),
        );
        let words = sweep.metric.replace('_', " ");
        let name = match (sweep.metric.parse::<Metric>(), twins.count()) {
            (Ok(_), 1) => words,
            _ => format!("{}: {words}", result.id.name()),
        };
        name + &route(result.id.mode, result.id.stream)
    }

    fn features(&self, verdict: Verdict, fate: &str) -> Option<Line> {
        self.line(
            |cases| format!("{} {fate}", count(cases as u64, "feature")),
            |result| {
                (result.finding.verdict() == Some(verdict))
                    .then(|| result.id.name() + &route(result.id.mode, result.id.stream))
            },
        )
    }

    fn line(
        &self,
        lead: impl Fn(usize) -> String,
        label: impl Fn(&CaseResult) -> Option<String>,
    ) -> Option<Line> {
        self.line_of(MOST_NAMES, lead, label)
    }

    /// The results that `label` names, under a lead that knows how many they are.
    fn line_of(
        &self,
        most: usize,
        lead: impl Fn(usize) -> String,
        label: impl Fn(&CaseResult) -> Option<String>,
    ) -> Option<Line> {
        let mut named = self.0.results.iter().filter_map(|result| {
            Some(Item {
                label: label(result)?,
                position: result.position,
            })
        });
        let items: Vec<_> = named.by_ref().take(most).collect();
        let more = named.count();
        (!items.is_empty()).then(|| Line {
            lead: lead(items.len() + more),
            items,
            more,
        })
    }
}

impl Line {
    fn plain(lead: String) -> Self {
        Self {
            lead,
            items: Vec::new(),
            more: 0,
        }
    }
}

/// Whether everything up to the honoured boundary can be relied on.
pub fn is_safe(sweep: &SweepFinding) -> bool {
    sweep.honoured.up_to > 0 && sweep.is_proven() && sweep.honoured.stopped_by != Stop::Unstable
}

fn or_say(mut lines: Vec<Option<Line>>, nothing: &str) -> Vec<Option<Line>> {
    if lines.iter().all(Option::is_none) {
        lines.push(Some(Line::plain(nothing.to_owned())));
    }
    lines
}

fn corpus_entries(number: usize) -> String {
    let noun = if number == 1 { "entry" } else { "entries" };
    format!("{} corpus {noun}", thousands(number as u64))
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
