//! The one place that knows where JSON Schema keeps subschemas, in drafts 4 to 2020-12.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::input::json::push_step;

pub type Keywords = Map<String, Value>;

/// How a keyword holds its subschemas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// One subschema, or a list of them.
    Schemas,
    /// A map from the user's own names to subschemas.
    Named,
}

pub fn holds(keyword: &str) -> Option<Holds> {
    match keyword {
        "properties" | "patternProperties" | "$defs" | "definitions" | "dependentSchemas"
        | "dependencies" => Some(Holds::Named),
        "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems"
        | "contains"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "propertyNames"
        | "allOf"
        | "anyOf"
        | "oneOf"
        | "not"
        | "if"
        | "then"
        | "else"
        | "contentSchema" => Some(Holds::Schemas),
        _ => None,
    }
}

/// Where a subschema sits under its keyword.
#[derive(Clone, Copy, Debug)]
pub enum Slot<'a> {
    Only,
    Index(usize),
    Name(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub struct Child<'a> {
    pub keyword: &'a str,
    pub slot: Slot<'a>,
    pub schema: &'a Value,
}

impl Child<'_> {
    pub fn is_definition(&self) -> bool {
        matches!(self.keyword, "$defs" | "definitions")
    }

    /// Extends the parent's pointer to this child.
    pub fn extend(&self, pointer: &mut String) {
        push_step(pointer, self.keyword);
        match self.slot {
            Slot::Only => {}
            Slot::Index(index) => push_step(pointer, &index.to_string()),
            Slot::Name(name) => push_step(pointer, name),
        }
    }
}

/// The direct subschemas of `keywords`, boolean ones included, in document order.
pub fn children(keywords: &Keywords) -> Vec<Child<'_>> {
    let mut found = Vec::new();
    for (keyword, value) in keywords {
        let mut add = |slot, schema| {
            found.push(Child {
                keyword,
                slot,
                schema,
            })
        };
        match (holds(keyword), value) {
            (Some(Holds::Named), Value::Object(named)) => {
                named
                    .iter()
                    .for_each(|(name, schema)| add(Slot::Name(name), schema));
            }
            (Some(Holds::Schemas), Value::Array(list)) => {
                list.iter()
                    .enumerate()
                    .for_each(|(index, schema)| add(Slot::Index(index), schema));
            }
            (Some(Holds::Schemas), schema) => add(Slot::Only, schema),
            _ => {}
        }
    }
    found.retain(|child| child.schema.is_object() || child.schema.is_boolean());
    found
}

/// Visits every object subschema once, as written, with its pointer. No `$ref` is followed.
pub fn walk<'a>(root: &'a Value, visit: &mut impl FnMut(&str, &'a Keywords)) {
    descend(root, &mut String::new(), visit);
}

fn descend<'a>(
    schema: &'a Value,
    pointer: &mut String,
    visit: &mut impl FnMut(&str, &'a Keywords),
) {
    let Some(keywords) = schema.as_object() else {
        return;
    };
    visit(pointer, keywords);
    for child in children(keywords) {
        let parent = pointer.len();
        child.extend(pointer);
        descend(child.schema, pointer, visit);
        pointer.truncate(parent);
    }
}

/// The names in `type`, whether it is one name or a list.
pub fn types(keywords: &Keywords) -> impl Iterator<Item = &str> {
    let names = match keywords.get("type") {
        Some(Value::Array(names)) => names.as_slice(),
        Some(name) => std::slice::from_ref(name),
        None => &[],
    };
    names.iter().filter_map(Value::as_str)
}

/// The members of a keyword that holds a list; none if it is absent.
pub fn members<'a>(keywords: &'a Keywords, keyword: &str) -> &'a [Value] {
    keywords
        .get(keyword)
        .and_then(Value::as_array)
        .map_or(&[], Vec::as_slice)
}

pub fn properties(keywords: &Keywords) -> Option<&Keywords> {
    keywords.get("properties").and_then(Value::as_object)
}

pub fn is_object(keywords: &Keywords) -> bool {
    properties(keywords).is_some() || types(keywords).any(|name| name == "object")
}

pub fn is_array(keywords: &Keywords) -> bool {
    keywords.contains_key("items")
        || keywords.contains_key("prefixItems")
        || types(keywords).any(|name| name == "array")
}

/// Whether any keyword says what kind of value this is.
pub fn has_shape(keywords: &Keywords) -> bool {
    let shaping = ["type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const"];
    shaping.iter().any(|name| keywords.contains_key(*name))
}

/// The names in `required` that the subschema's `properties` lacks.
pub fn undeclared_required(keywords: &Keywords) -> Vec<&str> {
    let required = members(keywords, "required")
        .iter()
        .filter_map(Value::as_str);
    let is_declared = |name: &str| properties(keywords).is_some_and(|all| all.contains_key(name));
    required.filter(|name| !is_declared(name)).collect()
}

/// The names in `properties` that `required` leaves out.
pub fn optional_properties(keywords: &Keywords) -> Vec<&String> {
    let required = members(keywords, "required").iter();
    let required: HashSet<_> = required.filter_map(Value::as_str).collect();
    let declared = properties(keywords).into_iter().flat_map(Keywords::keys);
    declared
        .filter(|name| !required.contains(name.as_str()))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_and_data_are_not_taken_for_keywords() {
        let schema = json!({
            "properties": {"enum": {"const": {"items": {}}}, "a/b": {"items": [{}, true]}},
            "default": {"properties": {"x": {}}},
            "dependencies": {"a": ["b"]},
        });
        let mut seen = Vec::new();
        walk(&schema, &mut |pointer, _| seen.push(pointer.to_owned()));
        assert_eq!(
            seen,
            [
                "",
                "/properties/enum",
                "/properties/a~1b",
                "/properties/a~1b/items/0"
            ]
        );
    }
}
