//! Derives controls: schemas that allow a bait as well as what the real schema allows.

use schemaprobe_core::schema::keyword::is_structural;
use schemaprobe_core::schema::walk::{self, Keywords, type_of};
use schemaprobe_core::schema::{Schema, Validity, Violation};
use schemaprobe_core::source::json::steps;
use serde_json::{Map, Value, json};

/// Lifting one constraint can uncover another, as with `if` and `then`.
const MOST_ROUNDS: usize = 8;
/// A description that held a whole long enum could meet a size limit of its own.
const SHOWN_MEMBERS: usize = 20;
const MARKER: &str = "Constraints: ";

/// The schema with whatever the bait breaks moved into `description`, where the model may still
/// read it and the decoder cannot. `valid` is a value that must stay allowed. `None` if no schema
/// near this one lets the bait through.
pub fn lifted(schema: &Schema, bait: &Value, valid: Option<&Value>) -> Option<Schema> {
    let mut control = Schema::new(schema.value().clone()).ok()?;
    for _ in 0..MOST_ROUNDS {
        let violations = match control.validate(bait) {
            Validity::Valid => return Some(control),
            Validity::Unknown(_) => return None,
            Validity::Invalid(violations) => violations,
        };
        let mut lifted = control.value().clone();
        for violation in &violations {
            lift(&mut lifted, violation, bait, valid);
        }
        control = Schema::new(lifted).ok()?;
    }
    None
}

/// `schema` with the subschema at `pointer` replaced by a choice between itself and the shape of
/// `part`. That shape is closed and typed, as the strictest providers demand.
pub fn union(schema: &Schema, pointer: &str, part: &Value) -> Option<Schema> {
    let mut root = schema.value().clone();
    let keywords = root.pointer_mut(pointer)?.as_object_mut()?;
    let branch = or_shape(keywords, part);
    // Without this, a model that obeys whatever it is shown would be invited to take the bait.
    describe(keywords, "allOf".into(), json!([branch]));
    Schema::lenient(root).ok()
}

/// Gives the subschema as it was.
fn or_shape(keywords: &mut Keywords, part: &Value) -> Keywords {
    let stays = |(name, _): &(String, Value)| is_structural(name);
    let (kept, branch): (Keywords, Keywords) =
        std::mem::take(keywords).into_iter().partition(stays);
    *keywords = kept;
    keywords.insert("anyOf".into(), json!([branch, shape(part)]));
    branch
}

/// A closed and typed schema that says no more of `value` than that.
fn shape(value: &Value) -> Value {
    match value {
        Value::Object(entries) => {
            let shapes = entries
                .iter()
                .map(|(name, value)| (name.clone(), shape(value)));
            json!({
                "type": "object",
                "properties": Map::from_iter(shapes),
                "required": Vec::from_iter(entries.keys()),
                "additionalProperties": false,
            })
        }
        Value::Array(items) => {
            let mut shapes = Vec::from_iter(items.iter().map(shape));
            shapes.dedup();
            let items = match shapes.len() {
                0 => shape(&Value::Null),
                1 => shapes.remove(0),
                _ => json!({"anyOf": shapes}),
            };
            json!({"type": "array", "items": items})
        }
        _ => json!({"type": type_of(value)}),
    }
}

/// `schema` with the shape of `part` allowed at `pointer` too. The shape alone would force a model
/// to write what it cannot copy.
pub fn freed(schema: &Schema, pointer: &str, part: &Value) -> Option<Schema> {
    let mut root = schema.value().clone();
    free(root.pointer_mut(pointer)?.as_object_mut()?, part);
    Schema::lenient(root).ok()
}

/// As far down as can be, since some providers refuse a union at the root.
fn free(keywords: &mut Keywords, part: &Value) {
    let is_plain = |name: &String| {
        [
            "type",
            "properties",
            "required",
            "additionalProperties",
            "$defs",
            "definitions",
            "$schema",
        ]
        .contains(&name.as_str())
    };
    let only_wraps =
        keywords.keys().all(is_plain) && keywords.get("type").is_some_and(|name| name == "object");
    match (keywords.get_mut("properties"), part) {
        (Some(Value::Object(declared)), Value::Object(given))
            if only_wraps && declared.keys().eq(given.keys()) =>
        {
            for (inner, part) in declared.values_mut().zip(given.values()) {
                if let Some(inner) = inner.as_object_mut() {
                    free(inner, part);
                }
            }
        }
        _ => _ = or_shape(keywords, part),
    }
}

