//! The folder that a run writes to, held by one process at a time.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::exit::Stopped;
use crate::input::{Diagnostic, add_lines, cannot, replace_atomically};
use crate::runner::Event;
use crate::runner::journal::{self, Header, Writer};

const LOCK_FILE: &str = ".lock";
/// The journal holds the user's prompts.
const IGNORED: [&str; 2] = ["journal*.jsonl", LOCK_FILE];
const PREVIOUS_JOURNAL: &str = "journal.previous.jsonl";

pub struct Folder {
    path: PathBuf,
    /// The system lets go of it however the process ends.
    _lock: File,
}

impl Folder {
    /// Finds out that results could not be kept before they are paid for.
    pub fn claim(path: &Path) -> Result<Self, Stopped> {
        let unwritable = |error| Stopped::from(cannot("write to", path, error));
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::create(path.join(LOCK_FILE)))
            .map_err(unwritable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(Stopped::usage(format!(
                    "another run is writing to {}; wait for it, or give another --out",
                    path.display()
                )));
            }
            Err(TryLockError::Error(error)) => return Err(unwritable(error)),
            Ok(()) => {}
        }
        add_lines(&path.join(".gitignore"), &IGNORED).map_err(unwritable)?;
        Ok(Self {
            path: path.to_owned(),
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn new_journal(&self, header: &Header) -> Result<Writer<File>, Stopped> {
        Ok(self.replace_journal(|file| Writer::begin(file, header))?)
    }

    /// The last journal was paid for, so it is kept one run longer. It stays in place until `write`
    /// has ended, and may be read meanwhile.
    pub fn replace_journal<T>(
        &self,
        write: impl FnOnce(File) -> io::Result<T>,
    ) -> Result<T, Diagnostic> {
        let path = self.path.join(journal::FILE_NAME);
        let replaced = tempfile::Builder::new()
            .make_in(&self.path, |path| File::create_new(path))
            .and_then(|draft| {
                let written = write(draft.as_file().try_clone()?)?;
                // A merge that is repeated must not push out the journal that the first one kept.
                if path.exists() && !same_content(&path, draft.path())? {
                    fs::rename(&path, self.path.join(PREVIOUS_JOURNAL))?;
                }
                draft.persist(&path)?;
                Ok(written)
            });
        replaced.map_err(|error| cannot("write", &path, error))
    }

    /// Cuts the journal back to its whole lines, and goes on from there.
    pub fn continue_journal(&self, whole_bytes: u64) -> Result<Writer<File>, Stopped> {
        let path = self.path.join(journal::FILE_NAME);
        let continued = File::options()
            .write(true)
            .open(&path)
            .and_then(|file| file.set_len(whole_bytes))
            .and_then(|()| {
                let mut writer = Writer::after(File::options().append(true).open(&path)?);
                writer.append(&Event::Resumed {})?;
                Ok(writer)
            });
        continued.map_err(|error| cannot("write", &path, error).into())
    }

    pub fn replace(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf, Stopped> {
        let path = self.path.join(name);
        replace_file(&path, write)?;
        Ok(path)
    }
}

fn same_content(one: &Path, other: &Path) -> io::Result<bool> {
    let digest = |path| {
        io::Result::Ok(
            blake3::Hasher::new()
                .update_reader(File::open(path)?)?
                .finalize(),
        )
    };
    Ok(one.metadata()?.len() == other.metadata()?.len() && digest(one)? == digest(other)?)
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
