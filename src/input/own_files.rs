//! The files that commands put in an output folder: how each is told from a user's file of the same
//! name, and whether it may go into git.
//!
//! A file is known by its content. A list of what was written would be missing from a fresh
//! checkout, and would not notice that another tool has since written its own `junit.xml`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use regex::bytes::Regex;
use schemaprobe_core::source::Diagnostic;

use super::add_lines;

/// How much of a file is searched for its signature.
const START_BYTES: u64 = 1 << 18;

pub struct OwnFile {
    pub name: &'static str,
    /// A pattern that every release has written near the start of the file.
    signature: &'static str,
    /// For a file whose content is arbitrary, the file beside it that carries the signature.
    signed_in: Option<&'static str>,
    holds_prompts: bool,
}

const fn private(name: &'static str, signature: &'static str) -> OwnFile {
    OwnFile {
        name,
        signature,
        signed_in: None,
        holds_prompts: true,
    }
}

pub const PAGE: OwnFile = private("report.html", "<title>schemaprobe: ");
pub const JUNIT: OwnFile = private(
    "junit.xml",
    r#", mode \w+, \d{4}-\d\d-\d\d, |<testcase name="unfinished"|\?><testsuites ?/>"#,
);
pub const SUMMARY: OwnFile = OwnFile {
    holds_prompts: false,
    ..private(
        "summary.md",
        r"^(\u{feff})?## schemaprobe\s+\*\*.*Started \d",
    )
};
pub const SHRUNK_REQUEST: OwnFile = private("request.sh", r"(?s)^#!/bin/sh.*<<'BODY'");
pub const SHRUNK_SPEC: OwnFile = private("spec.yaml", "# Passes for as long as the endpoint");
pub const SHRUNK_SCHEMA: OwnFile = OwnFile {
    name: "schema.json",
    signed_in: Some(SHRUNK_SPEC.name),
    holds_prompts: false,
    ..SHRUNK_SPEC
};

const JOURNAL_SIGNATURE: &str = r#"^\W*"journal":"#;
pub const JOURNAL: OwnFile = private("journal.jsonl", JOURNAL_SIGNATURE);
pub const PREVIOUS_JOURNAL: OwnFile = private("journal.previous.jsonl", JOURNAL_SIGNATURE);
pub const JOURNALS: [OwnFile; 2] = [JOURNAL, PREVIOUS_JOURNAL];
pub const OF_A_RUN: [OwnFile; 3] = [PAGE, SUMMARY, JUNIT];
pub const OF_A_SHRINK: [OwnFile; 3] = [SHRUNK_SPEC, SHRUNK_SCHEMA, SHRUNK_REQUEST];

impl OwnFile {
    /// Whether the file exists, and has its signature.
    fn is_in(&self, folder: &Path) -> bool {
        let signature = Regex::new(self.signature).expect("the pattern is valid");
        let mut start = Vec::new();
        File::open(folder.join(self.signed_in.unwrap_or(self.name)))
            .and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
            .is_ok_and(|_| signature.is_match(&start))
    }

    pub fn check(&self, folder: &Path) -> Result<(), Diagnostic> {
        let path = folder.join(self.name);
        let has_content = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        if !has_content || self.is_in(folder) {
            return Ok(());
        }
        let message = format!("{} was not written by schemaprobe", path.display());
        Err(Diagnostic::plain(message).help("move it away, or give another folder with --out"))
    }

    /// Keeps the file out of git if it holds prompts. `subfolder` leads from `folder` to the file.
    pub fn ignore(&self, folder: &Path, subfolder: &str) -> io::Result<()> {
        if self.holds_prompts {
            add_lines(
                &folder.join(".gitignore"),
                &[&format!("/{subfolder}{}", self.name)],
            )?;
        }
        Ok(())
    }
}

/// Refuses a folder in which one of `files` would replace a file of the user's.
pub fn check(folder: &Path, files: &[OwnFile]) -> Result<(), Diagnostic> {
    files.iter().try_for_each(|file| file.check(folder))
}

/// Migrates a folder of an earlier release, whose `.gitignore` did not list the files that hold prompts.
pub fn ignore_older(folder: &Path) -> io::Result<()> {
    let older = [
        ("", PAGE),
        ("", JUNIT),
        ("audit/", JUNIT),
        ("shrink/", SHRUNK_REQUEST),
        ("shrink/", SHRUNK_SPEC),
    ];
    let mut found = (older.iter()).filter(|(subfolder, file)| file.is_in(&folder.join(subfolder)));
    found.try_for_each(|(subfolder, file)| file.ignore(folder, subfolder))
}
