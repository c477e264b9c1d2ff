//! Changes a user's files without losing what they held.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::real_path;

/// Appends those of `lines` that the file lacks, and says whether there were any.
pub fn add_lines(path: &Path, lines: &[&str]) -> io::Result<bool> {
    let bytes = if path.exists() {
        fs::read(path)?
    } else {
        Vec::new()
    };
    let text = encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0;
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let missing = lines
        .iter()
        .filter(|wanted| !text.lines().any(|line| line.trim() == **wanted));
    let addition: String = missing.map(|line| format!("{line}{ending}")).collect();
    if !addition.is_empty() {
        let gap = if text.is_empty() || text.ends_with('\n') {
            ""
        } else {
            ending
        };
        write!(
            File::options().create(true).append(true).open(path)?,
            "{gap}{addition}"
        )?;
    }
    Ok(!addition.is_empty())
}

/// A reader sees the old file or the new one, whatever happens meanwhile. Permissions are kept.
pub fn replace_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    Staged::new(path, ".tmp", write)?.commit()
}

/// The whole new content of a file, on disk beside that file. Dropping it removes it.
pub struct Staged {
    draft: TempPath,
    path: PathBuf,
}

impl Staged {
    /// The name of the draft starts with `prefix`.
    pub fn new(
        path: &Path,
        prefix: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        let path = real_path(path);
        let folder = path.parent().unwrap_or(Path::new("."));
        // Made as any other file is, since a temporary file's permissions would hide it from a CI user.
        let mut draft = tempfile::Builder::new()
            .prefix(prefix)
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Ok(old) = path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        let mut buffered = BufWriter::new(draft.as_file_mut());
        write(&mut buffered)?;
        buffered.into_inner()?.sync_all()?;
        let draft = draft.into_temp_path();
        Ok(Self { draft, path })
    }

    pub fn commit(self) -> io::Result<()> {
        self.draft.persist(&self.path).map_err(|error| error.error)
    }
}
