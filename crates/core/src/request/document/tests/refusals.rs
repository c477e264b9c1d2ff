//! Files that hold no schema, and schemas that cannot be measured.

use crate::on_big_stack;
use serde_json::json;

use super::{NOT_A_SCHEMA, broken, only, read_files, read_value};
use crate::schema::MAX_DEPTH;

#[test]
fn other_kinds_of_file_are_not_schemas() {
    for text in [
        "",
        "{}",
        "[]",
        "true",
        "tools: [{type: web_search}]",
        "{name: shop, type: module, description: A shop, dependencies: {zod: '4'}}",
        "{$schema: 'https://example.com/config.json', extends: [base]}",
        "{format: 1, boundaries: []}",
        "{version: 1, name: shop, probes: [{name: a, schema: {type: object}}]}",
        "{type: Feature, properties: {name: Oslo}, geometry: null}",
        "{items: [{id: 1}]}",
        "[{name: build, parameters: {os: linux}}]",
        "{openapi: 3.1.0, paths: {}}",
        "{type: json_object}",
    ] {
        let result = read_files(&[("a.yaml", text)]);
        assert!(
            matches!(&result, Err(why) if why.message() == NOT_A_SCHEMA),
            "{text}: {result:?}"
        );
    }
}

#[test]
fn a_keyword_of_the_wrong_type_is_named_with_its_line() {
    for (line, why) in [
        (
            "properties: []",
            "`properties` must be a map of schemas, not a list",
        ),
        ("properties: {a: string}", "a schema belongs here, not text"),
        (
            "required: a",
            "`required` must be a list of names, not text",
        ),
        ("enum: 3", "`enum` must be a list, not a number"),
        ("maxItems: '3'", "`maxItems` must be a number, not text"),
        (
            "anyOf: {type: string}",
            "`anyOf` must be a list of schemas, not a map",
        ),
        ("$ref: 3", "`$ref` must be text"),
    ] {
        let text = format!("- name: save\n  input_schema:\n    items:\n      {line}");
        let message = broken(&[("a.yaml", &text)]);
        assert!(
            message.starts_with("a.yaml:4:") && message.contains(why),
            "{message}"
        );
    }
    let message = broken(&[("a.yaml", "[{name: save, input_schema: '{}'}]")]);
    assert!(message.contains("a schema belongs here"), "{message}");
}

#[test]
fn old_and_vendor_keywords_raise_no_alarm() {
    let file = json!({
        "properties": {"a": {"type": "any", "required": true}, "b": true},
        "items": [{"maxLength": 10.0}],
        "dependencies": {"a": "b"},
        "x-form": {"properties": [], "$ref": "https://example.com/form"},
    });
    assert_eq!(read_value(&file).schemas[0].value, file);
}

#[test]
fn depth_is_read_up_to_the_limit_and_refused_past_it() {
    let nested = |levels: u64| {
        let levels = levels as usize;
        r#"{"properties": {"a": "#.repeat(levels) + "{}" + &"}}".repeat(levels)
    };
    on_big_stack(|| {
        only(&[("a.json", &nested(MAX_DEPTH))]);
        let message = broken(&[("a.json", &nested(MAX_DEPTH + 1))]);
        assert!(message.contains("more than 500 levels deep"), "{message}");
    });
}
