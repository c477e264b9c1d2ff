//! Works out which files a run of `fix` replaces and removes, and which of those are not its own.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use schemaprobe_core::restore::{self, Entry, Map};
use schemaprobe_core::source::{self, Diagnostic};

use super::files::{self, Edit, OnDisk};
use super::origins::{Origins, name_from};
use super::project::Input;
use super::record::{self, Record, Written};
use crate::input::schemas::document_of;
use crate::input::{Stopped, cannot, lock, read_source, read_source_within, resolved};
use crate::report::fix::Orphan;
use schemaprobe_core::FixedFile;

/// Where the results go, as the flags of the same names say.
pub struct Places<'a> {
    pub write: Option<&'a Path>,
    pub map: Option<&'a Path>,
    /// The name and the text of each file that goes beside the map.
    pub emit: Vec<(&'static str, &'static str)>,
    pub check: bool,
    pub force: bool,
    pub prune: bool,
    /// The command will listen for Ctrl-C itself afterwards.
    pub is_live: bool,
}

impl Places<'_> {
    fn map_folder(&self) -> Option<&Path> {
        Some(self.map?.parent().unwrap_or(Path::new("")))
    }

    /// Brings the files on disk up to date, or with `--check` only compares them.
    pub fn store(
        &self,
        files: &[(&Input, FixedFile)],
        origins: &Origins,
    ) -> Result<Update, Stopped> {
        let folders = Vec::from_iter(self.write.into_iter().chain(self.map_folder()));
        let is_missing = |folder: &&Path| !resolved(folder).is_dir();
        let missing = Vec::from_iter(folders.iter().copied().filter(is_missing));
        let plan = || {
            let locks = lock(&folders)?;
            let mut update = Update::of(self, files, origins)?;
            files::check_places(&update.paths(), |path| origins.is_read(path))?;
            match update.refusals.is_empty() || self.force || self.check {
                true => Ok((update, locks)),
                false => {
                    let last = update.refusals.pop();
                    update
                        .refusals
                        .extend(last.map(|last| last.note("nothing was written")));
                    Err(Stopped::from(update.refusals))
                }
            }
        };
        // A folder must exist to be locked, and a run that is refused must not make one.
        if !self.check && !missing.is_empty() {
            drop(plan()?);
            for folder in missing {
                std::fs::create_dir_all(folder)
                    .map_err(|error| cannot("write to", folder, error))?;
            }
        }
        let (update, _locks) = plan()?;
        if !self.check {
            files::uninterrupted(self.is_live, || files::apply(&update.edits))?;
        }
        Ok(update)
    }
}

#[derive(Default)]
pub struct Update {
    /// Every result, map and restore file of this run, changed or not.
    pub outputs: Vec<PathBuf>,
    /// Those of `outputs` that are missing or hold something else.
    pub outdated: Vec<PathBuf>,
    pub orphans: Vec<Orphan>,
    /// In the order in which to make them.
    pub edits: Vec<Edit>,
    /// One for each edit that would destroy what `fix` did not write.
    pub refusals: Vec<Diagnostic>,
    /// By the resolved path of its folder, each with that folder as the user spells it.
    records: BTreeMap<PathBuf, (PathBuf, Record)>,
}

impl Update {
    fn of(
        places: &Places,
        files: &[(&Input, FixedFile)],
        origins: &Origins,
    ) -> Result<Self, Diagnostic> {
        let mut update = Self::default();
        let map = match places.map {
            Some(path) => update.read_map(path)?,
            None => Map::default(),
        };
        let map_folder = places.map_folder().unwrap_or(Path::new(""));
        if let Some(folder) = places.write {
            for (input, file) in files {
                let Some(path) = &input.output else { continue };
                let source = &file.document.source;
                let is_named = || is_named_by(&map, &name_from(map_folder, source), path);
                let from = Some(name_from(folder, source));
                update.write(folder, path, file.text(), from, &is_named, origins)?;
            }
            update.find_orphaned_outputs(places, folder, &map, origins)?;
        }
        if let Some(path) = places.map {
            update.write_map(places, path, &map, files, origins)?;
        }
        for (name, text) in &places.emit {
            update.write(
                map_folder,
                &map_folder.join(name),
                text,
                None,
                &|| false,
                origins,
            )?;
        }
        // The records go last. If the run is killed before, the next one finds each file either as
        // recorded or equal to its new text.
        let records = update.records.values();
        let records =
            records.map(|(folder, record)| (folder.join(record::FILE_NAME), record.text()));
        for (path, text) in Vec::from_iter(records) {
            update
                .edits
                .extend(Edit::replacing(&path, OnDisk::at(&path)?, text));
        }
        Ok(update)
    }