/// `schema` with one keyword of the subschema at `pointer` moved into `description`.
pub(super) fn without(schema: &Schema, pointer: &str, keyword: &str) -> Option<Schema> {
    let mut root = schema.value().clone();
    let keywords = root.pointer_mut(pointer)?.as_object_mut()?;
    // In draft 4 a bound has a flag, which may not stand alone.
    let flag = match keyword {
        "minimum" => Some("exclusiveMinimum"),
        "maximum" => Some("exclusiveMaximum"),
        _ => None,
    };
    let flag = flag.filter(|flag| keywords.get(*flag).is_some_and(Value::is_boolean));
    for keyword in [keyword].into_iter().chain(flag) {
        let moved = take(keywords, keyword)?;
        describe(keywords, keyword.to_owned(), moved);
    }
    Schema::lenient(root).ok()
}

fn take(keywords: &mut Keywords, keyword: &str) -> Option<Value> {
    match keyword {
        // Some decoders take a missing `additionalProperties` for `false`.
        "additionalProperties" => keywords.insert(keyword.to_owned(), true.into()),
        _ => keywords.shift_remove(keyword),
    }
}

fn lift(
    root: &mut Value,
    violation: &Violation,
    bait: &Value,
    valid: Option<&Value>,
) -> Option<()> {
    let (holder, keyword) = constraint(root, &violation.schema_pointer)?;
    let keywords = root.pointer_mut(&holder)?.as_object_mut()?;
    let mut valid_types = Vec::from_iter(walk::types(keywords).map(str::to_owned));
    let valid_part = valid.and_then(|valid| valid.pointer(&violation.pointer));
    if valid_types.is_empty() {
        valid_types.extend(valid_part.map(|part| type_of(part).to_owned()));
    }
    let moved = match (keyword.as_str(), &violation.missing) {
        ("required", Some(name)) => {
            let names = keywords.get_mut("required")?.as_array_mut()?;
            names.retain(|other| other != name);
            Value::from(vec![name.as_str()])
        }
        _ => take(keywords, &keyword)?,
    };
    if let Some(wished) = bait.pointer(&violation.pointer) {
        make_room(keywords, wished, &keyword, &valid_types);
    }
    describe(keywords, keyword, moved);
    Some(())
}

/// The subschema and keyword to lift for a violation at `pointer`. Inside a keyword that only
/// combines or conditions others, it is that whole keyword that the decoder must not see.
fn constraint(root: &Value, pointer: &str) -> Option<(String, String)> {
    let mut found = None;
    let (mut holder, mut keywords) = (String::new(), root.as_object()?);
    loop {
        let Some(keyword) = steps(pointer.get(holder.len()..)?).next() else {
            return found;
        };
        let describes_data = matches!(
            keyword.as_str(),
            "properties" | "items" | "prefixItems" | "$defs" | "definitions" | "allOf"
        );
        found = Some((holder.clone(), keyword));
        let on_the_way = walk::children(keywords).into_iter().find_map(|child| {
            let inner = child.pointer(&holder);
            let rest = pointer.strip_prefix(&inner)?;
            rest.starts_with('/')
                .then_some((inner, child.schema.as_object()?))
        });
        match on_the_way {
            Some(inner) if describes_data => (holder, keywords) = inner,
            _ => return found,
        }
    }
}

/// Decoders need a type to build on, and some close an object that does not say it is open.
pub(super) fn make_room(
    keywords: &mut Keywords,
    wished: &Value,
    lifted: &str,
    valid_types: &[String],
) {
    if lifted == "type" || (!walk::has_shape(keywords) && lifted != "propertyNames") {
        // With the bait's type alone, the control would force the bait and not merely allow it.
        let own = type_of(wished);
        let is_covered = |name: &&str| *name == own || (*name, own) == ("integer", "number");
        let others = valid_types
            .iter()
            .map(String::as_str)
            .filter(|name| !is_covered(name));
        let all = Vec::from_iter(others.chain([own]));
        keywords.insert(
            "type".into(),
            if all.len() == 1 {
                own.into()
            } else {
                all.into()
            },
        );
    }
    let is_listed =
        |name| walk::properties(keywords).is_some_and(|listed| listed.contains_key(name));
    if wished
        .as_object()
        .is_some_and(|entries| !entries.keys().all(is_listed))
    {
        keywords
            .entry("additionalProperties")
            .or_insert(true.into());
    }
}

