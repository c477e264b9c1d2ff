//! Where `fix` writes, and how it replaces a set of files as one.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::record::hash;
use crate::cli::exit::Stopped;
use crate::cli::folder::make_folder_of;
use crate::cli::print::warn;
use crate::input::{Diagnostic, Staged, cannot, real_path, replace_atomically};

/// A path by which two names of one file can be told to be the same, even if it is not there yet.
pub fn resolved(path: &Path) -> PathBuf {
    let path = path_clean::clean(
        std::path::absolute(Path::new(".").join(path)).unwrap_or(path.to_owned()),
    );
    let existing = path
        .ancestors()
        .find(|start| start.exists())
        .unwrap_or(&path);
    real_path(existing).join(path.strip_prefix(existing).unwrap_or(Path::new("")))
}

/// The name of `file` under the output folder: its path from the nearest of `roots` that holds it.
pub fn relative_name(file: &Path, roots: &[PathBuf]) -> PathBuf {
    let file = path_clean::clean(file);
    let within =
        roots
            .iter()
            .map(path_clean::clean)
            .filter_map(|root| match root == Path::new(".") {
                true => file
                    .is_relative()
                    .then_some(&*file)
                    .filter(|file| !file.starts_with("..")),
                false => file.strip_prefix(root).ok(),
            });
    let nearest = within
        .filter(|rest| !rest.as_os_str().is_empty())
        .min_by_key(|rest| rest.components().count());
    nearest
        .or(file.file_name().map(Path::new))
        .unwrap_or(&file)
        .to_owned()
}

/// Refuses to write over what was read, or two things to one place.
pub fn check_places(
    outputs: &[PathBuf],
    is_read: impl Fn(&Path) -> bool,
) -> Result<(), Diagnostic> {
    let mut taken = HashSet::new();
    for path in outputs {
        let (message, help) = if is_read(path) {
            (
                "is one of the files to read, and `fix` never overwrites those",
                "give --write or --map another place",
            )
        } else if !taken.insert(resolved(path)) {
            (
                "would be written twice",
                "give the folder that holds both inputs, or rename one of them",
            )
        } else {
            continue;
        };
        return Err(Diagnostic::plain(format!("{} {message}", path.display())).help(help));
    }
    Ok(())
}

/// What stands where `fix` would write.
pub enum OnDisk {
    Nothing,
    File(Vec<u8>),
    BrokenLink,
}

impl OnDisk {
    pub fn at(path: &Path) -> Result<Self, Diagnostic> {
        match path.metadata() {
            Ok(found) if !found.is_file() => Err(cannot("write", path, "it is not a regular file")),
            Ok(_) => (fs::read(path).map(Self::File)).map_err(|error| cannot("read", path, error)),
            Err(_) if path.is_symlink() => Ok(Self::BrokenLink),
            Err(_) => Ok(Self::Nothing),
        }
    }
}

/// A file to replace, or with no `new` text to remove.
pub struct Edit {
    pub path: PathBuf,
    pub old: OnDisk,
    pub new: Option<String>,
}

impl Edit {
    /// `None` if the file holds `text` already.
    pub fn replacing(path: &Path, old: OnDisk, text: String) -> Option<Self> {
        let is_current = matches!(&old, OnDisk::File(old) if hash(old) == hash(text.as_bytes()));
        (!is_current).then(|| Self {
            path: path.to_owned(),
            old,
            new: Some(text),
        })
    }

    fn stage(&self) -> Result<Option<Staged>, Stopped> {
        let Some(text) = &self.new else {
            return Ok(None);
        };
        make_folder_of(&self.path)?;
        let staged = Staged::new(&self.path, |out| out.write_all(text.as_bytes()));
        staged
            .map(Some)
            .map_err(|error| Stopped::System(cannot("write", &self.path, error)))
    }

    fn undo(&self) -> io::Result<()> {
        match &self.old {
            OnDisk::File(old) => replace_atomically(&self.path, |out| out.write_all(old)),
            _ => fs::remove_file(&self.path),
        }
    }
}

/// Makes all of `edits` or none. Every new text is whole on disk before the first file is replaced.
pub fn apply(edits: &[Edit]) -> Result<(), Stopped> {
    let staged = edits
        .iter()
        .map(Edit::stage)
        .collect::<Result<Vec<_>, _>>()?;
    for (index, (edit, staged)) in edits.iter().zip(staged).enumerate() {
        if let Err(error) = staged.map_or_else(|| fs::remove_file(&edit.path), Staged::commit) {
            for done in &edits[..index] {
                if let Err(error) = done.undo() {
                    warn(cannot("put back", &done.path, error).message());
                }
            }
            return Err(Stopped::System(cannot("write", &edit.path, error)));
        }
    }
    Ok(())
}

/// Waits until no other `fix` works in those of `folders` that exist. The system lets go of the locks
/// however the process ends.
pub fn lock(folders: &[&Path]) -> Result<Vec<File>, Diagnostic> {
    // Every run takes them in one order, so two runs cannot wait for each other.
    let folders = BTreeSet::from_iter(folders.iter().map(|folder| resolved(folder)));
    let held = |folder: &PathBuf| {
        let locked = lockable(folder).and_then(|file| file.lock().map(|()| file));
        locked.map_err(|error| cannot("lock", folder, error))
    };
    folders
        .iter()
        .filter(|folder| folder.is_dir())
        .map(held)
        .collect()
}

/// Locking the folder itself leaves no file behind in the user's project.
#[cfg(unix)]
fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows locks only files.
#[cfg(not(unix))]
fn lockable(folder: &Path) -> io::Result<File> {
    let name = blake3::hash(folder.as_os_str().as_encoded_bytes());
    File::create(std::env::temp_dir().join(format!("schemaprobe-{name}.lock")))
}
