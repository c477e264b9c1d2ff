//! The account of `fix`: each change with its line and its reason, and what is left to the user.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;

use schemaprobe_core::FixedFile;
use schemaprobe_core::check::review::Placed;
use schemaprobe_core::check::{Finding, Level, Rule};
use schemaprobe_core::fix::{Change, Fixed, Kind};
use schemaprobe_core::request::document::Skipped;
use schemaprobe_core::source::json::pointer;
use schemaprobe_core::source::{Source, excerpt, printable};
use serde::Serialize;
use serde_json::{Value, json};

use super::check::json::finding;
use super::text::{BOLD, count};

const LONGEST_RULE: usize = 160;

/// An output, or an entry of the map, whose input is gone.
#[derive(Serialize)]
pub struct Orphan {
    /// The output or the map.
    pub file: String,
    /// Of the entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub input: String,
}

impl Orphan {
    pub fn subject(&self) -> String {
        match &self.name {
            Some(name) => format!("the entry `{name}` of {}", self.file),
            None => self.file.clone(),
        }
    }

    pub fn message(&self) -> String {
        format!(
            "{} is an orphan: its input {} is gone",
            self.subject(),
            self.input
        )
    }
}

fn accounts(file: &FixedFile) -> impl Iterator<Item = Account<'_>> {
    file.left.iter().enumerate().map(|(index, left)| {
        let own = file
            .document
            .schemas
            .get(index)
            .zip(file.schemas.get(index));
        let mut changes = Vec::new();
        if let Some((found, fixed)) = own {
            changes.extend(fixed.changes.iter().map(|change| {
                let (source, at) = change.locate(found);
                (
                    InputLine::of(source, at, change.summary.keyword.as_deref()),
                    change,
                )
            }));
        }
        changes.sort_by_key(|(place, _)| (place.file, place.line));
        Account {
            file: file.document.source.file_of(""),
            name: own.map_or(&left.name, |(found, _)| &found.name),
            fixed: own.map(|(_, fixed)| fixed),
            changes,
            left: &left.findings,
        }
    })
}

#[derive(Clone)]
struct InputLine<'a> {
    file: &'a str,
    pointer: String,
    line: usize,
}

impl<'a> InputLine<'a> {
    fn of(source: &'a Source, at: String, keyword: Option<&str>) -> Self {
        Self {
            file: source.file_of(&at),
            line: source.line_of(&keyword.map_or(at.clone(), |keyword| pointer(&at, keyword))),
            pointer: at,
        }
    }

    fn of_finding(placed: &'a Placed) -> Self {
        Self {
            file: placed.file(),
            pointer: placed.pointer.clone(),
            line: placed.line,
        }
    }

    /// The file is named only if it is not the schema's own.
    fn in_words(&self, own_file: &str) -> String {
        match self.file == own_file {
            true => format!("line {}, #{}", self.line, self.pointer),
            false => format!("{}:{}, #{}", self.file, self.line, self.pointer),
        }
    }

    fn json(&self, keyword: Option<&str>, message: &str) -> Value {
        json!({"file": self.file, "pointer": self.pointer, "line": self.line, "keyword": keyword, "message": message})
    }
}

/// Of one schema, or of what concerns a whole list of tools.
struct Account<'a> {
    file: &'a str,
    name: &'a str,
    fixed: Option<&'a Fixed>,
    changes: Vec<(InputLine<'a>, &'a Change)>,
    left: &'a [Placed],
}

impl<'a> Account<'a> {
    /// The constraints that left the schema, and those that stayed and that a target ignores.
    fn duties(&self) -> Vec<(InputLine<'a>, &'a str, String)> {
        let mut duties = Vec::new();
        for (place, change) in &self.changes {
            duties.extend(
                change
                    .summary
                    .unchecked
                    .iter()
                    .map(|(keyword, rule)| (place.clone(), keyword.as_str(), rule.clone())),
            );
        }
        let mut ignored: Vec<(&Placed, Vec<&str>)> = Vec::new();
        for placed in self
            .left
            .iter()
            .filter(|placed| placed.finding.needs_own_validation())
        {
            let target = placed.finding.basis.target.as_str();
            match ignored.iter_mut().find(|(other, _)| {
                (&other.pointer, other.finding.subject())
                    == (&placed.pointer, placed.finding.subject())
            }) {
                Some((_, targets)) => {
                    targets.extend((!targets.contains(&target)).then_some(target))
                }
                None => ignored.push((placed, vec![target])),
            }
        }
        duties.extend(ignored.into_iter().map(|(placed, targets)| {
            let (finding, others) = (
                &placed.finding,
                Some(targets[1..].join(" and ")).filter(|others| !others.is_empty()),
            );
            let likewise = others
                .map(|others| format!("; see also {others}"))
                .unwrap_or_default();
            (
                InputLine::of_finding(placed),
                finding.keyword().unwrap_or(finding.subject()),
                format!("on {}, {}{likewise}", targets[0], finding.message()),
            )
        }));
        duties.sort_by_key(|(place, ..)| (place.file, place.line));
        duties
    }

