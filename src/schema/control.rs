//! Derives a control: the schema with whatever the bait breaks moved into `description`, where the
//! model may still read it and the decoder cannot.

use serde_json::{Map, Value};

use super::walk::{self, Keywords};
use super::{Schema, Validity, Violation};
use crate::input::json::steps;

/// Lifting one constraint can uncover another, as with `if` and `then`.
const MOST_ROUNDS: usize = 8;
/// A description that held a whole long enum could meet a size limit of its own.
const SHOWN_MEMBERS: usize = 20;
const MARKER: &str = "Constraints: ";

/// `None` if no schema near this one lets the bait through.
pub fn control(schema: &Schema, bait: &Value) -> Option<Schema> {
    let mut control = Schema::new(schema.value().clone()).ok()?;
    for _ in 0..MOST_ROUNDS {
        let violations = match control.validate(bait) {
            Validity::Valid => return Some(control),
            Validity::Unknown(_) => return None,
            Validity::Invalid(violations) => violations,
        };
        let mut lifted = control.value().clone();
        for violation in &violations {
            lift(&mut lifted, violation, bait);
        }
        control = Schema::new(lifted).ok()?;
    }
    None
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

fn lift(root: &mut Value, violation: &Violation, bait: &Value) -> Option<()> {
    let (holder, keyword) = constraint(root, &violation.schema_pointer)?;
    let keywords = root.pointer_mut(&holder)?.as_object_mut()?;
    let moved = match (keyword.as_str(), &violation.missing) {
        ("required", Some(name)) => {
            let names = keywords.get_mut("required")?.as_array_mut()?;
            names.retain(|other| other != name);
            Value::from(vec![name.as_str()])
        }
        _ => take(keywords, &keyword)?,
    };
    if let Some(wished) = bait.pointer(&violation.pointer) {
        make_room(keywords, wished, &keyword);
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
            let mut inner = holder.clone();
            child.extend(&mut inner);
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
pub(super) fn make_room(keywords: &mut Keywords, wished: &Value, lifted: &str) {
    if !walk::has_shape(keywords) && lifted != "propertyNames" {
        keywords.insert("type".into(), type_of(wished).into());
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

pub(super) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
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
    use serde_json::json;

    use super::*;

    fn derived(schema: Value, bait: Value) -> Value {
        control(&Schema::new(schema).unwrap(), &bait)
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
    fn a_condition_is_lifted_whole() {
        let schema = json!({"type": "object", "properties": {"n": {}}, "if": {"required": ["n"]}, "then": {"properties": {"n": {"const": 1}}}});
        assert_eq!(derived(schema, json!({"n": 2})).get("then"), None);
    }
}
