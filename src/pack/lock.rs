//! `schemaprobe.lock`: the commit and content hash that each pack is pinned to.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemaprobe_core::source::{Diagnostic, Source, json, yaml};
use serde::Deserialize;
use serde_json::Value;

use super::contents::HASH_PREFIX;
use crate::spec::config::pack_source::{GitSource, PackSource};

pub const FILE_NAME: &str = "schemaprobe.lock";
const VERSION: u64 = 1;
const HEADER: &str = "# Written by `schemaprobe pack`. Commit it, and do not edit it.";
const REPAIR: &str =
    "restore the file from version control, or delete it and run `schemaprobe pack update`";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lock(pub BTreeMap<String, Pin>);

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// Only ever compared with the config's, so that a lock file cannot choose what is fetched.
    pub source: PackSource,
    /// `None` for a pack at a path.
    pub commit: Option<String>,
    pub hash: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LockFile {
    version: u64,
    packs: Option<BTreeMap<String, PinKeys>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PinKeys {
    git: Option<String>,
    rev: Option<String>,
    subdir: Option<String>,
    path: Option<String>,
    commit: Option<String>,
    hash: String,
}

impl Lock {
    pub fn load(source: &Arc<Source>) -> Result<Self, Diagnostic> {
        let document = yaml::parse(source).map_err(|mistake| mistake.help(REPAIR))?;
        if document.get("version").and_then(Value::as_u64) > Some(VERSION) {
            let newer = Diagnostic::at(source, "/version", "a newer schemaprobe wrote this file");
            return Err(newer.help("upgrade schemaprobe to read it"));
        }
        let damaged =
            |pointer: &str, message| Diagnostic::at(source, pointer, message).help(REPAIR);
        let file: LockFile = yaml::load(source).map_err(|mistake| mistake.help(REPAIR))?;
        if file.version != VERSION {
            return Err(damaged("/version", "this is not a known version"));
        }
        let mut pins = BTreeMap::new();
        for (name, keys) in file.packs.unwrap_or_default() {
            let pointer = json::pointer("/packs", &name);
            let pin = keys.into_pin();
            pins.insert(
                name,
                pin.ok_or_else(|| damaged(&pointer, "this pin is damaged"))?,
            );
        }
        Ok(Self(pins))
    }

    pub fn to_text(&self) -> String {
        let mut text = format!("{HEADER}\nversion: {VERSION}\npacks:\n");
        for (name, pin) in &self.0 {
            let mut keys = pin.source.keys();
            keys.extend(pin.commit.as_deref().map(|commit| ("commit", commit)));
            keys.push(("hash", &pin.hash));
            text += &format!("  {}:\n", Value::from(name.as_str()));
            for (key, value) in keys {
                text += &format!("    {key}: {}\n", Value::from(value));
            }
        }
        text
    }
}

impl PinKeys {
    /// The commit goes to git and the hash into a path, so both must be nothing but hex digits.
    fn into_pin(self) -> Option<Pin> {
        let is_hex = |text: &str, lengths: &[usize]| {
            lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let source = match (self.git, self.path, &self.commit) {
            (Some(url), None, Some(commit)) if is_hex(commit, &[40, 64]) => {
                let (rev, subdir) = (self.rev, self.subdir);
                PackSource::Git(GitSource { url, rev, subdir })
            }
            (None, Some(path), None) => PackSource::Path(path),
            _ => return None,
        };
        is_hex(self.hash.strip_prefix(HASH_PREFIX)?, &[64]).then_some(Pin {
            source,
            commit: self.commit,
            hash: self.hash,
        })
    }
}

impl Pin {
    /// The start of the commit, or else of the hash.
    pub fn short(&self) -> &str {
        let whole = self.commit.as_deref().unwrap_or(self.digits());
        whole.get(..12).unwrap_or(whole)
    }

    pub fn digits(&self) -> &str {
        self.hash.trim_start_matches(HASH_PREFIX)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::contents::{Contents, MANIFEST};
    use crate::spec::manifest::Manifest;

    const LOCK_1: &str = include_str!("../../tests/fixtures/formats/schemaprobe-1.lock");
    const MANIFEST_1: &str = include_str!("../../tests/fixtures/formats/pack-1.yaml");

    fn load(text: &str) -> Result<Lock, Diagnostic> {
        Lock::load(&Source::decode(FILE_NAME, text.as_bytes())?)
    }

    #[test]
    fn version_1_is_read_and_written_unchanged() {
        assert_eq!(load(LOCK_1).unwrap().to_text(), LOCK_1.replace('\r', ""));
        assert_eq!(load(&Lock::default().to_text()).unwrap(), Lock::default());
        let source = Source::decode(MANIFEST, MANIFEST_1.as_bytes()).unwrap();
        let manifest = Manifest::load(&source).unwrap();
        assert_eq!(manifest.name, "team");
        assert_eq!(manifest.vars["language"], "English");
    }

    #[test]
    fn the_hash_of_version_1_stays_the_same() {
        let mut contents = Contents::default();
        contents.insert(MANIFEST.into(), MANIFEST_1.into());
        assert_eq!(contents.hash(), load(LOCK_1).unwrap().0["team"].hash);
    }

    #[test]
    fn a_commit_or_hash_that_is_not_digits_is_refused() {
        for (from, to) in [("commit: \"4f", "commit: \"--"), ("blake3:", "blake3:../")] {
            let mistake = load(&LOCK_1.replace(from, to)).unwrap_err();
            assert_eq!(mistake.message(), "this pin is damaged");
        }
        let newer = load("version: 2\nother: 1\n").unwrap_err();
        assert!(newer.message().contains("newer"));
    }
}
