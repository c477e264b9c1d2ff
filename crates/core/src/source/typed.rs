//! Reads parsed values into Rust types, and words what does not fit for the person who typed it.

use std::fmt::Display;
use std::sync::Arc;

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Value;
use serde_path_to_error::{Path, Segment};

use super::positions::Cursor;
use super::{Diagnostic, Source, json, nearest, offset_of, suggestion, without_position};

/// Each mistake costs one more pass over the document.
const MOST_MISTAKES: usize = 50;

/// Reads `value`, which stands at `pointer` in `source`, or gives its first mistake.
pub fn from_value<T: DeserializeOwned>(
    source: &Arc<Source>,
    pointer: &str,
    value: &Value,
) -> Result<T, Diagnostic> {
    attempt(source, pointer, value)
        .map_err(|(pointer, type_error)| type_error.explain(source, &pointer))
}

/// Reads a JSON file straight from its text. It must have passed [`super::json_outline`], which
/// bounds its depth and refuses repeated keys.
pub fn from_json<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T, Diagnostic> {
    let mut reader = serde_json::Deserializer::from_str(source.text());
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|error| {
        let at = offset_of(source, &error);
        Diagnostic::spanning(source, at..at, without_position(&error.to_string()))
    })
}

/// For `deserialize_with`, on an optional key for which `null` is a value like any other.
pub fn even_null<'de, D: de::Deserializer<'de>>(reader: D) -> Result<Option<Value>, D::Error> {
    de::Deserialize::deserialize(reader).map(Some)
}

/// A document with everything that did not fit taken out.
pub struct Salvage<T> {
    pub value: Option<T>,
    pub mistakes: Vec<Diagnostic>,
    /// Pointers to the keys that were taken out, whose absence is no second mistake.
    pub dropped: Vec<String>,
}

/// Reads a whole document, going on after each mistake.
pub fn salvage<T: DeserializeOwned>(source: &Arc<Source>, mut document: Value) -> Salvage<T> {
    let mut salvage = Salvage {
        value: None,
        mistakes: Vec::new(),
        dropped: Vec::new(),
    };
    while salvage.mistakes.len() < MOST_MISTAKES {
        let (pointer, type_error) = match attempt(source, "", &document) {
            Ok(value) => {
                salvage.value = Some(value);
                break;
            }
            Err(failure) => failure,
        };
        let is_echo = matches!(type_error, TypeError::MissingKey(key)
            if salvage.dropped.contains(&json::pointer(&pointer, key)));
        if !is_echo {
            salvage.mistakes.push(type_error.explain(source, &pointer));
        }
        match repair(&mut document, &pointer, type_error.meant_key()) {
            Repair::Renamed => {}
            Repair::Dropped(pointer) => salvage.dropped.push(pointer),
            Repair::Impossible => break,
        }
    }
    salvage
}

enum Repair {
    Renamed,
    Dropped(String),
    Impossible,
}

/// Corrects a misspelt key, or else drops the innermost key on the way to `pointer`. Items of a
/// list are never dropped alone, because the pointers of their neighbours would shift.
fn repair(document: &mut Value, mut pointer: &str, meant: Option<&str>) -> Repair {
    while let Some((parent, _)) = pointer.rsplit_once('/') {
        if let Some(Value::Object(map)) = document.pointer_mut(parent)
            && let Some(key) = json::steps(pointer).last()
            && let Some(value) = map.shift_remove(&key)
        {
            return match meant.filter(|meant| !map.contains_key(*meant)) {
                Some(meant) => {
                    map.insert(meant.to_owned(), value);
                    Repair::Renamed
                }
                None => Repair::Dropped(pointer.to_owned()),
            };
        }
        pointer = parent;
    }
    Repair::Impossible
}

fn attempt<T: DeserializeOwned>(
    source: &Source,
    pointer: &str,
    value: &Value,
) -> Result<T, (String, TypeError)> {
    let reader = Reader {
        value,
        text: source.text(),
        at: source.find(pointer),
    };
    serde_path_to_error::deserialize(reader)
        .map_err(|error| (extended(pointer, error.path()), error.into_inner()))
}

fn extended(pointer: &str, path: &Path) -> String {
    let mut pointer = pointer.to_owned();
    for segment in path {
        match segment {
            Segment::Seq { index } => json::push_step(&mut pointer, &index.to_string()),
            Segment::Map { key } | Segment::Enum { variant: key } => {
                json::push_step(&mut pointer, key);
            }
            Segment::Unknown => {}
        }
    }
    pointer
}

#[derive(Debug, thiserror::Error)]
enum TypeError {
    #[error("unknown key `{0}`")]
    UnknownKey(String, &'static [&'static str]),
    #[error("unknown value `{0}`")]
    UnknownWord(String, &'static [&'static str]),
    #[error("the key `{0}` is missing")]
    MissingKey(&'static str),
    #[error("expected {expected}, found {found}")]
    WrongKind { expected: String, found: String },
    /// From a type's own parser. What follows a `; ` is the fix.
    #[error("{0}")]
    Other(String),
}

