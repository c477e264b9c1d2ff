//! References within a file and between files.

use std::cell::Cell;

use serde_json::json;

use super::{broken, located, only};
use crate::request::document::read;
use crate::schema::{Metric, Metrics};
use crate::source::Source;

#[test]
fn only_what_is_reached_in_siblings_is_bundled() {
    let order = "
        properties:
          a: {$ref: 'lib/my%20types.yaml#/definitions/name/properties/first'}
          b: {$ref: './lib/my types.yaml#/definitions/name'}
          c: {$ref: '#/$defs/name'}
        $defs: {name: {type: integer}}";
    let types = "
        definitions:
          name: {properties: {first: {$ref: '../text.json'}}}
          unused: {$ref: missing.json}";
    let text =
        r##"{"$id": "urn:text", "$ref": "#/$defs/a b", "$defs": {"a b": {"maxLength": 5}}}"##;
    let found = only(&[
        ("order.yaml", order),
        ("lib/my types.yaml", types),
        ("text.json", text),
    ]);
    assert_eq!(
        found.value,
        json!({
            "properties": {
                "a": {"$ref": "#/$defs/name_2/properties/first"},
                "b": {"$ref": "#/$defs/name_2"},
                "c": {"$ref": "#/$defs/name"},
            },
            "$defs": {
                "name": {"type": "integer"},
                "name_2": {"properties": {"first": {"$ref": "#/$defs/text"}}},
                "text": {"$ref": "#/$defs/a%20b"},
                "a b": {"maxLength": 5},
            },
        })
    );
    for (pointer, origin) in [
        ("/$defs/name", "order.yaml#/$defs/name"),
        (
            "/$defs/name_2/properties",
            "lib/my types.yaml#/definitions/name/properties",
        ),
        ("/$defs/a b/maxLength", "text.json#/$defs/a b/maxLength"),
    ] {
        assert_eq!(located(&found, pointer), origin);
    }
}

#[test]
fn files_that_refer_to_each_other_stay_a_cycle() {
    let found = only(&[
        ("a.yaml", "items: {$ref: b.yaml}"),
        ("b.yaml", "items: {$ref: a.yaml}"),
    ]);
    assert_eq!(
        found.value,
        json!({"items": {"$ref": "#/$defs/b"}, "$defs": {"b": {"items": {"$ref": "#"}}}})
    );
}

#[test]
fn a_long_chain_of_files_that_doubles_is_read_once_on_a_small_stack() {
    const FILES: u64 = 5000;
    let file = |number: u64| {
        let next = json!({"$ref": format!("{}.json", (number + 1) % FILES)});
        let text = json!({"properties": {"l": next, "r": next}}).to_string();
        Source::decode(&format!("{number}.json"), text.as_bytes())
    };
    let reads = Cell::new(0);
    let document = read(&file(0).unwrap(), &|_, path| {
        reads.set(reads.get() + 1);
        file(path.trim_end_matches(".json").parse().unwrap())
    });
    let metrics = Metrics::of(&document.unwrap().schemas[0].value);
    assert_eq!(reads.get(), FILES);
    assert_eq!(metrics.get(Metric::Properties), 2 * FILES);
    assert_eq!(metrics.get(Metric::DepthViaRefs), FILES);
}

#[test]
fn references_through_ids_are_local() {
    let file = json!({
        "$id": "https://example.com/order.json",
        "anyOf": [{"$ref": "https://example.com/line.json"}, {"$ref": "line.json#n"}],
        "$defs": {"line": {"$id": "line.json", "items": {"$anchor": "n"}}},
    });
    assert_eq!(only(&[("a.json", &file.to_string())]).value, file);
}

#[test]
fn a_reference_that_leads_nowhere_is_named_with_its_line() {
    for (reference, why) in [
        ("https://example.com/a.json", "nothing is fetched"),
        ("/shop/b.yaml", "nothing is fetched"),
        ("%2Fshop/b.yaml", "nothing is fetched"),
        ("#/$defs/gone", "leads to nothing in this schema"),
        ("#/type", "leads to text"),
        ("b.yaml#/gone", "leads to nothing in b.yaml"),
        ("gone.yaml", "cannot read gone.yaml"),
    ] {
        let text = format!("type: array\nitems:\n  $ref: '{reference}'");
        let message = broken(&[("a.yaml", &text), ("b.yaml", "type: string")]);
        assert!(
            message.starts_with("a.yaml:3:") && message.contains(why),
            "{message}"
        );
    }
}

#[test]
fn a_mistake_in_a_sibling_is_shown_there() {
    let message = broken(&[
        ("a.yaml", "$ref: b.yaml"),
        ("b.yaml", "type: string\nenum: 3"),
    ]);
    assert!(message.starts_with("b.yaml:2:"), "{message}");
}
