//! Finds the subschemas of a document that a feature covers.

use std::cell::OnceCell;
use std::collections::HashSet;

use regex::Regex;
use serde_json::Value;

use super::feature::{Feature, Place, STRUCTURAL, Trait};
use super::instance::same;
use super::overlap::can_overlap;
use super::recursion::recursive_refs;
use super::walk::{self, Keywords};

impl Feature {
    /// The pointer of every subschema that this covers, in document order.
    pub fn uses(&self, root: &Value) -> Vec<String> {
        let selector = Selector::new(self);
        let matcher = selector.matcher(root);
        let mut pointers = Vec::new();
        walk::walk(root, &mut |pointer, keywords| {
            if matcher.covers(keywords) {
                pointers.push(pointer.to_owned());
            }
        });
        pointers
    }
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

    pub fn matcher(&'a self, root: &'a Value) -> Matcher<'a> {
        Matcher {
            feature: self.feature,
            root,
            regex: &self.regex,
            inner: (self.inner.as_deref()).map(|inner| Box::new(inner.matcher(root))),
            recursive: OnceCell::new(),
        }
    }
}

/// One feature against one document. What is dear to compute waits until a subschema needs it.
pub struct Matcher<'a> {
    feature: &'a Feature,
    root: &'a Value,
    regex: &'a OnceCell<Option<Regex>>,
    inner: Option<Box<Matcher<'a>>>,
    recursive: OnceCell<HashSet<*const Keywords>>,
}

impl Matcher<'_> {
    /// `keywords` must be borrowed from the document itself, since its place there matters.
    pub fn covers(&self, keywords: &Keywords) -> bool {
        let feature = self.feature;
        let is_root = || {
            self.root
                .as_object()
                .is_some_and(|root| std::ptr::eq(root, keywords))
        };
        let has_keyword = |keyword| keywords.get(keyword).is_some_and(|rule| self.selects(rule));
        feature.keyword.as_deref().is_none_or(has_keyword)
            && feature
                .of_type
                .as_deref()
                .is_none_or(|name| has_type(keywords, name))
            && feature
                .with
                .iter()
                .all(|sibling| keywords.contains_key(sibling))
            && !(feature.without.iter()).any(|sibling| keywords.contains_key(sibling))
            && feature.at.is_none_or(|Place::Root| is_root())
            && feature
                .shape
                .is_none_or(|shape| self.has_trait(keywords, shape))
            && self.inner.as_deref().is_none_or(|inner| {
                let children = walk::children(keywords).into_iter();
                let own =
                    children.filter(|child| feature.keyword.as_deref() == Some(child.keyword));
                own.filter_map(|child| child.schema.as_object())
                    .any(|child| inner.covers(child))
            })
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
        self.feature
            .value
            .as_ref()
            .is_none_or(|value| same(value, rule))
            && (self.feature.value_above.as_ref())
                .is_none_or(|bound| rule.as_f64() > bound.as_f64())
            && self.feature.value_matches.as_deref().is_none_or(matches)
    }

    fn has_trait(&self, keywords: &Keywords, shape: Trait) -> bool {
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
                keywords.contains_key("$ref")
                    && keywords
                        .keys()
                        .any(|name| !STRUCTURAL.contains(&name.as_str()))
            }
        }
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
            },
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
