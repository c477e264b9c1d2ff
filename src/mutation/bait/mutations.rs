//! Proposes ways to break one keyword. Nothing here is trusted: the validator has the last word.

use std::collections::HashSet;

use schemaprobe_core::schema::walk::{self, Keywords};
use serde_json::{Number, Value, json};

use super::MOST_BAIT_BYTES;

/// Text that a small model can copy at any length.
pub const FILLER: &str = "the quick brown fox jumps over the lazy dog and ";
/// Names, or pairs of branches, that are tried for one keyword.
const MOST_TRIED: usize = 6;

/// Whether no bait of a usable size can break this limit.
pub fn is_out_of_reach(keyword: &str, rule: &Value) -> bool {
    let bytes_each = match keyword {
        "maxLength" => 1,
        "maxItems" | "maxContains" => 2,
        "maxProperties" => 6,
        _ => return false,
    };
    count(rule) >= MOST_BAIT_BYTES / bytes_each
}

/// Small changes to `valid` that tend to break `keyword`, the most natural first.
pub fn changes(keywords: &Keywords, keyword: &str, valid: &Value) -> Vec<Value> {
    let rule = keywords.get(keyword).unwrap_or(&Value::Null);
    match (keyword, valid) {
        ("type", Value::Number(number)) => {
            let fraction = number.as_f64().map(|whole| json!(whole + 0.5));
            fraction.into_iter().chain(of_each_type()).collect()
        }
        ("type" | "anyOf" | "oneOf", _) => of_each_type(),
        ("enum" | "const", _) => [non_members(rule, valid), of_each_type()].concat(),
        (_, Value::Number(number)) => numbers(keywords, keyword, rule, number),
        (_, Value::String(text)) => Vec::from_iter(
            strings(keyword, count(rule), text)
                .into_iter()
                .map(Value::from),
        ),
        (_, Value::Array(items)) => arrays(keyword, count(rule), items),
        (_, Value::Object(entries)) => objects(keywords, keyword, entries),
        _ => Vec::new(),
    }
}

/// Schemas whose values tend to break `keyword`, for when no small change does.
pub fn breakers(keywords: &Keywords, keyword: &str) -> Vec<Value> {
    let rule = keywords.get(keyword).unwrap_or(&Value::Null);
    let not = |schema: Value| json!({"not": schema});
    match keyword {
        "then" => vec![json!({"allOf": [keywords.get("if")], "not": rule})],
        "else" => vec![json!({"allOf": [{"not": keywords.get("if")}], "not": rule})],
        "dependencies" | "dependentRequired" | "dependentSchemas" => {
            let needs = rule.as_object().into_iter().flatten().take(MOST_TRIED);
            let unmet = |(name, need): (&String, &Value)| match need {
                Value::Array(_) => json!({"required": [name], "not": {"required": need}}),
                _ => json!({"required": [name], "not": need}),
            };
            needs.map(unmet).collect()
        }
        "minContains" | "maxContains" => {
            let found = match keyword {
                "minContains" => 1,
                _ => count(rule) + 1,
            };
            let contains = keywords.get("contains");
            vec![json!({"contains": contains, "minContains": found, "maxContains": found})]
        }
        // What these govern depends on their siblings, so the changed value has to lead the way.
        "additionalProperties"
        | "unevaluatedProperties"
        | "additionalItems"
        | "items"
        | "unevaluatedItems" => vec![json!(true)],
        _ => vec![not(json!({keyword: rule}))],
    }
}

/// Schemas for values that match two branches of a `oneOf`. Many decoders read it as `anyOf`, and
/// only such a value shows that.
pub fn overlaps(keywords: &Keywords) -> Vec<Value> {
    let branches = walk::members(keywords, "oneOf").iter().enumerate();
    let pairs = branches.clone().flat_map(|(index, first)| {
        let earlier = branches.clone().take(index);
        earlier.map(move |(_, second)| json!({"allOf": [second, first]}))
    });
    pairs.take(MOST_TRIED).collect()
}

pub fn count(rule: &Value) -> usize {
    rule.as_f64().unwrap_or_default() as usize
}

fn of_each_type() -> Vec<Value> {
    let (list, map) = (json!(["none"]), json!({"value": "none"}));
    vec![
        json!("none"),
        json!(42),
        json!(true),
        list,
        map,
        json!(null),
    ]
}

fn non_members(rule: &Value, valid: &Value) -> Vec<Value> {
    match valid {
        Value::String(text) => vec![json!("other"), json!("maybe"), json!(format!("{text}x"))],
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(number) => {
            let members = rule.as_array().into_iter().flatten();
            let largest = members.filter_map(Value::as_i64).max().or(number.as_i64());
            vec![json!(largest.unwrap_or(0).saturating_add(1))]
        }
        _ => Vec::new(),
    }
}

