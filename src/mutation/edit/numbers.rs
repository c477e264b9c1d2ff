//! Lowers the numbers in a schema, never so far that a maximum falls below its minimum.

use std::cmp::Reverse;

use schemaprobe_core::schema::walk;
use schemaprobe_core::source::json::pointer;
use serde_json::Value;

use super::{SchemaWithBait, bait};

const RANGES: [(&str, &str); 4] = [
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
    ("minimum", "maximum"),
];

pub struct Bound {
    pub pointer: String,
    pub value: u64,
    /// The lowest that it may be made.
    pub floor: u64,
}

/// The whole numbers that could be lower, the largest first.
pub fn bounds(root: &Value) -> Vec<Bound> {
    let mut found = Vec::new();
    walk::walk(root, &mut |holder, keywords| {
        for (least, most) in RANGES {
            let minimum = keywords.get(least).and_then(Value::as_f64);
            let above_minimum = minimum.map_or(1, |minimum| minimum.ceil().max(1.0) as u64);
            for (keyword, floor) in [(least, 1), (most, above_minimum)] {
                let value = keywords.get(keyword).and_then(Value::as_u64);
                found.extend(value.filter(|value| *value > floor).map(|value| Bound {
                    pointer: pointer(holder, keyword),
                    value,
                    floor,
                }));
            }
        }
    });
    found.sort_by_key(|bound| Reverse(bound.value));
    found
}

/// `from` with each of these pointers set to its number.
pub fn lowered(from: &SchemaWithBait, numbers: &[(&str, u64)]) -> SchemaWithBait {
    let mut schema = from.schema.clone();
    for (pointer, number) in numbers {
        if let Some(value) = schema.pointer_mut(pointer) {
            *value = (*number).into();
        }
    }
    let bait = bait::after_cut(from, &schema);
    SchemaWithBait { schema, bait }
}