    /// Errors, and warnings that are not among the duties.
    fn open(&self) -> impl Iterator<Item = &'a Placed> {
        self.left.iter().filter(|placed| {
            placed.finding.level == Level::Error
                || matches!(placed.finding.rule(), Rule::Unreachable | Rule::Empty)
        })
    }

    /// One change in several places is said once.
    fn change_lines(&self) -> Vec<String> {
        let mut groups: Vec<(Vec<&InputLine>, &Change, String)> = Vec::new();
        let mut known = HashMap::new();
        for (place, change) in &self.changes {
            let why = because(change);
            let loss = change.summary.loss.as_ref().map(|(_, words)| words);
            let index = *known
                .entry((place.file, &change.summary.message, loss, why.clone()))
                .or_insert(groups.len());
            match groups.get_mut(index) {
                Some((places, ..)) => places.push(place),
                None => groups.push((vec![place], change, why)),
            }
        }
        let mut lines = Vec::new();
        for (places, Change { summary, .. }, why) in groups {
            let mut others = Vec::from_iter(places.iter().map(|place| place.line));
            others.dedup();
            let also = match (places.len(), &others[1..]) {
                (1, _) => String::new(),
                (all, []) => format!(" and {} more there", all - 1),
                (_, others) => format!(
                    ", and line {}",
                    Vec::from_iter(others.iter().map(usize::to_string)).join(", ")
                ),
            };
            lines.push(format!(
                " {:<10}  {}{also}: {}",
                summary.kind(),
                places[0].in_words(self.file),
                summary.message
            ));
            let notes = Some(why)
                .filter(|why| !why.is_empty())
                .into_iter()
                .chain(summary.loss.iter().map(|(_, loss)| format!("loss: {loss}")));
            lines.extend(notes.map(|note| format!("{:13}{note}", "")));
        }
        lines
    }

    fn text(&self, out: &mut String) {
        let mut lines = self.change_lines();
        let duties = self.duties();
        lines.extend((!duties.is_empty()).then(|| " Yours to validate:".to_owned()));
        lines.extend(duties.iter().map(|(place, _, rule)| {
            format!(
                "   {}: {}",
                place.in_words(self.file),
                excerpt(rule, LONGEST_RULE)
            )
        }));
        lines.extend(self.open().next().map(|_| " Not fixed:".to_owned()));
        for placed in self.open() {
            lines.push(format!(
                "   {}: {}: {}",
                placed.finding.level,
                InputLine::of_finding(placed).in_words(self.file),
                placed.message()
            ));
            lines.push(format!("     help: {}", placed.finding.advice()));
        }
        if !lines.is_empty() {
            let _ = writeln!(
                out,
                "{BOLD}{}{BOLD:#} in {}",
                printable(self.name),
                printable(self.file)
            );
            lines
                .iter()
                .for_each(|line| _ = writeln!(out, "{}", printable(line)));
            out.push('\n');
        }
    }

    fn json(&self) -> Value {
        let changes = self.changes.iter().map(
            |(
                place,
                Change {
                    summary, reasons, ..
                },
            )| {
                let mut change = json!({"kind": summary.kind(), "rewrite": summary.rewrite.name()});
                if let (Value::Object(own), Value::Object(place)) = (
                    &mut change,
                    place.json(summary.keyword.as_deref(), &summary.message),
                ) {
                    own.extend(place);
                }
                change["reasons"] = reasons.iter().map(reason).collect();
                if let Some((loss, words)) = &summary.loss {
                    (change["loss"], change["loss_message"]) = (json!(loss), json!(words));
                }
                change
            },
        );
        let duties = self.duties();
        json!({
            "file": self.file,
            "name": self.name,
            "schema": self.fixed.map(Fixed::sent_as_written),
            "changes": Value::from_iter(changes),
            "validate": Value::from_iter(duties.iter().map(|(place, keyword, rule)| place.json(Some(keyword), rule))),
            "findings": Vec::from_iter(self.left.iter().map(|placed| finding(placed, None))),
        })
    }
}

