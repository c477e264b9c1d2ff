//! The map: what `restore` needs to give a reply its original shape, and to validate it.

mod convert;
pub(crate) mod shape;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::schema::instance::Builder;
use crate::source::numbers::{self, Numbers};
use crate::source::{self, Diagnostic, Source, distinct, suggestion, typed};
use convert::Converter;
pub use convert::Mismatch;
pub use shape::Shape;

/// A map holds each of its schemas twice.
pub const MAX_BYTES: usize = 256 << 20;
const FORMAT: u64 = 1;
/// The same logic for applications, each with the name that it is written under.
pub const PYTHON: (&str, &str) = ("schemaprobe_restore.py", include_str!("restore.py"));
pub const TYPESCRIPT: (&str, &str) = ("schemaprobe_restore.ts", include_str!("restore.ts"));

#[derive(Debug, Default)]
pub struct Map {
    schemas: Vec<Entry>,
    /// Each of `schemas` as the file has it, with its numbers as written.
    stored: Vec<Value>,
}

#[derive(Deserialize)]
struct Stored {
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
    /// What the numbers of this entry, and of the values that it converts, stand for.
    #[serde(skip)]
    pub numbers: Numbers,
}

impl Map {
    pub fn load(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        const AGAIN: &str = "give the file that `schemaprobe fix --map` wrote";
        let mut value = source::parse(source)?;
        match value["format"].as_u64() {
            Some(FORMAT) => {
                let Stored { schemas } =
                    typed::from_value(source, "", &value).map_err(|why| why.help(AGAIN))?;
                numbers::mark_at(&mut value, source, "");
                let stored = match value["schemas"].take() {
                    Value::Array(stored) => stored,
                    _ => Vec::new(),
                };
                Ok(Self { schemas, stored })
            }
            Some(newer) if newer > FORMAT => {
                let message =
                    format!("this map has format {newer}, and this schemaprobe reads {FORMAT}");
                Err(Diagnostic::at(source, "/format", message).help("upgrade schemaprobe"))
            }
            _ => Err(Diagnostic::spanning(source, 0..0, "this file is not a map").help(AGAIN)),
        }
    }

    /// `stored` are entries as [`Entry`] writes them.
    pub(crate) fn of(stored: Vec<Value>) -> Self {
        let stored = distinct(stored);
        let read = |entry| Entry::deserialize(&*Numbers::of([entry]).computable(entry));
        let schemas = stored
            .iter()
            .map(|entry| read(entry).expect("an entry reads what it writes"));
        Self {
            schemas: schemas.collect(),
            stored,
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.schemas
    }

    /// The text of this map with `new` in it, which are the stored entries of some files. Of its own
    /// entries, those stay for which `is_kept` is true. Every file keeps its place, and a new one
    /// goes before the file that follows it in `new`, so fixing one file again moves nothing.
    pub fn text_with(&self, new: &[Vec<Value>], is_kept: impl Fn(&Entry) -> bool) -> String {
        let files = HashSet::from_iter(self.schemas.iter().map(|entry| entry.file.as_str()));
        let (mut before, mut waiting) = (HashMap::default(), Vec::new());
        for entries in new {
            // A batch file repeats its schemas, and each is kept once.
            waiting.extend(distinct(entries));
            let file = entries.first().and_then(|entry| entry["file"].as_str());
            if let Some(file) = file.filter(|file| files.contains(file)) {
                before.insert(file, std::mem::take(&mut waiting));
            }
        }
        let mut schemas = Vec::new();
        for (entry, stored) in self.schemas.iter().zip(&self.stored) {
            match is_kept(entry) {
                true => schemas.push(stored),
                false => schemas.extend(before.remove(entry.file.as_str()).into_iter().flatten()),
            }
        }
        // These have replaced no entry.
        let added = new
            .iter()
            .filter_map(|entries| entries.first()?["file"].as_str());
        schemas.extend(added.filter_map(|file| before.remove(file)).flatten());
        schemas.extend(waiting);
        numbers::in_json(&format!(
            "{:#}\n",
            json!({"format": FORMAT, "schemas": schemas})
        ))
    }

    /// The entry at `index`, and `given` in the numbers that this entry computes with. `given` is a
    /// value as written.
    pub fn entry_for(&self, index: usize, given: &Value) -> (Entry, Value) {
        let (stored, mut quoted) = (&self.stored[index], Vec::new());
        parse_strings(given, &mut quoted);
        let numbers = Numbers::of([given, stored].into_iter().chain(&quoted));
        let entry = Entry::deserialize(&*numbers.computable(stored));
        let entry = entry.unwrap_or_else(|_| self.schemas[index].clone());
        let given = numbers.computable(given).into_owned();
        (Entry { numbers, ..entry }, given)
    }

    /// The index of an entry. `name` is a schema's own, the one that it is sent under, or `FILE#NAME`.
    pub fn find(&self, name: Option<&str>) -> Result<usize, Diagnostic> {
        let is_meant = |(_, entry): &(usize, &Entry)| {
            name.is_none_or(|name| {
                entry.name == name
                    || entry.sent_as.as_deref() == Some(name)
                    || entry.full_name() == name
            })
        };
        let names = Vec::from_iter(self.schemas.iter().map(|entry| entry.name.as_str()));
        match (
            &Vec::from_iter(self.schemas.iter().enumerate().filter(is_meant))[..],
            name,
        ) {
            ([(only, _)], _) => Ok(*only),
            (_, None) => Err(
                Diagnostic::plain(format!("the map holds {} schemas", names.len()))
                    .help(format!("choose one with --name: {}", names.join(", "))),
            ),
            ([], Some(name)) => Err(Diagnostic::plain(format!(
                "the map has no schema named `{name}`"
            ))
            .help(suggestion(name, &names))),
            (several, Some(name)) => {
                let full = Vec::from_iter(several.iter().map(|(_, entry)| entry.full_name()));
                let help = match &distinct(full)[..] {
                    [_] => {
                        "give each a name of its own in that file, and run `fix` again".to_owned()
                    }
                    full => format!("give one of these: {}", full.join(", ")),
                };
                Err(
                    Diagnostic::plain(format!("several schemas of the map are named `{name}`"))
                        .help(help),
                )
            }
        }
    }
}

/// Adds the value of each string in `value` that holds JSON, since a shape may call for it.
fn parse_strings(value: &Value, parsed: &mut Vec<Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| parse_strings(item, parsed)),
        Value::Object(entries) => entries
            .values()
            .for_each(|inner| parse_strings(inner, parsed)),
        Value::String(text) => parsed.extend(numbers::parse(text)),
        _ => {}
    }
}

impl Entry {
    fn full_name(&self) -> String {
        format!("{}#{}", self.file, self.name)
    }

    pub fn restore(&self, reply: &Value) -> Result<Value, Mismatch> {
        Converter::new(&self.definitions, &self.numbers, None).convert(&self.shape, reply, "")
    }

    pub fn reverse(&self, value: &Value) -> Result<Value, Mismatch> {
        reverse(
            &self.sent,
            &self.definitions,
            &self.shape,
            &self.numbers,
            value,
        )
    }
}

/// Where several branches of a union could hold `value`, `sent` decides.
pub fn reverse(
    sent: &Value,
    definitions: &[Shape],
    shape: &Shape,
    numbers: &Numbers,
    value: &Value,
) -> Result<Value, Mismatch> {
    let builder = Builder::new(sent);
    let allows = |branch: &str, value: &Value| {
        (sent.pointer(branch)).is_none_or(|branch| builder.allows(branch, value))
    };
    Converter::new(definitions, numbers, Some(&allows)).convert(shape, value, "")
}
