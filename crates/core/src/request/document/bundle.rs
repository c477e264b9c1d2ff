//! Copies a schema and the parts that it reaches into one value, with those parts under `$defs`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::dialect::Dialect;
use super::reach::{Address, Reach};
use super::resolver::{Resolver, Subschema};
use super::{Origin, stem};
use crate::schema::keyword::{Holds, holds};
use crate::schema::walk::Keywords;
use crate::source::json::{pointer, push_step, steps};
use crate::source::{Diagnostic, Source};

/// Each schema gets its own copy of what it reaches, so a file whose components all reach each
/// other grows with the square of their number.
const MOST_COPIED_VALUES: usize = 2_000_000;
/// Text counts as one more value for each this many bytes.
const BYTES_PER_VALUE: usize = 100;

const ESCAPED_IN_FRAGMENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'$')
    .remove(b'~')
    .remove(b'_')
    .remove(b'-')
    .remove(b'.');

/// The standalone schema, and where each moved part of it came from. `copied` counts the values
/// that the schemas of one document have copied so far.
pub fn bundle(
    resolver: &Resolver,
    reach: &Reach,
    dialect: Dialect,
    copied: &mut usize,
) -> Result<(Value, HashMap<String, Origin>), Diagnostic> {
    let root = &reach.root;
    let mut copier = Copier {
        dialect,
        reach,
        targets: reach.links.values().copied().collect(),
        source: resolver.source(root.scope),
        from: root.pointer.clone(),
        to: String::new(),
        in_root: true,
        placed: HashMap::new(),
        references: Vec::new(),
        moved: HashMap::new(),
    };
    let mut value = copier.schema(root.schema);
    copier.in_root = false;

    let mut next_suffix = HashMap::new();
    for part in &reach.parts {
        copier.source = resolver.source(part.scope);
        let name = free_name(&value["$defs"], name(part, copier.source), &mut next_suffix);
        (copier.from, copier.to) = (part.pointer.clone(), pointer("/$defs", &name));
        copier.dialect = dialect.in_part(part);
        copier.note_origin("", "");
        value["$defs"][name] = copier.schema(part.schema);
    }
    for (at, target) in &copier.references {
        if let (Some(holder), Some(target)) = (value.pointer_mut(at), copier.placed.get(target)) {
            let fragment = utf8_percent_encode(target, ESCAPED_IN_FRAGMENT);
            holder["$ref"] = format!("#{fragment}").into();
        }
    }

    *copied += weight(&value);
    if *copied > MOST_COPIED_VALUES {
        let message = format!(
            "with all that they refer to, this file's schemas pass the limit of \
             {MOST_COPIED_VALUES} values"
        );
        let source = resolver.source(root.scope);
        return Err(Diagnostic::at(source, &root.pointer, message)
            .help("check a file that holds only a `$ref` to the schema that you send"));
    }
    Ok((value, copier.moved))
}

fn name(part: &Subschema, source: &Source) -> String {
    let last_step = steps(&part.pointer).last();
    last_step.unwrap_or_else(|| stem(source).to_owned())
}

/// `wanted`, or the first of `wanted_2`, `wanted_3` and so on that `definitions` lacks.
fn free_name(definitions: &Value, wanted: String, next: &mut HashMap<String, usize>) -> String {
    let mut name = wanted.clone();
    while definitions.get(&name).is_some() {
        let suffix = next.entry(wanted.clone()).or_insert(2);
        name = format!("{wanted}_{suffix}");
        *suffix += 1;
    }
    name
}

fn weight(value: &Value) -> usize {
    let entry = |(key, value): (&String, _)| key.len() / BYTES_PER_VALUE + weight(value);
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_VALUE,
        Value::Array(list) => list.iter().map(weight).sum(),
        Value::Object(map) => map.iter().map(entry).sum(),
        _ => 0,
    }
}

struct Copier<'a> {
    dialect: Dialect,
    reach: &'a Reach<'a>,
    targets: HashSet<Address>,
    source: &'a Arc<Source>,
    /// The pointers of what is being copied, in `source` and in the bundle.
    from: String,
    to: String,
    in_root: bool,
    /// Where each target went.
    placed: HashMap<Address, String>,
    /// The copies that hold a `$ref`, which is rewritten once every target has its place.
    references: Vec<(String, Address)>,
    moved: HashMap<String, Origin>,
}

impl Copier<'_> {
    fn schema(&mut self, schema: &Value) -> Value {
        if self.targets.contains(&(schema as Address)) {
            self.placed.entry(schema).or_insert_with(|| self.to.clone());
        }
        let Some(keywords) = schema.as_object() else {
            return schema.clone();
        };
        let outer = self.to.len();
        let needs_null_branch = self.dialect.needs_null_branch(keywords);
        if needs_null_branch {
            self.note_origin("/anyOf", "/nullable");
            self.note_origin("/anyOf/1", "/nullable");
            self.note_origin("/anyOf/0", "");
            self.to.push_str("/anyOf/0");
        }
        if let Some(&target) = self.reach.links.get(&(schema as Address)) {
            self.references.push((self.to.clone(), target));
        }
        let mut copy = Keywords::with_capacity(keywords.len());
        for (written, value) in keywords {
            let keyword = self.dialect.keyword(written);
            if keyword != written {
                self.note_origin(&pointer("", keyword), &pointer("", written));
            }
            if self.keeps(keyword) {
                let value = match holds(keyword) {
                    Some(holds) => {
                        self.inside(written, keyword, |copier| copier.subschemas(holds, value))
                    }
                    None => value.clone(),
                };
                copy.insert(keyword.to_owned(), value);
            }
        }
        self.dialect.translate(&mut copy);
        self.to.truncate(outer);
        if !needs_null_branch {
            return copy.into();
        }
        let branches = vec![copy.into(), json!({"type": "null"})];
        Value::from_iter([("anyOf", Value::Array(branches))])
    }

    /// Every `$ref` becomes a pointer from the root, whose meaning an inner `$id` would change.
    fn keeps(&self, keyword: &str) -> bool {
        match keyword {
            "$id" | "id" | "$schema" | "$anchor" => self.to.is_empty(),
            "$defs" | "definitions" => self.in_root,
            _ => true,
        }
    }

    fn subschemas(&mut self, holds: Holds, value: &Value) -> Value {
        let mut copy = |step: &str, schema| self.inside(step, step, |copier| copier.schema(schema));
        match (holds, value) {
            (Holds::Named, Value::Object(named)) => named
                .iter()
                .map(|(name, schema)| (name.clone(), copy(name, schema)))
                .collect(),
            (Holds::Schemas, Value::Array(list)) => (list.iter().enumerate())
                .map(|(index, schema)| copy(&index.to_string(), schema))
                .collect(),
            _ => self.schema(value),
        }
    }

    fn inside(
        &mut self,
        written: &str,
        step: &str,
        copy: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (from, to) = (self.from.len(), self.to.len());
        push_step(&mut self.from, written);
        push_step(&mut self.to, step);
        let value = copy(self);
        self.from.truncate(from);
        self.to.truncate(to);
        value
    }

    fn note_origin(&mut self, in_copy: &str, in_source: &str) {
        let origin = Origin {
            source: Arc::clone(self.source),
            pointer: format!("{}{in_source}", self.from),
        };
        self.moved.insert(format!("{}{in_copy}", self.to), origin);
    }
}