/// The finding that led to `change`, with each target that has it.
fn because(change: &Change) -> String {
    let Some(cause) = change.reasons.first() else {
        return String::new();
    };
    let alike = change
        .reasons
        .iter()
        .filter(|reason| reason.message() == cause.message());
    let targets = Vec::from_iter(
        alike.map(|reason| format!("{}, {}", reason.basis.target, reason.basis.kind())),
    );
    let lead = if change.is_preparation {
        "as a first step, because"
    } else {
        "because"
    };
    format!("{lead} {} ({})", cause.message(), targets.join("; "))
}

fn reason(finding: &Finding) -> Value {
    json!({
        "target": finding.basis.target,
        "rule": finding.rule(),
        "subject": finding.subject(),
        "verdict": finding.verdict(),
        "message": finding.message(),
        "basis": finding.basis.kind(),
        "date": finding.basis.date,
    })
}

pub fn text(files: &[&FixedFile]) -> String {
    let (accounts, mut out) = (
        Vec::from_iter(files.iter().flat_map(|file| accounts(file))),
        String::new(),
    );
    accounts.iter().for_each(|account| account.text(&mut out));
    let kinds = [
        Kind::Equivalent,
        Kind::Narrower,
        Kind::Reshaped,
        Kind::Looser,
    ]
    .into_iter()
    .filter_map(|kind| {
        let changes = accounts.iter().flat_map(|account| &account.changes);
        Some(
            changes
                .filter(|(_, change)| change.summary.kind() == kind)
                .count(),
        )
        .filter(|count| *count > 0)
        .map(|count| format!("{count} {kind}"))
    });
    let kinds = Some(Vec::from_iter(kinds).join(", ")).filter(|kinds| !kinds.is_empty());
    let schemas = accounts
        .iter()
        .filter(|account| account.fixed.is_some())
        .count();
    let changed = accounts
        .iter()
        .filter(|account| !account.changes.is_empty())
        .count();
    let errors = accounts
        .iter()
        .flat_map(|account| account.left)
        .filter(|placed| placed.finding.level == Level::Error);
    let (errors, needing_map) = (
        errors.clone().count(),
        errors
            .filter(|placed| placed.finding.mend().is_some())
            .count(),
    );
    let _ = write!(
        out,
        "{BOLD}Changed {changed} of {}{}.{BOLD:#} ",
        count(schemas as u64, "schema"),
        kinds.map(|kinds| format!(": {kinds}")).unwrap_or_default()
    );
    out + &match (errors, needing_map) {
        (0, _) if files.iter().all(|file| file.is_unchecked()) => {
            "The result could not be checked; give --live, or add a --profile.\n".to_owned()
        }
        (0, _) => "The result passes the gate.\n".to_owned(),
        (_, 0) => format!("The result still has {}.\n", count(errors as u64, "error")),
        _ => format!(
            "The result still has {}; with --map FILE, `fix` has rewrites for {needing_map}.\n",
            count(errors as u64, "error")
        ),
    }
}

/// The numbers of its schemas are as written, so print it through `numbers::in_json`.
pub fn json(
    files: &[&FixedFile],
    audit: Option<Value>,
    outdated: &[PathBuf],
    orphans: &[Orphan],
    skipped: &[Skipped],
) -> Value {
    let mut all = json!({"schemas": Value::from_iter(files.iter().flat_map(|file| accounts(file)).map(|account| account.json()))});
    if let Some(audit) = audit {
        all["audit"] = audit;
    }
    if !outdated.is_empty() {
        all["outdated"] = outdated.iter().map(|path| path.to_string_lossy()).collect();
    }
    if !orphans.is_empty() {
        all["orphans"] = json!(orphans);
    }
    if !skipped.is_empty() {
        all["skipped"] = json!(skipped);
    }
    all
}
