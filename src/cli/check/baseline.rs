//! The findings that a project had on one day, which then no longer fail its gate.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::boundaries::gate::Rule;
use crate::boundaries::review::{Placed, Reviewed};
use crate::cli::exit::Stopped;
use crate::cli::folder::replace_file;
use crate::cli::gate::{BASELINE_FILE, named_from};
use crate::cli::print;
use crate::input::{self, Diagnostic, read_source};
use crate::report::count;

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    findings: Vec<Known>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    #[serde(flatten)]
    key: Key,
    /// A size that grows past this is a new finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    value: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    file: String,
    pointer: String,
    rule: String,
    subject: String,
    target: String,
}

pub struct Baseline {
    pub path: PathBuf,
    known: BTreeMap<Key, Option<u64>>,
}

impl Baseline {
    pub fn open(folder: &Path) -> Result<Self, Diagnostic> {
        let (path, mut known) = (folder.join(BASELINE_FILE), BTreeMap::new());
        if path.exists() {
            let source = read_source(&path)?;
            if input::json_outline(&source)?["format"].as_u64() > Some(FORMAT) {
                return Err(
                    Diagnostic::at(&source, "/format", "this baseline has a newer format")
                        .help("upgrade schemaprobe"),
                );
            }
            let stored: Stored = input::typed::from_json(&source)?;
            known.extend(
                stored
                    .findings
                    .into_iter()
                    .map(|Known { key, value }| (key, value)),
            );
        }
        Ok(Self { path, known })
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn entry(
        &self,
        Placed {
            finding,
            source,
            pointer,
            ..
        }: &Placed,
    ) -> (Key, Option<u64>) {
        let key = Key {
            file: named_from(self.folder(), source.name()),
            pointer: pointer.clone(),
            rule: finding.rule.to_string(),
            subject: finding.subject.clone(),
            target: finding.basis.target.clone(),
        };
        (key, finding.figures.map(|(value, _)| value))
    }

    pub fn apply(&self, reviewed: &mut [Reviewed]) {
        for schema in reviewed.iter_mut().filter(|_| !self.known.is_empty()) {
            schema.accept(|placed| {
                let (key, value) = self.entry(placed);
                (value <= *self.known.get(&key)?).then(|| format!("it is in {BASELINE_FILE}"))
            });
        }
    }

    /// What it had of files that were not checked this time stays, while they exist.
    pub fn write(&mut self, reviewed: &[Reviewed]) -> Result<(), Stopped> {
        let folder = self.folder().to_owned();
        let read = reviewed.iter().filter(|schema| schema.metrics.is_ok());
        let checked = HashSet::<_>::from_iter(read.map(|schema| named_from(&folder, &schema.file)));
        self.known
            .retain(|key, _| !checked.contains(&key.file) && folder.join(&key.file).exists());
        for placed in reviewed
            .iter()
            .flat_map(|schema| &schema.findings)
            .filter(|placed| placed.finding.rule != Rule::Stale)
        {
            let (key, value) = self.entry(placed);
            let most = self.known.entry(key).or_default();
            *most = value.max(*most);
        }
        let findings = Vec::from_iter(self.known.iter().map(|(key, value)| Known {
            key: key.clone(),
            value: *value,
        }));
        let (written, stored) = (
            count(findings.len() as u64, "finding"),
            Stored {
                format: FORMAT,
                findings,
            },
        );
        replace_file(&self.path, |out| input::json::write_pretty(out, &stored))?;
        print::log(format!(
            "Wrote {}, with {written}. Commit it.",
            self.path.display()
        ));
        Ok(())
    }
}
