mod collected;

use schemaprobe_core::schema::Validity;
use serde_json::{Value, json};

use super::*;

fn audited(schema: Value) -> (Schema, Vec<Constraint>) {
    let schema = Schema::lenient(schema).unwrap();
    schema.compile().unwrap();
    let found = constraints(&schema, None, 1000).unwrap();
    (schema, found)
}

fn pointers(found: &[Constraint]) -> Vec<String> {
    found.iter().map(Constraint::keyword_pointer).collect()
}

fn bait<'a>(found: &'a [Constraint], pointer: &str) -> &'a Result<Bait, NoBait> {
    let mut found = found.iter();
    let found = found.find(|constraint| constraint.keyword_pointer() == pointer);
    &found.expect(pointer).bait
}

#[test]
fn each_kind_of_constraint_gets_a_bait_that_breaks_it_and_no_other() {
    let (schema, found) = audited(json!({
        "type": "object",
        "required": ["count"],
        "additionalProperties": false,
        "properties": {
            "count": {"type": "integer", "minimum": 3, "maximum": 90, "multipleOf": 3},
            "share": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
            "sku": {"type": "string", "pattern": "^[A-Z]+$", "minLength": 4, "maxLength": 8},
            "a/b%20": {"anyOf": [{"type": "string", "format": "email"}, {"type": "null"}]},
            "kind": {"enum": ["a", "b"]},
            "version": {"const": 2},
            "tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}, "minItems": 2, "maxItems": 4, "uniqueItems": true},
            "pair": {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "boolean"}], "items": false},
            "draws": {"type": "array", "contains": {"const": 7}, "minContains": 2, "maxContains": 3},
            "map": {"type": "object", "additionalProperties": {"type": "integer"}, "propertyNames": {"pattern": "^[a-z]+$"}, "minProperties": 1, "maxProperties": 2},
            "coded": {"patternProperties": {"^x-": {"type": "integer"}}, "dependentRequired": {"a": ["b"]}},
            "word": {"type": "string", "not": {"const": "none"}},
            "pay": {"type": "object", "if": {"required": ["card"]}, "then": {"required": ["code"]}, "else": {"required": ["iban"]}},
        },
        "$defs": {"tag": {"type": "string"}},
    }));
    assert_eq!(found.len(), 43, "{:#?}", pointers(&found));
    for constraint in &found {
        let name = constraint.keyword_pointer();
        let bait = constraint.bait.as_ref().expect(&name);
        assert!(bait.value.to_string().len() < 90, "{}", bait.value);
        let control = bait.control(&schema).expect(&name);
        assert_eq!(control.validate(&bait.value.get()), Validity::Valid);
        let others = found.iter().filter(|other| {
            let bait_of_other = other.bait.as_ref().unwrap();
            bait_of_other.is_broken_by(&bait.value.get(), &schema)
        });
        let mut broken = Vec::from_iter(others.map(Constraint::keyword_pointer));
        // `contains` breaks along with its counts.
        broken.retain(|other| *other == name || !other.ends_with("ontains"));
        assert_eq!(broken, [name], "{}", bait.value);
    }
}

#[test]
fn annotations_and_rules_that_every_value_meets_are_not_constraints() {
    let (_, found) = audited(json!({
        "title": "T",
        "required": [],
        "additionalProperties": true,
        "properties": {
            "a": {"type": "string", "enum": ["x"], "maxLength": 5, "default": "x"},
            "b": {"type": "integer", "format": "int32", "minLength": 3, "multipleOf": 1},
            "c": {"minItems": 0, "uniqueItems": false, "format": "password", "anyOf": [{}, {"type": "null"}]},
        },
        "$defs": {"unused": {"minimum": 1}},
    }));
    assert_eq!(
        pointers(&found),
        ["/properties/a/enum", "/properties/b/type"]
    );
}

#[test]
fn a_shared_or_recursive_definition_is_listed_once() {
    let node = json!({"$ref": "#/$defs/node"});
    let (schema, found) = audited(json!({
        "properties": {"a": node, "b": node},
        "required": ["a", "b"],
        "$defs": {"node": {"type": "object", "properties": {"next": {"anyOf": [node, {"type": "null"}]}}}},
    }));
    let next = "/$defs/node/properties/next/anyOf";
    assert_eq!(pointers(&found), ["/required", "/$defs/node/type", next]);
    let wrong_type = bait(&found, "/$defs/node/type").as_ref().unwrap();
    let control = wrong_type.control(&schema).unwrap();
    assert_eq!(
        control.value()["$defs"]["node"]["type"],
        json!(["object", "string"])
    );
}

