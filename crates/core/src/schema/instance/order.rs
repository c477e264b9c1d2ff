//! Puts the keys of a value in the order that its schema lists them, which grammar engines force.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::evaluator::{Evaluator, item_schema, same};
use crate::schema::walk::{self, Keywords};

/// Reorders `value` at every level. Of a union that it breaks, the branch among `meant` counts.
pub fn reorder(evaluator: &Evaluator, schemas: &[&Value], meant: &[&Value], value: &mut Value) {
    if !value.is_object() && !value.is_array() {
        return;
    }
    let mut applying = Applying {
        evaluator,
        meant,
        value,
        seen: HashSet::new(),
        all: Vec::new(),
    };
    for schema in schemas {
        applying.add(schema);
    }
    let all = applying.all;
    let mut members = all.iter().flat_map(|keywords| {
        let only = keywords.get("const");
        only.into_iter().chain(walk::members(keywords, "enum"))
    });
    if let Some(member) = members.find(|member| same(member, value)) {
        return value.clone_from(member);
    }
    match value {
        Value::Object(entries) => {
            sort(&all, entries);
            let nested = entries.iter_mut();
            for (name, entry) in nested.filter(|(_, entry)| entry.is_object() || entry.is_array()) {
                let inner = (all.iter()).flat_map(|all| evaluator.property_schemas(all, name));
                reorder(evaluator, &Vec::from_iter(inner), meant, entry);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                let inner = all.iter().filter_map(|all| item_schema(all, index));
                reorder(evaluator, &Vec::from_iter(inner), meant, item);
            }
        }
        _ => {}
    }
}

/// Listed names first, then those that are only required, then the rest as they were.
fn sort(all: &[&Keywords], entries: &mut Map<String, Value>) {
    let listed = || {
        let lists = all.iter().filter_map(|keywords| walk::properties(keywords));
        lists.flat_map(Map::keys).map(String::as_str)
    };
    let mut left = listed();
    if entries.keys().all(|name| left.any(|next| next == name)) && all.len() == 1 {
        return;
    }
    let required = all.iter().flat_map(|all| walk::members(all, "required"));
    let mut rest = std::mem::take(entries);
    let unsorted = Vec::from_iter(rest.keys().cloned());
    let names = listed().chain(required.filter_map(Value::as_str));
    let names = names.chain(unsorted.iter().map(String::as_str));
    entries.extend(names.filter_map(|name| rest.swap_remove_entry(name)));
}

/// The subschemas that describe one value, each at the place where its `properties` is read.
struct Applying<'s, 'v> {
    evaluator: &'v Evaluator<'s>,
    meant: &'v [&'v Value],
    value: &'v Value,
    seen: HashSet<*const Keywords>,
    all: Vec<&'s Keywords>,
}

impl<'s> Applying<'s, '_> {
    fn add(&mut self, schema: &'s Value) -> Option<()> {
        let keywords = schema.as_object()?;
        self.seen.insert(keywords).then_some(())?;
        let evaluator = self.evaluator;
        evaluator.deeper(|| {
            if let Some(reference) = evaluator.sole_ref(keywords) {
                return self.add(evaluator.follow(reference)?);
            }
            let mut own = Some(keywords);
            for (keyword, rule) in keywords {
                let inner = match (keyword.as_str(), rule) {
                    ("$ref", _) => Vec::from_iter(evaluator.follow(rule)),
                    ("allOf", Value::Array(parts)) => Vec::from_iter(parts),
                    ("anyOf" | "oneOf", Value::Array(all)) => Vec::from_iter(self.in_use(all)),
                    // llguidance reads the names at whichever of the two comes first.
                    ("properties" | "additionalProperties", _) => {
                        self.all.extend(own.take());
                        continue;
                    }
                    _ => continue,
                };
                for schema in inner {
                    self.add(schema);
                }
            }
            self.all.extend(own);
            Some(())
        })
    }

    fn in_use(&self, branches: &'s [Value]) -> Option<&'s Value> {
        let is_meant = |branch: &&Value| self.meant.iter().any(|one| std::ptr::eq(*one, *branch));
        let allows = |branch: &&Value| self.evaluator.allows(branch, self.value);
        (branches.iter().find(allows)).or_else(|| branches.iter().find(is_meant))
    }
}
