//! Makes up a value that fits a schema, and that the application's own model will take too.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;
use serde_json::{Value, json};

use crate::input::json;
use crate::schema::instance::conform;
use crate::schema::walk::{self, Keywords};

/// Those that hold text, however it looks.
const TEXT_KEYWORDS: [&str; 2] = ["pattern", "format"];
/// They would change nothing, or need what the SDK took away.
const SKIPPED_KEYWORDS: [&str; 4] = ["default", "discriminator", "$schema", "examples"];

/// An SDK moves what its provider refuses to the end of a description, as `{minimum: 1, pattern: ^a$}`
/// or `(minimum=1, pattern=^a$)`.
static MOVED_KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:[{(]|, )([$A-Za-z]+)(?:: |=)").expect("the pattern is tested")
});

/// Always the same for one schema, so that a conversation's later requests are too.
pub fn fitting(schema: &Value) -> Option<Value> {
    let mut meant = schema.clone();
    walk::each_mut(&mut meant, &mut |keywords| {
        let description = keywords.get("description").and_then(Value::as_str);
        for (keyword, value) in moved(description.unwrap_or_default()) {
            keywords.entry(keyword).or_insert(value);
        }
        // Pydantic's `Decimal` is a number or any text, and then takes only text that is a number.
        if let Some(Value::Array(branches)) = keywords.get_mut("anyOf")
            && branches.iter().any(|branch| branch["type"] == "number")
        {
            branches.retain(|branch| branch["type"] != "string");
        }
    });
    let wish = conform(&meant, None, &mut Rng::with_seed(0));
    conform(schema, wish.as_ref(), &mut Rng::with_seed(0))
}

fn moved(description: &str) -> Keywords {
    let Some(text) = description.strip_suffix(['}', ')']) else {
        return Keywords::new();
    };
    let marks = MOVED_KEYWORD.captures_iter(text);
    let marks = marks.filter_map(|mark| Some((mark.get(0)?.range(), mark.get(1)?.as_str())));
    let marks =
        Vec::from_iter(marks.filter(|(_, key)| walk::is_keyword(key) || *key == "discriminator"));
    let ends = marks
        .iter()
        .skip(1)
        .map(|(mark, _)| mark.start)
        .chain([text.len()]);
    let written = (marks.iter().zip(ends)).map(|((mark, key), end)| (*key, &text[mark.end..end]));
    written
        .filter(|(key, _)| !SKIPPED_KEYWORDS.contains(key))
        .map(|(key, text)| (key.to_owned(), read(key, text)))
        .collect()
}

/// Python's SDKs write a value as Python prints it.
fn read(keyword: &str, text: &str) -> Value {
    let as_json = text
        .replace('\'', "\"")
        .replace("True", "true")
        .replace("False", "false");
    let parsed = json::parse(&as_json)
        .ok()
        .filter(|_| !TEXT_KEYWORDS.contains(&keyword));
    parsed.unwrap_or_else(|| json!(text))
}