#[test]
fn overlapping_branches_of_a_one_of_are_baited_with_a_value_that_matches_both() {
    let above = |bound| json!({"type": "integer", "minimum": bound, "maximum": bound + 10});
    let (_, found) = audited(json!({"oneOf": [above(0), above(8)]}));
    let value = &bait(&found, "/oneOf").as_ref().unwrap().value.get();
    assert!((8..=10).contains(&value.as_i64().unwrap()), "{value}");
}

#[test]
fn a_fault_in_one_branch_is_not_held_against_another() {
    let branch =
        |kind: &str| json!({"properties": {"kind": {"const": kind}}, "required": ["kind", kind]});
    let (schema, found) = audited(json!({"oneOf": [branch("card"), branch("cash")]}));
    let tag = bait(&found, "/oneOf/0/properties/kind/const")
        .as_ref()
        .unwrap();
    assert!(tag.is_broken_by(&tag.value.get(), &schema));
    assert!(!tag.is_broken_by(&json!({"kind": "cash", "card": 1}), &schema));
    for (branch, kind) in [(0, "card"), (1, "cash")] {
        let short = bait(&found, &format!("/oneOf/{branch}/required"));
        assert_eq!(short.as_ref().unwrap().value.get(), json!({"kind": kind}));
    }
}

#[test]
fn older_drafts_keep_their_own_rules() {
    let (schema, found) = audited(json!({
        "$schema": "http://json-schema.org/draft-04/schema#",
        "properties": {
            "n": {"minimum": 0, "exclusiveMinimum": true},
            "id": {"$ref": "#/definitions/id", "maxLength": 1},
        },
        "definitions": {"id": {"format": "uuid"}},
    }));
    assert_eq!(
        pointers(&found),
        ["/properties/n/minimum", "/definitions/id/format"]
    );
    let baits = Vec::from_iter(found.iter().map(|found| found.bait.as_ref().unwrap()));
    assert_eq!(baits[0].value.get(), json!({"n": 0}));
    assert!(baits.iter().all(|bait| bait.control(&schema).is_some()));
}

#[test]
fn a_missing_bait_has_its_reason() {
    let (_, found) = audited(json!({"properties": {
        "page": {"type": "string", "format": "uri", "minLength": 1, "maxLength": 1_000_000},
        "never": {"type": "integer", "minimum": 2, "maximum": 1},
    }}));
    for (pointer, reason) in [
        ("/properties/page/minLength", NoBait::NotAlone),
        ("/properties/page/maxLength", NoBait::TooLong),
        ("/properties/never/minimum", NoBait::Unreached),
    ] {
        assert_eq!(bait(&found, pointer), &Err(reason));
    }
    let wide = Schema::lenient(json!({"type": "string", "minLength": 1})).unwrap();
    assert_eq!(constraints(&wide, None, 1), Err(TooMany(1)));
}

#[test]
fn an_example_stands_in_where_no_instance_is_found() {
    let code = json!({"pattern": "^(?=.{5}Q)(?=.{6}R)(?=.{7}S)[A-Z]{8}$", "type": "string"});
    let (schema, found) = audited(json!({
        "type": "object",
        "properties": {"code": code, "n": {"minimum": 1}},
        "required": ["code"],
    }));
    let minimum = "/properties/n/minimum";
    assert_eq!(bait(&found, minimum), &Err(NoBait::NoInstance));
    let found = constraints(&schema, Some(&json!({"code": "AAAAAQRS"})), 1000).unwrap();
    assert_eq!(
        bait(&found, minimum).as_ref().unwrap().value.get(),
        json!({"code": "AAAAAQRS", "n": 0})
    );
}

#[test]
fn keys_are_in_the_order_of_the_schema_at_every_level() {
    let object = |names: [&str; 2], last: Value| json!({"properties": {names[0]: last, names[1]: {"const": 0}}, "required": [names[1]]});
    let line = json!({"anyOf": [
        {"type": "null"},
        {"properties": {"y": {"const": 1}, "x": {}}, "required": ["x", "y"], "type": "object"},
        {"allOf": [{"$ref": "#/$defs/base"}], "properties": {"y": {"const": 0}}, "required": ["y"], "type": "object"},
    ]});
    let schema = Schema::lenient(json!({
        "properties": {"lines": {"items": line}, "unit": {"const": {"b": 1, "a": 2}}},
        "required": ["id", "unit"],
        "$defs": {"base": object(["n", "x"], json!({"minimum": 1}))},
    }))
    .unwrap();
    let example = json!({"note": 0, "id": 0, "unit": {"a": 2, "b": 1}, "lines": [{"y": 0, "x": 0}, {"x": 0, "y": 1}]});
    let text = |example, pointer| {
        let found = constraints(&schema, example, 1000).unwrap();
        bait(&found, pointer).as_ref().unwrap().value.to_string()
    };
    let minimum = "/$defs/base/properties/n/minimum";
    let built = text(None, minimum);
    let start = r#"{"lines":[{"n":0,"x":0,"y":0}],"unit":{"b":1,"a":2},"id":"#;
    assert!(built.starts_with(start), "{built}");
    assert_eq!(
        text(Some(&example), "/required"),
        r#"{"lines":[{"x":0,"y":0},{"y":1,"x":0}],"unit":{"b":1,"a":2},"note":0}"#
    );
}

