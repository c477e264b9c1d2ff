//! Small schemas in which keywords meet in every way, and values near to them.

use std::cell::Cell;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::schema::instance::Builder;

const KEYS: [&str; 5] = ["a", "b", "c", "kind", "odd \"key\""];

fn pick(rng: &mut Rng, options: Value) -> Value {
    rng.choice(options.as_array().unwrap()).unwrap().clone()
}

fn scalar(rng: &mut Rng) -> Value {
    pick(
        rng,
        json!([
            null,
            true,
            false,
            0,
            1,
            2,
            3,
            7,
            2.5,
            -1,
            "",
            "a",
            "b",
            "ab",
            "12",
            "a-1",
            "x\ny",
            "2024-02-29",
            "2023-02-29",
            "[]"
        ]),
    )
}

fn leaf(rng: &mut Rng) -> Value {
    pick(
        rng,
        json!([
            {"type": "string"}, {"type": "integer"}, {"type": "number", "minimum": 1}, {"type": "boolean"}, {"type": "null"},
            {"type": ["string", "null"]}, {"type": ["integer", "string"], "maximum": 2, "minLength": 1},
            {"type": "integer", "exclusiveMinimum": 0, "maximum": 7, "multipleOf": 2}, {"type": "integer", "minimum": 0.5},
            {"type": "string", "pattern": "^\\d+$", "maxLength": 2}, {"type": "string", "pattern": "^(?:a|b)\\-?\\w*$"},
            {"type": "string", "pattern": "b"}, {"type": "string", "pattern": "^(?!a)"}, {"type": "string", "format": "date"},
            {"type": "string", "minLength": 1, "description": "Some text"}, {"type": "string", "maxLength": 4000, "default": "a"},
            {"enum": ["a", "b", null]}, {"type": ["string", "null"], "enum": ["a", null]}, {"const": "a"}, {"const": 1},
            {"type": "integer", "enum": [0, 1, 7], "maximum": 2}, {"type": "string", "enum": ["x\ny", "a"]},
            {"minimum": 1}, {"type": "string", "not": {"const": "a"}}, {}, true, {"description": "Anything"},
            {"type": "object"}, {"type": "array"}, {"type": ["object", "null"]},
        ]),
    )
}

fn object(rng: &mut Rng, depth: u32, refs: &[&str]) -> Value {
    let names = Vec::from_iter(KEYS.into_iter().filter(|_| rng.u8(..5) < 2));
    let properties = Map::from_iter(
        names
            .iter()
            .map(|name| (name.to_string(), subschema(rng, depth, refs))),
    );
    let mut object = json!({"type": "object", "properties": properties, "required": Vec::from_iter(names.iter().filter(|_| rng.bool()))});
    let more = match rng.u8(..24) {
        0..4 => json!({"additionalProperties": false}),
        4 => json!({"additionalProperties": subschema(rng, depth, refs)}),
        5 => {
            json!({"patternProperties": {"^x": subschema(rng, depth, refs)}, "additionalProperties": false})
        }
        6 => json!({"type": ["object", "null"]}),
        7 => json!({"minProperties": 1}),
        8 => json!({"dependentRequired": {"a": ["b"]}}),
        9 => json!({"unevaluatedProperties": false}),
        10 => {
            json!({pick(rng, json!(["anyOf", "oneOf"])).as_str().unwrap(): [{"required": ["a"]}, {"required": ["b"]}]})
        }
        11 | 12 => {
            object["properties"]["kind"] = json!({"type": "string", "enum": ["a", "b"]});
            let condition = pick(
                rng,
                json!([{"properties": {"kind": {"const": "a"}}}, {"properties": {"kind": {"const": "a"}}, "required": ["kind"]}, {"required": ["kind"]}]),
            );
            json!({"if": condition, "then": {"properties": {"c": leaf(rng)}, "required": ["c"]}})
        }
        13 => json!({"allOf": [self::object(rng, depth.saturating_sub(1), refs)]}),
        _ => json!({}),
    };
    object
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    object
}

