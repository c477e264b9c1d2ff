//! `check` for a person: findings with their source lines, the headroom, and last the constraints
//! that nobody else will enforce.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;

use foldhash::HashSet;
use strum::IntoEnumIterator;

use super::gaps::gaps;
use crate::boundaries::gate::{Gate, Headroom, Kind, Level, Rule};
use crate::boundaries::review::{Placed, Reviewed};
use crate::input::{Diagnostic, printable, thousands};
use crate::report::text::{BOLD, count, table};
use crate::schema::Metric;

/// Further findings get a line each.
const MOST_SNIPPETS: usize = 50;

/// A gate, and which of the schemas went through it.
pub type Applied<'a, 'b> = (&'a Gate<'b>, Range<usize>);

pub fn write(reviewed: &[Reviewed], gates: &[Applied], mut out: impl Write) -> io::Result<()> {
    let findings = distinct(reviewed);
    let (duties, others): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|(_, placed)| placed.finding.is_own_duty());
    let unreadable: Vec<_> = reviewed
        .iter()
        .filter_map(|schema| schema.metrics.as_ref().err())
        .collect();
    let errors = findings
        .iter()
        .filter(|(_, placed)| placed.finding.level == Level::Error)
        .count();

    for why in &unreadable {
        writeln!(out, "{}\n", why.render())?;
    }
    let (shown, listed) = others.split_at(others.len().min(MOST_SNIPPETS));
    for (schema, placed) in shown {
        writeln!(out, "{}", snippet(schema, placed))?;
    }
    for (_, placed) in listed {
        out.write_all(line(placed, &placed.message()).as_bytes())?;
    }
    if !listed.is_empty() {
        writeln!(out)?;
    }
    let mut sections = Vec::new();
    if errors == 0 {
        let measured = gates
            .iter()
            .filter(|(gate, _)| gate.profile.kind != Kind::Live);
        sections.extend(
            measured.filter_map(|(gate, schemas)| headroom(&reviewed[schemas.clone()], gate)),
        );
    }
    let gaps = gaps(reviewed);
    sections.extend(never_measured(&gaps));
    sections.extend(own_duties(duties.iter().map(|(_, placed)| *placed)));

    if let raw @ 1.. = reviewed.iter().filter(|schema| schema.is_raw).count() {
        sections.push(format!(
            "{BOLD}{}, not yet rewritten by an SDK.{BOLD:#} An SDK mends many such findings before it sends a schema. To check what is sent, run `schemaprobe capture`.\n",
            count(raw as u64, "raw model")
        ));
    }

    let mut totals = vec![
        count(errors as u64, "error"),
        count((findings.len() - errors) as u64, "warning"),
    ];
    let required = gaps
        .iter()
        .filter(|gap| gap.finding.level == Level::Error)
        .count();
    totals.extend((required > 0).then(|| format!("{required} never measured")));
    let mendable = findings
        .iter()
        .filter(|(_, placed)| placed.finding.fix.is_some())
        .count();
    totals.extend((mendable > 0).then(|| format!("{mendable} that `schemaprobe fix` can mend")));
    let loose = reviewed.iter().filter(|schema| schema.is_loose).count();
    totals.extend(
        (loose > 0).then(|| format!("{loose} not strict, and so not held to strict rules")),
    );
    let accepted: usize = reviewed.iter().map(|schema| schema.accepted.len()).sum();
    totals.extend((accepted > 0).then(|| format!("{accepted} accepted in the config or baseline")));
    totals.extend(
        (!unreadable.is_empty()).then(|| count(unreadable.len() as u64, "unreadable file")),
    );
    let mut seen = HashSet::default();
    let against = gates.iter().map(|(gate, _)| gate.profile.basis());
    let against = Vec::from_iter(against.filter(|basis| seen.insert(basis.clone())));
    sections.push(format!(
        "{BOLD}Checked {}: {}.{BOLD:#} Boundaries: {}.\n",
        count((reviewed.len() - unreadable.len()) as u64, "schema"),
        totals.join(", "),
        printable(&against.join("; ")),
    ));
    out.write_all(sections.join("\n").as_bytes())
}

/// A definition that many schemas share is shown once, and so is an old measurement.
fn distinct(reviewed: &[Reviewed]) -> Vec<(&Reviewed, &Placed)> {
    let mut seen = HashSet::default();
    let all = reviewed
        .iter()
        .flat_map(|schema| schema.findings.iter().map(move |placed| (schema, placed)));
    all.filter(|(_, placed)| {
        let place = (placed.file(), placed.line, &placed.pointer);
        let place = (placed.finding.rule != Rule::Stale).then_some(place);
        seen.insert((place, &placed.finding.message, &placed.finding.basis.target))
    })
    .collect()
}

