//! Reads the fields of a reply leniently: one that is missing or of an odd type costs only itself.

use std::collections::BTreeMap;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{IgnoredAny, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};
use serde_json::value::RawValue;

/// Above any real count, and low enough that sums and prices of counts cannot overflow.
const MOST_TOKENS: u64 = u32::MAX as u64;

/// A field of any type, to be read on demand. A struct of these needs `#[serde(borrow)]` on one
/// field only, since that bounds the lifetime that they all share.
pub type Lenient<'a> = Option<&'a RawValue>;

/// The field, if it has the type asked for.
pub fn read<'a, T: Deserialize<'a>>(field: Lenient<'a>) -> Option<T> {
    parse(field?.get()).ok()
}

/// Reads part of an envelope. Of a repeated key the last counts, as it does in the SDKs. What the
/// model wrote is in [`Lenient`] fields, and keeps its repeats.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|error| match error.is_data() {
        true => T::deserialize(LastKeyWins(serde_json::from_str(json)?)).or(Err(error)),
        false => Err(error),
    })
}

struct LastKeyWins<'a>(&'a RawValue);

impl<'de> Deserializer<'de> for LastKeyWins<'de> {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        let json = self.0.get();
        if json.starts_with('{') {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
            let fields = fields.into_iter().map(|(key, raw)| (key, Self(raw)));
            visitor.visit_map(MapDeserializer::new(fields))
        } else if json.starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            visitor.visit_seq(SeqDeserializer::new(items.into_iter().map(Self)))
        } else {
            self.0.deserialize_any(visitor)
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        match self.0.get() {
            "null" => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    /// This is how a `RawValue` asks for its text.
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> serde_json::Result<V::Value> {
        self.0.deserialize_newtype_struct(name, visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct enum identifier
    }
}

impl<'de> IntoDeserializer<'de, serde_json::Error> for LastKeyWins<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// What a string holds. Anything else is JSON that the server has parsed for us, and is kept
/// as it was written, with its repeated keys and at any depth.
pub fn string_or_json(field: Lenient) -> serde_json::Result<String> {
    match field.map_or("", RawValue::get) {
        string if string.starts_with('"') => serde_json::from_str(string),
        other => Ok(other.to_owned()),
    }
}

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Whether the field says anything: some servers fill unused fields with empty values.
pub fn is_set(field: Lenient) -> bool {
    field.is_some_and(|raw| !matches!(raw.get(), "\"\"" | "[]" | "{}" | "false"))
}

/// A count of tokens, also if written as `12.0` or `"12"`.
pub fn count(field: Lenient) -> Option<u64> {
    let number: f64 = field?.get().trim_matches('"').parse().ok()?;
    (number >= 0.0).then(|| (number as u64).min(MOST_TOKENS))
}
