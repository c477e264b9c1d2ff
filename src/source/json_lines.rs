//! JSON Lines to a list of values, each of which a pointer `/INDEX` finds again.

use std::sync::Arc;

use serde_json::Value;

use super::json::{self, JsonError};
use super::outline::Outline;
use super::{Diagnostic, Source, without_position};

/// The values of the lines that are not blank, up to one more than `most`.
pub fn parse(source: &Arc<Source>, most: usize) -> Result<Vec<Value>, Diagnostic> {
    let lines = (1..=source.line_starts().len()).map(|line| source.line_range(line));
    let lines = lines.filter(|line| !source.text()[line.clone()].trim().is_empty());
    let mut values = Vec::new();
    let mut end = 0;
    for line in lines.take(most + 1) {
        end = line.end;
        values.push(json::parse(&source.text()[line.clone()]).map_err(|error| {
            let JsonError::Syntax(cause) = &error else {
                return Diagnostic::spanning(source, line, format!("unreadable line: {error}"));
            };
            let at = line.start + cause.column().saturating_sub(1);
            let cause = cause.to_string();
            let message = format!("this line is not JSON: {}", without_position(&cause));
            Diagnostic::spanning(source, at..at, message)
                .help("write one whole value on each line, with no comma after it; a JSON array goes in a .json file")
        })?);
    }
    source.keep_outline(Outline::of_json_lines(&source.text()[..end]));
    Ok(values)
}