fn subschema(rng: &mut Rng, depth: u32, refs: &[&str]) -> Value {
    let Some(below) = depth.checked_sub(1) else {
        return leaf(rng);
    };
    let inner = |rng: &mut Rng| subschema(rng, below, refs);
    match rng.u8(..20) {
        0..3 => object(rng, below, refs),
        3 => json!({"type": "array", "items": inner(rng), "maxItems": 2}),
        4 => json!({"type": "array", "items": inner(rng), "uniqueItems": true}),
        5 => json!({"type": "object", "additionalProperties": inner(rng)}),
        6 => {
            json!({"type": "array", "prefixItems": [inner(rng), inner(rng)], "minItems": rng.u8(1..3), pick(rng, json!(["maxItems", "minContains"])).as_str().unwrap(): 2})
        }
        7 | 8 => json!({"anyOf": [inner(rng), inner(rng)]}),
        9 => json!({"oneOf": [inner(rng), inner(rng)]}),
        10 => json!({"allOf": [object(rng, below, refs), object(rng, below, refs)]}),
        11 => {
            json!({"anyOf": [object(rng, below, refs), object(rng, below, refs), {"type": "null"}]})
        }
        12 => json!({"allOf": [leaf(rng), leaf(rng)]}),
        13..16 if !refs.is_empty() => {
            let mut reference = pick(
                rng,
                json!([{}, {}, {"description": "Reused"}, {"minLength": 2}]),
            );
            reference["$ref"] = (*rng.choice(refs).unwrap()).into();
            reference
        }
        _ => leaf(rng),
    }
}

pub fn schema(rng: &mut Rng) -> Value {
    let refs = [
        "#/$defs/part",
        "#/$defs/tree",
        "#/$defs/tree/properties/label",
    ];
    let mut root = if rng.u8(..6) == 0 {
        subschema(rng, 3, &refs)
    } else {
        object(rng, 2, &refs)
    };
    if !root.is_object() {
        root = json!({"type": "string"});
    }
    let children = pick(
        rng,
        json!([{"type": "array", "items": {"$ref": refs[1]}}, {"anyOf": [{"$ref": refs[1]}, {"type": "null"}]}]),
    );
    let tree = json!({"type": "object", "properties": {"label": leaf(rng), "children": children}, "required": pick(rng, json!([[], ["children"]]))});
    if root.to_string().contains("$ref") {
        root["$defs"] = json!({"part": subschema(rng, 1, &[]), "tree": tree});
    }
    root["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    root
}

/// A value that has only what the schema declares, and whether each union's branch that it was made
/// for allows it.
pub fn declared(rng: &mut Rng, builder: &Builder) -> (Value, bool) {
    let is_sound = Cell::new(true);
    (
        declared_by(rng, (builder, &is_sound), vec![builder.root()], 0),
        is_sound.get(),
    )
}

type Judge<'a> = (&'a Builder<'a>, &'a Cell<bool>);

fn declared_by<'a>(
    rng: &mut Rng,
    judge: Judge<'a>,
    mut parts: Vec<&'a Value>,
    depth: u32,
) -> Value {
    let (root, mut branches) = (judge.0.root(), Vec::new());
    let mut index = 0;
    while let Some(part) = parts.get(index).copied() {
        parts.extend(part["$ref"].as_str().and_then(|to| root.pointer(&to[1..])));
        parts.extend(
            part["allOf"]
                .as_array()
                .into_iter()
                .flatten()
                .chain(part.get("then")),
        );
        for branch in ["anyOf", "oneOf"]
            .iter()
            .filter_map(|name| rng.choice(part[name].as_array()?))
        {
            parts.push(branch);
            branches.push(branch);
        }
        index += 1;
    }
    let value = of_parts(rng, judge, &parts, depth);
    // What only `then` declares must be as it says, whether or not the condition holds.
    let conditional = Vec::from_iter(
        parts
            .iter()
            .filter_map(|part| Some(json!({"properties": part.get("then")?["properties"]}))),
    );
    branches.extend(&conditional);
    judge.1.update(|is_sound| {
        is_sound && branches.iter().all(|branch| judge.0.allows(branch, &value))
    });
    value
}

