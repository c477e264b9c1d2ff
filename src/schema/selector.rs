//! Finds the subschemas of a document that a feature covers.

use std::cell::OnceCell;
use std::collections::HashSet;

use regex::Regex;
use serde_json::Value;

use super::feature::{Feature, Place, STRUCTURAL, Trait};
use super::instance::same;
use super::recursion::recursive_refs;
use super::walk::{self, Keywords};

/// A feature that compiles its regular expression once, for any number of documents.
pub struct Selector<'a> {
    feature: &'a Feature,
    regex: OnceCell<Option<Regex>>,
}

impl<'a> Selector<'a> {
    pub fn new(feature: &'a Feature) -> Self {
        Self {
            feature,
            regex: OnceCell::new(),
        }
    }

    pub fn matcher(&'a self, root: &'a Value) -> Matcher<'a> {
        Matcher {
            feature: self.feature,
            root,
            regex: &self.regex,
            recursive: OnceCell::new(),
        }
    }
}

/// One feature against one document. What is dear to compute waits until a subschema needs it.
pub struct Matcher<'a> {
    feature: &'a Feature,
    root: &'a Value,
    regex: &'a OnceCell<Option<Regex>>,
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
            && feature.at.is_none_or(|Place::Root| is_root())
            && feature
                .shape
                .is_none_or(|shape| self.has_trait(keywords, shape))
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
