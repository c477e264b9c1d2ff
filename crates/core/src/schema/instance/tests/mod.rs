//! Holds every built value to the real validator.

use std::cell::Cell;
use std::collections::BTreeSet;

use crate::on_big_stack;
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use proptest::{prop_assert, prop_assert_eq, prop_oneof};
use serde_json::{Map, json};

use super::*;
use crate::schema::{Schema, Validity, Violation};

fn built(schema: &Value, wish: Option<&Value>, seed: u64) -> Value {
    conform(schema, wish, &mut Rng::with_seed(seed))
        .unwrap_or_else(|| panic!("nothing for {schema}, wishing {wish:?}, seed {seed}"))
}

fn satisfiable() -> Vec<Value> {
    let draft4 = "http://json-schema.org/draft-04/schema#";
    let draft7 = "http://json-schema.org/draft-07/schema#";
    let Value::Array(mut schemas) = json!([
        true,
        {"type": ["null", "boolean"]},
        {"enum": [1, "a", "long", null], "type": "string", "minLength": 2},
        {"const": {"a": [1]}},
        {"type": "integer", "minimum": 340891, "maximum": 340893},
        {"type": "integer", "maximum": -1000, "multipleOf": 7},
        {"type": "integer", "exclusiveMinimum": 9007199254740993u64, "maximum": 9007199254740994u64},
        {"type": "number", "exclusiveMinimum": 0.001, "exclusiveMaximum": 0.002},
        {"type": "number", "multipleOf": 0.01, "minimum": 19.985, "maximum": 20.5},
        {"type": "integer", "allOf": [{"multipleOf": 6}, {"multipleOf": 2.5}], "minimum": 1},
        {"$schema": draft4, "type": "integer", "minimum": 3, "exclusiveMinimum": true, "maximum": 4},
        {"type": "string", "minLength": 40, "maxLength": 40},
        {"type": "string", "pattern": "^[A-Z]{3}-\\d{4}$"},
        {"type": "string", "pattern": "^\\p{Greek}+\\b$", "minLength": 20, "maxLength": 22},
        {"type": "string", "pattern": "^(?=.*\\d)(?!0)(?=.*[^\\w])\\S{8,}$"},
        {"type": "string", "pattern": "^([a-z]{6})-\\1$"},
        {"type": "string", "allOf": [{"pattern": "^a"}, {"pattern": "z$"}]},
        {"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": 30}, "minItems": 30, "uniqueItems": true},
        {"type": "array", "items": {"type": "object"}, "minItems": 4, "uniqueItems": true},
        {"type": "array", "prefixItems": [{"const": 1}, {"type": "string"}], "items": false, "minItems": 2},
        {"$schema": draft7, "type": "array", "items": [{"const": 1}], "additionalItems": {"type": "null"}, "minItems": 3},
        {"type": "array", "contains": {"const": 7}, "minContains": 2, "maxContains": 2, "maxItems": 3},
        {"type": "array", "prefixItems": [{"type": "string"}], "contains": {"type": "null"}},
        {"type": "array", "allOf": [{"prefixItems": [{"const": 1}]}], "unevaluatedItems": false},
        {"type": "object", "patternProperties": {"^x_\\d$": {"type": "null"}}, "additionalProperties": false, "minProperties": 3},
        {"type": "object", "propertyNames": {"enum": ["p", "q"]}, "minProperties": 2},
        {"type": "object", "required": ["z"], "maxProperties": 1},
        {"type": "object", "required": ["a"], "dependentRequired": {"a": ["c"], "c": ["d"]}},
        {"type": "object", "required": ["a"], "dependentSchemas": {"a": {"required": ["c"]}}},
        {"$schema": draft7, "type": "object", "dependencies": {"a": ["c"]}, "properties": {"c": false}},
        {"type": "object", "allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": false},
        {"$schema": draft7, "$ref": "#/definitions/n", "type": "string", "definitions": {"n": {"type": "null"}}},
        {"$ref": "#/$defs/n", "minimum": 500, "$defs": {"n": {"type": "integer"}}},
        {"type": "object", "required": ["a"], "properties": {"a": {"type": "array", "items": {"$ref": "#"}}}},
        {"anyOf": [{"type": "object", "required": ["l", "r"], "additionalProperties": {"$ref": "#"}}, {"const": 0}]},
        {"oneOf": [{"type": "integer", "multipleOf": 2}, {"type": "integer", "multipleOf": 3}]},
        {"type": "object", "oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {"oneOf": [{"type": "number"}, {"type": "integer"}]},
        {"not": {"type": ["string", "number", "object"]}},
        {"type": "string", "not": {"maxLength": 30}},
        {"type": "object", "not": {"properties": {"a": {"type": "integer"}}}},
        {"type": "integer", "not": {"anyOf": [{"maximum": 5000}, {"minimum": 5002}]}},
        {"type": "object", "required": ["a"], "properties": {"a": {"enum": [1, 2]}},
         "if": {"properties": {"a": {"const": 1}}}, "then": {"required": ["x"]}, "else": {"required": ["y"]}},
    ]) else {
        unreachable!()
    };
    let formats = "date time date-time duration email idn-email hostname idn-hostname ipv4 ipv6 uri iri \
        uri-reference iri-reference uri-template json-pointer relative-json-pointer regex uuid";
    let of_format = |format| json!({"type": "string", "format": format});
    schemas.extend(formats.split_whitespace().map(of_format));
    schemas
}

