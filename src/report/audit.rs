//! An audit's verdicts, at the lines of the schema that they are about: for a person, and as JSON.

use std::sync::Arc;

use schemaprobe_core::profile::Verdict;
use schemaprobe_core::source::{Diagnostic, Source, json, some_values};
use serde::Serialize;
use serde_json::{Value, json};

use super::summary::{heading, warnings};
use super::text::{BOLD, spent_on, table};
use crate::experiment::{CaseResult, ConstraintFinding, Finding, Status};
use crate::mutation::bait::Variation;
use crate::record::{Record, TargetRecord};
use crate::spec::audit::Audit;

/// A constraint as it stands in its file.
struct Located<'a> {
    schema: &'a str,
    source: &'a Arc<Source>,
    pointer: String,
    keyword: &'a str,
}

impl Located<'_> {
    fn keyword_pointer(&self) -> String {
        json::pointer(&self.pointer, self.keyword)
    }

    fn line(&self) -> usize {
        self.source.line_of(&self.keyword_pointer())
    }

    fn in_words(&self) -> String {
        format!("{}:{} #{}", self.source.name(), self.line(), self.pointer)
    }
}

/// In the order of the plan.
fn located(audits: &[Audit]) -> impl Iterator<Item = Located<'_>> {
    audits.iter().flat_map(|audit| {
        audit.constraints.iter().map(move |constraint| {
            let (source, pointer) = audit.locate(constraint);
            Located {
                schema: audit.name(),
                source,
                pointer,
                keyword: &constraint.keyword,
            }
        })
    })
}

type Row<'a> = (Located<'a>, &'a CaseResult);

fn rows<'a>(audits: &'a [Audit], target: &'a TargetRecord) -> Vec<Row<'a>> {
    let mut results = target.results.iter().peekable();
    let row = |(position, place)| {
        let result = results.next_if(|result| result.position == position)?;
        Some((place, result))
    };
    located(audits).enumerate().filter_map(row).collect()
}

fn finding(result: &CaseResult) -> Option<&ConstraintFinding> {
    match &result.finding {
        Finding::Constraint(found) => Some(found),
        _ => None,
    }
}

/// Whether every target gave a verdict that says something of some constraint.
pub fn has_judged(record: &Record) -> bool {
    let is_judged = |result: &CaseResult| {
        (result.finding.verdict()).is_some_and(|verdict| verdict != Verdict::Unproven)
    };
    let mut targets = record.targets.iter();
    targets.all(|target| target.results.iter().any(is_judged))
}

pub fn json(audits: &[Audit], record: &Record) -> Value {
    let of_target = |target| {
        rows(audits, target)
            .into_iter()
            .map(move |(place, result)| {
                let error = match result.status() {
                    Status::Error(cause) => Some(cause),
                    _ => None,
                };
                json!({
                    "pointer": place.pointer,
                    "keyword": place.keyword,
                    "verdict": result.finding.verdict(),
                    "checked": finding(result).and_then(|found| found.checked),
                    "effect": finding(result).and_then(|found| found.effect),
                    "example": finding(result).and_then(|found| found.example.as_ref()),
                    "blocks": finding(result).map_or(&[][..], |found| &found.unreachable),
                    "schema": place.schema,
                    "file": place.source.name(),
                    "line": place.line(),
                    "target": target.info.name,
                    "model": target.model(),
                    "simulated": target.info.simulated,
                    "message": result.message(),
                    "evidence": finding(result).map(|found| found.evidence),
                    "error": error,
                })
            })
    };
    json!({
        "constraints": Vec::from_iter(record.targets.iter().flat_map(of_target)),
        "unconstrained": unconstrained(audits),
    })
}

/// The names of the schemas that have nothing to audit.
fn unconstrained(audits: &[Audit]) -> Vec<&str> {
    let empty = audits.iter().filter(|audit| audit.constraints.is_empty());
    empty.map(Audit::name).collect()
}

fn omissions(audits: &[Audit]) -> impl Iterator<Item = String> {
    (audits.iter().filter_map(Audit::omission)).map(|said| said.render() + "\n")
}

pub fn text(audits: &[Audit], record: &Record) -> String {
    let mut sections = Vec::from_iter(omissions(audits));
    for target in &record.targets {
        sections.push(heading(target));
        let rows = rows(audits, target);
        for rows in rows.chunk_by(|(a, _), (b, _)| a.schema == b.schema) {
            sections.extend(of_schema(rows));
        }
        sections.extend(warnings(target));
        sections.push(totals(&rows, target));
    }
    sections.join("\n")
}

