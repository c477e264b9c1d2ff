use serde_json::{Value, json};

use super::*;
use crate::boundaries::Boundaries;
use crate::spec::Mode;

fn entry(probe: usize, fields: &Value) -> Value {
    let mut entry = json!({"target": "t", "model": "m", "mode": "json_schema", "date": "2026-01-01", "probe": format!("s/p{probe}")});
    entry
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    entry
}

fn depth(accepted: (u64, &str), honoured: (u64, &str), proven: bool) -> Value {
    json!({
        "metric": "depth",
        "accepted": {"up_to": accepted.0, "stopped_by": accepted.1},
        "honoured": {"up_to": honoured.0, "stopped_by": honoured.1, "proven": proven},
    })
}

fn policy() -> Policy {
    Policy {
        margin: 0.2,
        strict: false,
        today: jiff::civil::date(2026, 4, 1),
    }
}

fn findings(
    boundaries: &[Value],
    capabilities: &[Value],
    policy: Policy,
    schema: &Value,
) -> Vec<GateFinding> {
    let entries = |all: &[Value]| {
        Vec::from_iter(
            all.iter()
                .enumerate()
                .map(|(index, fields)| entry(index, fields)),
        )
    };
    let file = json!({"format": 1, "boundaries": entries(boundaries), "capabilities": entries(capabilities)});
    let file: Boundaries = serde_json::from_value(file).unwrap();
    let profile = Profile::measured(&file, "t", Mode::JsonSchema, false);
    Gate::new(&profile, policy).check(schema, Metrics::of(schema))
}

fn nested(levels: usize) -> Value {
    (0..levels).fold(json!({}), |inner, _| json!({"properties": {"a": inner}}))
}

fn rules(boundaries: &[Value], levels: usize) -> Vec<Rule> {
    findings(boundaries, &[], policy(), &nested(levels))
        .iter()
        .map(|finding| finding.rule)
        .collect()
}

#[test]
fn against_a_limit_of_ten_eight_passes_and_nine_fails() {
    let ten = [depth((10, "rejected"), (10, "rejected"), true)];
    assert_eq!(
        [8, 9, 10, 11].map(|levels| rules(&ten, levels)),
        [
            vec![],
            vec![Rule::Margin],
            vec![Rule::Margin],
            vec![Rule::Limit]
        ]
    );
    let found = &findings(&ten, &[], policy(), &nested(11))[0];
    assert_eq!(
        (found.figures, found.pointer.clone()),
        (Some((11, 10)), "/properties/a".repeat(10))
    );
}

#[test]
fn the_lowest_exact_boundary_binds_be_it_silent_or_from_another_probe() {
    let silent = depth((50, "rejected"), (5, "unenforced"), true);
    let open = depth((128, "ceiling"), (128, "ceiling"), true);
    assert_eq!(rules(&[open, silent], 6), [Rule::Limit]);
}

#[test]
fn what_was_not_measured_is_a_warning_with_no_margin() {
    let timed_out = [depth((100, "rejected"), (8, "timeout"), true)];
    assert_eq!(
        [8, 9, 81].map(|levels| rules(&timed_out, levels)),
        [
            vec![],
            vec![Rule::Unmeasured],
            vec![Rule::Margin, Rule::Unmeasured]
        ]
    );
    assert_eq!(
        rules(&[depth((9, "ceiling"), (9, "ceiling"), false)], 1),
        [Rule::Unmeasured]
    );
    assert_eq!(
        rules(&[depth((9, "unstable"), (9, "unstable"), true)], 1),
        [Rule::Unmeasured]
    );
    assert_eq!(
        rules(&[depth((9, "ceiling"), (0, "unenforced"), true)], 1),
        [Rule::Unenforced]
    );
}

#[test]
fn a_measurement_is_stale_after_ninety_days_and_strict_makes_that_an_error() {
    let known = [depth((10, "rejected"), (10, "rejected"), true)];
    let levels = |day, strict| {
        let policy = Policy {
            today: jiff::civil::date(2026, 4, day),
            strict,
            ..policy()
        };
        Vec::from_iter(
            findings(&known, &[], policy, &nested(1))
                .iter()
                .map(|finding| finding.level),
        )
    };
    assert_eq!(
        [levels(1, true), levels(2, false), levels(2, true)],
        [vec![], vec![Level::Warning], vec![Level::Error]]
    );
}

#[test]
fn the_narrowest_verdict_speaks_and_of_equals_the_graver() {
    let known = json!([
        {"feature": {"keyword": "minimum"}, "verdict": "unenforced"},
        {"feature": {"keyword": "minimum", "type": "integer"}, "verdict": "enforced"},
        {"feature": {"keyword": "pattern", "value_matches": "a"}, "verdict": "enforced"},
        {"feature": {"keyword": "pattern", "value_matches": "b"}, "verdict": "crashed"},
        {"feature": {"trait": "optional_property"}, "verdict": "rejected"},
    ]);
    let schema = json!({"properties": {
        "minimum": {"type": "integer", "minimum": 1},
        "price": {"type": "number", "minimum": 1},
        "code": {"pattern": "ab"},
    }});
    let found = findings(&[], known.as_array().unwrap(), policy(), &schema);
    assert_eq!(
        Vec::from_iter(found.iter().map(|finding| (
            finding.rule,
            &*finding.subject,
            &*finding.pointer
        ))),
        [
            (Rule::Rejected, "optional_property", ""),
            (Rule::Unenforced, "minimum", "/properties/price"),
            (Rule::Crashed, "pattern", "/properties/code"),
        ]
    );
}
