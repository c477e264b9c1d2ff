//! Chooses the cases that the page has room for, worst first, and gathers the evidence of each.

use serde::Serialize;

use super::points;
use crate::experiment::{CaseResult, Finding, Status};
use crate::input::quoted;
use crate::input::thousands;
use crate::report::excerpts::{Shown, witnesses};
use crate::report::record::{Record, TargetRecord};
use crate::report::severity::Severity;
use crate::report::text::{duration, named, route};

/// Each kind has room of its own, so that a failing corpus cannot crowd out the plots.
const MOST_SWEEPS: usize = 40;
const MOST_FEATURES: usize = 260;
const MOST_OTHERS: usize = 120;
const EXCERPT_BYTES: usize = 40_000;

/// A result, and the place of its target in the record.
#[derive(Clone, Copy)]
pub struct CaseCard<'a> {
    pub column: usize,
    pub target: &'a TargetRecord,
    pub result: &'a CaseResult,
}

impl<'a> CaseCard<'a> {
    pub fn all(record: &'a Record) -> impl Iterator<Item = Self> {
        (record.targets.iter().enumerate()).flat_map(|(column, target)| {
            target.results.iter().map(move |result| Self {
                column,
                target,
                result,
            })
        })
    }

    /// The template spells this too, for the names in the digest.
    pub fn anchor(self) -> String {
        format!("t{}-{}", self.column, self.result.position)
    }

    pub fn severity(self) -> Severity {
        Severity::of(self.result, &self.target.status(self.result))
    }

    pub fn title(self) -> String {
        let id = &self.result.id;
        id.path() + &route(id.mode, id.stream)
    }

    pub fn target_name(self) -> String {
        named(&self.target.info.name, self.target.info.simulated)
    }

    /// Of two corpus entries that are equally worrying, the one that passes less comes first.
    fn pass_permille(self) -> u64 {
        match &self.result.finding {
            Finding::Corpus(corpus) => {
                u64::from(corpus.passed) * 1000 / u64::from(corpus.measured().max(1))
            }
            _ => 0,
        }
    }
}

/// Worst first.
pub fn choose(record: &Record) -> Vec<CaseCard<'_>> {
    let mut cases: Vec<_> = CaseCard::all(record)
        .filter(|case| case.severity() != Severity::Idle)
        .collect();
    cases.sort_by_cached_key(|case| (case.severity(), case.pass_permille(), case.result.position));
    let mut room = [MOST_SWEEPS, MOST_FEATURES, MOST_OTHERS];
    cases.retain(|case| {
        let room = &mut room[match case.result.finding {
            Finding::Sweep(_) => 0,
            Finding::Constraint(_) => 1,
            _ => 2,
        }];
        room.checked_sub(1).map(|left| *room = left).is_some()
    });
    cases
}

#[derive(Serialize)]
pub struct Card<'a> {
    anchor: String,
    title: String,
    target: String,
    zone: &'static str,
    standing: String,
    message: String,
    notes: Vec<String>,
    origin: String,
    points: Vec<PointRow>,
    exchanges: Vec<Shown<'a>>,
    glob: String,
}

#[derive(Serialize)]
struct PointRow {
    n: u64,
    size: String,
    counts: String,
    latency: String,
}

pub fn cards<'a>(cases: &[CaseCard<'a>]) -> Vec<Card<'a>> {
    let mut room = EXCERPT_BYTES;
    // Sweeps are few and each is a headline, so their excerpts are never the ones to go.
    let mut fits = |case: CaseCard, bytes| {
        matches!(case.result.finding, Finding::Sweep(_))
            || room.checked_sub(bytes).map(|left| room = left).is_some()
    };
    let with_excerpts = cases.iter().map(|&case| {
        let excerpts = case.target.excerpts.of(case.result).iter();
        let shown = excerpts.filter(|excerpt| fits(case, excerpt.bytes()));
        card(case, shown.map(|excerpt| excerpt.shown()).collect())
    });
    with_excerpts.collect()
}

fn card<'a>(case: CaseCard<'a>, exchanges: Vec<Shown<'a>>) -> Card<'a> {
    let CaseCard { target, result, .. } = case;
    let message = result.message();
    let regression = (target.regression(result)).map(|change| format!("Regression: {change}."));
    let others = witnesses(result).into_iter().map(ToString::to_string);
    let others = others.filter(|witness| !message.contains(witness));
    let notes = regression
        .into_iter()
        .chain(others.map(|witness| format!("Also seen: {witness}")))
        .chain(result.advice());
    let points = match &result.finding {
        Finding::Sweep(sweep) => points::shown_points(sweep),
        _ => Vec::new(),
    };
    let points = points.into_iter().map(|point| PointRow {
        n: point.n,
        size: thousands(point.size),
        counts: points::counts(point),
        latency: point.latency_ms.map(duration).unwrap_or_default(),
    });
    let (zone, standing) = standing(case);
    Card {
        anchor: case.anchor(),
        title: case.title(),
        target: case.target_name(),
        zone,
        standing,
        notes: notes.collect(),
        message,
        origin: format!("{}:{}", result.file, result.line),
        points: points.collect(),
        exchanges,
        glob: quoted(&result.id.path()),
    }
}

/// The style of a case's badge, and its words.
pub fn standing(case: CaseCard) -> (&'static str, String) {
    let zone = match case.severity() {
        Severity::Failed => "failed",
        Severity::Silent => "unenforced",
        Severity::Unmeasured | Severity::Idle => "unmeasured",
        Severity::Refused => "rejected",
        Severity::Doubtful => "unproven",
        Severity::Fine => "honoured",
    };
    let words = match (case.target.status(case.result), &case.result.finding) {
        (Status::Failed(how), _) => format!("failed: {how}"),
        (Status::Tolerated(how), _) => format!("allowed to fail: {how}"),
        (Status::Error(cause), _) => format!("not measured: {cause}"),
        (Status::Skipped, _) => "skipped".into(),
        (_, Finding::Constraint(constraint)) => constraint.standing(),
        (_, Finding::Sweep(sweep)) if zone == "rejected" => {
            format!("limit: {}", sweep.honoured.stopped_by)
        }
        (_, Finding::Sweep(_)) => zone.into(),
        _ => "passed".into(),
    };
    (zone, words)
}