#[test]
fn a_reference_under_a_nested_id_is_baited_where_it_leads() {
    let line = json!({
        "$id": "line.json",
        "properties": {"n": {"$ref": "#/$defs/n"}},
        "$defs": {"n": {"type": "integer", "minimum": 5}},
    });
    let (_, found) = audited(json!({
        "properties": {"line": {"$ref": "line.json"}},
        "$defs": {"line": line, "n": {"type": "string"}},
    }));
    let minimum = bait(&found, "/$defs/line/$defs/n/minimum");
    assert_eq!(
        minimum.as_ref().unwrap().value.get(),
        json!({"line": {"n": 4}})
    );
}

#[test]
fn steps_grow_in_line_with_required_properties() {
    let steps = |count: usize| {
        let names = Vec::from_iter((0..count).map(|index| format!("p{index}")));
        let properties =
            Value::from_iter(names.iter().map(|name| (name, json!({"type": "integer"}))));
        let schema = Schema::lenient(json!({"properties": properties, "required": names})).unwrap();
        let builder = Builder::new(schema.value());
        let deriver = derive::Deriver::new(&schema, &builder, None);
        for site in sites::Sites::new(schema.value(), &builder).skip(1) {
            deriver.constraint(&site, "type").bait.unwrap();
        }
        builder.steps()
    };
    assert!(steps(200) < 3 * steps(100));
}

#[test]
fn no_bait_is_sought_once_the_steps_are_used_up() {
    let schema = Schema::lenient(json!({"type": "string"})).unwrap();
    let builder = Builder::new(schema.value());
    let deriver = derive::Deriver::new(&schema, &builder, None);
    let site = sites::Sites::new(schema.value(), &builder).next().unwrap();
    assert!(deriver.constraint(&site, "type").bait.is_ok());
    let endless = json!({"type": "array", "minItems": 1e18});
    for _ in 0..MOST_STEPS / 4000 {
        builder.build(&[&endless], None, 0);
    }
    assert_eq!(
        deriver.constraint(&site, "type").bait,
        Err(NoBait::OutOfSteps)
    );
}

#[test]
fn a_huge_bound_and_a_pattern_beside_a_format_are_baited() {
    let (_, found) = audited(json!({"properties": {
        "n": {"type": "integer", "maximum": 2e16},
        "mail": {"type": "string", "format": "email", "pattern": "^\\w+@[\\w.]+$"},
    }}));
    for pointer in ["/properties/n/maximum", "/properties/mail/pattern"] {
        assert!(bait(&found, pointer).is_ok(), "{pointer}");
    }
}

#[test]
fn a_wide_object_has_the_baits_that_the_whole_schema_gives() {
    let row = json!({
        "type": "object",
        "properties": {
            "first": {"type": "string", "maxLength": 3},
            "a/b": {"$ref": "#/$defs/size"},
            "middle": {"anyOf": [{"type": "integer", "minimum": 2}, {"type": "null"}]},
            "inner": {"properties": {"on": {"const": true}}, "required": ["on"]},
            "last": {"type": "string", "format": "date"},
        },
        "required": ["a/b", "inner"],
        "additionalProperties": false,
    });
    let defs = json!({"size": {"enum": ["s"]}, "row": row});
    let rows = json!({"type": "array", "items": {"$ref": "#/$defs/row"}});
    let mut optional = row.clone();
    optional["required"] = json!([]);
    let mut tied = row.clone();
    tied["dependentRequired"] = json!({"first": ["last"]});
    let mut recursive = row.clone();
    recursive["properties"]["next"] = json!({"$ref": "#"});
    let nested =
        json!({"properties": {"id": {"type": "integer"}, "rows": rows}, "required": ["id"]});
    for mut root in [row, optional, tied, recursive, nested] {
        root["$defs"] = defs.clone();
        let schema = Schema::lenient(root).unwrap();
        let [narrowed, whole] = [5, usize::MAX].map(|least| {
            let found = constraints_by_width(&schema, None, 100, least).unwrap();
            Vec::from_iter(found.into_iter().map(|one| {
                let bait = one.bait.unwrap();
                json!([
                    bait.pointer,
                    bait.keyword,
                    bait.place,
                    bait.value,
                    one.allows
                ])
                .to_string()
            }))
        });
        assert_eq!(narrowed, whole);
    }
}