fn numbers(keywords: &Keywords, keyword: &str, rule: &Value, valid: &Number) -> Vec<Value> {
    let Value::Number(bound) = rule else {
        return Vec::new();
    };
    let step = keywords.get("multipleOf").and_then(Value::as_f64);
    let (from, offsets) = match keyword {
        // The bound itself comes first: it breaks only an exclusive one.
        "minimum" | "exclusiveMinimum" => (bound, [0.0, -step.unwrap_or(1.0), -1.0]),
        "maximum" | "exclusiveMaximum" => (bound, [0.0, step.unwrap_or(1.0), 1.0]),
        _ => (valid, [1.0, 0.1, step.unwrap_or(1.0) / 2.0]),
    };
    // A large float does not change by one.
    let far = from.as_f64().unwrap_or_default().abs().copysign(offsets[2]);
    let shifted = offsets
        .into_iter()
        .chain([far])
        .filter_map(|by| shift(from, by));
    shifted.map(Value::Number).collect()
}

/// Exact for integers, and without the stray digits of binary arithmetic for the rest.
pub fn shift(number: &Number, by: f64) -> Option<Number> {
    if let Some(whole) = number.as_i128().filter(|_| by.fract() == 0.0) {
        return Number::from_i128(whole.checked_add(by as i128)?);
    }
    let sum: f64 = format!("{:.14e}", number.as_f64()? + by).parse().ok()?;
    match sum.fract() == 0.0 && sum.abs() < 1e15 {
        true => Some((sum as i64).into()),
        false => Number::from_f64(sum),
    }
}

fn strings(keyword: &str, limit: usize, valid: &str) -> Vec<String> {
    let start = |length| String::from_iter(valid.chars().take(length));
    match keyword {
        "minLength" => vec![start(limit.div_ceil(2)), start(limit.saturating_sub(1))],
        "maxLength" => {
            // Well past the limit, so that a copy that drops a word still breaks it.
            let length = limit + (limit / 4).clamp(3, 40);
            let repeated = valid.chars().last().into_iter().cycle();
            vec![
                FILLER.chars().cycle().take(length).collect(),
                valid.chars().chain(repeated).take(length).collect(),
            ]
        }
        _ => {
            let odd = ["unknown", "not known!", "12345", "({", "", "two\nlines"];
            let same_length = "?".repeat(valid.chars().count());
            // One wrong character may still meet a `format` beside the pattern.
            let marked = ["+", "A", "-", "0"].map(|mark| {
                format!(
                    "{}{mark}{}",
                    start(1),
                    String::from_iter(valid.chars().skip(1))
                )
            });
            (odd.into_iter().map(str::to_owned))
                .chain([format!("{valid}!"), same_length])
                .chain(marked)
                .collect()
        }
    }
}

fn arrays(keyword: &str, limit: usize, items: &[Value]) -> Vec<Value> {
    let with = |more: Option<&Value>| Value::from_iter(items.iter().chain(more).cloned());
    match keyword {
        "minItems" => vec![Value::from_iter(
            items.iter().take(limit.saturating_sub(1)).cloned(),
        )],
        "maxItems" => {
            let bytes = items.last().map_or(1, |last| last.to_string().len());
            // Enough to be found too long, without building all of it.
            let length = (limit + 1).min(MOST_BAIT_BYTES / bytes + 2);
            let longer = items.iter().chain(items.last().into_iter().cycle());
            vec![Value::from_iter(longer.take(length).cloned())]
        }
        "uniqueItems" => {
            let all_but_last = items.iter().take(items.len().saturating_sub(1));
            let same_length = all_but_last.chain(items.first()).cloned();
            vec![with(items.first()), Value::from_iter(same_length)]
        }
        _ => Vec::from_iter(of_each_type().iter().map(|extra| with(Some(extra)))),
    }
}

fn objects(keywords: &Keywords, keyword: &str, entries: &Keywords) -> Vec<Value> {
    let changed = |change: &dyn Fn(&mut Keywords) -> Option<Value>| {
        let mut entries = entries.clone();
        change(&mut entries);
        Value::Object(entries)
    };
    match keyword {
        // The last name first: a model that has copied the rest need only stop.
        "required" => {
            let required: HashSet<_> = walk::required(keywords).collect();
            let names = entries.keys().rev();
            let names = (names.filter(|name| required.contains(name.as_str()))).take(MOST_TRIED);
            Vec::from_iter(names.map(|name| changed(&|entries| entries.shift_remove(name))))
        }
        "additionalProperties" | "unevaluatedProperties" | "propertyNames" => {
            let names = ["extra", "Not listed!", "#", "", &FILLER.repeat(6)].map(str::to_owned);
            let values = [json!("yes"), json!(42)];
            let values = values.iter().chain(entries.values().next_back());
            let pairs = values.flat_map(|value| names.iter().map(move |name| (name, value)));
            let add = |(name, value): (&String, &Value)| {
                changed(&|entries| entries.insert(name.clone(), value.clone()))
            };
            pairs.map(add).collect()
        }
        _ => Vec::new(),
    }
}
