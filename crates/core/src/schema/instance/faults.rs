//! Lists what a value breaks, where shared definitions give the real validator too many ways to
//! each fault. Each subschema is held to each part of the value once.

use std::collections::HashSet;

use serde_json::Value;

use super::evaluator::{Evaluator, entries, item_schema};
use crate::schema::keyword::REFERENCES;
use crate::schema::refs::rooted;
use crate::schema::validate::{MOST_VIOLATIONS, TOO_MUCH_BACKTRACKING, Validity, Violation};
use crate::schema::walk::{self, Keywords};
use crate::source::excerpt;
use crate::source::json::pointer;

/// For a value that the real validator has refused. It is never [`Validity::Valid`].
pub fn faults(root: &Value, value: &Value) -> Validity {
    let root = rooted(root);
    let evaluator = Evaluator::new(&root);
    let mut faults = Faults {
        evaluator: &evaluator,
        seen: HashSet::new(),
        found: Vec::new(),
    };
    evaluator.remembering(|| faults.visit(&root, "", value, ""));
    if evaluator.has_guessed() {
        Validity::Unknown(TOO_MUCH_BACKTRACKING)
    } else if evaluator.is_spent() || faults.found.is_empty() {
        Validity::Unknown("the schema's references lead to too many subschemas to find the fault")
    } else {
        Validity::Invalid(faults.found)
    }
}

struct Faults<'e, 'a> {
    evaluator: &'e Evaluator<'a>,
    seen: HashSet<(*const Value, *const Value)>,
    found: Vec<Violation>,
}

impl Faults<'_, '_> {
    /// `at` is the pointer of `schema`, and `place` that of `value`.
    fn visit(&mut self, schema: &Value, at: &str, value: &Value, place: &str) {
        let evaluator = self.evaluator;
        let is_done = self.found.len() == MOST_VIOLATIONS || evaluator.is_spent();
        if is_done || !self.seen.insert((schema, value)) || evaluator.allows(schema, value) {
            return;
        }
        let Some(keywords) = schema.as_object() else {
            return self.add(at.to_owned(), "falseSchema", value, place, None);
        };
        let is_hidden = |keyword: &str| keyword != "$ref" && evaluator.sole_ref(keywords).is_some();
        for (keyword, rule) in keywords.iter().filter(|(keyword, _)| !is_hidden(keyword)) {
            if evaluator.holds(keywords, keyword, rule, value) {
                continue;
            }
            let own = pointer(at, keyword);
            match keyword.as_str() {
                keyword if REFERENCES.contains(&keyword) => {
                    if let Some((at, target)) = evaluator.locate(rule) {
                        self.visit(target, &at, value, place);
                    }
                }
                "allOf" => {
                    for (index, part) in walk::members(keywords, keyword).iter().enumerate() {
                        self.visit(part, &format!("{own}/{index}"), value, place);
                    }
                }
                "if" => {
                    let branch = if evaluator.allows(rule, value) {
                        "then"
                    } else {
                        "else"
                    };
                    if let Some(schema) = keywords.get(branch) {
                        self.visit(schema, &pointer(at, branch), value, place);
                    }
                }
                "properties"
                | "patternProperties"
                | "additionalProperties"
                | "items"
                | "prefixItems" => self.visit_parts(keywords, at, value, place),
                "required" => {
                    for name in walk::required(keywords).filter(|name| value.get(name).is_none()) {
                        self.add(own.clone(), keyword, value, place, Some(name));
                    }
                }
                _ => self.add(own, keyword, value, place, None),
            }
        }
    }

    fn visit_parts(&mut self, keywords: &Keywords, at: &str, value: &Value, place: &str) {
        let evaluator = self.evaluator;
        let properties = entries(value).flat_map(|(name, entry)| {
            let schemas = evaluator.property_schemas(keywords, name).into_iter();
            schemas.map(move |schema| (name.clone(), entry, schema))
        });
        let items = value.as_array().into_iter().flatten().enumerate();
        let items = items.filter_map(|(index, item)| {
            Some((index.to_string(), item, item_schema(keywords, index)?))
        });
        let children = walk::children(keywords);
        let broken = properties.chain(items);
        let broken = broken.filter(|(_, part, schema)| !evaluator.allows(schema, part));
        for (step, part, schema) in broken.take(MOST_VIOLATIONS) {
            let mut children = children.iter();
            let Some(child) = children.find(|child| std::ptr::eq(child.schema, schema)) else {
                continue;
            };
            let inner = child.pointer(at);
            // As in the real validator, a part too many is the fault of what holds it.
            if schema != false || !child.keyword.starts_with("additional") {
                self.visit(schema, &inner, part, &pointer(place, &step));
            } else if self.seen.insert((schema, value)) {
                self.add(inner, child.keyword, value, place, None);
            }
        }
    }

    fn add(&mut self, at: String, keyword: &str, value: &Value, place: &str, name: Option<&str>) {
        if self.found.len() == MOST_VIOLATIONS {
            return;
        }
        let message = match name {
            Some(name) => format!("{:?} is a required property", excerpt(name, 120)),
            None => format!("{} breaks `{keyword}`", excerpt(&value.to_string(), 40)),
        };
        self.found.push(Violation {
            pointer: place.to_owned(),
            schema_pointer: at,
            keyword: keyword.to_owned(),
            missing: name.map(str::to_owned),
            message,
        });
    }
}
