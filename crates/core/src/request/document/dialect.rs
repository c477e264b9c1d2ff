//! Says in JSON Schema what OpenAPI and Gemini's typed schemas say in words of their own.

use serde_json::Value;

use super::resolver::Subschema;
use super::wrapper::{Entry, Role};
use crate::schema::walk::{self, Keywords};

/// Keywords that can turn null away whatever `type` says.
const BEYOND_TYPE: [&str; 6] = ["$ref", "allOf", "anyOf", "oneOf", "not", "const"];

/// Gemini takes both spellings, and its Python SDK sends the first.
const SNAKE_CASE: [(&str, &str); 9] = [
    ("additional_properties", "additionalProperties"),
    ("any_of", "anyOf"),
    ("max_items", "maxItems"),
    ("max_length", "maxLength"),
    ("max_properties", "maxProperties"),
    ("min_items", "minItems"),
    ("min_length", "minLength"),
    ("min_properties", "minProperties"),
    ("property_ordering", "propertyOrdering"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    JsonSchema,
    OpenApi,
    /// OpenAPI as protocol buffers print it, with `"type": "OBJECT"` and `"maxItems": "10"`.
    Gemini,
}

impl Dialect {
    pub fn of(entry: &Entry) -> Self {
        match (entry.role, entry.schema["type"].as_str()) {
            (Role::Component, _) => Self::OpenApi,
            (_, Some("OBJECT" | "ARRAY" | "STRING" | "INTEGER" | "NUMBER" | "BOOLEAN")) => {
                Self::Gemini
            }
            _ => Self::JsonSchema,
        }
    }

    /// A component keeps its meaning when a plain schema refers to it.
    pub fn in_part(self, part: &Subschema) -> Self {
        match part.pointer.starts_with("/components/schemas/") {
            true if self == Self::JsonSchema => Self::OpenApi,
            _ => self,
        }
    }

    /// How JSON Schema spells a key of this dialect.
    pub fn keyword(self, written: &str) -> &str {
        let known = SNAKE_CASE
            .iter()
            .find(|(snake, _)| self == Self::Gemini && *snake == written);
        known.map_or(written, |(_, camel)| camel)
    }

    /// The number in a bound that this dialect writes as text.
    pub fn quoted_count(self, keyword: &str, value: &Value) -> Option<u64> {
        let is_bound = keyword.starts_with("min") || keyword.starts_with("max");
        let text = value.as_str().filter(|_| self == Self::Gemini && is_bound);
        text?.parse().ok()
    }

    /// Whether the subschema is nullable in a way that only an `anyOf` around it can say.
    pub fn needs_null_branch(self, keywords: &Keywords) -> bool {
        self != Self::JsonSchema && is_nullable(keywords) && self.looks_beyond_type(keywords)
    }

    fn looks_beyond_type(self, keywords: &Keywords) -> bool {
        (keywords.keys()).any(|key| BEYOND_TYPE.contains(&self.keyword(key)))
    }

    /// Rewrites one subschema's own keywords. No subschema moves.
    pub fn translate(self, keywords: &mut Keywords) {
        if self == Self::JsonSchema {
            return;
        }
        if self == Self::Gemini {
            for (keyword, value) in keywords.iter_mut() {
                if let Some(count) = self.quoted_count(keyword, value) {
                    *value = count.into();
                } else if let ("type", Value::String(name)) = (keyword.as_str(), value) {
                    name.make_ascii_lowercase();
                }
            }
        }
        if is_nullable(keywords) && !self.looks_beyond_type(keywords) {
            allow_null(keywords);
        }
        keywords.shift_remove("nullable");
        fold_exclusive_flags(keywords);
    }

    /// `schema` in the words of Gemini's typed form, if that is this dialect. No subschema moves.
    pub fn written(self, schema: &Value) -> Value {
        let mut written = schema.clone();
        let reword = &mut |keywords: &mut Keywords| {
            let mut names = Vec::from_iter(walk::types(keywords).map(str::to_ascii_uppercase));
            if names.len() == 2
                && names.contains(&"NULL".into())
                && !self.looks_beyond_type(keywords)
            {
                names.retain(|name| name != "NULL");
                keywords.insert("nullable".into(), true.into());
                if let Some(Value::Array(members)) = keywords.get_mut("enum") {
                    members.retain(|member| !member.is_null());
                }
            }
            match &names[..] {
                [] => {}
                [only] => keywords["type"] = only.as_str().into(),
                several => keywords["type"] = several.into(),
            }
        };
        if self == Self::Gemini {
            walk::each_mut(&mut written, reword);
        }
        written
    }
}

pub fn fold_exclusive_flags(keywords: &mut Keywords) {
    fold_flag(keywords, "exclusiveMinimum", "minimum");
    fold_flag(keywords, "exclusiveMaximum", "maximum");
}

fn is_nullable(keywords: &Keywords) -> bool {
    keywords.get("nullable") == Some(&Value::Bool(true))
}

fn allow_null(keywords: &mut Keywords) {
    for (keyword, null) in [("type", "null".into()), ("enum", Value::Null)] {
        let Some(value) = keywords.get_mut(keyword) else {
            continue;
        };
        let mut members = match value.take() {
            Value::Array(members) => members,
            only => vec![only],
        };
        if !members.contains(&null) {
            members.push(null);
        }
        *value = members.into();
    }
}

/// `minimum: 0, exclusiveMinimum: true` becomes `exclusiveMinimum: 0`.
fn fold_flag(keywords: &mut Keywords, flag: &str, bound: &str) {
    let Some(is_exclusive) = keywords.get(flag).and_then(Value::as_bool) else {
        return;
    };
    match is_exclusive.then(|| keywords.shift_remove(bound)).flatten() {
        Some(bound) => keywords.insert(flag.to_owned(), bound),
        None => keywords.shift_remove(flag),
    };
}
