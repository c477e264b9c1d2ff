//! Finds and reads a team's schema files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Document;
use crate::input::{Diagnostic, MAX_FILE_BYTES, Source};
use crate::input::{files_under, read_from, read_source, real_path};

const STANDARD_INPUT: &str = "-";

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
            true => files_under(argument, &["json", "yaml", "yml"])
                .map(|files| Vec::from_iter(files.into_iter().filter(|path| !is_ours(path)))),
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

pub fn read_document(path: &Path) -> Result<(Arc<Source>, Document), Diagnostic> {
    if path.is_dir() {
        let folder = Diagnostic::plain(format!("{} is a folder", path.display()));
        return Err(folder.help("name one of its files"));
    }
    let source = match path == Path::new(STANDARD_INPUT) {
        true => read_from(MAX_FILE_BYTES, "<stdin>", Ok(std::io::stdin()))?,
        false => read_source(&path_clean::clean(path))?,
    };
    let read_sibling = |from: &Source, relative: &str| {
        let folder = Path::new(from.name()).parent().unwrap_or(Path::new(""));
        read_source(&path_clean::clean(folder.join(relative)))
    };
    let document = super::read(&source, &read_sibling)?;
    Ok((source, document))
}
