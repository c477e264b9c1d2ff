//! Reads a user's file.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::source::{Diagnostic, MAX_FILE_BYTES, Source};

pub fn read_source(path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
    let mut bytes = Vec::new();
    // One byte past the limit is enough for `decode` to refuse the file.
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::plain(format!("cannot read {name}: {error}")))?;
    Source::decode(&name, &bytes)
}
