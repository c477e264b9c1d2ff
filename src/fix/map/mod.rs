//! The map: what `restore` needs to give a reply its original shape, and to validate it.

mod ambiguity;
mod convert;
mod derive;
mod shape;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::rewrite::distinct;
use crate::input::{self, Diagnostic, Source, suggestion, typed};
use crate::schema::instance::Builder;
pub use ambiguity::ambiguous_branches;
use convert::Converter;
pub use convert::Mismatch;
pub use derive::Deriver;
pub use shape::Shape;

const FORMAT: u64 = 1;
/// The same logic for applications, each with the name that it is written under.
pub const PYTHON: (&str, &str) = ("schemaprobe_restore.py", include_str!("restore.py"));
pub const TYPESCRIPT: (&str, &str) = ("schemaprobe_restore.ts", include_str!("restore.ts"));

#[derive(Debug, Serialize, Deserialize)]
pub struct Map {
    format: u64,
    schemas: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// The name that the model sees, if the tool or format was renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_as: Option<String>,
    /// From the folder of the map.
    pub file: String,
    pub shape: Shape,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<Shape>,
    pub original: Value,
    pub sent: Value,
}

impl Map {
    /// A batch file repeats its schemas, and each is kept once.
    pub fn new(entries: impl IntoIterator<Item = Entry>) -> Self {
        Self {
            format: FORMAT,
            schemas: distinct(entries),
        }
    }

    pub fn load(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        const AGAIN: &str = "give the file that `schemaprobe fix --map` wrote";
        let value = input::parse(source)?;
        match value["format"].as_u64() {
            Some(FORMAT) => typed::from_value(source, "", &value).map_err(|why| why.help(AGAIN)),
            Some(newer) if newer > FORMAT => {
                let message =
                    format!("this map has format {newer}, and this schemaprobe reads {FORMAT}");
                Err(Diagnostic::at(source, "/format", message).help("upgrade schemaprobe"))
            }
            _ => Err(Diagnostic::spanning(source, 0..0, "this file is not a map").help(AGAIN)),
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// `name` is a schema's own, the one that it is sent under, or `FILE#NAME`.
    pub fn entry(&self, name: Option<&str>) -> Result<&Entry, Diagnostic> {
        let is_meant = |entry: &&Entry| {
            name.is_none_or(|name| {
                entry.name == name
                    || entry.sent_as.as_deref() == Some(name)
                    || entry.full_name() == name
            })
        };
        let names = Vec::from_iter(self.schemas.iter().map(|entry| entry.name.as_str()));
        match (
            &Vec::from_iter(self.schemas.iter().filter(is_meant))[..],
            name,
        ) {
            ([only], _) => Ok(only),
            (_, None) => Err(
                Diagnostic::plain(format!("the map holds {} schemas", names.len()))
                    .help(format!("choose one with --name: {}", names.join(", "))),
            ),
            ([], Some(name)) => Err(Diagnostic::plain(format!(
                "the map has no schema named `{name}`"
            ))
            .help(suggestion(name, &names))),
            (several, Some(name)) => {
                let full = Vec::from_iter(several.iter().map(|entry| entry.full_name()));
                Err(
                    Diagnostic::plain(format!("several schemas of the map are named `{name}`"))
                        .help(format!("give one of these: {}", full.join(", "))),
                )
            }
        }
    }
}

impl Entry {
    fn full_name(&self) -> String {
        format!("{}#{}", self.file, self.name)
    }

    pub fn restore(&self, reply: &Value) -> Result<Value, Mismatch> {
        Converter::new(&self.definitions, None).convert(&self.shape, reply, "")
    }

    pub fn reverse(&self, value: &Value) -> Result<Value, Mismatch> {
        reverse(&self.sent, &self.definitions, &self.shape, value)
    }
}

/// Where several branches of a union could hold `value`, `sent` decides.
pub fn reverse(
    sent: &Value,
    definitions: &[Shape],
    shape: &Shape,
    value: &Value,
) -> Result<Value, Mismatch> {
    let builder = Builder::new(sent);
    let allows = |branch: &str, value: &Value| {
        (sent.pointer(branch)).is_none_or(|branch| builder.allows(branch, value))
    };
    Converter::new(definitions, Some(&allows)).convert(shape, value, "")
}
