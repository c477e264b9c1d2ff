//! What `compare` prints: what gets worse by a move from one target to the other, and what better.

use std::cmp::Ordering;

use schemaprobe_core::source::{printable, thousands};
use serde_json::{Value, json};

use super::text::{BOLD, Detail, section};
use crate::boundaries::compare::Row;

/// In each of the two lists.
const MOST_ROWS: usize = 12;

pub struct Side {
    /// The target's, or the argument where both targets have one name.
    pub name: String,
    pub basis: String,
    /// How many of the user's schemas fail the gate there.
    pub failing: usize,
}

/// `schemas` is how many the rows are about, if they are not about everything.
pub fn text(sides: &[Side; 2], schemas: Option<usize>, rows: &[Row], detail: Detail) -> String {
    let [from, to] = sides.each_ref().map(|side| printable(&side.name));
    let mut opening = format!("{BOLD}From {from} to {to}{BOLD:#}\n");
    for side in sides {
        let failing =
            schemas.map(|all| format!("; schemas that fail the gate: {} of {all}", side.failing));
        let line = format!(
            "{}: {}{}",
            side.name,
            side.basis,
            failing.unwrap_or_default()
        );
        opening += &format!(" {}\n", printable(&line));
    }

    let with = |change| Vec::from_iter(rows.iter().filter(|row| row.change() == change));
    let [worse, better, same, unknown] = [
        Some(Ordering::Less),
        Some(Ordering::Greater),
        Some(Ordering::Equal),
        None,
    ]
    .map(with);
    let mut header = vec!["what", &*from, &*to];
    header.extend(schemas.map(|_| "where"));
    let list = |title: String, rows: &[&Row]| {
        section(
            &title,
            "",
            &header,
            lines(rows, detail),
            detail.most(MOST_ROWS),
        )
    };
    let lists = [
        list(format!("Worse on {to}"), &worse),
        list(format!("Better on {to}"), &better),
        list("Not known well enough to compare".into(), &unknown)
            .filter(|_| detail == Detail::Full || schemas.is_some()),
    ];

    let [worse, better, same, unknown] =
        [worse, better, same, unknown].map(|rows| thousands(rows.len() as u64));
    let (alike, hint) = match schemas {
        Some(_) => ("A problem on both", ""),
        None => (
            "Alike",
            "Name your schemas after the two targets, to see only what they use.\n",
        ),
    };
    let closing = format!(
        "{BOLD}Worse on {to}: {worse}. Better: {better}. {alike}: {same}. Cannot be compared: {unknown}.{BOLD:#}\n{hint}"
    );
    let parts = [opening].into_iter().chain(lists.into_iter().flatten());
    Vec::from_iter(parts.chain([closing])).join("\n")
}

/// In brief, the variants of one keyword that fare alike share a line.
fn lines(rows: &[&Row], detail: Detail) -> Vec<Vec<String>> {
    let mut alike: Vec<(&Row, u64)> = Vec::new();
    for row in rows {
        let is_variant = |(first, _): &&mut (&Row, u64)| {
            (&first.subject, first.supports) == (&row.subject, row.supports)
        };
        match alike.iter_mut().find(is_variant) {
            Some((_, others)) if detail == Detail::Brief && row.places.is_empty() => *others += 1,
            _ => alike.push((row, 0)),
        }
    }
    let line = |(row, others): (&Row, u64)| {
        let mut cells = vec![match others {
            0 => row.topic.clone(),
            _ => format!("{}, and {others} more like it", row.topic),
        }];
        cells.extend(row.supports.map(|support| support.to_string()));
        let (shown, more) = row.places.split_at(row.places.len().min(detail.most(1)));
        let places = shown
            .iter()
            .map(|place| format!("{} ({}:{})", place.name, place.file, place.line))
            .chain((!more.is_empty()).then(|| format!("and {} more", more.len())));
        cells.extend((!shown.is_empty()).then(|| Vec::from_iter(places).join(", ")));
        cells
    };
    alike.into_iter().map(line).collect()
}

pub fn json(sides: &[Side; 2], rows: &[Row]) -> Value {
    let difference = |row: &Row| {
        let change = match row.change() {
            Some(Ordering::Equal) => return None,
            Some(Ordering::Less) => "worse",
            Some(Ordering::Greater) => "better",
            None => "unknown",
        };
        let places = (row.places.iter())
            .map(|place| json!({"name": place.name, "file": place.file, "line": place.line}));
        Some(json!({
            "change": change,
            "subject": row.subject,
            "title": row.topic,
            "a": row.supports[0],
            "b": row.supports[1],
            "places": Vec::from_iter(places),
        }))
    };
    let [a, b] = (sides.each_ref()).map(|side| json!({"name": side.name, "basis": side.basis}));
    json!({"a": a, "b": b, "differences": Vec::from_iter(rows.iter().filter_map(difference))})
}
