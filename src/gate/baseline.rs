//! Reads and writes the baseline file, and names the checked files as that file does.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use schemaprobe_core::Checker;
use schemaprobe_core::check::Rule;
use schemaprobe_core::check::review::{Placed, Reviewed};
use schemaprobe_core::request::document::Document;
use schemaprobe_core::source::Diagnostic;

use super::group::{exists_in, named_from};
use crate::boundaries::baseline::{Baseline, FILE_NAME, Scope};
use crate::boundaries::listed::Listed;
use crate::input::Stopped;
use crate::input::{read_source, replace_file};
use crate::report::check::Applied;

pub struct BaselineFile {
    pub path: PathBuf,
    is_to_be_written: bool,
    is_in_use: bool,
    /// What each file that was read lists, by the name that the baseline gives that file.
    listed: HashMap<String, Listed>,
}

pub enum Outcome {
    Unchanged,
    /// The file names tools or requests by their position, as its first version did.
    NeedsWriting,
    Written {
        findings: usize,
    },
}

impl BaselineFile {
    /// Reads the file once, so that a damaged one is found before anything is paid for.
    pub fn open(folder: &Path, is_to_be_written: bool) -> Result<Self, Diagnostic> {
        let path = folder.join(FILE_NAME);
        let file = Self {
            is_in_use: is_to_be_written || path.exists(),
            path,
            is_to_be_written,
            listed: HashMap::new(),
        };
        file.load().map(|_| file)
    }

    /// What the baseline needs to know of a document, for [`Self::note`].
    pub fn listed(&self, document: &Document) -> Option<(String, Listed)> {
        self.is_in_use
            .then(|| (self.name_of(document.source.name()), Listed::of(document)))
    }

    pub fn note(&mut self, listed: Option<(String, Listed)>) {
        self.listed.extend(listed);
    }

    /// Sets aside the findings that the baseline has, after adding them if it is to be written.
    pub fn apply(
        &self,
        reviewed: &mut [Reviewed],
        applied: &[Applied],
    ) -> Result<Outcome, Stopped> {
        if !self.is_in_use {
            return Ok(Outcome::Unchanged);
        }
        // Another command may have written the file while this one was checking.
        let mut baseline = self.load()?;
        let files = self.listed.iter();
        let migrated: usize = files.map(|(file, all)| baseline.follow(file, all)).sum();
        let outcome = match (self.is_to_be_written, migrated) {
            (true, _) => {
                self.write(&mut baseline, reviewed, applied)?;
                Outcome::Written {
                    findings: baseline.len(),
                }
            }
            (false, 0) => Outcome::Unchanged,
            (false, _) => Outcome::NeedsWriting,
        };
        for schema in reviewed {
            schema.accept(|placed| {
                let (file, listed) = self.file_of(placed);
                (baseline.accepts(&file, placed, listed)).then(|| format!("it is in {FILE_NAME}"))
            });
        }
        Ok(outcome)
    }

    /// Entries of files and targets that were not checked this time stay, while those files exist.
    fn write(
        &self,
        baseline: &mut Baseline,
        reviewed: &[Reviewed],
        applied: &[Applied],
    ) -> Result<(), Stopped> {
        let scopes = applied.iter();
        let scopes =
            Vec::from_iter(scopes.map(|(checker, own)| (scope(checker), &reviewed[own.clone()])));
        baseline.retain_files(|file| exists_in(self.folder(), file));
        for (scope, schemas) in &scopes {
            for of_file in schemas.chunk_by(|one, next| one.file == next.file) {
                let file = self.name_of(&of_file[0].file);
                if let Some(listed) = self.listed.get(&file) {
                    baseline.forget(&file, scope, listed);
                }
            }
        }
        for (scope, schemas) in &scopes {
            let findings = schemas.iter().flat_map(|schema| &schema.findings);
            for placed in findings.filter(|placed| placed.finding.rule() != Rule::Stale) {
                let (file, listed) = self.file_of(placed);
                baseline.add(&file, placed, listed, scope);
            }
        }
        replace_file(&self.path, |out| baseline.write(out))
    }

    fn load(&self) -> Result<Baseline, Diagnostic> {
        let stored = self.path.exists().then(|| read_source(&self.path));
        stored.map_or(Ok(Baseline::default()), |source| Baseline::load(&source?))
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn name_of(&self, file: &str) -> String {
        named_from(self.folder(), file)
    }

    fn file_of(&self, placed: &Placed) -> (String, Option<&Listed>) {
        let file = self.name_of(placed.source.name());
        let listed = self.listed.get(&file);
        (file, listed)
    }
}

fn scope(checker: &Checker) -> Scope<'_> {
    let gates = checker.gates();
    let profiles = gates.iter().map(|gate| &gate.profile);
    let targets = profiles.flat_map(|profile| {
        let records = profile.records.iter().chain(&profile.outdated_records);
        records.map(|it| &*it.target).chain([&*profile.target])
    });
    let sending = gates.first().map(|gate| gate.policy.sending);
    Scope {
        targets: targets.collect(),
        sent_as: (sending.filter(|own| *own != Default::default())).map(|own| own.to_string()),
    }
}
