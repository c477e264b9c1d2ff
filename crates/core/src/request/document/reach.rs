//! Visits, once each, the subschemas that a schema holds or refers to, and refuses unsound ones.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::dialect::Dialect;
use super::resolver::{Resolver, ScopeId, Subschema};
use super::shape;
use crate::schema::{MAX_DEPTH, walk};
use crate::source::{Diagnostic, json};

/// A subschema's identity: no file's value moves while it is being read.
pub type Address = *const Value;

pub struct Reach<'a> {
    pub root: Subschema<'a>,
    /// What the root reaches and does not hold, in the order found. None holds another.
    pub parts: Vec<Subschema<'a>>,
    /// From each subschema with a `$ref` to its target.
    pub links: HashMap<Address, Address>,
    /// Whether every `$ref` resolved without naming a file.
    pub is_local: bool,
}

struct Tracer<'l, 'a> {
    resolver: &'l mut Resolver<'a>,
    dialect: Dialect,
    reach: Reach<'a>,
    /// Each subschema visited, and whether it was ever met inside another.
    is_held: HashMap<Address, bool>,
    targets: HashSet<Address>,
    /// The root keeps its definitions. Those of other parts count only where a `$ref` names them.
    in_root: bool,
}

pub fn trace<'a>(
    resolver: &mut Resolver<'a>,
    root: Subschema<'a>,
    dialect: Dialect,
) -> Result<Reach<'a>, Diagnostic> {
    if !walk::is_schema(root.schema) {
        let source = resolver.source(root.scope);
        return Err(shape::not_a_schema(source, &root.pointer, root.schema));
    }
    let mut tracer = Tracer {
        resolver,
        dialect,
        is_held: HashMap::default(),
        targets: HashSet::from_iter([root.schema as Address]),
        in_root: true,
        reach: Reach {
            root: root.clone(),
            parts: Vec::new(),
            links: HashMap::default(),
            is_local: true,
        },
    };
    // A queue, because a chain of references can be any length.
    let (mut next, mut done) = (Some(root), 0);
    while let Some(mut part) = next {
        tracer.visit(part.scope, &mut part.pointer, part.schema, None)?;
        tracer.in_root = false;
        next = tracer.reach.parts.get(done).cloned();
        done += 1;
    }
    let is_loose = |part: &Subschema| tracer.is_held.get(&(part.schema as Address)) == Some(&false);
    tracer.reach.parts.retain(is_loose);
    Ok(tracer.reach)
}

impl<'a> Tracer<'_, 'a> {
    /// `above` counts the objects and arrays around `schema`; the start of a part has none.
    fn visit(
        &mut self,
        scope: ScopeId,
        pointer: &mut String,
        schema: &'a Value,
        above: Option<u64>,
    ) -> Result<(), Diagnostic> {
        if let Some(is_held) = self.is_held.get_mut(&(schema as Address)) {
            *is_held |= above.is_some();
            return Ok(());
        }
        self.is_held.insert(schema, above.is_some());
        let Some(keywords) = schema.as_object() else {
            return Ok(());
        };
        let source = self.resolver.source(scope);
        shape::check(source, pointer, keywords, self.dialect)?;
        let is_level = walk::is_object(keywords) || walk::is_array(keywords);
        let level = above.unwrap_or(0) + u64::from(is_level);
        if level > MAX_DEPTH {
            let message = format!("the schema is more than {MAX_DEPTH} levels deep");
            let help = "move inner parts into `$defs`";
            return Err(Diagnostic::at(source, pointer, message).help(help));
        }
        if let Some(reference) = walk::get(keywords, "$ref").and_then(Value::as_str) {
            let target = match self.resolver.follow_inside(scope, keywords) {
                Some(target) => target,
                None => {
                    self.reach.is_local = false;
                    self.resolver.follow_outside(scope, pointer, reference)?
                }
            };
            if !walk::is_schema(target.schema) {
                let found = shape::kind(target.schema);
                let message = format!("`{reference}` leads to {found}, which is not a schema");
                let at = json::pointer(pointer, "$ref");
                return Err(Diagnostic::at(self.resolver.source(scope), &at, message)
                    .help("correct the pointer"));
            }
            self.reach.links.insert(schema, target.schema);
            if self.targets.insert(target.schema) {
                self.reach.parts.push(target);
            }
        }
        for child in walk::children(keywords) {
            if child.is_definition() && !self.in_root {
                continue;
            }
            let above = if child.is_definition() { 0 } else { level };
            let parent = pointer.len();
            child.extend(pointer);
            self.visit(scope, pointer, child.schema, Some(above))?;
            pointer.truncate(parent);
        }
        Ok(())
    }
}
