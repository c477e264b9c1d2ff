//! The folder that a run writes to, held by one process at a time.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use schemaprobe_core::source::Diagnostic;

use super::own_files::{self, OwnFile};
use super::{Stopped, add_lines, cannot, real_path, replace_atomically};

const LOCK_FILE: &str = ".lock";
/// Journals hold the user's prompts, and so does the draft of a report that a killed run leaves.
const IGNORED: [&str; 3] = ["journal*.jsonl", LOCK_FILE, "/.tmp??????"];

pub struct Folder {
    path: PathBuf,
    /// The system releases the lock however the process ends.
    _lock: File,
}

impl Folder {
    /// Locks the folder and writes to it at once, so that a folder which cannot hold the results is
    /// refused before any request is paid for.
    pub fn claim(path: &Path) -> Result<Self, Stopped> {
        let unwritable = |error| Stopped::from(cannot("write to", path, error));
        // The file is only locked, so one of the user's with the same name keeps its content.
        let lock = fs::create_dir_all(path)
            .and_then(|()| {
                (File::options().create(true).append(true).read(true)).open(path.join(LOCK_FILE))
            })
            .map_err(unwritable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(Stopped::usage(format!(
                    "another run is writing to {}; wait for it to end, or use another folder",
                    path.display()
                )));
            }
            Err(TryLockError::Error(error)) => return Err(unwritable(error)),
            Ok(()) => {}
        }
        add_lines(&path.join(".gitignore"), &IGNORED).map_err(unwritable)?;
        own_files::ignore_older(path).map_err(unwritable)?;
        Ok(Self {
            path: path.to_owned(),
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes one of our files, unless a file of the user's has its name by now.
    pub fn replace(
        &self,
        file: &OwnFile,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf, Stopped> {
        let path = self.path.join(file.name);
        file.check(&self.path).map_err(Stopped::System)?;
        (file.ignore(&self.path, ""))
            .map_err(|error| Stopped::System(cannot("write to", &self.path, error)))?;
        replace_file(&path, write)?;
        Ok(path)
    }
}

pub fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Stopped> {
    replace_atomically(path, write).map_err(|error| Stopped::System(cannot("write", path, error)))
}

pub fn make_folder_of(file: &Path) -> Result<(), Diagnostic> {
    let folder = file.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).map_err(|error| cannot("write to", folder, error))
}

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

/// Waits until no other command works in those of `folders` that exist. The system lets go of the locks
/// however the process ends.
pub fn lock(folders: &[&Path]) -> Result<Vec<File>, Diagnostic> {
    // Every run takes the locks in one order, so two runs cannot wait for each other.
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
