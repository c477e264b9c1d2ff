//! Finds the subschemas of a document that a feature covers.

use std::cell::OnceCell;

use foldhash::HashSet;
use regex::Regex;
use serde_json::Value;

use super::feature::{Feature, Place, STRUCTURAL, Trait};
use super::instance::same;
use super::overlap::can_overlap;
use super::recursion::recursive_refs;
use super::refs::Refs;
use super::usage::unused_definitions;
use super::walk::{self, Child, Keywords};

/// A boolean is the ordinary value of these.
const TAKE_BOOLEANS: [&str; 4] = [
    "additionalProperties",
    "additionalItems",
    "unevaluatedProperties",
    "unevaluatedItems",
];

impl Feature {
    /// The pointer of every subschema that this covers, in document order.
    pub fn uses(&self, root: &Value) -> Vec<String> {
        let (selector, whole) = (Selector::new(self), Whole::new(root));
        let mut pointers = Vec::new();
        walk::walk_all(root, &mut |pointer, node| {
            if selector.covers(node, &whole) {
                pointers.push(pointer.to_owned());
            }
        });
        pointers
    }
}

/// What selectors ask of a whole document. Each answer waits until a subschema needs it.
pub struct Whole<'a> {
    root: &'a Value,
    refs: Refs<'a>,
    recursive: OnceCell<HashSet<*const Keywords>>,
    unused: OnceCell<HashSet<*const Value>>,
}

impl<'a> Whole<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            refs: Refs::new(root),
            recursive: OnceCell::new(),
            unused: OnceCell::new(),
        }
    }

    fn has_trait(&self, node: Child, shape: Trait) -> bool {
        let keywords = node.keywords();
        match shape {
            Trait::OptionalProperty => !walk::optional_properties(keywords).is_empty(),
            Trait::OpenObject => {
                walk::is_object(keywords)
                    && keywords.get("additionalProperties") != Some(&Value::Bool(false))
            }
            Trait::RecursiveRef => {
                let recursive = || self.recursive.get_or_init(|| recursive_refs(self.root));
                keywords.contains_key("$ref") && recursive().contains(&std::ptr::from_ref(keywords))
            }
            Trait::UndeclaredRequired => !walk::undeclared_required(keywords).is_empty(),
            Trait::OverlappingBranches => can_overlap(walk::members(keywords, "oneOf"), self.root),
            Trait::RefSiblings => {
                keywords.contains_key("$ref") && siblings(keywords).next().is_some()
            }
            Trait::TrueSchema => node.schema == true,
            Trait::FalseSchema => node.schema == false,
            Trait::UnknownKeyword => walk::unknown_keyword(keywords).is_some(),
            Trait::UnusedDefinition => {
                let addresses = || {
                    unused_definitions(self.root)
                        .into_iter()
                        .map(|(_, address)| address)
                        .collect()
                };
                node.is_definition()
                    && self
                        .unused
                        .get_or_init(addresses)
                        .contains(&std::ptr::from_ref(node.schema))
            }
        }
    }
}

/// The keywords that stand beside a `$ref`.
pub fn siblings(keywords: &Keywords) -> impl Iterator<Item = &String> {
    keywords
        .keys()
        .filter(|name| !STRUCTURAL.contains(&name.as_str()))
}

/// A feature that compiles its regular expression once, for any number of documents.
pub struct Selector<'a> {
    feature: &'a Feature,
    regex: OnceCell<Option<Regex>>,
    inner: Option<Box<Selector<'a>>>,
}

impl<'a> Selector<'a> {
    pub fn new(feature: &'a Feature) -> Self {
        Self {
            feature,
            regex: OnceCell::new(),
            inner: (feature.inner.as_deref()).map(|inner| Box::new(Self::new(inner))),
        }
    }

    /// `node` must be borrowed from the document itself, since its place there matters.
    pub fn covers(&self, node: Child, whole: &Whole) -> bool {
        let (feature, keywords) = (self.feature, node.keywords());
        let is_about_booleans =
            matches!(feature.shape, Some(Trait::TrueSchema | Trait::FalseSchema));
        // Subschemas are small, so a pass over their keys beats a hash.
        let rule = |name: &str| {
            keywords
                .iter()
                .find(|(key, _)| *key == name)
                .map(|(_, rule)| rule)
        };
        (node.schema.is_object() || (is_about_booleans && !TAKE_BOOLEANS.contains(&node.keyword)))
            && feature
                .at
                .is_none_or(|Place::Root| std::ptr::eq(whole.root, node.schema))
            && (feature.under.is_empty()
                || feature.under.iter().any(|holder| holder == node.keyword))
            && feature.with.iter().all(|sibling| rule(sibling).is_some())
            && feature
                .without
                .iter()
                .all(|sibling| rule(sibling).is_none())
            && (feature.keyword.as_deref())
                .is_none_or(|keyword| rule(keyword).is_some_and(|rule| self.selects(rule)))
            && (feature.of_type.as_deref()).is_none_or(|name| has_type(keywords, name))
            && feature
                .shape
                .is_none_or(|shape| whole.has_trait(node, shape))
            && (self.inner.as_deref()).is_none_or(|inner| {
                self.held(keywords, whole)
                    .any(|held| inner.covers(held, whole))
            })
    }

