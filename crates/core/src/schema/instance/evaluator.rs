//! Says whether a subschema allows a value, and keeps count of the work done.
//!
//! The search asks this about many subschemas once each, and about single keywords. Compiling a
//! validator for each measured slower. Only `pattern` and `format` go to the real validator.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use jsonschema::Validator;
use serde_json::{Map, Value, json};

use super::arithmetic;
use super::fuel::Fuel;
use crate::schema::keyword::REFERENCES;
use crate::schema::refs::Refs;
use crate::schema::validate::{compile, gave_up};
use crate::schema::walk::{self, Keywords};

/// Subschemas open at once, which bounds the stack.
const MOST_OPEN: usize = 4096;
/// Comparing enum members and writing characters are this much cheaper than a step.
pub const CHEAP: usize = 32;

/// By the addresses of the subschema and the value.
type Verdicts = HashMap<(*const Value, *const Value), bool>;

pub struct Evaluator<'a> {
    pub root: &'a Value,
    refs: Refs<'a>,
    /// Up to draft 7, keywords beside `$ref` mean nothing.
    ref_hides_siblings: bool,
    pub fuel: Fuel,
    open: Cell<usize>,
    /// Verdicts of shared subschemas. `None` between values, whose addresses may be used again.
    verdicts: RefCell<Option<Verdicts>>,
    has_guessed: Cell<bool>,
    /// By keyword and value. `None` for what does not compile, which constrains nothing.
    text_rules: RefCell<HashMap<(&'static str, String), Option<Validator>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            refs: Refs::new(root),
            ref_hides_siblings: walk::is_old_draft(&root["$schema"]),
            fuel: Fuel::new(),
            open: Cell::new(0),
            verdicts: RefCell::default(),
            has_guessed: Cell::new(false),
            text_rules: RefCell::default(),
        }
    }

    /// `None` once the work allowed has been done.
    pub fn spend(&self, steps: usize) -> Option<()> {
        self.fuel.spend(steps)
    }

    pub fn is_spent(&self) -> bool {
        self.fuel.is_spent()
    }

    /// Whether a pattern was taken to fail because it could not be decided.
    pub fn has_guessed(&self) -> bool {
        self.has_guessed.get()
    }

    /// Runs `work`, which must judge only parts of one value, with a memory of its own. Without
    /// one, each layer of shared definitions would double the work.
    pub fn remembering<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.verdicts.replace(Some(Verdicts::new()));
        let result = work();
        self.verdicts.replace(outer);
        result
    }

    /// Runs `work` one level down, unless the fuel or the stack allowed is used up.
    pub fn deeper<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        let open = self.open.get();
        if open == MOST_OPEN {
            self.fuel.drain();
        }
        self.spend(1)?;
        self.open.set(open + 1);
        let result = work();
        self.open.set(open);
        result
    }

    pub fn follow(&self, reference: &Value) -> Option<&'a Value> {
        Some(self.locate(reference)?.1)
    }

    /// As [`Self::follow`], with the pointer.
    pub fn locate(&self, reference: &Value) -> Option<(String, &'a Value)> {
        self.refs.resolve(reference.as_str()?)
    }

    /// The reference that stands for the whole of `keywords`, in the drafts where one does.
    pub fn sole_ref<'k>(&self, keywords: &'k Keywords) -> Option<&'k Value> {
        self.ref_hides_siblings.then(|| keywords.get("$ref"))?
    }

    pub fn allows(&self, schema: &Value, value: &Value) -> bool {
        let Value::Object(keywords) = schema else {
            return schema != &Value::Bool(false);
        };
        let verdict = self.deeper(|| {
            Some(match self.sole_ref(keywords) {
                Some(reference) => self.applies(keywords, "$ref", reference, value),
                None => {
                    self.plainly_allows(keywords, value)
                        && keywords
                            .iter()
                            .all(|(keyword, rule)| self.applies(keywords, keyword, rule, value))
                }
            })
        });
        verdict == Some(true)
    }

    fn shared_allows(&self, schema: &'a Value, value: &Value) -> bool {
        let key = (std::ptr::from_ref(schema), std::ptr::from_ref(value));
        let known = (self.verdicts.borrow().as_ref()).map(|all| all.get(&key).copied());
        match known {
            None => self.remembering(|| self.allows(schema, value)),
            Some(Some(verdict)) => verdict,
            Some(None) => {
                let verdict = self.allows(schema, value);
                if let Some(all) = &mut *self.verdicts.borrow_mut() {
                    all.insert(key, verdict);
                }
                verdict
            }
        }
    }

    /// Judges by one of `keywords`.
    pub fn holds(&self, keywords: &Keywords, keyword: &str, rule: &Value, value: &Value) -> bool {
        self.plainly_holds(keywords, keyword, rule, value)
            && self.applies(keywords, keyword, rule, value)
    }

    /// Judges by every keyword but those that apply other subschemas to the same value.
    pub fn plainly_allows(&self, keywords: &Keywords, value: &Value) -> bool {
        // Left for last, so that trying each member of a long enum stays linear.
        let mut members = None;
        let holds = keywords
            .iter()
            .all(|(keyword, rule)| match keyword.as_str() {
                "enum" => members.replace(rule).is_none(),
                _ => self.plainly_holds(keywords, keyword, rule, value),
            });
        holds && members.is_none_or(|rule| self.plainly_holds(keywords, "enum", rule, value))
    }

    fn plainly_holds(
        &self,
        keywords: &Keywords,
        keyword: &str,
        rule: &Value,
        value: &Value,
    ) -> bool {
        match (keyword, value) {
            ("type", _) => walk::types(keywords).any(|name| has_type(value, name)),
            ("const", _) => same(rule, value),
            ("enum", _) => rule.as_array().is_none_or(|members| {
                self.spend(members.len() / CHEAP).is_some()
                    && members.iter().any(|member| same(member, value))
            }),
            (_, Value::Number(number)) => arithmetic::holds(keywords, keyword, rule, number),
            (_, Value::String(text)) => self.string_holds(keyword, rule, text),
            (_, Value::Array(items)) => self.array_holds(keywords, keyword, rule, items),
            (_, Value::Object(entries)) => self.object_holds(keywords, keyword, rule, entries),
            _ => true,
        }
    }

    fn applies(&self, keywords: &Keywords, keyword: &str, rule: &Value, value: &Value) -> bool {
        let allows = |schema: &Value| self.allows(schema, value);
        let branches = || rule.as_array().into_iter().flatten();
        match keyword {
            _ if REFERENCES.contains(&keyword) => {
                (self.follow(rule)).is_none_or(|target| self.shared_allows(target, value))
            }
            "allOf" => branches().all(allows),
            "anyOf" => branches().any(allows),
            "oneOf" => branches().filter(|branch| allows(branch)).take(2).count() == 1,
            "not" => !allows(rule),
            "if" => keywords
                .get(if allows(rule) { "then" } else { "else" })
                .is_none_or(allows),
            "dependencies" | "dependentRequired" | "dependentSchemas" => {
                entries(rule).all(|(name, need)| self.dependency_holds(name, need, value))
            }
            "unevaluatedProperties" => entries(value).all(|(name, entry)| {
                let covers = |inner: &Keywords| {
                    !self.property_schemas(inner, name).is_empty()
                        || !std::ptr::eq(inner, keywords) && inner.contains_key(keyword)
                };
                self.any_in_force(keywords, value, &covers, &mut HashSet::new())
                    || self.allows(rule, entry)
            }),
            "unevaluatedItems" => {
                let mut items = value.as_array().into_iter().flatten().enumerate();
                items.all(|(index, item)| {
                    let covers = |inner: &Keywords| {
                        item_schema(inner, index).is_some()
                            || inner.get("contains").is_some_and(|s| self.allows(s, item))
                            || !std::ptr::eq(inner, keywords) && inner.contains_key(keyword)
                    };
                    self.any_in_force(keywords, value, &covers, &mut HashSet::new())
                        || self.allows(rule, item)
                })
            }
            _ => true,
        }
    }

    /// `need` is a list of names or a schema.
    pub fn dependency_holds(&self, name: &str, need: &Value, value: &Value) -> bool {
        match (value, need) {
            (Value::Object(entries), _) if !entries.contains_key(name) => true,
            (Value::Object(entries), Value::Array(_)) => has_all(entries, need),
            (Value::Object(_), schema) => self.allows(schema, value),
            _ => true,
        }
    }

    /// Whether `test` holds for `keywords`, or for a subschema that applies to the same value.
    fn any_in_force(
        &self,
        keywords: &Keywords,
        value: &Value,
        test: &dyn Fn(&Keywords) -> bool,
        seen: &mut HashSet<*const Keywords>,
    ) -> bool {
        if !seen.insert(keywords) {
            return false;
        }
        let condition = || keywords.get("if").map(|test| self.allows(test, value));
        let in_force = |child: &walk::Child| match (child.keyword, child.slot) {
            ("allOf", _) => true,
            ("anyOf" | "oneOf" | "if", _) => self.allows(child.schema, value),
            ("then", _) => condition() == Some(true),
            ("else", _) => condition() == Some(false),
            ("dependentSchemas", walk::Slot::Name(name)) => value.get(name).is_some(),
            _ => false,
        };
        let search = || {
            let children = walk::children(keywords);
            self.spend(children.len() / CHEAP)?;
            let inner = children.into_iter().filter(in_force);
            let target = keywords.get("$ref").and_then(|to| self.follow(to));
            let schemas = inner.map(|child| child.schema).chain(target);
            schemas
                .filter_map(Value::as_object)
                .find(|inner| self.any_in_force(inner, value, test, seen))
        };
        test(keywords) || self.deeper(search).is_some()
    }

    fn string_holds(&self, keyword: &str, rule: &Value, text: &str) -> bool {
        match (keyword, rule) {
            ("minLength", _) => count(rule).is_none_or(|least| text.chars().count() >= least),
            ("maxLength", _) => count(rule).is_none_or(|most| text.chars().count() <= most),
            ("pattern", Value::String(pattern)) => self.text_holds("pattern", pattern, text),
            ("format", Value::String(format)) => self.text_holds("format", format, text),
            _ => true,
        }
    }

    fn text_holds(&self, keyword: &'static str, rule: &str, text: &str) -> bool {
        self.spend(1 + text.len() / CHEAP);
        let mut compiled = self.text_rules.borrow_mut();
        let validator = compiled
            .entry((keyword, rule.to_owned()))
            .or_insert_with(|| compile(&json!({keyword: rule})).ok());
        let text = text.into();
        let fault = (validator.as_ref()).and_then(|validator| validator.validate(&text).err());
        if fault.as_ref().is_some_and(gave_up) {
            self.has_guessed.set(true);
        }
        fault.is_none()
    }

    fn array_holds(
        &self,
        keywords: &Keywords,
        keyword: &str,
        rule: &Value,
        items: &[Value],
    ) -> bool {
        match keyword {
            "minItems" => count(rule).is_none_or(|least| items.len() >= least),
            "maxItems" => count(rule).is_none_or(|most| items.len() <= most),
            "uniqueItems" if rule == true => {
                let mut seen = HashSet::new();
                items.iter().all(|item| seen.insert(identity(item)))
            }
            "contains" => {
                let found = items.iter().filter(|item| self.allows(rule, item)).count();
                contains_range(keywords).contains(&found)
            }
            "prefixItems" if keywords.contains_key("items") => true,
            "items" | "prefixItems" => items.iter().enumerate().all(|(index, item)| {
                item_schema(keywords, index).is_none_or(|schema| self.allows(schema, item))
            }),
            _ => true,
        }
    }

    fn object_holds(
        &self,
        keywords: &Keywords,
        keyword: &str,
        rule: &Value,
        object: &Map<String, Value>,
    ) -> bool {
        match keyword {
            "minProperties" => count(rule).is_none_or(|least| object.len() >= least),
            "maxProperties" => count(rule).is_none_or(|most| object.len() <= most),
            "required" => has_all(object, rule),
            "propertyNames" => {
                (object.keys()).all(|name| self.remembering(|| self.allows(rule, &json!(name))))
            }
            "properties" | "patternProperties" | "additionalProperties" => {
                // The three work together, so the first of them judges for all.
                let is_first = ["properties", "patternProperties", "additionalProperties"]
                    .into_iter()
                    .find(|name| keywords.contains_key(*name))
                    == Some(keyword);
                !is_first
                    || object.iter().all(|(name, entry)| {
                        let schemas = self.property_schemas(keywords, name);
                        schemas.iter().all(|schema| self.allows(schema, entry))
                    })
            }
            _ => true,
        }
    }

    /// The subschemas of `keywords` that govern the property `name`.
    pub fn property_schemas<'k>(&self, keywords: &'k Keywords, name: &str) -> Vec<&'k Value> {
        let declared = walk::properties(keywords).and_then(|all| all.get(name));
        let patterned = keywords.get("patternProperties").into_iter();
        let matching = patterned
            .flat_map(entries)
            .filter(|(pattern, _)| self.text_holds("pattern", pattern, name));
        let mut schemas = Vec::from_iter(declared);
        schemas.extend(matching.map(|(_, schema)| schema));
        if schemas.is_empty() {
            schemas.extend(keywords.get("additionalProperties"));
        }
        schemas
    }
}

