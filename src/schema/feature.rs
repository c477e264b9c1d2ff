//! Says which parts of a real schema a measured verdict covers.

use std::fmt;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Number, Value};
use strum::{Display, EnumIter, EnumString};

use super::lint::TYPES;
use crate::input::typed::even_null;

/// Keywords that organise a document, and so do not count as siblings of a `$ref`.
pub const STRUCTURAL: [&str; 7] = [
    "$ref",
    "$defs",
    "definitions",
    "$schema",
    "$id",
    "$anchor",
    "$comment",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    /// A keyword of JSON Schema, such as `minimum`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keyword: Option<String>,
    /// The `type` of the subschema that holds the keyword.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub of_type: Option<String>,
    /// The value that the keyword must have.
    #[serde(
        default,
        deserialize_with = "even_null",
        skip_serializing_if = "Option::is_none"
    )]
    pub value: Option<Value>,
    /// A regular expression on the keyword's value, any of its members or any of its keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_matches: Option<String>,
    /// A number that the keyword's value must be greater than.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_above: Option<Number>,
    /// Keywords that must stand beside it.
    #[serde(
        default,
        deserialize_with = "one_or_more",
        skip_serializing_if = "Vec::is_empty"
    )]
    #[schemars(extend("type" = ["array", "string"]))]
    pub with: Vec<String>,
    /// Keywords that must not stand beside it.
    #[serde(
        default,
        deserialize_with = "one_or_more",
        skip_serializing_if = "Vec::is_empty"
    )]
    #[schemars(extend("type" = ["array", "string"]))]
    pub without: Vec<String>,
    /// A selector that must cover one of the subschemas directly under the keyword.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inner: Option<Box<Feature>>,
    /// Where the subschema must stand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Place>,
    #[serde(rename = "trait", skip_serializing_if = "Option::is_none")]
    pub shape: Option<Trait>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Root,
}

/// A property of a subschema that no single keyword shows.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
    EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trait {
    OptionalProperty,
    OpenObject,
    RecursiveRef,
    RefSiblings,
    UndeclaredRequired,
    OverlappingBranches,
}

impl Trait {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::OptionalProperty => "a property that is not in `required`",
            Self::OpenObject => "an object without `additionalProperties: false`",
            Self::RecursiveRef => "a `$ref` that leads back to itself",
            Self::RefSiblings => "a `$ref` with other keywords beside it",
            Self::UndeclaredRequired => "a name in `required` that is not in `properties`",
            Self::OverlappingBranches => "a `oneOf` whose branches can match the same value",
        }
    }

    pub fn way_around(self) -> &'static str {
        match self {
            Self::OptionalProperty => "require every property, and let the optional ones be null",
            Self::OpenObject => {
                "add `additionalProperties: false`; write a map as an array of key and value pairs"
            }
            Self::RecursiveRef => {
                "write the recursion out to a fixed depth, or use a flat list with parent ids"
            }
            Self::RefSiblings => {
                "move the other keywords into the definition, or write the definition in place"
            }
            Self::UndeclaredRequired => "list each required name under `properties`",
            Self::OverlappingBranches => {
                "use `anyOf`, or give each branch its own type or `const` tag"
            }
        }
    }
}

impl Feature {
    /// Why this selector cannot mean what its author meant.
    pub fn mistake(&self) -> Option<&'static str> {
        let is_blank = self.keyword.is_none()
            && self.shape.is_none()
            && self.of_type.is_none()
            && self.without.is_empty();
        let blank =
            is_blank.then_some("a feature needs a `keyword`, a `trait`, a `type` or a `without`");
        self.mistake_in_conditions().or(blank)
    }

    /// An inner selector needs no subject: the outer one has it.
    pub fn mistake_in_conditions(&self) -> Option<&'static str> {
        if self.keyword.is_none() && (self.value.is_some() || self.value_matches.is_some()) {
            return Some("`value` and `value_matches` need a `keyword`");
        }
        if self.keyword.is_none() && (self.value_above.is_some() || self.inner.is_some()) {
            return Some("`value_above` and `inner` need a `keyword`");
        }
        if let Some(mistake) = self.inner.as_deref().and_then(Self::mistake_in_conditions) {
            return Some(mistake);
        }
        if self
            .of_type
            .as_deref()
            .is_some_and(|name| !TYPES.contains(&name))
        {
            return Some("`type` is not a JSON Schema type");
        }
        let is_broken = Regex::new(self.value_matches.as_deref()?).is_err();
        is_broken.then_some("`value_matches` is not a regular expression")
    }

    /// Of two features that cover one subschema, the higher rank speaks for it.
    ///
    /// More conditions rank higher. Among equally many, an exact value outranks a pattern, then
    /// come siblings, place and type.
    pub fn narrowness(&self) -> (usize, [bool; 5]) {
        let kinds = [
            self.value.is_some(),
            self.value_matches.is_some() || self.value_above.is_some(),
            !self.with.is_empty(),
            self.at.is_some(),
            self.of_type.is_some(),
        ];
        let subjects = [self.keyword.is_some(), self.shape.is_some()];
        let conditions = kinds.iter().chain(&subjects).filter(|given| **given);
        let structure = self.without.len() + usize::from(self.inner.is_some());
        let more = self.with.len().saturating_sub(1) + structure;
        (conditions.count() + more, kinds)
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let subject = match (&self.keyword, &self.value) {
            (Some(keyword), Some(Value::String(text))) => Some(format!("{keyword}: {text}")),
            (Some(keyword), Some(value)) => Some(format!("{keyword}: {value}")),
            (keyword, _) => keyword.clone(),
        };
        let parts = [
            subject,
            self.shape.map(|shape| shape.to_string()),
            self.value_matches
                .as_ref()
                .map(|regex| format!("matching /{regex}/")),
            (self.value_above.as_ref()).map(|bound| format!("above {bound}")),
            self.of_type.as_ref().map(|name| format!("on {name}")),
            (!self.with.is_empty()).then(|| format!("with {}", self.with.join(" and "))),
            (!self.without.is_empty()).then(|| format!("without {}", self.without.join(" or "))),
            (self.inner.as_ref()).map(|inner| format!("holding ({inner})")),
            self.at.map(|Place::Root| "at the root".to_owned()),
        ];
        formatter.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(" "))
    }
}

fn one_or_more<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(reader)? {
        Value::String(one) => Ok(vec![one]),
        more => Vec::deserialize(more).map_err(serde::de::Error::custom),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn feature(selector: Value) -> Feature {
        serde_json::from_value(selector).unwrap()
    }

    #[test]
    fn narrower_features_rank_higher_and_read_as_words() {
        let rising = [
            (json!({"keyword": "format"}), "format"),
            (
                json!({"keyword": "format", "type": "string"}),
                "format on string",
            ),
            (
                json!({"keyword": "format", "value_matches": "^e"}),
                "format matching /^e/",
            ),
            (
                json!({"keyword": "format", "value": "email"}),
                "format: email",
            ),
            (
                json!({"trait": "open_object", "with": ["a", "b"], "at": "root"}),
                "open_object with a and b at the root",
            ),
        ]
        .map(|(selector, words)| (feature(selector), words));
        assert!(rising.is_sorted_by(|a, b| a.0.narrowness() < b.0.narrowness()));
        for (feature, words) in rising {
            assert_eq!(feature.to_string(), words);
        }
    }
}
