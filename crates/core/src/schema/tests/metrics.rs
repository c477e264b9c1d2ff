//! Holds the metrics to a second, naive count that shares no code with them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Map, Value, json};

use crate::check_property;
use crate::schema::Metrics;
use crate::schema::graph::Graph;

const NAMES: [&str; 8] = [
    "id",
    "größe",
    "enum",
    "properties",
    "$ref",
    "$defs",
    "maxItems",
    "a/b",
];
const MAPS: [&str; 3] = ["properties", "patternProperties", "dependentSchemas"];
const LISTS: [&str; 4] = ["anyOf", "oneOf", "allOf", "prefixItems"];
const SINGLES: [&str; 5] = ["items", "additionalProperties", "not", "then", "contains"];
const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];
const MOST_REFS: usize = 6;

fn maps(members: BoxedStrategy<Value>) -> BoxedStrategy<Value> {
    let entries = vec((select(&NAMES), members), 3);
    entries.prop_map(Value::from_iter).boxed()
}

fn subschemas(levels: u32) -> BoxedStrategy<Value> {
    let name = || select(&NAMES);
    let long_enum = |count| Value::from_iter((0..count).map(|n| format!("é{n}")));
    let mut keyword = prop_oneof![
        8 => select(&["object", "array", "string"]).prop_map(|name| ("type", json!(name))),
        8 => select(&["object", "array"]).prop_map(|name| ("type", json!([name, "null"]))),
        1 => (249..253).prop_map(move |count| ("enum", long_enum(count))),
        7 => name().prop_map(|name| ("enum", json!([name, 7, null, {"enum": ["x"]}]))),
        4 => name().prop_map(|name| ("const", json!(name))),
        4 => Just(("const", json!({"properties": {"data": {}}}))),
        16 => (select(&["maxLength", "maxItems"]), any::<u16>().prop_map(Value::from)),
        8 => vec(name(), 2).prop_map(|names| ("required", json!(names))),
        8 => Just(("default", json!({"$ref": "#", "maxItems": 1 << 20}))),
    ]
    .boxed();
    if let Some(inner) = levels.checked_sub(1).map(subschemas) {
        keyword = prop_oneof![
            8 => keyword,
            2 => (Just("properties"), maps(inner.clone())),
            1 => (select(&MAPS), maps(inner.clone())),
            1 => (select(&DEFINITIONS), maps(inner.clone())),
            1 => (select(&SINGLES), inner.clone()),
            1 => (select(&LISTS), vec(inner, 2).prop_map(Value::from)),
        ]
        .boxed();
    }
    prop_oneof![
        1 => any::<bool>().prop_map(Value::from),
        11 => vec(keyword, 1..5).prop_map(Value::from_iter),
    ]
    .boxed()
}

/// References join any two subschemas, so they reuse, recurse and reach into each other.
fn schemas() -> impl Strategy<Value = Value> {
    let references = vec(any::<(Index, Index, bool)>(), 0..=MOST_REFS);
    let parts = (maps(subschemas(2)), maps(subschemas(2)), references);
    parts.prop_map(|(properties, definitions, references)| {
        let mut root = json!({"properties": properties, "$defs": definitions});
        let all = written(&root, "");
        for (from, to, is_shallow) in references {
            let is_target = |at: &&String| !is_shallow || at.matches('/').count() <= 2;
            let targets = Vec::from_iter(all.iter().filter(is_target));
            let holder = root.pointer_mut(from.get::<String>(&all)).unwrap();
            if holder.is_object() {
                holder["$ref"] = format!("#{}", to.get(&targets)).into();
            }
        }
        root
    })
}

fn named(schema: &Value, at: &str, keywords: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for keyword in keywords {
        for name in keys(&schema[keyword]) {
            found.push(format!("{at}/{keyword}/{}", name.replace('/', "~1")));
        }
    }
    found
}

/// The pointers of the subschemas just below `at`, without its definitions.
fn below(root: &Value, at: &str) -> Vec<String> {
    let schema = root.pointer(at).unwrap();
    let mut found = named(schema, at, &MAPS);
    for keyword in LISTS {
        found.extend((0..list(&schema[keyword]).len()).map(|n| format!("{at}/{keyword}/{n}")));
    }
    let present = SINGLES.iter().filter(|keyword| !schema[keyword].is_null());
    found.extend(present.map(|keyword| format!("{at}/{keyword}")));
    found
}

fn written(root: &Value, at: &str) -> Vec<String> {
    let definitions = named(root.pointer(at).unwrap(), at, &DEFINITIONS);
    let inner = [below(root, at), definitions].concat();
    let deeper = inner.iter().flat_map(|child| written(root, child));
    std::iter::once(at.to_owned()).chain(deeper).collect()
}

fn keys(map: &Value) -> Vec<&String> {
    map.as_object().into_iter().flat_map(Map::keys).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name || list(&schema["type"]).contains(&name.into())
}

