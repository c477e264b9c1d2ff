//! Turns a file that a team has on disk into standalone schemas.

mod bundle;
mod dialect;
mod find;
mod reach;
mod request;
mod resolver;
mod shape;
#[cfg(test)]
mod tests;
mod wrapper;
mod write;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use typed_arena::Arena;

use crate::input::{self, Diagnostic, Source};
use crate::schema::SchemaError;
use dialect::Dialect;
pub use dialect::fold_exclusive_flags;
pub use find::{Content, SchemaFile, document_of, find_schemas, read_all};
pub use request::{Head, Owner, Request, body_of};
use resolver::Resolver;
use wrapper::{Entry, Role};
pub use write::{Replacement, rewritten};

/// Reads the file at a relative path, as seen from the file that refers to it. One file must come
/// back under one name, however the path is spelled.
pub type ReadSibling<'a> = &'a dyn Fn(&Source, &str) -> Result<Arc<Source>, Diagnostic>;

#[derive(Debug)]
pub struct Document {
    pub source: Arc<Source>,
    /// Never empty.
    pub schemas: Vec<Found>,
    /// One, or more in a batch file.
    pub requests: Vec<Request>,
}

#[derive(Debug)]
pub struct Found {
    /// The name of the tool, format or component; else the title; else the file's stem.
    pub name: String,
    /// Every `$ref` resolves inside it.
    pub value: Value,
    /// `None` if the wrapper leaves it to the provider. A bare schema is strict, and an MCP tool is not.
    pub strict: Option<bool>,
    pub is_tool: bool,
    pub head: Option<Head>,
    /// Its index among the document's requests.
    pub request: usize,
    /// The schema as written, if it stands in one of Gemini's OpenAPI-style fields.
    pub typed: Option<Value>,
    /// Parts of it come from other files.
    pub is_bundled: bool,
    dialect: Dialect,
    root: Origin,
    /// Where the parts that bundling moved came from, by their pointer in `value`.
    moved: HashMap<String, Origin>,
}

/// A value in a file.
#[derive(Clone, Debug)]
struct Origin {
    source: Arc<Source>,
    pointer: String,
}

impl Found {
    /// The file, and the pointer in it, that a part of `value` was read from.
    pub fn locate(&self, pointer_in_value: &str) -> (&Arc<Source>, String) {
        let mut head = pointer_in_value;
        let origin = loop {
            match (self.moved.get(head), head.rsplit_once('/')) {
                (Some(origin), _) => break origin,
                (None, Some((parent, _))) => head = parent,
                (None, None) => break &self.root,
            }
        };
        let rest = &pointer_in_value[head.len()..];
        (&origin.source, format!("{}{rest}", origin.pointer))
    }

    /// `error`, at the place that it is about.
    pub fn mistake(&self, error: SchemaError) -> Diagnostic {
        let (source, pointer) = self.locate(&error.pointer);
        Diagnostic::at(source, &pointer, error.message)
    }

    /// The name of each file that a part of it was read from, at least once.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        (self.moved.values().chain([&self.root])).map(|origin| origin.source.name())
    }

    /// Another schema, as it would be found in this one's place.
    pub fn holding(&self, value: Value) -> Self {
        Self {
            name: self.name.clone(),
            typed: self.typed.as_ref().map(|_| self.dialect.written(&value)),
            value,
            head: self.head.clone(),
            root: self.root.clone(),
            moved: HashMap::new(),
            ..*self
        }
    }

    /// As [`Self::locate`], for a part of `typed`, where nothing has moved.
    pub fn locate_as_written(&self, pointer: &str) -> (&Arc<Source>, String) {
        (&self.root.source, format!("{}{pointer}", self.root.pointer))
    }
}

