//! The pack in `specs/`, embedded at build time.

use include_dir::{Dir, DirEntry, include_dir};

use super::contents::Contents;
pub use crate::spec::config::packs::BUILTIN as NAME;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/specs");

pub(super) fn contents() -> Contents {
    let mut contents = Contents::default();
    let mut entries = Vec::from_iter(FILES.entries());
    while let Some(entry) = entries.pop() {
        match entry {
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) => {
                let path = file.path().to_string_lossy().into_owned();
                contents.insert(path, file.contents().to_vec());
            }
        }
    }
    contents
}
