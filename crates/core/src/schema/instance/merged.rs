//! Everything that several subschemas ask of one value, with `$ref` and `allOf` flattened.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::evaluator::{Evaluator, count, entries, has_type};
use super::negation::ways_to_break;
use crate::schema::keyword::REFERENCES;
use crate::schema::walk::{self, Keywords};

/// Each type, with the keywords that suggest it when no `type` is given.
const TYPES: [(&str, &[&str]); 7] = [
    ("string", &["pattern", "format", "minLength", "maxLength"]),
    ("integer", &[]),
    (
        "number",
        &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
        ],
    ),
    ("boolean", &[]),
    (
        "object",
        &[
            "properties",
            "required",
            "patternProperties",
            "additionalProperties",
            "minProperties",
        ],
    ),
    ("array", &["items", "prefixItems", "contains", "minItems"]),
    ("null", &[]),
];

#[derive(Clone, Default)]
pub struct MergedConstraints<'s> {
    pub all: Vec<&'s Keywords>,
    /// Branches still to be chosen among.
    pub choices: Vec<Choice<'s>>,
    pub conditions: Vec<Condition<'s>>,
    /// Conditions that the search has already bent the value to, and only checks.
    pub settled: Vec<Condition<'s>>,
    /// The identities of earlier items, in an array of unique items.
    pub taken: Option<&'s HashSet<String>>,
}

#[derive(Clone, Copy)]
pub struct Choice<'s> {
    pub branches: &'s [Value],
    pub is_exclusive: bool,
}

/// A demand that most values meet by luck, so that it is looked into only when a draft breaks it.
#[derive(Clone, Copy)]
pub enum Condition<'s> {
    Not(&'s Value),
    If(&'s Value, &'s Keywords),
    Dependency(&'s str, &'s Value),
}

impl Condition<'_> {
    pub fn holds(self, evaluator: &Evaluator, value: &Value) -> bool {
        match self {
            Self::Not(schema) => !evaluator.allows(schema, value),
            Self::If(test, keywords) => keywords
                .get(if evaluator.allows(test, value) {
                    "then"
                } else {
                    "else"
                })
                .is_none_or(|schema| evaluator.allows(schema, value)),
            Self::Dependency(name, need) => evaluator.dependency_holds(name, need, value),
        }
    }

    /// Schemas that each lead to a value that meets this condition.
    pub fn ways(self, evaluator: &Evaluator) -> Vec<Value> {
        match self {
            Self::Not(schema) => ways_to_break(evaluator, schema),
            Self::If(test, keywords) => {
                let branch = |name| keywords.get(name).unwrap_or(&Value::Bool(true));
                vec![
                    json!({"allOf": [test, branch("then")]}),
                    json!({"not": test, "allOf": [branch("else")]}),
                ]
            }
            Self::Dependency(name, need) => {
                let met = match need.is_array() {
                    true => json!({"required": need}),
                    false => json!({"allOf": [need]}),
                };
                vec![met, json!({"properties": {name: false}})]
            }
        }
    }
}

impl<'s> MergedConstraints<'s> {
    /// Adds what `schema` asks. `None` if it allows nothing.
    pub fn add(&mut self, evaluator: &Evaluator<'s>, schema: &'s Value) -> Option<()> {
        let mut pending = vec![schema];
        while let Some(schema) = pending.pop() {
            evaluator.spend(1 + self.all.len() / 8)?;
            let keywords = match schema {
                Value::Bool(false) => return None,
                Value::Object(keywords) => keywords,
                _ => continue,
            };
            if let Some(reference) = evaluator.sole_ref(keywords) {
                pending.extend(evaluator.follow(reference));
            } else if !self.all.iter().any(|seen| std::ptr::eq(*seen, keywords)) {
                self.all.push(keywords);
                self.sort_applicators(evaluator, keywords, &mut pending);
            }
        }
        Some(())
    }

    fn sort_applicators(
        &mut self,
        evaluator: &Evaluator<'s>,
        keywords: &'s Keywords,
        pending: &mut Vec<&'s Value>,
    ) {
        for (keyword, rule) in keywords {
            match (keyword.as_str(), rule) {
                (keyword, _) if REFERENCES.contains(&keyword) => {
                    pending.extend(evaluator.follow(rule))
                }
                ("allOf", Value::Array(parts)) => pending.extend(parts.iter().rev()),
                ("anyOf" | "oneOf", Value::Array(branches)) => self.choices.push(Choice {
                    branches,
                    is_exclusive: keyword == "oneOf",
                }),
                ("not", _) => self.conditions.push(Condition::Not(rule)),
                ("if", _) => self.conditions.push(Condition::If(rule, keywords)),
                ("dependencies" | "dependentRequired" | "dependentSchemas", _) => self
                    .conditions
                    .extend(entries(rule).map(|(name, need)| Condition::Dependency(name, need))),
                _ => {}
            }
        }
    }

    /// Whether `schema` has been added already.
    pub fn includes(&self, evaluator: &Evaluator, schema: &Value) -> bool {
        let reference = schema
            .as_object()
            .and_then(|keywords| evaluator.sole_ref(keywords));
        let meant = reference.and_then(|reference| evaluator.follow(reference));
        let keywords = meant.unwrap_or(schema).as_object();
        keywords.is_some_and(|keywords| self.all.iter().any(|seen| std::ptr::eq(*seen, keywords)))
    }

    /// The value of `keyword` in each subschema that has it.
    pub fn rules(&self, keyword: &'static str) -> impl Iterator<Item = &'s Value> {
        self.all.iter().filter_map(move |all| all.get(keyword))
    }

    /// The tightest pair of counts, such as `minItems` and `maxItems`. `None` if they cross.
    pub fn range(&self, least: &'static str, most: &'static str) -> Option<(usize, usize)> {
        let least = self.rules(least).filter_map(count).max().unwrap_or(0);
        let most = self.rules(most).filter_map(count).min();
        let most = most.unwrap_or(usize::MAX);
        (least <= most).then_some((least, most))
    }

    /// The types that the value may have: that of the wish first, then those that keywords suggest.
    pub fn types(&self, wish: Option<&Value>) -> Vec<&'static str> {
        let is_allowed = |name: &str| {
            self.all.iter().all(|keywords| {
                let mut listed = walk::types(keywords).peekable();
                listed.peek().is_none()
                    || listed
                        .any(|listed| listed == name || (listed, name) == ("number", "integer"))
            })
        };
        let mut types: Vec<_> = TYPES.iter().filter(|(name, _)| is_allowed(name)).collect();
        // Numbers take in the integers.
        types.retain(|(name, _)| *name != "integer" || !is_allowed("number"));
        types.sort_by_key(|(name, hints)| {
            let is_wished = wish.is_some_and(|wish| has_type(wish, name));
            let is_hinted = hints.iter().any(|hint| self.rules(hint).next().is_some());
            (!is_wished, !is_hinted)
        });
        types.into_iter().map(|(name, _)| *name).collect()
    }
}
