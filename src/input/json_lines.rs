//! JSON Lines to rows.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::json::{self, JsonError};
use super::positions::Positions;
use super::{Diagnostic, Rows, Source, without_position};

/// The values of the lines that are not blank, up to one more than `most`.
pub fn parse(source: &Arc<Source>, most: usize) -> Result<Rows, Diagnostic> {
    let lines = source.line_ranges();
    let lines = lines.filter(|line| !source.text()[line.clone()].trim().is_empty());
    let lines: Vec<_> = lines.take(most + 1).collect();
    for line in &lines {
        value(source, line)?;
    }
    let end = lines.last().map_or(0, |line| line.end);
    source.keep_positions(Positions::of_json_lines(&source.text()[..end]));
    let source = Arc::clone(source);
    Ok(Rows::new(lines.len(), move |index| {
        value(&source, &lines[index]).expect("every line was read above")
    }))
}

/// The lines that `keep` wants, as a list, and the file with a 0 in place of each other line. Finding
/// places in that costs next to no memory.
pub fn keeping(
    source: &Arc<Source>,
    mut keep: impl FnMut(&Value) -> bool,
) -> Result<(Arc<Source>, Value), Diagnostic> {
    let (mut text, mut values) = (String::new(), Vec::new());
    for line in source.line_ranges() {
        let written = &source.text()[line.clone()];
        if !written.trim().is_empty() {
            let kept = Some(value(source, &line)?).filter(&mut keep);
            text += if kept.is_some() { written } else { "0" };
            values.push(kept.unwrap_or_default());
        }
        text.push('\n');
    }
    let source = Source::new(source.name(), text, Vec::new());
    source.keep_positions(Positions::of_json_lines(source.text()));
    Ok((source, values.into()))
}

fn value(source: &Arc<Source>, line: &Range<usize>) -> Result<Value, Diagnostic> {
    json::parse(&source.text()[line.clone()]).map_err(|error| {
        let JsonError::Syntax(cause) = &error else {
            return Diagnostic::spanning(source, line.clone(), format!("unreadable line: {error}"));
        };
        let at = line.start + cause.column().saturating_sub(1);
        let cause = cause.to_string();
        let message = format!("this line is not JSON: {}", without_position(&cause));
        Diagnostic::spanning(source, at..at, message)
            .help("write one whole value on each line, with no comma after it; a JSON array goes in a .json file")
    })
}