fn snippet(schema: &Reviewed, placed: &Placed) -> String {
    let finding = &placed.finding;
    let diagnostic = match finding.rule {
        Rule::Stale => Diagnostic::plain(placed.message()),
        _ => Diagnostic::at_key(
            &placed.source,
            &placed.keyword_pointer(),
            format!(
                "{}: {}",
                placed.field().unwrap_or(&schema.name),
                finding.message
            ),
        )
        .note(format!("at #{}; {}", placed.pointer, placed.basis())),
    };
    let diagnostic = diagnostic.help(&*finding.advice);
    let diagnostic = if finding.level == Level::Warning {
        diagnostic.warning()
    } else {
        diagnostic
    };
    diagnostic.render() + "\n"
}

fn line(placed: &Placed, message: &str) -> String {
    let Placed {
        finding,
        line,
        pointer,
        ..
    } = placed;
    let mend = (finding.fix).map_or(String::new(), |_| format!("; {}", finding.advice));
    format!(
        " {}\n",
        printable(&format!(
            "{}: {}:{line} #{pointer}: {message}{mend}",
            finding.level,
            placed.file()
        ))
    )
}

fn headroom(reviewed: &[Reviewed], gate: &Gate) -> Option<String> {
    let mut unknown = Vec::new();
    let mut rows = Vec::new();
    for metric in Metric::iter() {
        let sizes = reviewed
            .iter()
            .filter_map(|schema| Some((schema.metrics.as_ref().ok()?.get(metric), schema)));
        let (size, largest) = sizes.max_by_key(|(size, _)| *size)?;
        let (boundary, room) = match gate.headroom(metric, size) {
            _ if size == 0 => continue,
            Some(Headroom::Exact { limit, left }) => (
                thousands(limit),
                format!("{} before the margin", thousands(left)),
            ),
            Some(Headroom::AtLeast { limit }) if size <= limit => (
                format!("at least {}", thousands(limit)),
                format!("at least {}", thousands(limit - size)),
            ),
            Some(Headroom::AtLeast { limit }) => {
                (format!("at least {}", thousands(limit)), "unknown".into())
            }
            // It has no sweep, so most files rightly have no such boundary.
            None if metric == Metric::RequestBytes => continue,
            None => {
                unknown.push(metric.to_string());
                continue;
            }
        };
        rows.push(vec![
            metric.to_string(),
            thousands(size),
            boundary,
            room,
            largest.name.clone(),
        ]);
    }
    let mut text = format!(
        "{BOLD}Headroom on {}{BOLD:#}\n",
        printable(&gate.profile.target)
    );
    if !rows.is_empty() {
        text += &table(
            &["metric", "largest", "boundary", "headroom", "in schema"],
            rows,
        );
    }
    if !unknown.is_empty() {
        text += &format!(" No boundary is known for {}.\n", unknown.join(", "));
    }
    if !gate.profile.foreign_axes.is_empty() {
        text += &format!(
            " Not checked, since a schema has no such metric: {}.\n",
            printable(&gate.profile.foreign_axes.join(", "))
        );
    }
    Some(text)
}

fn never_measured(gaps: &[&Placed]) -> Vec<String> {
    let mut by_target: BTreeMap<&str, String> = BTreeMap::new();
    for placed @ Placed { finding, line, .. } in gaps {
        let place = format!("{} (first at {}:{line})", finding.message, placed.file());
        *by_target.entry(&finding.basis.target).or_default() +=
            &format!(" {}\n", printable(&place));
    }
    let fate = match gaps.first().map(|gap| gap.finding.level) {
        Some(Level::Error) => "These fail the gate, because of --require-measured.",
        _ => "These fail the gate only under --require-measured.",
    };
    let section = |(target, lines): (&str, String)| {
        format!(
            "{BOLD}Never measured on {}{BOLD:#}  {fate}\n{lines}",
            printable(target)
        )
    };
    by_target.into_iter().map(section).collect()
}

fn own_duties<'a>(duties: impl Iterator<Item = &'a Placed>) -> Vec<String> {
    let mut by_basis: BTreeMap<String, String> = BTreeMap::new();
    for placed in duties {
        *by_basis.entry(placed.basis()).or_default() += &line(placed, &placed.subject());
    }
    let section = |(basis, lines): (String, String)| {
        format!(
            "{BOLD}The constraints you must validate yourself{BOLD:#} ({})\n{lines}",
            printable(&basis)
        )
    };
    by_basis.into_iter().map(section).collect()
}