fn of_parts<'a>(rng: &mut Rng, judge: Judge<'a>, parts: &[&'a Value], depth: u32) -> Value {
    let first = |name: &str| parts.iter().find_map(|part| part.get(name));
    let kind = first("type").map(|names| {
        names
            .as_array()
            .map_or(names.clone(), |names| rng.choice(names).unwrap().clone())
    });
    let inner = |rng: &mut Rng, schema| declared_by(rng, judge, vec![schema], depth + 1);
    let count = if depth > 3 { 0 } else { rng.usize(..3) };
    match (
        first("const"),
        first("enum"),
        kind.as_ref().and_then(Value::as_str),
    ) {
        (Some(only), ..) => only.clone(),
        (_, Some(members), _) => pick(rng, members.clone()),
        (.., Some("object")) => {
            let mut entries = Map::new();
            for part in parts {
                for name in part["properties"]
                    .as_object()
                    .into_iter()
                    .flat_map(Map::keys)
                {
                    let is_required = part["required"]
                        .as_array()
                        .is_some_and(|names| names.contains(&json!(name)));
                    if depth < 6 && (is_required || (depth < 4 && rng.bool())) {
                        let rules = parts.iter().filter_map(|part| part["properties"].get(name));
                        entries.insert(
                            name.clone(),
                            declared_by(rng, judge, rules.collect(), depth + 1),
                        );
                    }
                }
            }
            let is_free = first("properties").is_none().then_some(&Value::Bool(true));
            let rule = first("patternProperties")
                .map(|named| &named["^x"])
                .or(first("additionalProperties").filter(|rule| is_typed(rule)));
            for (index, rule) in
                (0..count).zip(std::iter::repeat(rule.or(is_free)).map_while(|rule| rule))
            {
                entries.insert(format!("x{index}"), inner(rng, rule));
            }
            entries.into()
        }
        (.., Some("array")) => {
            let prefix = first("prefixItems")
                .and_then(Value::as_array)
                .map_or(&[][..], Vec::as_slice);
            let rules = prefix.iter().chain(std::iter::repeat(
                first("items").unwrap_or(&Value::Bool(true)),
            ));
            Vec::from_iter(rules.take(count + usize::from(!prefix.is_empty())))
                .into_iter()
                .map(|rule| inner(rng, rule))
                .collect()
        }
        (.., None) if first("minimum").is_none() && first("minLength").is_none() => any(rng, 1),
        (.., kind) => {
            let kind = kind
                .unwrap_or(if first("minimum").is_some() {
                    "number"
                } else {
                    "string"
                })
                .replace("integer", "number");
            std::iter::repeat_with(|| scalar(rng))
                .find(|value| crate::schema::walk::kind_of(value) == kind)
                .unwrap()
        }
    }
}

/// Beside listed properties, a free `additionalProperties` declares nothing.
fn is_typed(rule: &Value) -> bool {
    rule.as_object()
        .is_some_and(|keywords| keywords.keys().any(|key| key != "description"))
}

pub fn any(rng: &mut Rng, depth: u32) -> Value {
    match rng.u8(..if depth == 0 { 1 } else { 5 }) {
        3 => (0..rng.usize(..3)).map(|_| any(rng, depth - 1)).collect(),
        4 => (0..rng.usize(..3))
            .map(|_| (*rng.choice(&KEYS).unwrap(), any(rng, depth - 1)))
            .collect(),
        _ => scalar(rng),
    }
}

/// `value` with one part replaced, added or left out.
pub fn damaged(rng: &mut Rng, mut value: Value) -> Value {
    match (&mut value, rng.u8(..6)) {
        (Value::Object(entries), 0) => {
            _ = entries.insert((*rng.choice(&KEYS).unwrap()).into(), any(rng, 1))
        }
        (Value::Object(entries), 1) => entries.retain(|_, _| rng.bool()),
        (Value::Object(entries), 2..5) => rng
            .choice(entries.values_mut())
            .into_iter()
            .for_each(|inner| *inner = damaged(rng, inner.take())),
        (Value::Array(items), 0) => items.push(any(rng, 1)),
        (Value::Array(items), 1..5) => rng
            .choice(items.iter_mut())
            .into_iter()
            .for_each(|inner| *inner = damaged(rng, inner.take())),
        _ => return any(rng, 1),
    }
    value
}
