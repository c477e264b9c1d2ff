//! Fixes a document, and checks the very text that results.

use super::{Checker, read_alone, with_stack};
use crate::check::review::{Placed, Reviewed, review};
use crate::check::{Finding, Rule};
use crate::fix::{Fixed, Fixer, Permits, advise};
use crate::request::document::{Document, Found, rewritten};
use crate::restore::Map;
use crate::source::{Diagnostic, Source};

/// Whether the user accepts a finding, given its file and its pointer there.
pub type Accepts<'a> = &'a (dyn Fn(&str, &str, &Finding) -> bool + Sync);

#[derive(Clone, Copy, Default)]
pub struct FixOptions<'a> {
    pub permits: Permits,
    /// Nothing is changed for a finding that is accepted.
    pub accepts: Option<Accepts<'a>>,
    /// The name of the result. By default it is that of the document.
    pub name: Option<&'a str>,
}

pub struct FixedFile {
    pub document: Document,
    /// One for each of the document's schemas.
    pub schemas: Vec<Fixed>,
    pub result: Document,
    /// What [`Checker::check`] finds in the result, at the lines of the input.
    pub left: Vec<Reviewed>,
    permits: Permits,
}

impl Checker {
    /// Rewrites the document's schemas for all targets at once. The text around them stays as it is.
    pub fn fix(&self, document: Document, options: FixOptions) -> Result<FixedFile, Diagnostic> {
        with_stack(|| {
            let accepts = |found: &Found, finding: &Finding| {
                let (source, pointer) = match finding.rule() {
                    Rule::Request => (&document.source, finding.pointer.clone()),
                    _ => found.locate(&finding.pointer),
                };
                options
                    .accepts
                    .is_some_and(|accepts| accepts(source.file_of(&pointer), &pointer, finding))
            };
            let fixer = Fixer {
                gates: &self.gates,
                accepts: options.accepts.map(|_| &accepts as _),
                permits: options.permits,
                most_work: self.limits.work,
            };
            let before = review(&document, &document.graphs(), &self.gates);
            let (of_schemas, others) = before.split_at(document.schemas.len());
            let schemas = fixer.fix(&document, |index| {
                !of_schemas[index].findings.is_empty() || !others.is_empty()
            });
            let result = result_of(
                &document,
                &schemas,
                options.name.unwrap_or(document.source.name()),
            )?;
            let mut file = FixedFile {
                document,
                schemas,
                result,
                left: Vec::new(),
                permits: options.permits,
            };
            self.recheck(&mut file);
            Ok(file)
        })
    }

    /// Finds anew what is left in a result, as when a target has answered since it was made.
    pub fn recheck(&self, file: &mut FixedFile) {
        with_stack(|| {
            let (document, graphs) = (&file.document, file.result.graphs());
            let mut left = review(&file.result, &graphs, &self.gates);
            advise(
                &file.result,
                &graphs,
                &self.gates,
                &mut left,
                Some(file.permits),
            );
            let mut others = left.split_off(file.schemas.len());
            for ((reviewed, fixed), found) in
                left.iter_mut().zip(&file.schemas).zip(&document.schemas)
            {
                fixed.place_in_input(reviewed, found, &document.source);
            }
            for placed in others.iter_mut().flat_map(|other| &mut other.findings) {
                *placed = Placed::new(
                    placed.finding.clone(),
                    &document.source,
                    placed.pointer.clone(),
                );
            }
            // A broken schema is copied as it is, and its mistake is best shown in the input.
            if !document.broken.is_empty() {
                others.retain(|other| !other.is_unchecked());
                let in_input = review(document, &document.graphs(), &self.gates).into_iter();
                others.extend(
                    in_input
                        .skip(file.schemas.len())
                        .filter(Reviewed::is_unchecked),
                );
            }
            left.append(&mut others);
            file.left = left;
        });
    }
}

/// The result may have grown past a limit, and then must not be used.
fn result_of(document: &Document, schemas: &[Fixed], name: &str) -> Result<Document, Diagnostic> {
    let text = rewritten(
        document,
        &Vec::from_iter(schemas.iter().map(Fixed::replacement)),
    )?;
    let result = Source::decode(name, text.as_bytes())
        .and_then(|source| read_alone(&source))
        .and_then(|result| {
            let lost = (result.mistakes().next()).filter(|_| result.schemas.len() < schemas.len());
            lost.cloned().map_or(Ok(result), Err)
        });
    result.map_err(|why| {
        why.note(format!(
            "this is the result for {}, which was not written",
            document.source.name()
        ))
    })
}

impl FixedFile {
    /// The document with its schemas fixed.
    pub fn text(&self) -> &str {
        self.result.whole.text()
    }

    /// Whether all of the result was checked, and has no error.
    pub fn passes(&self) -> bool {
        !self.has_errors() && self.left.iter().all(Reviewed::passes)
    }

    pub fn has_errors(&self) -> bool {
        self.left.iter().any(Reviewed::has_errors) || !self.document.unreadable.is_empty()
    }

    /// Whether no target could judge any of its schemas.
    pub fn is_unchecked(&self) -> bool {
        !self.left.iter().any(|schema| schema.is_checked)
    }

    /// What [`Checker::restore`] needs for a reply to any of its schemas.
    pub fn map(&self) -> Map {
        with_stack(|| Map::of(self.entries(self.document.source.name())))
    }

    /// The map of only the schema at `index`, for a reply that has no name or shares it.
    pub fn map_of(&self, index: usize) -> Map {
        let own = self
            .schemas
            .get(index)
            .zip(self.document.schemas.get(index));
        let file = self.document.source.name();
        with_stack(|| {
            Map::of(Vec::from_iter(own.map(|(fixed, found)| {
                fixed.stored_entry(found, file.to_owned())
            })))
        })
    }

    /// Its entries in a map that knows the document as `file`.
    #[doc(hidden)]
    pub fn entries(&self, file: &str) -> Vec<serde_json::Value> {
        let both = self.schemas.iter().zip(&self.document.schemas);
        both.map(|(fixed, found)| fixed.stored_entry(found, file.to_owned()))
            .collect()
    }
}