fn wishes() -> Vec<Value> {
    let wishes = json!([null, 6, -2.5, "", "a (b", [], [1, 1, "a", 7, 7, 7], {}, {"a": 1, "b": 2}]);
    wishes.as_array().unwrap().clone()
}

#[test]
fn whatever_the_wish_the_value_is_valid_and_an_allowed_wish_is_kept() {
    let wishes = wishes();
    for schema in satisfiable() {
        let real = Schema::new(schema.clone()).unwrap();
        for (seed, wish) in (0..).zip(wishes.iter().map(Some).chain([None; 6])) {
            let value = built(&schema, wish, seed);
            assert_eq!(
                real.validate(&value),
                Validity::Valid,
                "{value} for {schema}"
            );
            if let Some(wish) = wish.filter(|wish| real.validate(wish) == Validity::Valid) {
                assert_eq!(&value, wish, "{schema}");
            }
        }
    }
}

#[test]
fn only_the_part_that_is_not_allowed_changes() {
    let shape =
        |kind, field: &str| json!({"properties": {"kind": {"const": kind}, field: {"maximum": 9}}});
    let cases = json!([
        [{"properties": {"a": {"minimum": 0.5}}}, {"z": [1], "a": -2.5}, {"z": [1], "a": 0.5}],
        [{"properties": {"a": {}}, "additionalProperties": false}, {"a": 1, "b": 2}, {"a": 1}],
        [{"maxLength": 3}, "日本語です", "日本語"],
        [{"multipleOf": 0.1}, 0.31, 0.3],
        [{"maxItems": 2, "items": {"maximum": 5}}, [1, 8, 3], [1, 5]],
        [{"uniqueItems": true, "items": {"enum": ["a", "b"]}}, ["a", "a", "a"], ["a", "b"]],
        [{"contains": {"const": 0}}, [1, 2], [1, 2, 0]],
        [{"not": {"required": ["b"]}}, {"a": 1, "b": 2}, {"a": 1}],
        [{"anyOf": [{"type": "null"}, shape("x", "n"), shape("y", "n")]}, {"kind": "y", "n": 10}, {"kind": "y", "n": 9}],
    ]);
    for case in cases.as_array().unwrap() {
        for seed in 0..8 {
            assert_eq!(
                built(&case[0], Some(&case[1]), seed),
                case[2],
                "{}",
                case[0]
            );
        }
    }
}

#[test]
fn the_seed_alone_decides() {
    let schema =
        json!({"type": "array", "minItems": 6, "items": {"type": "string", "pattern": "^\\w+$"}});
    assert_eq!(built(&schema, None, 1), built(&schema, None, 1));
    assert_ne!(built(&schema, None, 1), built(&schema, None, 2));
}

#[test]
fn impossible_and_endless_schemas_give_nothing() {
    let link = |i: u32| {
        let next = json!({"$ref": format!("#/$defs/{}", i + 1)});
        (
            i.to_string(),
            json!({"type": "object", "required": ["l", "r"], "additionalProperties": next}),
        )
    };
    let schemas = json!([
        false,
        {"enum": []},
        {"type": "integer", "minimum": 1.2, "maximum": 1.8},
        {"type": "string", "minLength": 1e18},
        {"type": "array", "minItems": 3, "uniqueItems": true, "items": {"type": "boolean"}},
        {"type": "array", "minItems": 1e18},
        {"type": "object", "required": ["a"], "properties": {"a": {"$ref": "#"}}},
        {"$ref": "#"},
        {"not": {"$ref": "#"}},
        {"anyOf": [{"$ref": "#"}]},
        {"$ref": "#/$defs/0", "$defs": Map::from_iter((0..5000).map(link))},
        {"$ref": "#/$defs/0", "$defs": Map::from_iter((0..60).map(link))},
    ]);
    on_big_stack(|| {
        for schema in schemas.as_array().unwrap() {
            assert_eq!(
                conform(schema, None, &mut Rng::with_seed(0)),
                None,
                "{schema}"
            );
        }
    });
}