    /// The outputs and the records.
    fn paths(&self) -> Vec<PathBuf> {
        let records = self
            .records
            .values()
            .map(|(folder, _)| folder.join(record::FILE_NAME));
        self.outputs.iter().cloned().chain(records).collect()
    }

    /// Whether `fix` has written the file at `path`, in this run or an earlier one.
    pub fn has_written(&self, path: &Path) -> bool {
        let path = resolved(path);
        let is_recorded = |(folder, (_, record)): (&PathBuf, &(PathBuf, Record))| {
            (path.strip_prefix(folder))
                .is_ok_and(|name| record.files.contains_key(&with_slashes(name)))
        };
        self.records.iter().any(is_recorded)
            || (self.orphans.iter()).any(|orphan| resolved(Path::new(&orphan.file)) == path)
    }

    fn refuse(&mut self, path: &Path, why: &str, help: &str) {
        let refusal = Diagnostic::plain(format!("{} {why}", path.display()));
        self.refusals.push(refusal.help(help.to_owned()));
    }

    fn read_map(&mut self, path: &Path) -> Result<Map, Diagnostic> {
        match OnDisk::at(path)? {
            OnDisk::Nothing => return Ok(Map::default()),
            // A script may have made the file with `mktemp`.
            OnDisk::File(bytes) if bytes.is_empty() => return Ok(Map::default()),
            _ => {}
        }
        let loaded =
            read_source_within(restore::MAX_BYTES, path).and_then(|source| Map::load(&source));
        Ok(loaded.unwrap_or_else(|why| {
            let why = format!(
                "is there already, and `fix` cannot add to it: {}",
                why.message()
            );
            self.refuse(
                path,
                &why,
                "give --map another place, or --force to replace the file",
            );
            Map::default()
        }))
    }

    fn record(&mut self, folder: &Path) -> Result<&mut Record, Diagnostic> {
        let (key, path) = (resolved(folder), folder.join(record::FILE_NAME));
        if !self.records.contains_key(&key) && !matches!(OnDisk::at(&path)?, OnDisk::Nothing) {
            match read_source(&path).and_then(|source| Record::load(&source)) {
                Ok(record) => {
                    _ = self
                        .records
                        .insert(key.clone(), (folder.to_owned(), record))
                }
                Err(why) => self.refuse(
                    &path,
                    &format!(
                        "cannot be read as a record of what `fix` wrote: {}",
                        why.message()
                    ),
                    "restore it from version control, or give --force to start a new one",
                ),
            }
        }
        let known = self.records.entry(key);
        Ok(&mut known
            .or_insert_with(|| (folder.to_owned(), Record::default()))
            .1)
    }

    /// Plans a file that the record of `folder` keeps track of.
    fn write(
        &mut self,
        folder: &Path,
        path: &Path,
        text: &str,
        input: Option<String>,
        is_named_by_the_map: &dyn Fn() -> bool,
        origins: &Origins,
    ) -> Result<(), Diagnostic> {
        let name = with_slashes(path.strip_prefix(folder).unwrap_or(path));
        let new = Written {
            input: input.clone(),
            hash: record::hash(text.as_bytes()),
        };
        let recorded = self.record(folder)?.files.insert(name, new);
        let Some(edit) = self.output(path, text.to_owned())? else {
            return Ok(());
        };
        let why = match (&edit.old, recorded) {
            (OnDisk::Nothing, _) => return Ok(()),
            (OnDisk::File(old), Some(recorded)) if recorded.hash == record::hash(old) => {
                let other = recorded.input.filter(|other| Some(other) != input.as_ref());
                match other.filter(|other| origins.is_there(folder, other)) {
                    Some(other) => {
                        format!("is the result for another input, {}", shown(folder, &other))
                    }
                    None => return Ok(()),
                }
            }
            (_, Some(_)) => "has been changed since `fix` wrote it".to_owned(),
            (_, None) if is_named_by_the_map() => return Ok(()),
            (_, None) => "is there already, and `fix` has no record of writing it".to_owned(),
        };
        self.refuse(
            path,
            &why,
            "move it, write to another place, or give --force to replace it",
        );
        Ok(())
    }

    /// Gives the edit, unless the file is up to date.
    fn output(&mut self, path: &Path, text: String) -> Result<Option<&Edit>, Diagnostic> {
        self.outputs.push(path.to_owned());
        let Some(edit) = Edit::replacing(path, OnDisk::at(path)?, text) else {
            return Ok(None);
        };
        self.outdated.push(path.to_owned());
        self.edits.push(edit);
        Ok(self.edits.last())
    }

