//! Template values to and from JSON, within limits on work and size.

use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, Value};
use schemaprobe_core::source::json::MAX_NESTING;
use serde_json::Value as Json;

/// For all the templates of one schema, bait or prompt.
const FUEL_PER_VALUE: usize = 5_000_000;
const MAX_VALUES: usize = 1_000_000;
const MAX_BYTES: usize = 32 << 20;

pub fn from_json(value: &Json) -> Value {
    match value {
        Json::Null => ().into(),
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(whole), _) => whole.into(),
            (_, Some(large)) => large.into(),
            _ => number.as_f64().into(),
        },
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Object(map) => Value::from_pairs(map.iter().map(|(k, v)| (k, from_json(v)))),
    }
}

/// Counts the work and the output of one rendering, however many templates it takes.
#[derive(Default)]
pub struct Meter {
    fuel: usize,
    values: usize,
    bytes: usize,
}

impl Meter {
    pub(super) fn values(&self) -> usize {
        self.values
    }

    /// What has been converted, in fuel.
    pub(super) fn work(&self) -> u64 {
        (self.values + self.bytes / 64) as u64
    }

    pub(super) fn burn(&mut self, fuel: usize) -> Result<(), Error> {
        self.fuel = self.fuel.saturating_add(fuel);
        match self.fuel > FUEL_PER_VALUE {
            true => Err(ErrorKind::OutOfFuel.into()),
            false => Ok(()),
        }
    }

    /// Unlike serialising, this refuses what is undefined. Template values share their parts, so
    /// only here does their real size show.
    pub fn convert(&mut self, value: &Value) -> Result<Json, Error> {
        self.convert_at(value, 0)
    }

    fn convert_at(&mut self, value: &Value, depth: usize) -> Result<Json, Error> {
        self.values += 1;
        self.bytes += value.as_str().map_or(0, str::len);
        if self.values > MAX_VALUES || self.bytes > MAX_BYTES {
            let mebibytes = MAX_BYTES >> 20;
            return Err(invalid(format!(
                "the result is larger than the limit of {MAX_VALUES} values or {mebibytes} MiB"
            )));
        }
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
        Ok(match value.kind() {
            ValueKind::None => Json::Null,
            ValueKind::Bool => value.is_true().into(),
            ValueKind::String => value.as_str().into(),
            ValueKind::Number => match serde_json::to_value(value) {
                Ok(number @ Json::Number(_)) => number,
                _ => return Err(invalid(format!("JSON has no number {value}"))),
            },
            ValueKind::Seq | ValueKind::Iterable => {
                let items = value.try_iter()?;
                let items = items.map(|item| self.convert_at(&item, depth + 1));
                Json::Array(items.collect::<Result<_, _>>()?)
            }
            ValueKind::Map => {
                let pairs = value.as_object().and_then(|map| map.try_iter_pairs());
                let mut map = serde_json::Map::new();
                for (key, item) in pairs.into_iter().flatten() {
                    let key = key_text(&key)?;
                    self.bytes += key.len();
                    map.insert(key, self.convert_at(&item, depth + 1)?);
                }
                Json::Object(map)
            }
            ValueKind::Undefined => return Err(invalid("a part of the result is undefined")),
            _ => return Err(invalid("a part of the result is not a JSON value")),
        })
    }
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, message.into())
}

pub fn too_deep() -> Error {
    invalid(format!(
        "the result is nested more than {MAX_NESTING} levels deep"
    ))
}

pub fn key_text(key: &Value) -> Result<String, Error> {
    match key.kind() {
        ValueKind::String | ValueKind::Number => Ok(key.to_string()),
        kind => Err(invalid(format!("a key must be text, not {kind}"))),
    }
}
