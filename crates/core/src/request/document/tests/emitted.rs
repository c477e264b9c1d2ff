//! Reads collected schemas, which are not part of the repository.
//!
//! `SCHEMAPROBE_DATA` names a folder that holds `data/emitted/`, `data/jsonschemabench/` and
//! `data/field-cases/`.

use std::path::Path;

use serde_json::Value;

use super::{Document, assert_standalone, read_files};

/// The name and text of each JSON or YAML file.
fn files(folder: &str) -> Vec<(String, String)> {
    let data = std::env::var_os("SCHEMAPROBE_DATA").expect("set SCHEMAPROBE_DATA");
    let entries = walkdir::WalkDir::new(Path::new(&data).join(folder)).into_iter();
    let files: Vec<_> = entries
        .map(|entry| entry.unwrap().path().display().to_string())
        .filter(|path| path.ends_with(".json") || path.ends_with(".yaml"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect();
    assert!(!files.is_empty(), "nothing in {folder}");
    files
}

fn read_all(folder: &str, files: &[(String, String)]) -> Vec<Document> {
    let (mut documents, mut refusals) = (Vec::new(), Vec::new());
    for (name, text) in files {
        match read_files(&[(name, text)]) {
            Ok(document) => documents.push(document),
            Err(refusal) => refusals.push(refusal.to_string()),
        }
    }
    assert!(refusals.is_empty(), "{refusals:#?}");
    let schemas = documents.iter().flat_map(|document| &document.schemas);
    schemas.clone().for_each(assert_standalone);
    println!(
        "{folder}: {} files, {} schemas",
        files.len(),
        schemas.count()
    );
    documents
}

#[test]
#[ignore = "needs SCHEMAPROBE_DATA"]
fn generator_output_is_read_alike_from_json_and_yaml() {
    let files = files("data/emitted");
    let documents = read_all("emitted", &files);
    let values = |wanted: &str| {
        let index = files.iter().position(|(name, _)| name == wanted).unwrap();
        Vec::from_iter(documents[index].schemas.iter().map(|found| &found.value))
    };
    for ((name, _), document) in files.iter().zip(&documents) {
        assert_eq!(values(name), values(&name.replace(".yaml", ".json")));
        assert_eq!(
            document.schemas[0].is_tool,
            name.contains("_tools"),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs SCHEMAPROBE_DATA"]
fn published_schemas_are_read_as_written() {
    let files = files("data/jsonschemabench");
    for ((name, text), document) in files.iter().zip(read_all("jsonschemabench", &files)) {
        let written: Value = serde_json::from_str(text).unwrap();
        assert!(document.schemas[0].value == written, "{name}");
    }
}

#[test]
#[ignore = "needs SCHEMAPROBE_DATA"]
fn the_schemas_of_field_cases_are_read() {
    let mut files = files("data/field-cases");
    for (_, text) in &mut files {
        *text = serde_json::from_str::<Value>(text).unwrap()["schema"].to_string();
    }
    read_all("field-cases", &files);
}
