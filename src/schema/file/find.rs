//! Finds and reads a team's schema files.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Document, is_lines, is_wrapped};
use crate::input::{Diagnostic, MAX_FILE_BYTES, Source, json};
use crate::input::{files_under, read_from, read_source, read_source_within, real_path};

const STANDARD_INPUT: &str = "-";
/// Providers take batch files of up to 200 or 256 MB.
const MAX_BATCH_BYTES: usize = 256 << 20;

/// The files that `arguments` name, each once, or why an argument names none. Inside folders, the
/// files in `ours` are passed over.
pub fn find_schemas(arguments: &[PathBuf], ours: &[&Path]) -> Vec<(PathBuf, Option<Diagnostic>)> {
    let is_ours = |path: &PathBuf| {
        ours.iter()
            .any(|own| own.file_name() == path.file_name() && real_path(own) == real_path(path))
    };
    let mut found = Vec::new();
    for argument in arguments {
        let files = match argument.is_dir() {
            true => files_under(argument, &["json", "yaml", "yml", "jsonl"]).map(|files| {
                let is_meant = |path: &PathBuf| {
                    !is_ours(path) && (!is_lines(path) || opens_with_a_schema(path))
                };
                Vec::from_iter(files.into_iter().filter(is_meant))
            }),
            false => Ok(vec![argument.clone()]),
        };
        match files {
            Ok(files) if files.is_empty() => {
                let empty =
                    Diagnostic::plain(format!("no schemas were found in {}", argument.display()));
                found.push((
                    argument.clone(),
                    Some(empty.help("schema files end in .json, .yaml or .yml")),
                ));
            }
            Ok(files) => found.extend(files.into_iter().map(|path| (path, None))),
            Err(why) => found.push((argument.clone(), Some(why))),
        }
    }
    let mut seen = HashSet::new();
    found.retain(|(path, _)| seen.insert(path_clean::clean(path)));
    found
}

/// Most JSON Lines in a project are data or logs.
fn opens_with_a_schema(path: &Path) -> bool {
    let opened = File::open(path).map(|file| BufReader::new(file.take(MAX_FILE_BYTES as u64)));
    let first = opened.ok().and_then(|file| {
        file.lines()
            .map_while(Result::ok)
            .find(|line| !line.trim().is_empty())
    });
    let row = first.and_then(|line| json::parse(line.trim_start_matches('\u{feff}')).ok());
    row.is_some_and(|row| is_wrapped(&row))
}

pub fn read_document(path: &Path) -> Result<Document, Diagnostic> {
    document_of(&read_schema_source(path)?)
}

pub fn read_schema_source(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    if path.is_dir() {
        let folder = Diagnostic::plain(format!("{} is a folder", path.display()));
        return Err(folder.help("name one of its files"));
    }
    match path == Path::new(STANDARD_INPUT) {
        true => read_from(MAX_FILE_BYTES, "<stdin>", Ok(std::io::stdin())),
        false if is_lines(path) => read_source_within(MAX_BATCH_BYTES, &path_clean::clean(path)),
        false => read_source(&path_clean::clean(path)),
    }
}

/// It reads the files that `source` refers to.
pub fn document_of(source: &Arc<Source>) -> Result<Document, Diagnostic> {
    let read_sibling = |from: &Source, relative: &str| {
        let folder = Path::new(from.name()).parent().unwrap_or(Path::new(""));
        read_source(&path_clean::clean(folder.join(relative)))
    };
    super::read(source, &read_sibling)
}
