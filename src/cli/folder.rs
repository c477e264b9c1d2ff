//! The folder that a run writes to, held by one process at a time.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::exit::Stopped;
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
        let unwritable =
            |error| Stopped::usage(format!("cannot write to {}: {error}", path.display()));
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

    /// The last journal is kept one run longer, in case `--resume` was meant.
    pub fn new_journal(&self, header: &Header) -> Result<Writer<File>, Stopped> {
        let path = self.path.join(journal::FILE_NAME);
        let begun = tempfile::Builder::new()
            .make_in(&self.path, |path| File::create_new(path))
            .and_then(|draft| {
                let writer = Writer::begin(draft.as_file().try_clone()?, header)?;
                if path.exists() {
                    fs::rename(&path, self.path.join(PREVIOUS_JOURNAL))?;
                }
                draft.persist(&path)?;
                Ok(writer)
            });
        begun.map_err(|error| Stopped::usage(format!("cannot write {}: {error}", path.display())))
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
        continued
            .map_err(|error| Stopped::usage(format!("cannot write {}: {error}", path.display())))
    }

    pub fn replace(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<PathBuf, Stopped> {
        let path = self.path.join(name);
        replace_atomically(&path, write)
            .map_err(|error| Stopped::system(format!("write {}", path.display()), error))?;
        Ok(path)
    }
}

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

/// A reader sees the old file or the new one, whatever happens meanwhile.
pub fn replace_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or(path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    // Made as any other file is, since a temporary file's permissions would hide it from a CI user.
    let mut draft =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    let mut buffered = BufWriter::new(draft.as_file_mut());
    write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    draft.persist(&path).map(drop).map_err(|error| error.error)
}
