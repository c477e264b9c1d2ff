//! The pack in `specs/`, embedded at build time.

use std::sync::Arc;

use include_dir::{Dir, include_dir};

use crate::source::{Diagnostic, Source};

pub const NAME: &str = "builtin";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/specs");

/// The names that `builtin:NAME` takes.
pub fn spec_names() -> Vec<&'static str> {
    let mut names: Vec<_> = FILES
        .files()
        .filter_map(|file| file.path().to_str()?.strip_suffix(".yaml"))
        .collect();
    names.sort_unstable();
    names
}

pub fn read(path: &str) -> Result<Arc<Source>, Diagnostic> {
    let file = FILES.get_file(path).ok_or_else(|| {
        Diagnostic::plain(format!(
            "the built-in pack has no `{}`",
            path.trim_end_matches(".yaml")
        ))
        .help(format!("its specs are {}", spec_names().join(", ")))
    })?;
    Source::decode(&format!("{NAME}:{path}"), file.contents())
}
