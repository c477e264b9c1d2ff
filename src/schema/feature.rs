//! Says which parts of a real schema a measured verdict covers.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use strum::{Display, EnumIter, EnumString};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keyword: Option<String>,
    /// The `type` of the subschema that holds the keyword.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub of_type: Option<String>,
    #[serde(
        default,
        deserialize_with = "even_null",
        skip_serializing_if = "Option::is_none"
    )]
    pub value: Option<Value>,
    /// A regular expression on the keyword's value, any of its members or any of its keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_matches: Option<String>,
    /// Keywords that must stand beside it.
    #[serde(
        default,
        deserialize_with = "one_or_more",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub with: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Place>,
    #[serde(rename = "trait", skip_serializing_if = "Option::is_none")]
    pub shape: Option<Trait>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Root,
}

/// A property of a subschema that no single keyword shows.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumIter, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Trait {
    OptionalProperty,
    OpenObject,
    RecursiveRef,
    RefSiblings,
}

fn even_null<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(reader).map(Some)
}

fn one_or_more<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(reader)? {
        Value::String(one) => Ok(vec![one]),
        more => Vec::deserialize(more).map_err(serde::de::Error::custom),
    }
}
