//! Proposes values just outside a constraint, and unusual ones just inside it. The validator has
//! the last word.

use schemaprobe_core::schema::keyword::BOUNDS;
use schemaprobe_core::schema::walk::{self, Keywords};
use serde_json::{Value, json};

use super::mutations::{FILLER, count, shift};

/// A longer text tests the model's counting more than the decoder.
const LONGEST_TEXT: usize = 64;
/// The name of a format, values that nearly have it, and unusual values that do.
#[rustfmt::skip]
const FORMATS: [(&str, &[&str], &[&str]); 10] = [
    ("date", &["2023-02-31", "2023-13-01"], &["2024-02-29"]),
    ("date-time", &["2023-02-31T09:30:00Z", "2023-05-17T09:30:00"], &["2023-05-17T09:30:00.25+02:00"]),
    ("time", &["09:30:00", "24:00:00Z"], &["09:30:00.25+02:00"]),
    ("duration", &["P1H", "PT"], &["P1DT12H"]),
    ("email", &["ann..lee@example.com", "ann@-example.com"], &["Ann.Lee+news@Example.com"]),
    ("hostname", &["-example.com", "example..com"], &["Mail-1.Example.com"]),
    ("ipv4", &["192.168.01.1", "192.168.1.256"], &["255.255.255.0"]),
    ("ipv6", &["fe80::1::2", "12345::1"], &["::ffff:192.0.2.1"]),
    ("uri", &["https://example.com/a b", "/relative/path"], &["https://example.com/a%20b?c=d#e", "mailto:ann@example.com"]),
    ("uuid", &["123e4567-e89b-42d3-a456-42661417400g"], &["123E4567-E89B-42D3-A456-426614174000"]),
];

/// Values near `valid` that may break `keyword`, the likeliest to slip through first.
pub fn near_misses(keywords: &Keywords, keyword: &str, valid: &Value) -> Vec<Value> {
    let (rule, limit) = (&keywords[keyword], count(&keywords[keyword]));
    match (keyword, valid) {
        ("format", _) => of_format(rule).0,
        ("pattern", Value::String(text)) => {
            let all_but_last = &text[..text.floor_char_boundary(text.len().saturating_sub(1))];
            let near = [
                format!("{all_but_last}é"),
                format!("{text}\n"),
                format!("{text}x"),
                all_but_last.into(),
                format!("x{text}"),
            ];
            near.map(Value::from).into()
        }
        ("maxLength", _) if limit < LONGEST_TEXT => vec![padded("", limit + 1)],
        // The first is long enough in bytes.
        ("minLength", _) if (2..LONGEST_TEXT).contains(&limit) => {
            vec![json!("é".repeat(limit - 1))]
        }
        ("minimum", _) if has_fractions(keywords) => near(rule, -0.001),
        ("maximum", _) if has_fractions(keywords) => near(rule, 0.001),
        _ => Vec::new(),
    }
}

/// Unusual values that `keyword` may allow. What several keywords have in common goes to the first.
pub fn valid_values(keywords: &Keywords, keyword: &str, valid: &Value) -> Vec<Value> {
    let rule = &keywords[keyword];
    let is_first_of = |names: &[&str]| {
        let mut present = names
            .iter()
            .filter(|name| keywords.get(**name).is_some_and(Value::is_number));
        present.next() == Some(&keyword)
    };
    match (keyword, valid) {
        ("format", _) => of_format(rule).1,
        ("pattern", Value::String(text)) => {
            let around = [
                format!("{text}example"),
                format!("see {text}"),
                format!("{text}\"é"),
            ];
            around.map(Value::from).into()
        }
        ("maxLength" | "minLength", _) if is_first_of(&["maxLength", "minLength"]) => {
            let least = keywords.get("minLength").map_or(0, count);
            let most = keywords.get("maxLength").map_or(usize::MAX, count);
            let lines = if most < 7 { "a\nb" } else { "one\ntwo" };
            let full = if most <= LONGEST_TEXT { most } else { least };
            match least <= LONGEST_TEXT {
                true => vec![padded(lines, least), padded("\"é\" ", full)],
                false => Vec::new(),
            }
        }
        (_, Value::Number(_)) if BOUNDS.contains(&keyword) => {
            let inward = if keyword.ends_with("inimum") {
                0.123_456_7
            } else {
                -0.123_456_7
            };
            let decimals = near(rule, inward).into_iter();
            let decimals = decimals.filter(|_| has_fractions(keywords) && is_first_of(&BOUNDS));
            decimals.chain([rule.clone()]).collect()
        }
        ("type", Value::Object(entries)) if is_meant_to_be_open(keywords) => {
            let mut wider = entries.clone();
            wider.insert("extra".into(), "yes".into());
            vec![Value::Null, wider.into()]
        }
        ("type" | "anyOf" | "oneOf", _)
            if !valid.is_null() && rule.to_string().contains("\"null\"") =>
        {
            vec![Value::Null]
        }
        _ => Vec::new(),
    }
}

fn of_format(name: &Value) -> (Vec<Value>, Vec<Value>) {
    let values = |texts: &[&str]| texts.iter().map(|text| json!(text)).collect();
    let row = FORMATS.iter().find(|(known, ..)| name == known);
    row.map(|(_, misses, valid)| (values(misses), values(valid)))
        .unwrap_or_default()
}

fn has_fractions(keywords: &Keywords) -> bool {
    !walk::types(keywords).any(|name| name == "integer")
}

/// Most objects that list their properties are open only because nobody closed them.
fn is_meant_to_be_open(keywords: &Keywords) -> bool {
    match keywords.get("additionalProperties") {
        Some(rule) => rule != false,
        None => walk::properties(keywords).is_none(),
    }
}

fn near(bound: &Value, by: f64) -> Vec<Value> {
    Vec::from_iter(
        bound
            .as_number()
            .and_then(|bound| shift(bound, by))
            .map(Value::Number),
    )
}

/// `start`, made up to at least `length` characters.
fn padded(start: &str, length: usize) -> Value {
    let text = start.chars().chain(FILLER.chars().cycle());
    String::from_iter(text.take(length.max(start.chars().count()))).into()
}