fn is_object(schema: &Value) -> bool {
    has_type(schema, "object") || !schema["properties"].is_null()
}

fn is_object_or_array(schema: &Value) -> bool {
    let has_items = !schema["items"].is_null() || !schema["prefixItems"].is_null();
    is_object(schema) || has_type(schema, "array") || has_items
}

fn depth(root: &Value, at: &str, is_level: fn(&Value) -> bool) -> usize {
    let inner = below(root, at).into_iter();
    let deepest = inner.map(|child| depth(root, &child, is_level)).max();
    usize::from(is_level(root.pointer(at).unwrap())) + deepest.unwrap_or(0)
}

/// Depth and properties with every `$ref` written out, until a subschema is met inside itself.
fn written_out(root: &Value, at: &str, path: &[&str]) -> (usize, usize) {
    if path.contains(&at) {
        return (0, 0);
    }
    let schema = root.pointer(at).unwrap();
    let path = [path, &[at]].concat();
    let target = schema["$ref"].as_str().map(|text| text[1..].to_owned());
    let (mut deepest, mut properties) = (0, keys(&schema["properties"]).len());
    for next in below(root, at).into_iter().chain(target) {
        let (inner_depth, inner_properties) = written_out(root, &next, &path);
        deepest = deepest.max(inner_depth);
        properties += inner_properties;
    }
    (deepest + usize::from(is_object(schema)), properties)
}

fn characters(values: &[Value]) -> usize {
    let texts = values.iter().filter_map(Value::as_str);
    texts.flat_map(str::chars).count()
}

fn name_chars(schema: &Value) -> usize {
    let maps = ["properties", "$defs", "definitions"].into_iter();
    let names = maps.flat_map(|keyword| keys(&schema[keyword]));
    names.flat_map(|name| name.chars()).count()
        + characters(list(&schema["enum"]))
        + characters(std::slice::from_ref(&schema["const"]))
}

fn large_enum_chars(schema: &Value) -> usize {
    let members = list(&schema["enum"]);
    usize::from(members.len() > 250) * characters(members)
}

fn count_properties(schema: &Value, counts: impl Fn(&str, &Value) -> bool) -> usize {
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties.filter(|(name, of)| counts(name, of)).count()
}

fn optional(schema: &Value) -> usize {
    let required = list(&schema["required"]);
    count_properties(schema, |name, _| !required.contains(&name.into()))
}

fn unions(schema: &Value) -> usize {
    count_properties(schema, |_, of| {
        of["anyOf"].is_array() || of["type"].is_array()
    })
}

fn naive(root: &Value) -> BTreeMap<&'static str, usize> {
    let all = written(root, "");
    let schemas = || all.iter().map(|at| root.pointer(at).unwrap());
    let sum = |count: &dyn Fn(&Value) -> usize| schemas().map(count).sum();
    let max = |count: &dyn Fn(&Value) -> usize| schemas().map(count).max().unwrap();
    let deepest = |is_level| {
        all.iter()
            .map(|at| depth(root, at, is_level))
            .max()
            .unwrap()
    };
    let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let (depth_via_refs, properties_per_use) = written_out(root, "", &[]);
    BTreeMap::from([
        ("depth", deepest(is_object)),
        ("depth_with_arrays", deepest(is_object_or_array)),
        ("depth_via_refs", depth_via_refs),
        ("properties", sum(&|of| keys(&of["properties"]).len())),
        ("properties_per_use", properties_per_use),
        ("enum_values", sum(&|of| list(&of["enum"]).len())),
        ("name_chars", sum(&name_chars)),
        ("large_enum_chars", max(&large_enum_chars)),
        ("optional_properties", sum(&optional)),
        ("union_properties", sum(&unions)),
        ("max_length", max(&|of| number(&of["maxLength"]))),
        ("max_items", max(&|of| number(&of["maxItems"]))),
        ("total_max_items", sum(&|of| number(&of["maxItems"]))),
    ])
}

#[test]
fn every_metric_of_random_schemas_matches_a_naive_count() {
    let (times_positive, recursive) = (RefCell::new(BTreeMap::new()), Cell::new(0));
    check_property(400, schemas(), |schema| {
        let expected = naive(&schema);
        let mut all = json!(expected);
        all["request_bytes"] = serde_json::to_vec(&schema).unwrap().len().into();
        assert_eq!(json!(Metrics::of(&schema)), all, "{schema}");
        for (metric, count) in expected {
            *times_positive.borrow_mut().entry(metric).or_insert(0) += usize::from(count > 0);
        }
        let graph = Graph::new(&schema);
        recursive.update(|count| count + usize::from(graph.ids().any(|id| graph.is_recursive(id))));
    });
    let (times_positive, recursive) = (times_positive.into_inner(), recursive.get());
    assert!(
        times_positive.values().all(|&times| times >= 20),
        "{times_positive:?}"
    );
    assert!(recursive >= 20, "only {recursive} schemas had a cycle");
}
