use serde_json::json;

use super::*;
use crate::schema::{Schema, Validity};

fn order() -> SchemaWithBait {
    let schema = json!({
        "$defs": {
            "Line": {"type": "object", "required": ["unit", "count"], "additionalProperties": false, "properties": {
                "unit": {"enum": ["kg", "box"]},
                "count": {"type": "integer", "minimum": 5, "maximum": 90},
                "more": {"anyOf": [{"$ref": "#/$defs/Line"}, {"type": "null"}]},
            }},
            "Unused": {"$ref": "#/$defs/Line/properties/count"},
        },
        "type": "object",
        "required": ["id", "lines"],
        "additionalProperties": false,
        "properties": {
            "id": {"type": ["string", "null"], "maxLength": 40},
            "a/b": {"$ref": "#/properties/id"},
            "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
        },
    });
    let lines = json!([{"unit": "kg", "count": 6}, {"unit": "box", "count": 1}]);
    let bait = Some(json!({"id": "x", "a/b": "y", "lines": lines}));
    SchemaWithBait { schema, bait }
}

fn broken(subject: &SchemaWithBait) -> Vec<String> {
    let schema = Schema::new(subject.schema.clone()).unwrap();
    schema.compile().unwrap();
    match schema.validate(subject.bait.as_ref().unwrap()) {
        Validity::Invalid(found) => found.into_iter().map(|found| found.keyword).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn any_choice_of_parts_is_a_valid_schema_whose_bait_breaks_nothing_new() {
    let (order, mut rng) = (order(), fastrand::Rng::with_seed(1));
    for parts in [
        Parts::members(&order.schema),
        Parts::keywords(&order.schema),
    ] {
        for _ in 0..200 {
            let kept: Vec<_> = parts.all.iter().map(|_| rng.bool()).collect();
            let smaller = parts.keep(&order, &kept);
            let broken = broken(&smaller);
            assert!(broken.iter().all(|name| name == "minimum"), "{smaller:?}");
            walk::walk(&smaller.schema, &mut |_, keywords| {
                for name in walk::members(keywords, "required") {
                    assert!(keywords["properties"].get(name.as_str().unwrap()).is_some());
                }
            });
        }
        let whole = parts.keep(&order, &vec![true; parts.all.len()]);
        assert_eq!((&whole.schema, &whole.bait), (&order.schema, &order.bait));
    }
}

#[test]
fn keeping_nothing_leaves_one_property_and_no_definitions() {
    let parts = Parts::members(&order().schema);
    let least = parts.keep(&order(), &vec![false; parts.all.len()]);
    let properties = json!({"id": {"type": "string", "maxLength": 40}});
    assert_eq!(
        least.schema,
        json!({"type": "object", "required": ["id"], "additionalProperties": false, "properties": properties})
    );
    assert_eq!(least.bait, Some(json!({"id": "x"})));
}

#[test]
fn a_hoist_takes_along_the_part_of_the_bait_that_breaks_the_schema() {
    let order = order();
    let line = roots(&order.schema)[0].apply(&order).unwrap();
    assert_eq!(line.bait, Some(json!({"unit": "box", "count": 1})));
    assert_eq!(broken(&line), ["minimum"]);
    for hoist in hoists(&order.schema) {
        assert_eq!(broken(&hoist.apply(&order).unwrap()), ["minimum"]);
    }
}

#[test]
fn a_maximum_is_not_lowered_past_its_minimum() {
    let found = bounds(&order().schema);
    let found: Vec<_> = found
        .iter()
        .map(|bound| (bound.floor, bound.value))
        .collect();
    assert_eq!(found, [(5, 90), (1, 40), (1, 5)]);
}
