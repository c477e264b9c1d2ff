//! Reads the file that a `schema_file` names, in any form that `check` reads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use schemaprobe_core::request::document::{self, Document};
use schemaprobe_core::source::{self, Diagnostic, Source, excerpt};
use serde_json::Value;

use super::document::{ReadSibling, Site};

/// `source` is the file at `path`. Those that it refers to are read as the spec's siblings too, so
/// a pack stays confined.
pub fn read_all(
    source: &Arc<Source>,
    path: &str,
    read_sibling: ReadSibling,
) -> Result<Document, Diagnostic> {
    let paths = RefCell::new(HashMap::from([(
        source.name().to_owned(),
        PathBuf::from(path),
    )]));
    let beside = |from: &Source, relative: &str| {
        let from = paths.borrow().get(from.name()).cloned().unwrap_or_default();
        let path = path_clean::clean(from.with_file_name(relative));
        let file = read_sibling(&path.to_string_lossy())?;
        paths.borrow_mut().insert(file.name().to_owned(), path);
        Ok(file)
    };
    document::read(source, &beside)
}

/// One schema, and where it stands. `FILE#NAME` picks one of several.
pub fn read_one(given: &str, read_sibling: ReadSibling) -> Result<(Value, Site), Diagnostic> {
    let (source, path, name) = match (read_sibling(given), given.rsplit_once('#')) {
        (Err(_), Some((path, name))) => (read_sibling(path)?, path, Some(name)),
        (source, _) => (source?, given, None),
    };
    let mut schemas = match read_all(&source, path, read_sibling) {
        Ok(document) => document.schemas,
        // `{}` is a schema here, and the validator has its own words for a broken one.
        Err(why) => {
            let is_bare = |value: &Value| name.is_none() && !document::is_wrapped(value);
            let bare = source::parse(&source).ok().filter(is_bare).ok_or(why)?;
            return Ok((bare, Site::root(&source)));
        }
    };
    let names = Vec::from_iter(schemas.iter().map(|found| found.name.as_str())).join(", ");
    schemas.retain(|found| name.is_none_or(|name| name == found.name));
    let Some(found) = schemas
        .pop()
        .filter(|last| schemas.iter().all(|other| other.value == last.value))
    else {
        let message = match name {
            Some(name) => format!("{path} does not hold one schema named `{name}`"),
            None => format!("{path} holds several schemas"),
        };
        return Err(Diagnostic::plain(message).help(format!(
            "write `{path}#NAME`; the names are: {}",
            excerpt(&names, 400)
        )));
    };
    let (source, pointer) = found.locate("");
    let site = Site {
        source: Arc::clone(source),
        pointer,
    };
    Ok((found.value, site))
}
