//! The steps that make a schema smaller. Each leaves a schema that still hangs together, and takes
//! the bait along. Which step to take is not decided here.

mod bait;
mod hoist;
mod numbers;
mod outline;
mod parts;

use std::collections::HashSet;

use outline::Outline;
use schemaprobe_core::schema::refs::Refs;
use schemaprobe_core::schema::walk::{self, Keywords};
use schemaprobe_core::source::json::steps;
use serde_json::Value;

pub use hoist::{hoists, roots};
pub use numbers::{bounds, lowered};
pub use parts::{Part, Parts};

/// A schema, and the value that a model is asked to break it with.
#[derive(Clone, Debug)]
pub struct SchemaWithBait {
    pub schema: Value,
    pub bait: Option<Value>,
}

/// Clears up after a step: definitions that it left unused go, and so do references to nothing.
fn mend(before: &Value, after: &mut Value) {
    let spared: HashSet<_> = Outline::of(before).unused().collect();
    let orphans = Outline::sparing(after, |pointer| spared.contains(pointer)).left_out;
    for pointer in orphans {
        remove_definition(after, &pointer);
    }

    let (refs, mut dangling) = (Refs::new(after), Vec::new());
    walk::walk(after, &mut |pointer, keywords| {
        if keywords.get("$ref").is_some_and(Value::is_string) && refs.follow(keywords).is_none() {
            dangling.push(pointer.to_owned());
        }
    });
    for pointer in dangling {
        if let Some(keywords) = keywords_at(after, &pointer) {
            keywords.shift_remove("$ref");
            give_shape(keywords);
        }
    }
}

fn remove_definition(root: &mut Value, pointer: &str) -> Option<()> {
    let (container, _) = pointer.rsplit_once('/')?;
    let definitions = keywords_at(root, container)?;
    definitions.shift_remove(&steps(pointer).last()?);
    if definitions.is_empty() {
        let (holder, keyword) = container.rsplit_once('/')?;
        keywords_at(root, holder)?.shift_remove(keyword);
    }
    Some(())
}

fn keywords_at<'a>(root: &'a mut Value, pointer: &str) -> Option<&'a mut Keywords> {
    root.pointer_mut(pointer)?.as_object_mut()
}

/// Strict endpoints reject a subschema with no type, which would be a new failure.
fn give_shape(keywords: &mut Keywords) {
    if !walk::has_shape(keywords) {
        let name = match (walk::is_object(keywords), walk::is_array(keywords)) {
            (true, _) => "object",
            (_, true) => "array",
            _ => "string",
        };
        keywords.insert("type".into(), name.into());
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use schemaprobe_core::schema::{Schema, Validity};
    use serde_json::json;

    use super::*;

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

    fn both_kinds_of_parts(schema: &Value) -> [Parts; 2] {
        [Parts::members(schema), Parts::keywords(schema)]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 200,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_choice_of_parts_is_a_valid_schema_whose_bait_breaks_nothing_new(
            kept in vec(any::<bool>(), 32),
        ) {
            let order = order();
            for parts in both_kinds_of_parts(&order.schema) {
                let smaller = parts.keep(&order, &kept[..parts.all.len()]);
                prop_assert!(broken(&smaller).iter().all(|name| name == "minimum"), "{smaller:?}");
                walk::walk(&smaller.schema, &mut |_, keywords| {
                    for name in walk::members(keywords, "required") {
                        assert!(keywords["properties"].get(name.as_str().unwrap()).is_some());
                    }
                });
            }
        }
    }

    #[test]
    fn keeping_everything_changes_nothing() {
        let order = order();
        for parts in both_kinds_of_parts(&order.schema) {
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
}