    /// The subschemas that its keyword holds or refers to.
    fn held<'b>(
        &self,
        keywords: &'b Keywords,
        whole: &Whole<'b>,
    ) -> impl Iterator<Item = Child<'b>> {
        let own = self.feature.keyword.as_deref();
        let target = whole.refs.follow(keywords).filter(|_| own == Some("$ref"));
        let children = walk::children(keywords)
            .into_iter()
            .filter(move |child| own == Some(child.keyword));
        children.chain(target.map(|(pointer, schema)| Child::at(&pointer, schema)))
    }

    fn selects(&self, rule: &Value) -> bool {
        let matches = |pattern: &str| {
            let regex = self.regex.get_or_init(|| Regex::new(pattern).ok());
            regex.as_ref().is_some_and(|regex| match rule {
                Value::Object(named) => named.keys().any(|name| regex.is_match(name)),
                Value::Array(members) => members.iter().any(|member| is_match(regex, member)),
                scalar => is_match(regex, scalar),
            })
        };
        let Feature {
            value,
            value_above,
            value_below,
            value_matches,
            ..
        } = self.feature;
        value.as_ref().is_none_or(|value| same(value, rule))
            && (value_above.as_ref()).is_none_or(|bound| rule.as_f64() > bound.as_f64())
            && (value_below.as_ref())
                .is_none_or(|bound| rule.is_number() && rule.as_f64() < bound.as_f64())
            && value_matches.as_deref().is_none_or(matches)
    }
}

fn has_type(keywords: &Keywords, name: &str) -> bool {
    match name {
        "object" => walk::is_object(keywords),
        "array" => walk::is_array(keywords),
        _ => walk::types(keywords).any(|listed| listed == name),
    }
}

fn is_match(regex: &Regex, value: &Value) -> bool {
    match value {
        Value::String(text) => regex.is_match(text),
        other => regex.is_match(&other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, json};

    use super::*;

    fn feature(selector: Value) -> Feature {
        serde_json::from_value(selector).unwrap()
    }

    #[test]
    fn each_condition_narrows_the_match() {
        let schema = json!({
            "properties": {
                "a": {"type": ["number", "null"], "minimum": 1.0},
                "b c": {"type": "integer", "minimum": 2, "enum": [2, "x\"y"]},
                "minimum": {"type": "object", "additionalProperties": false, "const": null},
                "d": {"$ref": "#/properties/a", "description": "reused"},
                "e": {"$ref": "#/properties/a", "$comment": "reused"},
                "f": true,
                "g": {"items": {}, "x-order": 1},
            },
            "$defs": {"spare": {}},
            "required": ["a"],
        });
        let (a, b) = ("/properties/a", "/properties/b c");
        let cases = json!([
            [{"keyword": "minimum"}, [a, b]],
            [{"keyword": "minimum", "type": "number"}, [a]],
            [{"keyword": "minimum", "value": 1}, [a]],
            [{"keyword": "minimum", "with": "enum"}, [b]],
            [{"keyword": "minimum", "at": "root"}, []],
            [{"keyword": "minimum", "value_matches": "^2$"}, [b]],
            [{"keyword": "const", "value": null}, ["/properties/minimum"]],
            [{"keyword": "enum", "value_matches": "\""}, [b]],
            [{"keyword": "properties", "value_matches": " "}, [""]],
            [{"keyword": "properties", "value_matches": "integer"}, []],
            [{"type": "object", "at": "root"}, [""]],
            [{"trait": "optional_property"}, [""]],
            [{"trait": "open_object"}, [""]],
            [{"trait": "ref_siblings"}, ["/properties/d"]],
            [{"trait": "recursive_ref"}, []],
            [{"keyword": "minimum", "value_below": 2}, [a]],
            [{"keyword": "$ref", "inner": {"type": "number"}, "without": "$comment"}, ["/properties/d"]],
            [{"without": ["type", "$ref"], "under": "items"}, ["/properties/g/items"]],
            [{"trait": "true_schema"}, ["/properties/f"]],
            [{"trait": "false_schema"}, []],
            [{"trait": "unknown_keyword"}, ["/properties/g"]],
            [{"trait": "unused_definition"}, ["/$defs/spare"]],
        ]);
        for case in cases.as_array().unwrap() {
            assert_eq!(
                json!(feature(case[0].clone()).uses(&schema)),
                case[1],
                "{}",
                case[0]
            );
        }
    }

    #[test]
    fn only_references_on_a_cycle_are_recursive() {
        let recursive = feature(json!({"trait": "recursive_ref"}));
        let to = |name: &str| json!({"$ref": format!("#/$defs/{name}")});
        let schema = json!({
            "properties": {"way_in": to("a"), "again": {"$ref": "#"}},
            "$defs": {
                "a": {"items": to("b")},
                "b": {"anyOf": [to("a"), to("leaf")]},
                "leaf": {},
                "unused": {"$ref": "#"},
            },
        });
        assert_eq!(
            recursive.uses(&schema),
            ["/properties/again", "/$defs/a/items", "/$defs/b/anyOf/0"]
        );

        let link = |i: u32| {
            (
                i.to_string(),
                json!({"anyOf": vec![to(&(i + 1).to_string()); 2]}),
            )
        };
        let mut chain = json!({"$defs": Map::from_iter((0..5000).map(link))});
        assert_eq!(recursive.uses(&chain).len(), 0);
        chain["$defs"]["5000"] = to("0");
        assert_eq!(recursive.uses(&chain).len(), 10_001);
    }
}