fn describe(keywords: &mut Keywords, keyword: String, mut value: Value) {
    if let Some(members) = value.as_array_mut() {
        members.truncate(SHOWN_MEMBERS);
    }
    let old = keywords
        .get("description")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let earlier = old
        .split_once(MARKER)
        .and_then(|(prose, moved)| Some((prose, serde_json::from_str(moved).ok()?)));
    let (prose, mut moved): (_, Map<_, _>) = earlier.unwrap_or((old, Map::new()));
    moved.insert(keyword, value);
    let description = format!("{} {MARKER}{}", prose.trim_end(), Value::Object(moved));
    keywords.insert("description".into(), description.trim_start().into());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn derived(schema: Value, bait: Value) -> Value {
        lifted(&Schema::new(schema).unwrap(), &bait, None)
            .unwrap()
            .value()
            .clone()
    }

    #[test]
    fn only_what_the_bait_breaks_is_moved() {
        let price = json!({"type": "number", "minimum": 0.5, "multipleOf": 2, "maximum": 9, "description": "In euros."});
        let control = derived(
            json!({"properties": {"p": {"$ref": "#/$defs/p"}}, "$defs": {"p": price}}),
            json!({"p": -3}),
        );
        let lifted = &control["$defs"]["p"];
        assert_eq!(
            (&lifted["type"], &lifted["maximum"], lifted.get("minimum")),
            (&json!("number"), &json!(9), None)
        );
        let moved = lifted["description"]
            .as_str()
            .unwrap()
            .strip_prefix("In euros. Constraints: ")
            .unwrap();
        assert_eq!(
            serde_json::from_str::<Value>(moved).unwrap(),
            json!({"minimum": 0.5, "multipleOf": 2})
        );
    }

    #[test]
    fn an_object_is_opened_in_so_many_words_and_keeps_its_other_required_names() {
        let schema = json!({"type": "object", "properties": {"a": {}, "b": {}}, "required": ["a", "b"], "additionalProperties": false});
        let control = derived(schema, json!({"a": 1, "c": 2}));
        assert_eq!(
            (&control["additionalProperties"], &control["required"]),
            (&json!(true), &json!(["a"]))
        );
    }

    #[test]
    fn a_subschema_left_with_no_type_takes_the_baits() {
        assert_eq!(
            derived(json!({"const": 4}), json!("x")),
            json!({"type": "string", "description": "Constraints: {\"const\":4}"})
        );
    }

    #[test]
    fn a_lifted_type_stays_allowed() {
        let types = |own: &str, bait| derived(json!({"type": own}), bait)["type"].clone();
        assert_eq!(types("string", json!(4)), json!(["string", "integer"]));
        assert_eq!(types("integer", json!(0.5)), json!("number"));
    }

    #[test]
    fn a_union_keeps_the_definitions_at_the_root() {
        let schema = json!({"$ref": "#/$defs/a", "$defs": {"a": {"type": "string"}}});
        let union = union(&Schema::new(schema).unwrap(), "", &json!({"n": [1]})).unwrap();
        for (value, is_valid) in [
            (json!("a"), true),
            (json!({"n": [2]}), true),
            (json!({}), false),
        ] {
            assert_eq!(
                union.validate(&value) == Validity::Valid,
                is_valid,
                "{value}"
            );
        }
    }

    #[test]
    fn a_condition_is_lifted_whole() {
        let schema = json!({"type": "object", "properties": {"n": {}}, "if": {"required": ["n"]}, "then": {"properties": {"n": {"const": 1}}}});
        assert_eq!(derived(schema, json!({"n": 2})).get("then"), None);
    }

    #[test]
    fn a_freed_schema_allows_the_value_and_does_not_force_it() {
        let wrapped =
            |part| json!({"type": "object", "properties": {"v": part}, "required": ["v"]});
        let schema = Schema::new(wrapped(json!({"type": "string"}))).unwrap();
        let freed = freed(&schema, "", &json!({"v": null})).unwrap();
        assert_eq!(
            *freed.value(),
            wrapped(json!({"anyOf": [{"type": "string"}, {"type": "null"}]}))
        );
    }
}