#[test]
fn the_largest_sweeps_fit_in_the_work_allowed() {
    let names = |count| (0..count).map(|i| format!("name_{i}"));
    let wide = |entry: Value| Map::from_iter(names(8192).map(|name| (name, entry.clone())));
    let schema =
        json!({"properties": wide(json!({"const": 1})), "required": Vec::from_iter(names(8192))});
    let ones = Value::Object(wide(json!(1)));
    assert_eq!(built(&schema, None, 0), ones);
    assert_eq!(built(&schema, Some(&wide(json!(2)).into()), 0), ones);

    let schema =
        json!({"enum": Vec::from_iter(names(65_536)), "minLength": 10, "pattern": "_65535"});
    assert_eq!(built(&schema, Some(&json!("other")), 0), "name_65535");

    on_big_stack(|| {
        let nest = |leaf, wrap: fn(Value) -> Value| (0..500).fold(leaf, |inner, _| wrap(inner));
        let schema = nest(json!({"const": 1}), |inner| {
            let mut level =
                json!({"anyOf": [{"type": "object", "required": ["c"]}, {"type": "null"}]});
            level["anyOf"][0]["properties"]["c"] = inner;
            level
        });
        let value = |leaf| nest(leaf, |inner| Map::from_iter([("c".into(), inner)]).into());
        assert_eq!(built(&schema, Some(&value(json!(2))), 0), value(json!(1)));
    });
}

fn combinations() -> impl Strategy<Value = Value> {
    let mut parts = satisfiable();
    parts.retain(|part| !part.to_string().contains('$'));
    let three = [(); 3].map(|()| select(parts.clone()));
    (0..5, three).prop_map(|(form, [a, b, c])| match form {
        0 => json!({"allOf": [a, {"anyOf": [b, c]}]}),
        1 => json!({"oneOf": [a, b, c]}),
        2 => json!({"allOf": [a], "not": b}),
        3 => json!({"if": a, "then": b, "else": c}),
        _ => json!({"items": a, "contains": b, "additionalProperties": c}),
    })
}

fn runner() -> TestRunner {
    TestRunner::new(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

#[test]
fn random_combinations_agree_with_the_validator() {
    let found = Cell::new(0);
    let cases = (combinations(), select(wishes()), any::<u64>());
    let outcome = runner().run(&cases, |(schema, wish, seed)| {
        let real = Schema::new(schema.clone()).unwrap();
        let value = conform(&schema, Some(&wish), &mut Rng::with_seed(seed));
        let is_valid = |value| real.validate(value) == Validity::Valid;
        prop_assert_eq!(value.as_ref() == Some(&wish), is_valid(&wish));
        prop_assert!(value.as_ref().is_none_or(is_valid), "{value:?}");
        found.set(found.get() + usize::from(value.is_some()));
        Ok(())
    });
    outcome.unwrap();
    assert!(found.get() > 200, "{found:?}");
}

#[test]
fn our_own_list_of_faults_is_that_of_the_validator() {
    let located = |validity| {
        let Validity::Invalid(found) = validity else {
            return None;
        };
        let place = |found: Violation| {
            (
                found.pointer,
                found.schema_pointer,
                found.keyword,
                found.missing,
            )
        };
        Some(BTreeSet::from_iter(found.into_iter().map(place)))
    };
    let schema = json!({
        "allOf": [{"$ref": "#/$defs/line"}, {"required": ["a", "list"]}],
        "properties": {"list": {"prefixItems": [{"type": "null"}], "items": {"$ref": "#/$defs/line"}}},
        "if": {"required": ["b"]},
        "then": {"maxProperties": 1},
        "$defs": {"line": {
            "type": "object",
            "properties": {"a": {"anyOf": [{"type": "string"}, {"minimum": 3}]}, "list": {}, "no": false},
            "patternProperties": {"^x": {"enum": [1, null]}},
            "additionalProperties": false,
        }},
    });
    let real = Schema::new(schema.clone()).unwrap();
    let names = || select(vec!["a", "b", "list", "no", "x1"]);
    let values = select(wishes()).prop_recursive(3, 24, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((names(), inner), 0..4).prop_map(Value::from_iter),
        ]
    });
    let outcome = runner().run(&values, |value| {
        prop_assert_eq!(
            located(faults(&schema, &value)),
            located(real.validate(&value))
        );
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_pattern_that_cannot_be_decided_is_no_fault() {
    let slow = json!({"pattern": "^(?=a)(a+)+\\1b$"});
    assert!(matches!(
        faults(&slow, &json!("a".repeat(60))),
        Validity::Unknown(_)
    ));
}

#[test]
fn a_verdict_on_one_name_is_not_remembered_for_the_next() {
    let schema = json!({"$ref": "#/$defs/map", "$defs": {
        "map": {"propertyNames": {"$ref": "#/$defs/name"}},
        "name": {"allOf": [{"$ref": "#/$defs/short"}]},
        "short": {"maxLength": 1},
    }});
    assert!(!Builder::new(&schema).allows(&schema, &json!({"a": 1, "long": 2})));
}

#[test]
fn a_reference_under_a_nested_id_starts_from_that_id() {
    let n = json!({"$ref": "#/$defs/n"});
    // The search copies what stands under `not`.
    let negated = json!({"type": "integer", "not": {"anyOf": [{"not": n}]}});
    for mut inner in [n, negated] {
        inner["$id"] = "inner.json".into();
        inner["$defs"] = json!({"n": {"const": 5000}});
        let schema = json!({"$ref": "inner.json", "$defs": {"n": {"const": 1}, "inner": inner}});
        assert_eq!(built(&schema, Some(&json!(1)), 0), 5000);
    }
}
