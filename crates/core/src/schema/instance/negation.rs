//! Turns `not` into schemas that a value can be built from.

use serde_json::{Value, json};

use super::evaluator::{Evaluator, count, entries};
use crate::schema::walk::{self, Keywords};

/// A wide object can be broken in thousands of ways, and each costs a whole draft to try.
const MOST_WAYS: usize = 16;

/// Schemas whose values tend to break `schema`. The search checks that they do.
pub fn ways_to_break(evaluator: &Evaluator, schema: &Value) -> Vec<Value> {
    let Some(keywords) = schema.as_object() else {
        return Vec::new();
    };
    let ways = keywords
        .iter()
        .flat_map(|(keyword, rule)| break_keyword(evaluator, keywords, keyword, rule));
    // A value of another type has the least in common with the wish, so it comes last.
    ways.take(MOST_WAYS).chain(other_types(keywords)).collect()
}

fn break_keyword(
    evaluator: &Evaluator,
    keywords: &Keywords,
    keyword: &str,
    rule: &Value,
) -> Vec<Value> {
    let members = || rule.as_array().into_iter().flatten();
    let not = |schema: &Value| json!({"not": schema});
    let bound = |of_type, opposite: &str| vec![json!({"type": of_type, opposite: rule})];
    let counted = |of_type, opposite: &str, step| {
        let past = count(rule).and_then(|limit| limit.checked_add_signed(step));
        Vec::from_iter(past.map(|past| json!({"type": of_type, opposite: past})))
    };
    match keyword {
        "$ref" => Vec::from_iter(evaluator.follow(rule).map(not)),
        "not" => vec![rule.clone()],
        "allOf" => members().take(MOST_WAYS).map(not).collect(),
        "anyOf" | "oneOf" => vec![json!({"allOf": Vec::from_iter(members().map(not))})],
        "if" => {
            let then = keywords.get("then").map(|then| json!({"allOf": [rule, not(then)]}));
            let otherwise = keywords.get("else");
            let otherwise = otherwise.map(|other| json!({"allOf": [not(rule), not(other)]}));
            then.into_iter().chain(otherwise).collect()
        }
        "minimum" => bound("number", "exclusiveMaximum"),
        "maximum" => bound("number", "exclusiveMinimum"),
        "exclusiveMinimum" => bound("number", "maximum"),
        "exclusiveMaximum" => bound("number", "minimum"),
        "minLength" => counted("string", "maxLength", -1),
        "maxLength" => counted("string", "minLength", 1),
        "minItems" => counted("array", "maxItems", -1),
        "maxItems" => counted("array", "minItems", 1),
        "minProperties" => counted("object", "maxProperties", -1),
        "maxProperties" => counted("object", "minProperties", 1),
        "items" if !rule.is_array() => vec![json!({"type": "array", "contains": not(rule)})],
        "contains" => vec![json!({"type": "array", "items": not(rule)})],
        "required" => members()
            .filter_map(Value::as_str)
            .take(MOST_WAYS)
            .map(|name| json!({"type": "object", "properties": {name: false}}))
            .collect(),
        "properties" => entries(rule)
            .take(MOST_WAYS / 2)
            .map(|(name, schema)| {
                json!({"type": "object", "required": [name], "properties": {name: not(schema)}})
            })
            .collect(),
        "additionalProperties" => {
            let stray = json!({"unlisted": not(rule)});
            vec![json!({"type": "object", "required": ["unlisted"], "properties": stray})]
        }
        _ => Vec::new(),
    }
}

fn other_types(keywords: &Keywords) -> Option<Value> {
    let listed: Vec<_> = walk::types(keywords).collect();
    let mut others = vec!["string", "number", "boolean", "object", "array", "null"];
    others.retain(|name| !listed.contains(name));
    (!listed.is_empty() && !others.is_empty()).then(|| json!({"type": others}))
}
