//! OpenAPI components.

use serde_json::{Value, json};

use super::{broken, located, only, read_value};
use crate::schema::{Schema, Validity};

fn api(schemas: Value) -> Value {
    json!({"openapi": "3.0.3", "components": {"schemas": schemas}})
}

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

#[test]
fn a_component_brings_only_what_it_reaches() {
    let document = read_value(&api(json!({
        "Tree": {"properties": {"next": to("Tree"), "leaf": to("Leaf")}},
        "Leaf": {"type": "string"},
        "Other": {"type": "integer"},
    })));
    let [tree, leaf, _] = &document.schemas[..] else {
        panic!("{document:?}");
    };
    assert_eq!(
        (tree.name.as_str(), document.schemas[0].is_tool),
        ("Tree", false)
    );
    assert_eq!(
        tree.value,
        json!({
            "properties": {"next": {"$ref": "#"}, "leaf": {"$ref": "#/$defs/Leaf"}},
            "$defs": {"Leaf": {"type": "string"}},
        })
    );
    assert_eq!(leaf.value, json!({"type": "string"}));
    assert_eq!(
        located(tree, "/$defs/Leaf/type"),
        "file.json#/components/schemas/Leaf/type"
    );
}

#[test]
fn nullable_and_exclusive_flags_become_what_they_mean() {
    let mut document = read_value(&api(json!({
        "Row": {"properties": {
            "size": {"type": "string", "enum": ["s"], "nullable": true},
            "price": {"allOf": [to("Price")], "nullable": true},
            "nullable": {"type": "string", "nullable": false},
        }},
        "Price": {"type": "number", "minimum": 0, "exclusiveMinimum": true},
    })));
    let row = document.schemas.remove(0);
    let price = "file.json#/components/schemas/Row/properties/price";
    assert_eq!(
        located(&row, "/properties/price/anyOf/0/allOf"),
        format!("{price}/allOf")
    );
    assert_eq!(
        located(&row, "/properties/price/anyOf"),
        format!("{price}/nullable")
    );
    let schema = Schema::new(row.value).unwrap();
    let allows = |value| schema.validate(&value) == Validity::Valid;
    assert!(allows(json!({"size": null, "price": null})) && allows(json!({"price": 1})));
    assert!(!allows(json!({"price": 0})) && !allows(json!({"nullable": null})));
}

#[test]
fn components_that_multiply_past_the_limit_are_refused() {
    let mut schemas = Value::from_iter((0..300).map(|n| (format!("User{n}"), to("Large"))));
    schemas["Large"] = json!({"enum": vec![0; 10_000]});
    let message = broken(&[("api.json", &api(schemas).to_string())]);
    assert!(message.contains("the limit of 2000000 values"), "{message}");
}

#[test]
fn a_component_keeps_its_meaning_when_a_plain_schema_refers_to_it() {
    let file = api(json!({"Note": {"type": "string", "nullable": true}})).to_string();
    let found = only(&[
        ("a.yaml", "$ref: api.json#/components/schemas/Note"),
        ("api.json", &file),
    ]);
    assert_eq!(
        found.value["$defs"]["Note"],
        json!({"type": ["string", "null"]})
    );
}
