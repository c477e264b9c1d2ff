//! The files that one document reaches, each read once, and where a `$ref` leads among them.

use std::collections::HashMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use typed_arena::Arena;

use super::wrapper::{Entry, Role};
use super::{Origin, ReadSibling};
use crate::schema::refs::Refs;
use crate::schema::walk::Keywords;
use crate::source::{self, Diagnostic, Source, json};

/// The number of a [`Scope`] in its [`Resolver`].
pub type ScopeId = usize;

const MAIN_FILE: ScopeId = 0;

/// What `#` stands for: a whole file, or one schema inside a wrapper.
struct Scope<'a> {
    origin: Origin,
    refs: Refs<'a>,
    /// The files that it has named so far, by the path as written.
    siblings: HashMap<String, ScopeId>,
}

/// A subschema, with its pointer in its file.
#[derive(Clone)]
pub struct Subschema<'a> {
    pub scope: ScopeId,
    pub pointer: String,
    pub schema: &'a Value,
}

pub struct Resolver<'a> {
    scopes: Vec<Scope<'a>>,
    /// A file that cannot be parsed is remembered too, since many schemas may refer to it.
    by_file_name: HashMap<String, Result<ScopeId, Diagnostic>>,
    parsed: &'a Arena<Value>,
    read_sibling: ReadSibling<'a>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        source: &Arc<Source>,
        file: &'a Value,
        parsed: &'a Arena<Value>,
        read_sibling: ReadSibling<'a>,
    ) -> Self {
        let mut resolver = Self {
            scopes: Vec::new(),
            by_file_name: HashMap::from([(source.name().to_owned(), Ok(MAIN_FILE))]),
            parsed,
            read_sibling,
        };
        resolver.add(Arc::clone(source), "", file);
        resolver
    }

    pub fn source(&self, scope: ScopeId) -> &Arc<Source> {
        &self.scopes[scope].origin.source
    }

    /// Where a schema of the main file starts. A provider sees a wrapped schema on its own,
    /// so there `#` is the schema; in OpenAPI it is the file.
    pub fn root(&mut self, entry: &Entry<'a>) -> Subschema<'a> {
        let scope = if entry.role == Role::Component || entry.pointer.is_empty() {
            MAIN_FILE
        } else {
            let source = Arc::clone(self.source(MAIN_FILE));
            self.add(source, &entry.pointer, entry.schema)
        };
        Subschema {
            scope,
            pointer: entry.pointer.clone(),
            schema: entry.schema,
        }
    }

    /// Where the `$ref` among `keywords` leads without leaving its scope.
    pub fn follow_inside(&self, scope: ScopeId, keywords: &Keywords) -> Option<Subschema<'a>> {
        Some(self.place(scope, self.scopes[scope].refs.follow(keywords)?))
    }

    /// Where `reference`, written in the subschema at `pointer`, leads in another file.
    pub fn follow_outside(
        &mut self,
        scope: ScopeId,
        pointer: &str,
        reference: &str,
    ) -> Result<Subschema<'a>, Diagnostic> {
        let source = Arc::clone(self.source(scope));
        let at = json::pointer(pointer, "$ref");
        let refuse = |why: &str| Diagnostic::at(&source, &at, format!("`{reference}` {why}"));
        let (path, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        if path.is_empty() {
            return Err(refuse("leads to nothing in this schema")
                .help("add the definition, or correct the pointer"));
        }
        if !is_relative(path) {
            return Err(refuse("leads to nothing here, and nothing is fetched")
                .help("save that schema beside this file, and refer to it by a relative path"));
        }
        let sibling = self.sibling(scope, path).map_err(|error| {
            error.or_at(&source, &at, "the path starts from the folder of this file")
        })?;
        match self.scopes[sibling].refs.resolve(&format!("#{fragment}")) {
            Some(found) => Ok(self.place(sibling, found)),
            None => {
                let name = self.source(sibling).name();
                Err(refuse(&format!("leads to nothing in {name}"))
                    .help("add the definition there, or correct the pointer"))
            }
        }
    }

    fn sibling(&mut self, from: ScopeId, path: &str) -> Result<ScopeId, Diagnostic> {
        if let Some(&known) = self.scopes[from].siblings.get(path) {
            return Ok(known);
        }
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        let source = (self.read_sibling)(self.source(from), &decoded)?;
        let scope = match self.by_file_name.get(source.name()) {
            Some(known) => known.clone(),
            None => {
                let file = source::parse(&source).map(|file| &*self.parsed.alloc(file));
                let scope = file.map(|file| self.add(Arc::clone(&source), "", file));
                (self.by_file_name).insert(source.name().to_owned(), scope.clone());
                scope
            }
        }?;
        self.scopes[from].siblings.insert(path.to_owned(), scope);
        Ok(scope)
    }

    fn add(&mut self, source: Arc<Source>, pointer: &str, root: &'a Value) -> ScopeId {
        self.scopes.push(Scope {
            origin: Origin {
                source,
                pointer: pointer.to_owned(),
            },
            refs: Refs::new(root),
            siblings: HashMap::new(),
        });
        self.scopes.len() - 1
    }

    fn place(&self, scope: ScopeId, (mut pointer, schema): (String, &'a Value)) -> Subschema<'a> {
        pointer.insert_str(0, &self.scopes[scope].origin.pointer);
        Subschema {
            scope,
            pointer,
            schema,
        }
    }
}

/// Neither a URI with a scheme nor a path from the root, even when percent-encoded.
fn is_relative(path: &str) -> bool {
    let path = percent_decode_str(path).decode_utf8_lossy();
    let first_step = path.split(['/', '\\']).next().unwrap_or_default();
    !first_step.is_empty() && !first_step.contains(':')
}