impl TypeError {
    fn meant_key(&self) -> Option<&'static str> {
        match self {
            Self::UnknownKey(key, known) => nearest(key, known.iter().copied()),
            _ => None,
        }
    }

    fn explain(&self, source: &Arc<Source>, pointer: &str) -> Diagnostic {
        let here = |message: &str| Diagnostic::at(source, pointer, message);
        let message = self.to_string();
        match self {
            Self::UnknownKey(key, known) => {
                Diagnostic::at_key(source, pointer, message).help(suggestion(key, known))
            }
            Self::UnknownWord(word, known) => here(&message).help(suggestion(word, known)),
            Self::MissingKey(key) => here(&message).help(format!("add `{key}:` here")),
            Self::WrongKind { expected, found } => {
                here(&message).help(match (expected.as_str(), found.as_str()) {
                    (TEXT, MAP | LIST) => "put text that holds `: `, `{` or `[` in quotes".into(),
                    (LIST, MAP) => "start each item with `- `".into(),
                    (MAP, _) => "write `key: value` pairs, with a space after the colon".into(),
                    _ => format!("write {expected} here"),
                })
            }
            Self::Other(_) => match message.rsplit_once("; ") {
                Some((problem, fix)) => here(problem).help(fix),
                None => here(&message),
            },
        }
    }
}

const TEXT: &str = "text";
const MAP: &str = "a map";
const LIST: &str = "a list";

impl de::Error for TypeError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownKey(key.to_owned(), known)
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownWord(word.to_owned(), known)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::MissingKey(key)
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "u8" => "a whole number from 0 to 255",
            "u16" => "a whole number from 0 to 65535",
            "u32" => "a whole number from 0 to 4294967295",
            "u64" | "usize" => "a whole number, 0 or more",
            "i32" | "i64" => "a whole number",
            "f32" | "f64" => "a number",
            "a boolean" => "`true` or `false`",
            "a string" => TEXT,
            "a sequence" => LIST,
            named if named.starts_with("struct ") => MAP,
            named if named.starts_with("enum ") => "one word",
            other => other,
        };
        let found = match found {
            Unexpected::Bool(value) => format!("`{value}`"),
            Unexpected::Unsigned(value) => value.to_string(),
            Unexpected::Signed(value) => value.to_string(),
            Unexpected::Float(value) => format!("{value:?}"),
            Unexpected::Str(_) => TEXT.into(),
            Unexpected::Unit => "nothing".into(),
            Unexpected::Seq => LIST.into(),
            Unexpected::Map => MAP.into(),
            other => other.to_string(),
        };
        Self::WrongKind {
            expected: expected.to_owned(),
            found,
        }
    }
}

/// Reads a value as its author meant it: `name: 42` is text, and `tags: fast` is a list of one.
#[derive(Clone, Copy)]
struct Reader<'a> {
    value: &'a Value,
    text: &'a str,
    at: Option<Cursor<'a>>,
}

impl<'a> Reader<'a> {
    fn inside(self, value: &'a Value, step: impl FnOnce(Cursor<'a>) -> Option<Cursor<'a>>) -> Self {
        let at = self.at.and_then(step);
        Self { value, at, ..self }
    }

    fn entries(
        self,
        map: &'a serde_json::Map<String, Value>,
    ) -> MapDeserializer<'a, impl Iterator<Item = (&'a str, Self)>, TypeError> {
        let entries = map.iter();
        MapDeserializer::new(
            entries.map(move |(key, value)| (key.as_str(), self.inside(value, |at| at.entry(key)))),
        )
    }
}

impl<'a> IntoDeserializer<'a, TypeError> for Reader<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> de::Deserializer<'a> for Reader<'a> {
    type Error = TypeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TypeError> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(items) => {
                let items = items.iter().enumerate();
                let items = items.map(|(index, item)| self.inside(item, |at| at.item(index)));
                SeqDeserializer::new(items).deserialize_any(visitor)
            }
            Value::Object(map) => self.entries(map).deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TypeError> {
        if !matches!(self.value, Value::Number(_) | Value::Bool(_)) {
            return self.deserialize_any(visitor);
        }
        match self.at.and_then(|at| self.text.get(at.span())) {
            Some(written) => visitor.visit_borrowed_str(written),
            None => visitor.visit_string(self.value.to_string()),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TypeError> {
        self.deserialize_string(visitor)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TypeError> {
        match self.value {
            Value::String(_) => SeqDeserializer::new([self].into_iter()).deserialize_any(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, TypeError> {
        match self.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _name: &str,
        visitor: V,
    ) -> Result<V::Value, TypeError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &str,
        _fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, TypeError> {
        match self.value {
            // serde would fill the fields from a list, by position.
            Value::Array(_) => Err(de::Error::invalid_type(Unexpected::Seq, &visitor)),
            // A key with nothing under it, or an empty file.
            Value::Null => visitor.visit_map(MapDeserializer::new(std::iter::empty::<((), ())>())),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &str,
        _variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, TypeError> {
        match self.value {
            Value::String(word) => visitor.visit_enum(word.as_str().into_deserializer()),
            Value::Object(map) if map.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(self.entries(map)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char bytes byte_buf unit
        unit_struct tuple tuple_struct map identifier ignored_any
    }
}
