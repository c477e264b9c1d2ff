//! Reads files that are held in memory.

mod emitted;
mod openapi;
mod references;
mod refusals;
mod wrappers;

use std::collections::HashMap;

use serde_json::Value;

use super::{Document, Found, read};
use crate::schema::refs::Refs;
use crate::schema::walk::walk;
use crate::source::{Diagnostic, Source};

const NOT_A_SCHEMA: &str = "this file holds no JSON Schema";

/// Reads the first file; the others are its siblings.
fn read_files(files: &[(&str, &str)]) -> Result<Document, Diagnostic> {
    let by_name: HashMap<_, _> = files.iter().copied().collect();
    let open = |name: &str| match by_name.get(name) {
        Some(text) => Source::decode(name, text.as_bytes()),
        None => Err(Diagnostic::plain(format!("cannot read {name}"))),
    };
    read(&open(files[0].0)?, &|from, path| {
        let mut steps = Vec::from_iter(from.name().split('/'));
        steps.pop();
        for step in path.split('/') {
            match step {
                "." => {}
                ".." => _ = steps.pop(),
                _ => steps.push(step),
            }
        }
        open(&steps.join("/"))
    })
}

fn assert_standalone(found: &Found) {
    let refs = Refs::new(&found.value);
    walk(&found.value, &mut |pointer, keywords| {
        let resolves = !keywords.contains_key("$ref") || refs.follow(keywords).is_some();
        assert!(resolves, "{} dangles at {pointer}", found.name);
    });
}

fn read_value(file: &Value) -> Document {
    read_files(&[("file.json", &file.to_string())]).unwrap()
}

fn only(files: &[(&str, &str)]) -> Found {
    let [found] = read_files(files).unwrap().schemas.try_into().unwrap();
    assert_standalone(&found);
    found
}

fn located(found: &Found, pointer: &str) -> String {
    let (source, pointer) = found.locate(pointer);
    format!("{}#{pointer}", source.name())
}

fn broken(files: &[(&str, &str)]) -> String {
    match read_files(files) {
        Err(diagnostic) if diagnostic.message() != NOT_A_SCHEMA => diagnostic.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_example_in_the_docs_gives_the_schema_shown() {
    let page = include_str!("../../../../../../docs/formats.md");
    let (_, page) = page.split_once("\n### OpenAPI\n").unwrap();
    let block = |language| {
        page.split(language)
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
    };
    let document = read_files(&[("api.yaml", block("```yaml"))]).unwrap();
    let shown: Value = serde_json::from_str(block("```json")).unwrap();
    assert_eq!(document.schemas[0].value, shown);
}
