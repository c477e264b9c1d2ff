//! Finds and reads a team's schema files.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Document, Found, is_lines, is_wrapped};
use crate::input::{Diagnostic, MAX_FILE_BYTES, Source, json};
use crate::input::{files_under, read_from, read_source, read_source_within, real_path};

const STANDARD_INPUT: &str = "-";
/// Providers take batch files of up to 200 or 256 MB.
const MAX_BATCH_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct SchemaFile {
    /// For a schema that was exported from code, the name that it would be written under.
    pub path: PathBuf,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    /// It is read when it is needed.
    OnDisk,
    Exported(Arc<Source>),
    Unreadable(Diagnostic),
}

impl SchemaFile {
    pub fn source(&self) -> Result<Arc<Source>, Diagnostic> {
        match &self.content {
            Content::OnDisk => read_schema_source(&self.path),
            Content::Exported(source) => Ok(Arc::clone(source)),
            Content::Unreadable(why) => Err(why.clone()),
        }
    }

    pub fn read(&self) -> Result<Document, Diagnostic> {
        document_of(&self.source()?)
    }
}

/// The schemas of all `files`, with the first file. A schema that several requests send comes once.
pub fn read_all(files: &[SchemaFile]) -> Result<(Arc<Source>, Vec<Found>), Diagnostic> {
    let documents = files
        .iter()
        .map(SchemaFile::read)
        .collect::<Result<Vec<_>, _>>()?;
    let first = documents.first().map(|first| Arc::clone(&first.source));
    let first = first.ok_or_else(|| Diagnostic::plain("no schemas were found"))?;
    let mut seen = HashSet::new();
    let all = documents.into_iter().flat_map(|document| document.schemas);
    let distinct = all.filter(|own| seen.insert((own.name.clone(), own.value.to_string())));
    Ok((first, distinct.collect()))
}

/// The files that `arguments` name, each once, or why an argument names none. Inside folders, the
/// files in `ours` are passed over.
pub fn find_schemas(arguments: &[PathBuf], ours: &[&Path]) -> Vec<SchemaFile> {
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
        let why = match files {
            Ok(files) if files.is_empty() => {
                Diagnostic::plain(format!("no schemas were found in {}", argument.display()))
                    .help("schema files end in .json, .jsonl, .yaml or .yml; for schemas in code, use --python or --node")
            }
            Ok(files) => {
                found.extend(files.into_iter().map(|path| SchemaFile { path, content: Content::OnDisk }));
                continue;
            }
            Err(why) => why,
        };
        found.push(SchemaFile {
            path: argument.clone(),
            content: Content::Unreadable(why),
        });
    }
    let mut seen = HashSet::new();
    found.retain(|file| seen.insert(path_clean::clean(&file.path)));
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

fn read_schema_source(path: &Path) -> Result<Arc<Source>, Diagnostic> {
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
    super::read(source, &read_sibling).map_err(|why| as_code(source.name()).unwrap_or(why))
}

/// What to run, if the file that could not be read is named like code.
fn as_code(name: &str) -> Option<Diagnostic> {
    let flag = match Path::new(name).extension()?.to_str()? {
        "py" => "--python",
        "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => "--node",
        _ => return None,
    };
    let code = Diagnostic::plain(format!(
        "{name} is code, and is run only if you ask for that"
    ));
    Some(code.help(format!(
        "write `{flag} {name}` to import it; or, to see what your SDK sends, run `schemaprobe capture --out requests.jsonl -- YOUR_TESTS`"
    )))
}