/// Every schema of a file, or its first mistake.
pub fn read(source: &Arc<Source>, read_sibling: ReadSibling) -> Result<Document, Diagnostic> {
    let is_lines = is_lines(Path::new(source.name()));
    let (source, mut file) = match is_lines {
        true => distinct_lines(source)?,
        false => (Arc::clone(source), input::parse(source)?),
    };
    let source = &source;
    let bodies = request::bodies(&file, is_lines);
    for body in &bodies {
        wrapper::unquote(&mut file, body, source)?;
    }
    let (mut entries, mut requests) = (Vec::new(), Vec::new());
    for (at, body) in bodies.iter().filter_map(|at| Some((at, file.pointer(at)?))) {
        let own = wrapper::entries(body);
        if !own.is_empty() {
            entries.extend(own.into_iter().map(|entry| (requests.len(), at, entry)));
            requests.push(Request::of(at, body));
        }
    }
    if entries.is_empty() {
        return Err(no_schema(source));
    }

    let siblings = Arena::new();
    let mut resolver = Resolver::new(source, &file, &siblings, read_sibling);
    let mut copied = 0;
    let mut schemas = Vec::with_capacity(entries.len());
    let mut as_written = Vec::new();
    for (request, body, mut entry) in entries {
        entry.pointer.insert_str(0, body);
        let root = resolver.root(&entry);
        let dialect = Dialect::of(&entry);
        let is_typed = entry.is_in_typed_field(dialect == Dialect::Gemini);
        let reach = reach::trace(&mut resolver, root, dialect)?;
        let (value, moved) = if reach.is_local && dialect == Dialect::JsonSchema {
            as_written.push(schemas.len());
            Default::default()
        } else {
            bundle::bundle(&resolver, &reach, dialect, &mut copied)?
        };
        schemas.push(Found {
            name: name(&entry, source),
            value,
            strict: entry.strict,
            is_tool: entry.role == Role::Tool,
            head: (entry.wrapper.as_ref())
                .map(|(at, wrapper)| Head::of(format!("{body}{at}"), wrapper)),
            request,
            typed: is_typed.then(|| entry.schema.clone()),
            is_bundled: !reach.is_local,
            dialect,
            root: Origin {
                source: Arc::clone(source),
                pointer: entry.pointer,
            },
            moved,
        });
    }
    // Most schemas need no change, and moving them out of the file saves a copy.
    for index in as_written {
        let found = &mut schemas[index];
        let written = file.pointer_mut(&found.root.pointer);
        found.value = written.map(Value::take).unwrap_or_default();
    }
    Ok(Document {
        source: Arc::clone(source),
        schemas,
        requests,
    })
}

/// Whether the file has its schemas inside something else.
pub fn is_wrapped(file: &Value) -> bool {
    let entries = wrapper::entries(request::body_of(file).1);
    entries.iter().any(|entry| !entry.pointer.is_empty())
}

pub fn is_lines(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("jsonl") || ending.eq_ignore_ascii_case("ndjson")
}

/// A batch repeats its schemas on every line, and a few such lines stand for all.
fn distinct_lines(source: &Arc<Source>) -> Result<(Arc<Source>, Value), Diagnostic> {
    const MOST_ALIKE: u32 = 3;
    let mut seen = HashMap::new();
    input::json_lines::keeping(source, |line| {
        likeness(line).is_some_and(|digest| {
            let alike = seen.entry(digest).or_insert(0);
            *alike += 1;
            // A captured conversation repeats them in each turn, which tells nothing new.
            *alike == 1 || (*alike <= MOST_ALIKE && line.get("protocol").is_none())
        })
    })
}

/// The same for lines with the same schemas and names. `None` for a line with no schema.
fn likeness(line: &Value) -> Option<blake3::Hash> {
    let body = request::body_of(line).1;
    let (entries, request) = (wrapper::entries(body), Request::of("", body));
    let whole = |entry: &Entry| {
        (entry.wrapper.as_ref())
            .map_or(entry.schema, |(_, whole)| whole)
            .to_string()
    };
    let schemas = String::from_iter(entries.iter().map(whole));
    (!entries.is_empty()).then(|| blake3::hash(format!("{schemas}{request:?}").as_bytes()))
}

fn name(entry: &Entry, source: &Source) -> String {
    let title = || entry.schema.get("title")?.as_str();
    let given = source
        .exported_name()
        .or(entry.name)
        .or_else(title)
        .filter(|name| !name.is_empty());
    given.unwrap_or_else(|| stem(source)).to_owned()
}

fn stem(source: &Source) -> &str {
    let stem = Path::new(source.name()).file_stem();
    stem.and_then(|stem| stem.to_str()).unwrap_or(source.name())
}

fn no_schema(source: &Arc<Source>) -> Diagnostic {
    if let Some(name) = source.exported_name() {
        return Diagnostic::at(source, "", format!("{name} allows any value"))
            .help("give it a type");
    }
    Diagnostic::spanning(source, 0..0, "this file holds no JSON Schema").help(
        "give a schema with `type`, `properties` or `$schema`, a response format, \
         tools that take parameters, or an OpenAPI file with `components.schemas`",
    )
}
