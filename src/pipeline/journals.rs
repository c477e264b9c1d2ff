//! The journals of one folder: which of them a new run may replace, and which `--resume` goes on with.
//!
//! `journal.jsonl` belongs to the last run. When another run begins, an unfinished journal moves to
//! `journal.RUN_ID.jsonl` and stays until its run is finished. Of the other journals one is kept, as
//! `journal.previous.jsonl`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use schemaprobe_core::source::Diagnostic;

use crate::input::own_files::{self, JOURNAL, PREVIOUS_JOURNAL};
use crate::input::{Folder, cannot};
use crate::runner::Event;
use crate::runner::journal::{Attempt, Header, Reader, Worth, Writer};

/// What the user should hear about an unfinished journal.
pub enum Notice<'a> {
    /// The last run is unfinished, and its journal has moved to this path.
    SetAside(&'a Path),
    /// A run begins anew, although an earlier attempt of it could be resumed.
    NotResumed,
}

pub struct Journals<'a> {
    notify: fn(Notice),
    folder: &'a Path,
    current: PathBuf,
    previous: PathBuf,
}

impl<'a> Journals<'a> {
    /// Only the process that holds a folder may move its journals.
    pub fn of(folder: &'a Folder, notify: fn(Notice)) -> Self {
        let folder = folder.path();
        Self {
            notify,
            folder,
            current: folder.join(JOURNAL.name),
            previous: folder.join(PREVIOUS_JOURNAL.name),
        }
    }

    pub fn begin(&self, header: &Header) -> Result<Writer<File>, Diagnostic> {
        let writer = self.replace(|file| Writer::begin(file, header))?;
        if self.unfinished(&header.run_id()).exists() {
            (self.notify)(Notice::NotResumed);
        }
        Ok(writer)
    }

    /// The last journal stays in place until `write` has ended, and may be read meanwhile.
    pub fn replace<T>(&self, write: impl FnOnce(File) -> io::Result<T>) -> Result<T, Diagnostic> {
        own_files::check(self.folder, &own_files::JOURNALS)?;
        let replaced = tempfile::Builder::new()
            .make_in(self.folder, |path| File::create_new(path))
            .and_then(|draft| {
                let written = write(draft.as_file().try_clone()?)?;
                // A merge that is repeated must not push out the journal that the first one kept.
                if self.current.exists() && !same_content(&self.current, draft.path())? {
                    self.set_current_aside()?;
                }
                draft.persist(&self.current)?;
                Ok(written)
            });
        replaced.map_err(|error| cannot("write", &self.current, error))
    }

    /// Makes the best attempt of the run `wanted` the current journal. Moves nothing if there is none.
    pub fn bring_back(&self, wanted: &Header) -> Result<(), Diagnostic> {
        let (run_id, kept) = (wanted.run_id(), self.unfinished(&wanted.run_id()));
        let holds_run = |path| Reader::open(path).is_ok_and(|it| it.header.run_id() == run_id);
        let is_current = holds_run(&self.current);
        let moves = || {
            if !kept.exists() && !is_current && holds_run(&self.previous) {
                fs::rename(&self.previous, &kept)?;
            }
            if !kept.exists() {
                return Ok(());
            }
            if is_current && attempt_in(&self.current).is_some_and(|own| supersedes(&own, &kept)) {
                return fs::remove_file(&kept);
            }
            if self.current.exists() {
                self.set_current_aside()?;
            }
            fs::rename(&kept, &self.current)
        };
        own_files::check(self.folder, &own_files::JOURNALS)?;
        moves().map_err(|error| cannot("write", &self.current, error))
    }

    /// Cuts the current journal back to its whole lines, and goes on from there.
    pub fn continue_after(&self, whole_bytes: u64) -> Result<Writer<File>, Diagnostic> {
        let continued = File::options()
            .write(true)
            .open(&self.current)
            .and_then(|file| file.set_len(whole_bytes))
            .and_then(|()| {
                let mut writer = Writer::after(File::options().append(true).open(&self.current)?);
                writer.append(&Event::Resumed {})?;
                Ok(writer)
            });
        continued.map_err(|error| cannot("write", &self.current, error))
    }

    fn unfinished(&self, run_id: &str) -> PathBuf {
        self.folder.join(format!("journal.{run_id}.jsonl"))
    }

    /// Earlier releases kept an unfinished journal as the previous one. This moves such a journal
    /// to the name of its run, and gives the attempt that is left as the previous one.
    fn migrate_previous(&self) -> io::Result<Option<Attempt>> {
        let mut previous = attempt_in(&self.previous);
        let is_only_attempt =
            |old: &mut Attempt| old.is_worth_resuming() && !self.unfinished(&old.run_id).exists();
        if let Some(old) = previous.take_if(is_only_attempt) {
            fs::rename(&self.previous, self.unfinished(&old.run_id))?;
        }
        Ok(previous)
    }

    /// The current journal stays where it is, to be replaced, only if a better one is kept.
    fn set_current_aside(&self) -> io::Result<()> {
        let previous = self.migrate_previous()?;
        let current = attempt_in(&self.current);
        if let Some(current) = &current {
            let kept = self.unfinished(&current.run_id);
            if kept.exists() && supersedes(current, &kept) {
                fs::remove_file(&kept)?;
            }
            if current.is_worth_resuming() && !kept.exists() {
                fs::rename(&self.current, &kept)?;
                (self.notify)(Notice::SetAside(&kept));
                return Ok(());
            }
        }
        // A journal that cannot be read may be that of a newer release, and paid for.
        let worth = current.map_or(Worth::Paid, |current| current.worth);
        if previous.is_none_or(|previous| worth >= previous.worth) {
            fs::rename(&self.current, &self.previous)?;
        }
        Ok(())
    }
}

/// The journals in `folder` whose headers can be read, with their paths. The last run's comes
/// first, and the others follow from the newest to the oldest.
pub fn all_in(folder: &Path) -> Vec<(PathBuf, Reader)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut journals = Vec::from_iter(entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        (name.starts_with("journal.") && name.ends_with(".jsonl")).then_some(())?;
        Some((entry.path(), Reader::open(&entry.path()).ok()?))
    }));
    journals.sort_by_key(|(path, it)| (path.ends_with(JOURNAL.name), it.header.started));
    journals.reverse();
    journals
}

fn attempt_in(path: &Path) -> Option<Attempt> {
    Reader::open(path).ok().map(Attempt::of)
}

fn supersedes(attempt: &Attempt, earlier: &Path) -> bool {
    attempt_in(earlier).is_none_or(|earlier| attempt.supersedes(&earlier))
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