/// The subschema of `keywords` that governs the item at `index`.
pub fn item_schema(keywords: &Keywords, index: usize) -> Option<&Value> {
    match keywords.get("items") {
        Some(Value::Array(tuple)) => tuple.get(index).or(keywords.get("additionalItems")),
        rest => walk::members(keywords, "prefixItems").get(index).or(rest),
    }
}

/// How many items must match `contains`.
pub fn contains_range(keywords: &Keywords) -> std::ops::RangeInclusive<usize> {
    let bound = |keyword| keywords.get(keyword).and_then(count);
    bound("minContains").unwrap_or(1)..=bound("maxContains").unwrap_or(usize::MAX)
}

/// Generators write `10.0` and `1e21` as well as `10`; the cast saturates.
pub fn count(rule: &Value) -> Option<usize> {
    rule.as_f64().map(|float| float as usize)
}

/// The entries of an object, and none of anything else.
pub fn entries(value: &Value) -> impl DoubleEndedIterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn has_all(object: &Map<String, Value>, names: &Value) -> bool {
    let names = names.as_array().into_iter().flatten();
    names
        .filter_map(Value::as_str)
        .all(|name| object.contains_key(name))
}

pub fn has_type(value: &Value, name: &str) -> bool {
    match name {
        "integer" => value.as_number().is_some_and(arithmetic::is_whole),
        _ => name == walk::kind_of(value),
    }
}

/// Equality as JSON Schema has it: `1.0` is `1`, and key order does not count.
pub fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => arithmetic::compare(left, right).is_eq(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| same(a, b))
        }
        (Value::Object(left), Value::Object(right)) => {
            let is_shared = |(name, a)| right.get::<String>(name).is_some_and(|b| same(a, b));
            left.len() == right.len() && left.iter().all(is_shared)
        }
        _ => left == right,
    }
}

/// Text that two values share if they are the [`same`].
pub fn identity(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(identity)).join(","))
        }
        Value::Object(object) => {
            let show = |(name, entry)| format!("{name:?}:{}", identity(entry));
            let mut shown: Vec<_> = object.iter().map(show).collect();
            shown.sort();
            format!("{{{}}}", shown.join(","))
        }
        other => other.to_string(),
    }
}
