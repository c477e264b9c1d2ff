//! Finds what a validator passes over in silence, and words what it refuses.

use serde_json::Value;

use super::SchemaError;
use super::keyword::{KEYWORDS, holds};
use super::walk::walk;
use crate::source::{json, nearest, suggestion};

/// Annotations of OpenAPI and Gemini, which nobody expects a validator to act on.
const ANNOTATIONS: [&str; 5] = [
    "discriminator",
    "example",
    "externalDocs",
    "propertyOrdering",
    "xml",
];

pub const TYPES: [&str; 7] = [
    "array", "boolean", "integer", "null", "number", "object", "string",
];

#[derive(Debug, PartialEq, Eq)]
pub struct Lint {
    /// The subschema that holds the keyword.
    pub pointer: String,
    pub keyword: String,
    pub message: String,
    pub help: String,
}

/// Each keyword that validation would ignore, at the first place where it is used.
pub fn lint(root: &Value) -> Vec<Lint> {
    let mut seen: std::collections::HashSet<&str> =
        KEYWORDS.into_iter().chain(ANNOTATIONS).collect();
    let mut lints = Vec::new();
    walk(root, &mut |pointer, keywords| {
        for keyword in keywords.keys() {
            if !keyword.starts_with("x-") && seen.insert(keyword) {
                lints.push(Lint {
                    pointer: pointer.to_owned(),
                    keyword: keyword.clone(),
                    message: format!(
                        "`{keyword}` is not a JSON Schema keyword, so validation ignores it"
                    ),
                    help: fix_for(keyword),
                });
            }
        }
    });
    lints
}

fn fix_for(keyword: &str) -> String {
    if keyword == "nullable" {
        return "to allow null, list it in `type`, as in `type: [string, \"null\"]`".to_owned();
    }
    match nearest(keyword, KEYWORDS) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "a property goes under `properties`; start a note of your own with `x-`".to_owned(),
    }
}

/// A message and a fix for a schema that did not compile. The validator's own words are about
/// the meta-schema, as in "not valid under any of the schemas listed in the 'anyOf' keyword".
pub fn explain(root: &Value, error: &SchemaError) -> (String, String) {
    let keyword = json::steps(&error.pointer).last().unwrap_or_default();
    let found = root.pointer(&error.pointer).unwrap_or(&Value::Null);
    if keyword == "type"
        && let Some(wrong) = wrong_type(found)
    {
        return wrong;
    }
    let help = match (keyword.as_str(), found) {
        ("required", _) => "list the required names, once each, beside `properties`",
        ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => "give the bound itself here",
        ("items", Value::Array(_)) => "use `prefixItems` for a tuple",
        ("pattern", _) => "write an ECMA-262 regular expression, in single quotes",
        ("format", _) => "use a format that JSON Schema defines, or a `pattern`",
        _ if error.message.contains("Pointer") || error.message.contains("retriev") => {
            "point `$ref` at a part of this schema, as in `#/$defs/name`; nothing is fetched"
        }
        (_, Value::String(_)) if keyword.is_empty() || holds(&keyword).is_some() => {
            "write a map here; a template keeps its type only if it is exactly one `{{ ... }}`"
        }
        _ => "give the keyword the kind of value that JSON Schema defines for it",
    };
    let message = match error.pointer.as_str() {
        "" => error.message.clone(),
        pointer => format!("{} (at {pointer})", error.message),
    };
    (message, help.to_owned())
}

fn wrong_type(found: &Value) -> Option<(String, String)> {
    let names = json::one_or_many(found);
    names.iter().find_map(|name| match name {
        Value::Null => Some((
            "a type is null, not a name".into(),
            "write \"null\" in quotes".into(),
        )),
        Value::String(name) if !TYPES.contains(&name.as_str()) => {
            Some((format!("unknown type `{name}`"), suggestion(name, &TYPES)))
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn ignored_keywords_are_named_once_and_property_names_never() {
        let lints = lint(&json!({
            "x-note": 1,
            "properties": {
                "nullable": {"type": "string", "max_length": 3, "const": {"minimun": 1}},
                "b": {"nullable": true, "max_length": 3},
            },
        }));
        let found: Vec<_> = lints
            .iter()
            .map(|lint| (&*lint.pointer, &*lint.keyword))
            .collect();
        assert_eq!(
            found,
            [
                ("/properties/nullable", "max_length"),
                ("/properties/b", "nullable")
            ]
        );
        assert_eq!(lints[0].help, "did you mean `maxLength`?");
    }
}
