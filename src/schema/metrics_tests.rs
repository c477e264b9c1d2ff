//! Holds the metrics to a second, naive count that shares no code with them.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::Metrics;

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

fn pick<'a>(rng: &mut Rng, from: &[&'a str]) -> &'a str {
    from[rng.usize(..from.len())]
}

fn random_map(rng: &mut Rng, levels: u32) -> Value {
    let entry = |_| (pick(rng, &NAMES), random_subschema(rng, levels));
    (0..3).map(entry).collect()
}

fn random_subschema(rng: &mut Rng, levels: u32) -> Value {
    if rng.u8(..12) == 0 {
        return rng.bool().into();
    }
    let mut keywords = Map::new();
    for _ in 0..rng.u8(1..5) {
        let inner = levels.saturating_sub(1);
        let (keyword, value) = match rng.u8(..if levels == 0 { 8 } else { 14 }) {
            0 => ("type", json!(pick(rng, &["object", "array", "string"]))),
            1 => ("type", json!([pick(rng, &["object", "array"]), "null"])),
            2 if rng.u8(..8) == 0 => {
                let members = (0..rng.u32(249..253)).map(|n| format!("é{n}"));
                ("enum", members.collect())
            }
            2 => ("enum", json!([pick(rng, &NAMES), 7, null, {"enum": ["x"]}])),
            3 if rng.bool() => ("const", json!(pick(rng, &NAMES))),
            3 => ("const", json!({"properties": {"data": {}}})),
            4 => ("maxLength", json!(rng.u16(..))),
            5 => ("maxItems", json!(rng.u16(..))),
            6 => ("required", json!([pick(rng, &NAMES), pick(rng, &NAMES)])),
            7 => ("default", json!({"$ref": "#", "maxItems": 1 << 20})),
            8 | 9 => ("properties", random_map(rng, inner)),
            10 => (pick(rng, &MAPS), random_map(rng, inner)),
            11 => (pick(rng, &DEFINITIONS), random_map(rng, inner)),
            12 => (pick(rng, &SINGLES), random_subschema(rng, inner)),
            _ => {
                let members: Value = (0..2).map(|_| random_subschema(rng, inner)).collect();
                (pick(rng, &LISTS), members)
            }
        };
        keywords.insert(keyword.to_owned(), value);
    }
    keywords.into()
}

/// References join any two subschemas, so they reuse, recurse and reach into each other.
fn random_schema(rng: &mut Rng) -> Value {
    let mut root = json!({"properties": random_map(rng, 2), "$defs": random_map(rng, 2)});
    let all = written(&root, "");
    for _ in 0..rng.usize(..=MOST_REFS) {
        let shallow = all.iter().filter(|at| at.matches('/').count() <= 2);
        let target = match rng.bool() {
            true => rng.choice(Vec::from_iter(shallow)),
            false => rng.choice(&all),
        };
        let reference = format!("#{}", target.unwrap());
        let holder = root.pointer_mut(rng.choice(&all).unwrap()).unwrap();
        if holder.is_object() {
            holder["$ref"] = reference.into();
        }
    }
    root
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
    let mut times_positive = BTreeMap::new();
    let mut recursive = 0;
    for seed in 0..400 {
        let schema = random_schema(&mut Rng::with_seed(seed));
        let expected = naive(&schema);
        assert_eq!(
            json!(Metrics::of(&schema)),
            json!(expected),
            "seed {seed}: {schema}"
        );
        for (metric, count) in expected {
            *times_positive.entry(metric).or_insert(0) += usize::from(count > 0);
        }
        recursive += usize::from(!super::recursion::recursive_refs(&schema).is_empty());
    }
    assert!(
        times_positive.values().all(|&times| times >= 20),
        "{times_positive:?}"
    );
    assert!(recursive >= 20, "only {recursive} schemas had a cycle");
}
