//! Tells whether two error messages make the same complaint about different schemas.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use schemaprobe_core::schema::keyword::holds;
use schemaprobe_core::schema::walk::{self, Slot};
use serde_json::Value;

/// The words of one schema. Its names say where a fault is, and its keywords say what it is.
pub struct Wording {
    names: HashSet<String>,
    keywords: HashSet<String>,
}

impl Wording {
    pub fn of(schema: &Value) -> Self {
        let (mut names, mut known) = (HashSet::new(), HashSet::new());
        walk::walk(schema, &mut |_, keywords| {
            known.extend(keywords.keys().map(|keyword| bare(keyword).to_owned()));
            for child in walk::children(keywords) {
                if let Slot::Name(name) = child.slot {
                    names.extend(name.split_whitespace().map(|word| bare(word).to_owned()));
                }
            }
            let values = walk::members(keywords, "enum").iter();
            names.extend(
                values
                    .filter_map(Value::as_str)
                    .map(|text| bare(text).to_owned()),
            );
        });
        Self {
            names,
            keywords: known,
        }
    }

    /// One message may go on where the other ends: endpoints list a fault for each place that has
    /// it, and a long list is cut.
    pub fn is_same_complaint(&self, one: &str, other: &str) -> bool {
        let (one, other) = (self.gist(one), self.gist(other));
        one.is_empty() == other.is_empty() && one.iter().zip(&other).all(|(a, b)| a == b)
    }

    /// The message without numbers, names, paths or an echo of the schema.
    fn gist(&self, message: &str) -> Vec<String> {
        static PATH_AS_TUPLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\((?:\s*(?:'[^']*'|[0-9]+),?)*\)").expect("a valid pattern")
        });
        let prose = match message.split_once("{\"") {
            Some((prose, _)) if !prose.trim().is_empty() => prose,
            _ => message,
        };
        let prose = PATH_AS_TUPLE.replace_all(prose, " ");
        let whole_words = prose.split_whitespace().filter(|word| !word.ends_with('…'));
        let words = whole_words.filter_map(|word| self.neutral(word));
        // "1 error" and "2 errors".
        words
            .map(|word| word.trim_end_matches('s').to_owned())
            .collect()
    }

    fn neutral<'a>(&self, written: &'a str) -> Option<&'a str> {
        let word = bare(written);
        let is_path = written.contains('/') || word.contains(['.', '[']);
        if is_path {
            let end = word.rsplit(['/', '.', '[']).next()?;
            return (self.keywords.contains(end) && holds(end).is_none()).then_some(end);
        }
        let is_own = self.names.contains(word) || word.contains(|c: char| c.is_ascii_digit());
        (self.keywords.contains(word) || !(is_own || word.is_empty())).then_some(word)
    }
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn places_and_sizes_do_not_count_but_keywords_and_reasons_do() {
        let wording = Wording::of(&json!({"properties": {
            "price": {"format": "uri", "pattern": "a"},
            "due date": {"items": {}},
            "format": {},
        }}));
        let nested = "In context=('properties', 'due date', 'items'), 'pattern' is not permitted.";
        let unknown =
            r#"Unknown name "pattern" at 'schema.properties[3].value': Cannot find field."#;
        for (one, other, expected) in [
            (nested, "In context=(), 'pattern' is not permitted.", true),
            (nested, "In context=(), 'format' is not permitted.", false),
            (
                nested,
                "In context=(), 'required' is required to be supplied.",
                false,
            ),
            (
                "1,420 properties exceeds limit of 100.",
                "101 properties exceeds limit of 100.",
                true,
            ),
            (
                "420 properties exceeds limit of 9.",
                "12 levels exceeds limit of 9.",
                false,
            ),
            ("price has no type", "'due date' has no type", true),
            (
                "#/properties/price/pattern: unsupported",
                "#/items/pattern: unsupported",
                true,
            ),
            (
                "#/properties/price/pattern: unsupported",
                "#/items/format: unsupported",
                false,
            ),
            (unknown, &format!("{unknown} {unknown} Unkno…"), true),
            (
                r#"Unrecognized schema: {"a": 1}"#,
                r#"Unrecognized schema: {"b": 1}"#,
                true,
            ),
            ("", "Request contains an invalid argument.", false),
        ] {
            assert_eq!(
                wording.is_same_complaint(one, other),
                expected,
                "{one} / {other}"
            );
        }
    }
}
