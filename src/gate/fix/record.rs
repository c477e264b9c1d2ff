//! The record of the files that `fix` wrote in a folder, by which it tells them from the user's own.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use schemaprobe_core::source::{self, Diagnostic, Source, json, typed};
use serde::{Deserialize, Serialize};

use crate::input::{read_source, resolved};

/// The file is hidden and has no ending, so that no search of a folder takes it for a schema.
pub const FILE_NAME: &str = ".schemaprobe-fix";
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u64,
    /// By their paths from the record's folder.
    pub files: BTreeMap<String, Written>,
}

#[derive(Serialize, Deserialize)]
pub struct Written {
    /// The path from the record's folder. A file of `--emit` has no input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    pub hash: String,
}

impl Default for Record {
    fn default() -> Self {
        Self {
            format: FORMAT,
            files: BTreeMap::new(),
        }
    }
}

impl Record {
    pub fn load(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let value = source::parse(source)?;
        if value["format"].as_u64() > Some(FORMAT) {
            return Err(Diagnostic::at(
                source,
                "/format",
                "a newer schemaprobe wrote this file",
            ));
        }
        let record: Self = typed::from_value(source, "", &value)?;
        // `--prune` removes the files that a record names.
        let is_inside = |name: &&String| {
            (Path::new(name).components()).all(|step| matches!(step, Component::Normal(_)))
        };
        match record.files.keys().find(|name| !is_inside(name)) {
            Some(name) => {
                let at = json::pointer("/files", name);
                Err(Diagnostic::at(
                    source,
                    &at,
                    "this file is outside the record's folder",
                ))
            }
            None => Ok(record),
        }
    }

    pub fn text(&self) -> String {
        json::for_terminal(&serde_json::json!(self)) + "\n"
    }
}

/// The name of each result in `folder`, by the resolved path of its input.
pub fn results_by_input(folder: &Path) -> BTreeMap<PathBuf, PathBuf> {
    // A record that cannot be read is reported when the files are about to be written.
    let record = read_source(&folder.join(FILE_NAME)).and_then(|source| Record::load(&source));
    let files = record.unwrap_or_default().files.into_iter();
    let start = resolved(folder);
    let named =
        files.filter_map(|(name, own)| Some((resolved(&start.join(own.input?)), name.into())));
    named.collect()
}

/// Git may change the ends of lines, so the hash leaves them out.
pub fn hash(content: &[u8]) -> String {
    let mut hasher = blake3::Hasher::new();
    for line in content.split_inclusive(|byte| *byte == b'\n') {
        let bare = (line.strip_suffix(b"\r\n")).or_else(|| line.strip_suffix(b"\n"));
        hasher.update(bare.unwrap_or(line)).update(b"\n");
    }
    format!("blake3:{}", hasher.finalize())
}
