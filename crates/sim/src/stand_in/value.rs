//! Makes up a value that fits a schema, and that the application's own model will take too.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;
use schemaprobe_core::schema::instance::conform;
use schemaprobe_core::schema::keyword::KEYWORDS;
use schemaprobe_core::schema::walk::{self, Keywords};
use schemaprobe_core::source::json;
use serde_json::{Value, json};

/// Those that hold text, however it looks.
const TEXT_KEYWORDS: [&str; 2] = ["pattern", "format"];
/// They only end the keyword before them: in a person's description, they are everyday words.
const SKIPPED_KEYWORDS: [&str; 7] = [
    "default",
    "discriminator",
    "examples",
    "type",
    "items",
    "required",
    "not",
];

/// An SDK moves what its provider refuses to the last line of a description, as in
/// `{minLength: 1, pattern: ^a$}`, `(minLength=1, pattern=^a$)` or `min length: 1; pattern: ^a$.`
static MOVED_KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[{(]|[,;] )([$A-Za-z][A-Za-z ]*)(?:: |=)").expect("the pattern is tested")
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
    let line = description.lines().next_back().unwrap_or_default();
    let text = line.strip_suffix(['}', ')', '.']).unwrap_or(line);
    let keyword = |words: &str| {
        let mut known = KEYWORDS.into_iter().chain(SKIPPED_KEYWORDS);
        known.find(|own| own.eq_ignore_ascii_case(&words.replace(' ', "")))
    };
    let marks = MOVED_KEYWORD.captures_iter(text);
    let marks =
        Vec::from_iter(marks.filter_map(|mark| Some((mark.get(0)?.range(), keyword(&mark[1])?))));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constraints_are_read_back_from_each_way_to_describe_them() {
        let expected = json!({"minLength": 3, "pattern": "^(a, b){2}$"});
        for description in [
            "A code\n\n{default: None, minLength: 3, pattern: ^(a, b){2}$}",
            "A code (minLength=3, pattern=^(a, b){2}$)",
            "A code (any will do)\nmin length: 3; pattern: ^(a, b){2}$.",
        ] {
            assert_eq!(Value::from(moved(description)), expected, "{description}");
        }
        assert_eq!(
            Value::from(moved("Format: date")),
            json!({"format": "date"})
        );
        assert!(moved("Type: whatever you like (note: short).").is_empty());
    }

    #[test]
    fn a_description_never_leads_outside_the_schema() {
        let schema = json!({"type": "integer", "maximum": 4, "minimum": 4, "description": "{exclusiveMinimum: 9}"});
        assert_eq!(fitting(&schema), Some(json!(4)));
        assert_eq!(
            fitting(&json!({"type": "integer", "minimum": 2, "maximum": 1})),
            None
        );
    }
}
