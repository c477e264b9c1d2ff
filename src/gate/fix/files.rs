//! Where `fix` writes, and how it replaces a set of files as one.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use schemaprobe_core::source::Diagnostic;

use super::record::hash;
use crate::input::Stopped;
use crate::input::{Staged, cannot, make_folder_of, replace_atomically, resolved};

/// Starts the name of a new text until that text replaces its file.
const DRAFT_PREFIX: &str = ".schemaprobe-fix.";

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
        let staged = Staged::new(&self.path, DRAFT_PREFIX, |out| {
            out.write_all(text.as_bytes())
        });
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
    remove_drafts(edits);
    let staged = edits
        .iter()
        .map(Edit::stage)
        .collect::<Result<Vec<_>, _>>()?;
    for (index, (edit, staged)) in edits.iter().zip(staged).enumerate() {
        if let Err(error) = staged.map_or_else(|| fs::remove_file(&edit.path), Staged::commit) {
            let mut failure = cannot("write", &edit.path, error);
            for done in &edits[..index] {
                if let Err(error) = done.undo() {
                    failure = failure.note(cannot("put back", &done.path, error).message());
                }
            }
            return Err(Stopped::System(failure));
        }
    }
    Ok(())
}

/// Removes the drafts that a killed run left beside the files of `edits`.
fn remove_drafts(edits: &[Edit]) {
    let folders = BTreeSet::from_iter(edits.iter().filter_map(|edit| edit.path.parent()));
    let listings = (folders.into_iter()).filter_map(|folder| fs::read_dir(resolved(folder)).ok());
    for entry in listings.flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(DRAFT_PREFIX)
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Runs `work` to its end even if Ctrl-C or SIGTERM comes meanwhile, and then lets the signal act.
/// `is_handled_later` says that the command will listen for these signals itself.
#[cfg(unix)]
pub fn uninterrupted<T>(is_handled_later: bool, work: impl FnOnce() -> T) -> T {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

    use signal_hook::consts::{SIGINT, SIGTERM};
    use signal_hook::{flag, low_level};

    let (received, is_over) = (Arc::<AtomicUsize>::default(), Arc::<AtomicBool>::default());
    for signal in [SIGINT, SIGTERM] {
        _ = flag::register_usize(signal, received.clone(), signal as usize);
        _ = flag::register_conditional_default(signal, is_over.clone());
    }
    let result = work();
    is_over.store(!is_handled_later, Ordering::SeqCst);
    if let signal @ 1.. = received.load(Ordering::SeqCst) {
        _ = low_level::emulate_default_handler(signal as i32);
    }
    result
}

#[cfg(not(unix))]
pub fn uninterrupted<T>(_is_handled_later: bool, work: impl FnOnce() -> T) -> T {
    work()
}