    fn write_map(
        &mut self,
        places: &Places,
        path: &Path,
        map: &Map,
        files: &[(&Input, FixedFile)],
        origins: &Origins,
    ) -> Result<(), Diagnostic> {
        let folder = places.map_folder().unwrap_or(Path::new(""));
        let (mut new, mut whole_files, mut schemas) = (Vec::new(), HashSet::new(), HashSet::new());
        for (input, file) in files {
            let name = name_from(folder, &file.document.source);
            let each = file.document.schemas.iter();
            schemas.extend(each.map(|found| (name.clone(), found.name.clone())));
            new.push(file.entries(&name));
            // Each use of standard input brings other schemas under the same name. A schema
            // that cannot be read today keeps its entry.
            if input.file.path != Path::new("-") && file.document.mistakes().next().is_none() {
                whole_files.insert(name);
            }
        }
        let is_replaced = |entry: &Entry| {
            whole_files.contains(&entry.file)
                || schemas.contains(&(entry.file.clone(), entry.name.clone()))
        };
        let is_orphan = |entry: &Entry| !is_replaced(entry) && origins.is_gone(folder, &entry.file);
        let orphans = map.entries().iter().filter(|entry| is_orphan(entry));
        self.orphans.extend(orphans.map(|entry| Orphan {
            file: path.display().to_string(),
            name: Some(entry.name.clone()),
            input: shown(folder, &entry.file),
        }));
        let text = map.text_with(&new, |entry| {
            !(is_replaced(entry) || (places.prune && is_orphan(entry)))
        });
        self.output(path, text).map(drop)
    }

    fn find_orphaned_outputs(
        &mut self,
        places: &Places,
        folder: &Path,
        map: &Map,
        origins: &Origins,
    ) -> Result<(), Diagnostic> {
        let map_folder = places.map_folder().unwrap_or(Path::new(""));
        let record = self.record(folder)?;
        // Where there is no record of an output, the map may still show whose it is.
        for entry in map
            .entries()
            .iter()
            .filter(|entry| origins.is_gone(map_folder, &entry.file))
        {
            let input = path_clean::clean(resolved(map_folder).join(&entry.file));
            let name = origins.output_name(&input);
            let (key, path) = (with_slashes(&name), folder.join(name));
            if !record.files.contains_key(&key)
                && is_named_by(map, &entry.file, &path)
                && let OnDisk::File(bytes) = OnDisk::at(&path)?
            {
                let input = pathdiff::diff_paths(&input, resolved(folder)).unwrap_or(input);
                let (input, hash) = (Some(with_slashes(&input)), record::hash(&bytes));
                record.files.insert(key, Written { input, hash });
            }
        }
        let orphaned = record.files.iter().filter_map(|(name, written)| {
            let input = written
                .input
                .as_ref()
                .filter(|input| origins.is_gone(folder, input))?;
            Some((name.clone(), shown(folder, input), written.hash.clone()))
        });
        for (name, input, hash) in Vec::from_iter(orphaned) {
            let path = folder.join(&name);
            let old = OnDisk::at(&path)?;
            // A result that has become an input is the user's now.
            let is_orphan = !matches!(old, OnDisk::Nothing) && !origins.is_read(&path);
            if places.prune || !is_orphan {
                self.record(folder)?.files.remove(&name);
            }
            if !is_orphan {
                continue;
            }
            let file = path.display().to_string();
            self.orphans.push(Orphan {
                file,
                name: None,
                input,
            });
            if places.prune {
                if !matches!(&old, OnDisk::File(bytes) if record::hash(bytes) == hash) {
                    let why = "has been changed since `fix` wrote it";
                    self.refuse(&path, why, "move it, or give --force to remove it");
                }
                self.edits.push(Edit {
                    path,
                    old,
                    new: None,
                });
            }
        }
        Ok(())
    }
}

/// Whether the file at `path` holds just the schemas that `map` has as the results for `input`. A
/// map does not say where they were written, so the path alone would prove nothing.
fn is_named_by(map: &Map, input: &str, path: &Path) -> bool {
    let entries = Vec::from_iter(map.entries().iter().filter(|entry| entry.file == input));
    if entries.is_empty() {
        return false;
    }
    let read = read_source_within(restore::MAX_BYTES, path).and_then(|source| document_of(&source));
    read.is_ok_and(|document| {
        let file = source::parse(&document.source).unwrap_or_default();
        (document.schemas.iter()).all(|found| {
            entries
                .iter()
                .any(|entry| found.is_written_from(&entry.sent, &file))
        })
    })
}

/// A path as a stored file has it on every system.
fn with_slashes(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|step| step.to_string_lossy())).join("/")
}

/// An input as the user would name it, from its name in a stored file in `folder`.
fn shown(folder: &Path, input: &str) -> String {
    let path = path_clean::clean(resolved(folder).join(input));
    let near = pathdiff::diff_paths(&path, resolved(Path::new("")));
    near.unwrap_or(path).display().to_string()
}
