//! Reads the values of a profile that have a shorthand or a range.

use std::ops::RangeInclusive;
use std::time::Duration;

use schemaprobe_core::schema::Feature;
use schemaprobe_core::schema::keyword::KEYWORDS;
use schemaprobe_core::schema::lint::lint;
use schemaprobe_core::source::nearest;
use schemaprobe_core::source::units::{parse_count, parse_duration, parse_percent};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

/// How a reply that breaks the schema is withheld.
#[derive(Clone, Debug, PartialEq)]
pub enum Withholding {
    Status(u16),
    StopReason(String),
}

impl<'de> Deserialize<'de> for Withholding {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let given = quantity(reader)?;
        match given.parse() {
            Ok(status @ 400..=599) => Ok(Self::Status(status)),
            _ if given.starts_with(char::is_alphabetic) && given.parse::<bool>().is_err() => {
                Ok(Self::StopReason(given))
            }
            _ => Err(Error::custom(
                "give a status from 400 to 599, or a stop reason",
            )),
        }
    }
}

/// A number, or the lowest and the highest in a list.
pub fn range<'de, D: Deserializer<'de>>(reader: D) -> Result<RangeInclusive<u64>, D::Error> {
    let given = Value::deserialize(reader)?;
    let ends = match given.as_array().map(Vec::as_slice) {
        Some([low, high]) => low.as_u64().zip(high.as_u64()),
        _ => given.as_u64().map(|both| (both, both)),
    };
    match ends {
        Some((low, high)) if low <= high => Ok(low..=high),
        _ => Err(Error::custom(
            "give a whole number, or the lowest and the highest, as in [200, 900]",
        )),
    }
}

/// A feature, or the name of a keyword.
struct Selector(Feature);

impl<'de> Deserialize<'de> for Selector {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let feature = match Value::deserialize(reader)? {
            Value::String(keyword) => Feature {
                keyword: Some(keyword),
                ..Feature::default()
            },
            map @ Value::Object(_) => Feature::deserialize(map).map_err(Error::custom)?,
            _ => {
                return Err(Error::custom(
                    "expected a keyword, or a map such as {keyword: minimum}",
                ));
            }
        };
        // Keywords of a provider's own are welcome, but a typo would plant nothing.
        if let Some(keyword) = &feature.keyword
            && !lint(&json!({keyword: true})).is_empty()
            && let Some(meant) = nearest(keyword, KEYWORDS)
        {
            return Err(Error::custom(format!(
                "`{keyword}` is not a keyword; did you mean `{meant}`?"
            )));
        }
        match feature.mistake() {
            Some(mistake) => Err(Error::custom(mistake)),
            None => Ok(Self(feature)),
        }
    }
}

pub fn selectors<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<Feature>, D::Error> {
    let listed = Vec::<Selector>::deserialize(reader)?;
    Ok(listed.into_iter().map(|selector| selector.0).collect())
}

/// A number or a string, as the user typed it.
fn quantity<'de, D: Deserializer<'de>>(reader: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(reader)? {
        Value::String(text) => text,
        other => other.to_string(),
    })
}

pub fn chance<'de, D: Deserializer<'de>>(reader: D) -> Result<f64, D::Error> {
    parse_percent(&quantity(reader)?).map_err(Error::custom)
}

pub fn duration<'de, D: Deserializer<'de>>(reader: D) -> Result<Duration, D::Error> {
    let text = quantity(reader)?;
    match humantime::parse_duration(&text) {
        Ok(Duration::ZERO) => Ok(Duration::ZERO),
        _ => parse_duration(&text).map_err(Error::custom),
    }
}

pub fn positive<'de, D: Deserializer<'de>>(reader: D) -> Result<u64, D::Error> {
    parse_count(&quantity(reader)?).map_err(Error::custom)
}

pub fn some_positive<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<u64>, D::Error> {
    positive(reader).map(Some)
}

pub fn error_status<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<u16>, D::Error> {
    match u16::deserialize(reader)? {
        status @ 400..=599 => Ok(Some(status)),
        _ => Err(Error::custom("give a status from 400 to 599")),
    }
}

pub fn statuses<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<u16>, D::Error> {
    let statuses = Vec::<u16>::deserialize(reader)?;
    if statuses.is_empty()
        || !statuses
            .iter()
            .all(|status| matches!(status, 0 | 400..=599))
    {
        return Err(Error::custom(
            "list statuses from 400 to 599, or 0 for a dropped connection",
        ));
    }
    Ok(statuses)
}
