//! Reads and decodes a user's files, and lists them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use super::{Diagnostic, Source};

/// The largest file of a user's that is read. Callers need read no more than one byte past it.
pub const MAX_FILE_BYTES: usize = 16 << 20;

impl Source {
    /// Reads UTF-8, or UTF-16 with a byte-order mark. `name` is what diagnostics call the file.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Self>, Diagnostic> {
        Self::decode_within(MAX_FILE_BYTES, name, bytes.to_vec())
    }

    fn decode_within(limit: usize, name: &str, bytes: Vec<u8>) -> Result<Arc<Self>, Diagnostic> {
        if bytes.len() > limit {
            let message = format!("{name} is larger than the limit of {} MiB", limit >> 20);
            return Err(Diagnostic::plain(message).help("split it into smaller files"));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = match text {
            // A boundaries file can take megabytes, which a copy would double.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes).expect("the decoder borrows only UTF-8")
            }
            changed => changed.into_owned(),
        };
        let source = Self::new(name, text, Vec::new());
        let flaw = if malformed { '\u{fffd}' } else { '\0' };
        match source.text().find(flaw) {
            // No source line is shown: nothing has yet looked for secrets in it.
            Some(offset) => {
                let (line, column) = source.position(offset);
                let message = format!("{name}:{line}:{column}: the file is not UTF-8 text");
                Err(Diagnostic::plain(message).help("save it as UTF-8"))
            }
            None => Ok(source),
        }
    }
}

pub fn read_source(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    read_source_within(MAX_FILE_BYTES, path)
}

pub fn read_source_within(limit: usize, path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
    read_from(limit, &name, File::open(path))
}

pub fn read_from(
    limit: usize,
    name: &str,
    opened: io::Result<impl Read>,
) -> Result<Arc<Source>, Diagnostic> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough for `decode` to refuse the file.
    opened
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::plain(format!("cannot read {name}: {error}")))?;
    Source::decode_within(limit, name, bytes)
}

/// The files with one of these endings, at any depth and in order of name, but for hidden ones.
pub fn files_under(folder: &Path, endings: &[&str]) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut found = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_visible)
    {
        let entry = entry.map_err(|error| Diagnostic::plain(error.to_string()))?;
        let ending = entry.path().extension().unwrap_or_default();
        if entry.file_type().is_file()
            && endings
                .iter()
                .any(|wanted| ending.eq_ignore_ascii_case(wanted))
        {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

pub fn is_visible(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

pub fn cannot(action: &str, path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::plain(format!("cannot {action} {}: {error}", path.display()))
}

/// The same for every path to one file. A path that leads nowhere stays as it is.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
