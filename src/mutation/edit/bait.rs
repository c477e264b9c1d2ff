//! Changes a bait along with its schema, so that it breaks what it broke before and nothing new.

use std::collections::HashSet;

use schemaprobe_core::schema::instance::conform;
use schemaprobe_core::schema::refs::Refs;
use schemaprobe_core::schema::walk::{self, Slot};
use schemaprobe_core::schema::{Schema, Validity, Violation};
use schemaprobe_core::source::json::{is_within, pointer, steps};
use serde_json::Value;

use super::SchemaWithBait;

/// The bait for `after`, which is `from`'s schema with something left out or lowered.
pub fn after_cut(from: &SchemaWithBait, after: &Value) -> Option<Value> {
    let old = from.bait.as_ref()?;
    let described: HashSet<_> = places(after, old)
        .into_iter()
        .map(|place| place.0)
        .collect();
    let mut bait = old.clone();
    for (place, _) in places(&from.schema, old) {
        if let (false, Some((parent, _))) = (described.contains(&place), place.rsplit_once('/'))
            && let Some(Value::Object(entries)) = bait.pointer_mut(parent)
        {
            entries.shift_remove(&steps(&place).last()?);
        }
    }

    // The enum value or the branch that a sound part of the bait relied on may be gone.
    let meant = violations(&from.schema, old);
    let mut stray = violations(after, &bait);
    stray.retain(|found| {
        !meant
            .iter()
            .any(|meant| is_within(&meant.pointer, &found.pointer))
    });
    if !stray.is_empty()
        && let Some(valid) = conform(after, Some(&bait), &mut fastrand::Rng::with_seed(0))
    {
        for Violation { pointer, .. } in stray {
            if let (Some(value), Some(sound)) =
                (bait.pointer_mut(&pointer), valid.pointer(&pointer))
            {
                value.clone_from(sound);
            }
        }
    }
    Some(bait)
}

/// The bait once the subschema at `inner` has taken the place of that at `outer`.
pub fn after_hoist(from: &SchemaWithBait, inner: &str, outer: &str) -> Option<Value> {
    let old = from.bait.as_ref()?;
    let (places, meant) = (places(&from.schema, old), violations(&from.schema, old));
    let described_by = |schema: &str| -> Vec<&str> {
        let there = places.iter().filter(|(_, by)| by == schema);
        there.map(|(place, _)| place.as_str()).collect()
    };
    let (mut bait, sources) = (old.clone(), described_by(inner));
    for place in described_by(outer).into_iter().rev() {
        let within = sources.iter().filter(|source| is_within(source, place));
        let is_sound = |source: &str| !meant.iter().any(|meant| is_within(&meant.pointer, source));
        let source = within.min_by_key(|source| is_sound(source));
        let value = source.and_then(|source| bait.pointer(source)).cloned();
        if let (Some(value), Some(place)) = (value, bait.pointer_mut(place)) {
            *place = value;
        }
    }
    Some(bait)
}

fn violations(schema: &Value, value: &Value) -> Vec<Violation> {
    match Schema::lenient(schema.clone()).map(|schema| schema.validate(value)) {
        Ok(Validity::Invalid(violations)) => violations,
        _ => Vec::new(),
    }
}

/// Each pointer into `value` with each subschema that describes it, from the outside in.
fn places(root: &Value, value: &Value) -> Vec<(String, String)> {
    let (refs, mut seen, mut found) = (Refs::new(root), HashSet::new(), Vec::new());
    let mut stack = vec![(String::new(), value, String::new(), root)];
    while let Some((place, value, holder, schema)) = stack.pop() {
        if !seen.insert((place.clone(), holder.clone())) {
            continue;
        }
        found.push((place.clone(), holder.clone()));
        let Some(keywords) = schema.as_object() else {
            continue;
        };
        if let Some((target, schema)) = refs.follow(keywords) {
            stack.push((place.clone(), value, target, schema));
        }
        for child in walk::children(keywords) {
            let inner = child.pointer(&holder);
            let mut visit = |step: Option<&str>, value| {
                let place = step.map_or(place.clone(), |step| pointer(&place, step));
                stack.push((place, value, inner.clone(), child.schema));
            };
            match (child.keyword, child.slot, value) {
                ("allOf" | "anyOf" | "oneOf" | "then" | "else", ..) => visit(None, value),
                ("properties", Slot::Name(name), Value::Object(entries)) => {
                    if let Some(entry) = entries.get(name) {
                        visit(Some(name), entry);
                    }
                }
                ("items" | "prefixItems", slot, Value::Array(items)) => {
                    for (index, item) in items.iter().enumerate() {
                        if !matches!(slot, Slot::Index(only) if only != index) {
                            visit(Some(&index.to_string()), item);
                        }
                    }
                }
                _ => {}
            }
        }
    }
    found
}
