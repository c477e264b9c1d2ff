//! Reads the schemas that a command is pointed at, and tells the user what it left out.

use std::collections::HashSet;
use std::sync::Arc;

use schemaprobe_core::request::document::{Document, Found, Skipped};
use schemaprobe_core::source::{Diagnostic, Source};

use super::exit::Stopped;
use super::print;
use crate::input::schemas::{NotRead, SchemaFile};
use crate::report::Detail;
use crate::report::check::skipped_text;

/// What a command did not get from the files that it was given.
#[derive(Default)]
pub struct Omissions {
    pub skipped: Vec<Skipped>,
    /// Files, lines and schemas that cannot be read.
    pub mistakes: Vec<Diagnostic>,
}

impl Omissions {
    /// The documents of those `files` that have a readable schema.
    pub fn read(&mut self, files: &[SchemaFile]) -> Vec<Document> {
        let mut documents = Vec::new();
        for file in files {
            match file.read() {
                Ok(document) => {
                    self.skipped.extend_from_slice(&document.skipped);
                    self.mistakes.extend(document.mistakes().cloned());
                    documents.extend((!document.schemas.is_empty()).then_some(document));
                }
                Err(why) => self.note(why),
            }
        }
        documents
    }

    pub fn note(&mut self, why: NotRead) {
        match why {
            NotRead::Skipped(skipped) => self.skipped.extend(skipped),
            NotRead::Unreadable(why) => self.mistakes.push(why),
        }
    }

    pub fn print(&self, detail: Detail) {
        skipped_text(&self.skipped, detail)
            .into_iter()
            .for_each(print::log);
        print::diagnostics(&self.mistakes);
    }

    /// How a command ends that was left with no schema.
    pub fn into_failure(mut self) -> Stopped {
        let mistakes = std::mem::take(&mut self.mistakes);
        self.print(Detail::Brief);
        match mistakes.is_empty() {
            true => Stopped::usage("no schemas were found"),
            false => mistakes.into(),
        }
    }
}

/// The readable schemas of some files. A schema that several requests send comes once.
pub struct Schemas {
    pub first_file: Arc<Source>,
    pub found: Vec<Found>,
    /// Something that the user asked for could not be read.
    pub is_partial: bool,
}

impl Schemas {
    /// If the user wants only the schema `name`, and it is there, no other part of the files matters.
    pub fn read(files: &[SchemaFile], name: Option<&str>, detail: Detail) -> Result<Self, Stopped> {
        let mut omissions = Omissions::default();
        let documents = omissions.read(files);
        let Some(first_file) = documents.first().map(|first| Arc::clone(&first.source)) else {
            return Err(omissions.into_failure());
        };
        let mut seen = HashSet::new();
        let all = documents.into_iter().flat_map(|document| document.schemas);
        let found =
            Vec::from_iter(all.filter(|it| seen.insert((it.name.clone(), it.value.to_string()))));
        if found.iter().any(|own| name == Some(&own.name)) {
            omissions = Omissions::default();
        }
        omissions.print(detail);
        Ok(Self {
            first_file,
            found,
            is_partial: !omissions.mistakes.is_empty(),
        })
    }
}