fn of_schema(rows: &[Row]) -> Vec<String> {
    let is_refusal = |(_, result): &&Row| {
        matches!(
            result.finding.verdict(),
            Some(Verdict::Rejected | Verdict::Crashed)
        )
    };
    let mut sections = Vec::new();
    if let Some((place, result)) = rows.iter().find(is_refusal) {
        let refused = Diagnostic::plain(format!("{}: {}", place.schema, result.message()));
        let refused = refused.help(format!(
            "no constraint can be audited until the schema is accepted; `schemaprobe shrink {}` finds the part at fault",
            place.source.name()
        ));
        sections.push(refused.render() + "\n");
    }
    let with = |wanted| {
        let rows = rows.iter();
        rows.filter(move |(_, result)| result.finding.verdict() == wanted)
    };
    sections.extend(with(Some(Verdict::Unenforced)).map(snippet));
    sections.extend(rows.iter().filter_map(kept_out));
    for (title, wanted) in [
        ("Enforced", Some(Verdict::Enforced)),
        ("Unproven", Some(Verdict::Unproven)),
    ] {
        let listed = Vec::from_iter(with(wanted).map(|(place, result)| {
            let message = result.message();
            let grounds = message.split_once(": ").map_or("", |(_, rest)| rest);
            let after = finding(result).and_then(|found| found.checked);
            let after = after.map_or("", |_| "checked after generation; ");
            vec![
                place.keyword.into(),
                place.in_words(),
                format!("{after}{grounds}"),
            ]
        }));
        if let Some((first, _)) = with(wanted).next() {
            let title = format!(
                "{title} in {}",
                schemaprobe_core::source::printable(first.schema)
            );
            let table = table(&["keyword", "where", "grounds"], listed);
            sections.push(format!("{BOLD}{title}{BOLD:#}\n{table}"));
        }
    }
    // One bad key should take one line.
    let mut troubles = Vec::from_iter(with(None).map(|(_, result)| result.message()));
    troubles.sort();
    sections.extend(troubles.chunk_by(|a, b| a == b).map(|alike| {
        let message = format!("{} not measured: {}", alike.len(), alike[0]);
        Diagnostic::plain(message).render() + "\n"
    }));
    sections
}

fn snippet((place, result): &Row) -> String {
    let qualified = finding(result).filter(|found| found.effect.is_some());
    let fate = qualified.map_or("is not enforced", |found| found.standing().predicate());
    let message = format!("{}: `{}` {fate}", place.schema, place.keyword);
    let witness = finding(result).and_then(|found| found.witness.as_ref());
    let seen = witness.map(|witness| format!("; {witness}"));
    let snippet = Diagnostic::at_key(place.source, &place.keyword_pointer(), message)
        .note(format!("at #{}{}", place.pointer, seen.unwrap_or_default()))
        .help("validate it in your own code");
    match result.status() {
        Status::Failed(_) => snippet.render() + "\n",
        _ => snippet.warning().render() + "\n",
    }
}

fn kept_out((place, result): &Row) -> Option<String> {
    let unreachable =
        Some(&finding(result)?.unreachable).filter(|unreachable| !unreachable.is_empty())?;
    let message = format!(
        "{}: `{}` keeps out valid values",
        place.schema, place.keyword
    );
    let snippet = Diagnostic::at_key(place.source, &place.keyword_pointer(), message)
        .note(format!(
            "at #{}; {} cannot be produced",
            place.pointer,
            some_values(unreachable)
        ))
        .help("if you need such values, remove the constraint and validate it in your own code");
    Some(snippet.warning().render() + "\n")
}

fn totals(rows: &[Row], target: &TargetRecord) -> String {
    use Verdict::{Crashed, Enforced, Rejected, Unenforced, Unproven};
    let verdicts = [Enforced, Unenforced, Unproven, Rejected, Crashed].map(Some);
    let counts = verdicts.into_iter().chain([None]).filter_map(|wanted| {
        let alike = rows
            .iter()
            .filter(|(_, result)| result.finding.verdict() == wanted);
        let word = wanted.map_or("not measured".into(), |verdict| verdict.to_string());
        let count = alike.count();
        (count > 0).then(|| format!("{count} {word}"))
    });

    let keeping_out = match rows.iter().filter_map(kept_out).count() {
        0 => String::new(),
        count => format!("; valid values are kept out by {count}"),
    };
    format!(
        "{BOLD}Constraints: {}{keeping_out}.{BOLD:#} Spent {}.\n",
        Vec::from_iter(counts).join(", "),
        spent_on(&target.info, target.spent)
    )
}

/// What a dry run shows: each constraint with its bait, or with why it has none.
pub fn baits_text(audits: &[Audit]) -> String {
    let constraints = audits.iter().flat_map(|audit| &audit.constraints);
    let rows = located(audits).zip(constraints).map(|(place, constraint)| {
        let bait = match &constraint.bait {
            Ok(bait) => schemaprobe_core::source::excerpt(&bait.value.to_string(), 240),
            Err(why) => format!("none: {why}"),
        };
        vec![place.keyword.into(), place.in_words(), bait]
    });
    String::from_iter(omissions(audits)) + &table(&["keyword", "where", "bait"], rows)
}

/// What a dry run gives as JSON. Each bait is built only while it is written.
#[derive(Serialize)]
pub struct DryRun<'a> {
    #[serde(flatten)]
    forecast: Value,
    constraints: Vec<Baited<'a>>,
    unconstrained: Vec<&'a str>,
}

#[derive(Serialize)]
struct Baited<'a> {
    pointer: String,
    keyword: &'a str,
    schema: &'a str,
    #[serde(flatten)]
    baits: Baits<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Baits<'a> {
    Found {
        bait: &'a Variation,
        baits: Vec<&'a Variation>,
        allows: &'a [Variation],
    },
    Lacking {
        message: String,
    },
}

pub fn baits_json(audits: &[Audit], forecast: Value) -> DryRun<'_> {
    let constraints = audits.iter().flat_map(|audit| &audit.constraints);
    let entries = located(audits)
        .zip(constraints)
        .map(|(place, constraint)| Baited {
            pointer: place.pointer,
            keyword: place.keyword,
            schema: place.schema,
            baits: match &constraint.bait {
                Ok(bait) => Baits::Found {
                    bait: &bait.value,
                    baits: constraint.subtle.iter().map(|bait| &bait.value).collect(),
                    allows: &constraint.allows,
                },
                Err(why) => Baits::Lacking {
                    message: why.to_string(),
                },
            },
        });
    DryRun {
        forecast,
        constraints: entries.collect(),
        unconstrained: unconstrained(audits),
    }
}
