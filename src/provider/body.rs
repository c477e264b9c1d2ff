//! A request body as a tree of borrowed parts, so that `extra_body` can be merged at any level
//! while the schema and the messages are never copied or parsed.

use bytes::Bytes;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::exchange::Part;
use crate::spec::Message;

pub enum Node<'a> {
    /// A field that is left out.
    Absent,
    Bool(bool),
    Count(u32),
    Number(f64),
    Text(&'a str),
    Message(&'a Message),
    Messages(&'a [Message]),
    Raw(&'a RawValue),
    Json(&'a Value),
    List(Vec<Node<'a>>),
    Object(Vec<(&'a str, Node<'a>)>),
}

impl<'a> Node<'a> {
    pub fn object<const N: usize>(fields: [(&'a str, Self); N]) -> Self {
        Self::Object(fields.into())
    }

    pub fn number(value: Option<f64>) -> Self {
        value.map_or(Self::Absent, Self::Number)
    }

    /// The `name` and `description` of a format or tool.
    pub fn named(part: Part<'a>) -> Self {
        Self::object([
            ("name", Self::Text(part.name)),
            (
                "description",
                part.description.map_or(Self::Absent, Self::Text),
            ),
        ])
    }

    /// Those, its flag, and its schema under `field`.
    pub fn declared(part: Part<'a>, field: &'a str) -> Self {
        Self::named(part).with(vec![
            ("strict", part.strict.map_or(Self::Absent, Self::Bool)),
            (field, Self::Raw(part.schema)),
        ])
    }

    /// This object with a field before its own.
    pub fn after(mut self, key: &'a str, first: Self) -> Self {
        if let Self::Object(fields) = &mut self {
            fields.insert(0, (key, first));
        }
        self
    }

    /// `true`, or left out.
    pub fn flag(set: bool) -> Self {
        if set { Self::Bool(true) } else { Self::Absent }
    }

    /// This object with more fields at its end.
    pub fn with(mut self, more: Vec<(&'a str, Self)>) -> Self {
        if let Self::Object(fields) = &mut self {
            fields.extend(more);
        }
        self
    }

    /// Merges as a JSON merge patch does: objects field by field, `null` removes, all else replaces.
    pub fn merge(&mut self, patch: impl Iterator<Item = (&'a String, &'a Value)>) {
        let mut fields = match std::mem::replace(self, Self::Absent) {
            Self::Object(fields) => fields,
            _ => Vec::new(),
        };
        for (key, value) in patch {
            let known = fields.iter().position(|(name, _)| name == key);
            let at = known.unwrap_or_else(|| {
                fields.push((key, Self::Absent));
                fields.len() - 1
            });
            let field = &mut fields[at].1;
            match value {
                Value::Null => *field = Self::Absent,
                Value::Object(inner) => field.merge(inner.iter()),
                other => *field = Self::Json(other),
            }
        }
        *self = Self::Object(fields);
    }

    pub fn to_bytes(&self, expected_len: usize) -> Bytes {
        let mut bytes = Vec::with_capacity(expected_len);
        serde_json::to_writer(&mut bytes, self).expect("every key is a string");
        bytes.into()
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent => out.serialize_none(),
            Self::Bool(value) => value.serialize(out),
            Self::Count(value) => value.serialize(out),
            Self::Number(value) => value.serialize(out),
            Self::Text(value) => value.serialize(out),
            Self::List(items) => items.serialize(out),
            Self::Message(value) => value.serialize(out),
            Self::Messages(value) => value.serialize(out),
            Self::Raw(value) => value.serialize(out),
            Self::Json(value) => value.serialize(out),
            Self::Object(fields) => out.collect_map(
                fields
                    .iter()
                    .filter(|(_, node)| !matches!(node, Self::Absent))
                    .map(|(key, node)| (key, node)),
            ),
        }
    }
}

/// Takes the field at `path` out of `patch`, along with any object that this leaves empty.
pub fn remove(patch: &mut Map<String, Value>, path: &[&str]) {
    let Some((first, rest)) = path.split_first() else {
        return;
    };
    if let (Some(Value::Object(inner)), [_, ..]) = (patch.get_mut(*first), rest) {
        remove(inner, rest);
        if !inner.is_empty() {
            return;
        }
    }
    patch.shift_remove(*first);
}

/// The keys by which `patch` would set, remove or replace what is at `path`. Case is ignored,
/// as it is by servers written in Go.
pub fn touches<'a>(patch: &'a Map<String, Value>, path: &[&str]) -> Option<Vec<&'a str>> {
    let (first, rest) = path.split_first()?;
    let mut named = patch
        .iter()
        .filter(|(key, _)| key.eq_ignore_ascii_case(first));
    named.find_map(|(key, value)| {
        let mut keys = match value {
            Value::Object(inner) if !rest.is_empty() => touches(inner, rest)?,
            _ => Vec::new(),
        };
        keys.insert(0, key.as_str());
        Some(keys)
    })
}
