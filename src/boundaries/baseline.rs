//! The baseline: the findings that a project had on one day, which then no longer fail its gate.
//!
//! A tool in a list or a request in a capture moves whenever another is added, so its entries name
//! it by its content and not by its place.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::sync::Arc;

use schemaprobe_core::check::Rule;
use schemaprobe_core::check::review::Placed;
use schemaprobe_core::profile::Origin;
use schemaprobe_core::source::{self, Diagnostic, Source};
use serde::{Deserialize, Serialize};

use super::listed::{Identity, Listed};

pub const FILE_NAME: &str = "schemaprobe-baseline.json";
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u64,
    findings: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    schemas: Vec<Identity>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    /// A size that grows past this is a new finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    value: Option<u64>,
}

/// The order of the fields matters: lookups take a range that leaves the last ones open.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    file: String,
    /// With `digest`, this names a schema in a list. `pointer` then starts from that schema.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    schema: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    digest: Option<String>,
    pointer: String,
    rule: String,
    subject: String,
    target: String,
    /// How the schemas were taken to be sent, if not in the default way. It only decides which run may replace the entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sent_as: Option<String>,
}

#[derive(Default)]
pub struct Baseline {
    entries: BTreeMap<Key, Option<u64>>,
    /// By digest.
    identities: BTreeMap<String, Identity>,
}

/// What one gate of a run looked at.
pub struct Scope<'a> {
    pub targets: HashSet<&'a str>,
    /// `None` for the default way.
    pub sent_as: Option<String>,
}

impl Key {
    fn of(file: &str, placed: &Placed, listed: Option<&Listed>) -> Self {
        let key = Self {
            file: file.to_owned(),
            pointer: placed.pointer.clone(),
            rule: placed.finding.rule().to_string(),
            subject: placed.finding.subject().to_owned(),
            ..Self::default()
        };
        listed.and_then(|all| key.in_schema(all)).unwrap_or(key)
    }

    /// The same entry, named by the schema that stands at its pointer, if that is one of `listed`.
    fn in_schema(&self, listed: &Listed) -> Option<Self> {
        let is_about_wrapper = self.rule == Rule::Request.to_string();
        let (identity, pointer) = listed.owner(&self.pointer, is_about_wrapper)?;
        Some(Self {
            schema: Some(identity.name.clone()),
            digest: Some(identity.digest.clone()),
            pointer: pointer.to_owned(),
            ..self.clone()
        })
    }

    fn finding(&self) -> impl Eq {
        let place = (&self.file, &self.schema, &self.digest, &self.pointer);
        (place, &self.rule, &self.subject)
    }
}

impl Baseline {
    pub fn load(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        if source::json_outline(source)?["format"].as_u64() > Some(FORMAT) {
            let newer = Diagnostic::at(source, "/format", "this baseline has a newer format");
            return Err(newer.help("upgrade schemaprobe"));
        }
        let stored: Stored = source::typed::from_json(source)?;
        let (entries, identities) = (stored.findings.into_iter(), stored.schemas.into_iter());
        Ok(Self {
            entries: entries.map(|Entry { key, value }| (key, value)).collect(),
            identities: identities.map(|it| (it.digest.clone(), it)).collect(),
        })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Ties the entries of `file` to the schemas that it lists now. An edited schema takes over the
    /// entries of its earlier form. Gives how many entries of an older release, which knew only a
    /// schema's place, were tied to the schema that stands there.
    pub fn follow(&mut self, file: &str, listed: &Listed) -> usize {
        let own = self.take(file);
        let digests = BTreeSet::from_iter(own.iter().filter_map(|(key, _)| key.digest.as_ref()));
        let earlier = (digests.into_iter()).filter_map(|digest| self.identities.get(digest));
        let successors = listed.successors(&Vec::from_iter(earlier));
        let mut migrated = 0;
        for (mut key, value) in own {
            if let Some(digest) = &mut key.digest {
                if let Some(successor) = successors.get(digest) {
                    digest.clone_from(&successor.digest);
                }
            } else if let Some(in_schema) = key.in_schema(listed) {
                (key, migrated) = (in_schema, migrated + 1);
            }
            self.insert(key, value);
        }
        let present = listed.identities();
        (self.identities).extend(present.map(|it| (it.digest.clone(), it.clone())));
        migrated
    }

    /// `file` is the one that `placed` is in, and `listed` what that file lists.
    pub fn accepts(&self, file: &str, placed: &Placed, listed: Option<&Listed>) -> bool {
        let (key, finding) = (Key::of(file, placed, listed), &placed.finding);
        let size = finding.figures().map(|(size, _)| size);
        // A finding that follows from the schema alone is reported once, under the first target.
        let is_for_all = finding.basis.origin == Origin::Schema && !finding.is_gap();
        (self.entries.range(&key..))
            .take_while(|(other, _)| other.finding() == key.finding())
            .any(|(other, most)| {
                (is_for_all || other.target == finding.basis.target) && size <= *most
            })
    }

    /// Drops the entries of `file` that a run over `scope` would have found again if they still held.
    pub fn forget(&mut self, file: &str, scope: &Scope, listed: &Listed) {
        for (key, value) in self.take(file) {
            let was_looked_at = scope.targets.contains(&*key.target)
                && key.sent_as == scope.sent_as
                && listed.covers(
                    key.schema.as_deref().zip(key.digest.as_deref()),
                    &key.pointer,
                );
            if !was_looked_at {
                self.entries.insert(key, value);
            }
        }
    }

    pub fn retain_files(&mut self, mut exists: impl FnMut(&str) -> bool) {
        self.entries.retain(|key, _| exists(&key.file));
    }

    pub fn add(&mut self, file: &str, placed: &Placed, listed: Option<&Listed>, scope: &Scope) {
        let key = Key {
            target: placed.finding.basis.target.clone(),
            ..Key::of(file, placed, listed)
        };
        let (size, sent_as) = (
            placed.finding.figures().map(|(size, _)| size),
            scope.sent_as.clone(),
        );
        // An older release wrote every entry as if it were sent in the default way.
        let size = size.max(self.entries.remove(&key).flatten());
        self.insert(Key { sent_as, ..key }, size);
    }

    pub fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let digests = BTreeSet::from_iter(self.entries.keys().flat_map(|key| &key.digest));
        let used = digests.into_iter().filter_map(|it| self.identities.get(it));
        let entry = |(key, value): (&Key, &Option<u64>)| Entry {
            key: key.clone(),
            value: *value,
        };
        let stored = Stored {
            format: FORMAT,
            findings: self.entries.iter().map(entry).collect(),
            schemas: used.cloned().collect(),
        };
        source::json::write_pretty(out, &stored)
    }

    fn insert(&mut self, key: Key, value: Option<u64>) {
        let most = self.entries.entry(key).or_default();
        *most = value.max(*most);
    }

    /// Removes the entries of `file`, and gives them.
    fn take(&mut self, file: &str) -> Vec<(Key, Option<u64>)> {
        let first_of = |file: String| Key {
            file,
            ..Key::default()
        };
        let own = first_of(file.to_owned())..first_of(format!("{file}\0"));
        self.entries.extract_if(own, |_, _| true).collect()
    }
}
