//! `check --format sarif`: version 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemaprobe_core::check::review::{Placed, Reviewed};
use schemaprobe_core::check::{Level, Rule};
use schemaprobe_core::request::document::Skipped;
use serde_json::{Value, json};

use super::gaps::{gap_message, gaps};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn log(reviewed: &[Reviewed], skipped: &[Skipped]) -> Value {
    let mut results = Vec::new();
    for schema in reviewed {
        if let Err(why) = &schema.metrics {
            results.push(result(
                Rule::Unreadable,
                "error",
                &why.to_string(),
                &schema.file,
                why.line().unwrap_or(1),
            ));
        }
        let of = |placed: &Placed| {
            placed_result(
                placed,
                "warning",
                &format!(
                    "{} at #{}: {}",
                    schema.name,
                    placed.pointer,
                    placed.message()
                ),
            )
        };
        results.extend(schema.findings.iter().map(of));
        results.extend(schema.accepted.iter().map(|(placed, reason)| {
            let mut result = of(placed);
            result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
            result
        }));
    }
    results.extend(
        gaps(reviewed)
            .into_iter()
            .map(|gap| placed_result(gap, "note", &gap_message(gap))),
    );
    let rules = BTreeSet::from_iter(
        results
            .iter()
            .filter_map(|result| result["ruleId"].as_str()),
    );
    let rules = Vec::from_iter(rules.into_iter().map(|id| json!({"id": id})));
    let driver =
        json!({"name": "schemaprobe", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let mut run = json!({"tool": {"driver": driver}, "results": results});
    // A result would become an alert, and what was skipped is no fault.
    let notes = skipped.iter().map(|Skipped { file, line, reason }| {
        located(
            "note",
            &format!("skipped: {reason}"),
            file,
            line.unwrap_or(1),
        )
    });
    if !skipped.is_empty() {
        let notes = Value::from_iter(notes);
        run["invocations"] =
            json!([{"executionSuccessful": true, "toolExecutionNotifications": notes}]);
    }
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    })
}

/// `mild` is the level of what is no error.
fn placed_result(
    placed @ Placed { finding, line, .. }: &Placed,
    mild: &str,
    message: &str,
) -> Value {
    let level = if finding.level == Level::Error {
        "error"
    } else {
        mild
    };
    result(
        finding.rule(),
        level,
        &format!("{message}; {}", finding.advice()),
        placed.file(),
        *line,
    )
}

fn result(rule: Rule, level: &str, message: &str, file: &str, line: usize) -> Value {
    let mut result = located(level, message, file, line);
    result["ruleId"] = json!(rule);
    result
}

fn located(level: &str, message: &str, file: &str, line: usize) -> Value {
    // Brackets would make a link of a user's text.
    let text = message.replace('[', "\\[").replace(']', "\\]");
    let uri =
        utf8_percent_encode(&file.replace(std::path::MAIN_SEPARATOR, "/"), ESCAPED).to_string();
    json!({
        "level": level,
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}],
    })
}
