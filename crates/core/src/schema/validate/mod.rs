//! Validates values, and owns up when the validator cannot give a trustworthy answer.

mod chains;
mod meter;

use std::borrow::Cow;
use std::sync::LazyLock;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::Value;

use super::SchemaError;
use super::graph::Graph;
use super::walk::{self, Keywords};
use crate::source::excerpt;

const BACKTRACK_LIMIT: usize = 10_000;
/// Up to about here, scanning `required` costs less than a copy of the schema.
const LONGEST_SCANNED: usize = 256;
/// An empty object against 5,000 required properties has 5,000 faults.
pub const MOST_VIOLATIONS: usize = 64;
/// For listing the faults of any value, and for each part of it.
const LISTING_STEPS: usize = 4096;
const LISTING_STEPS_PER_PART: usize = 16;
pub const ROUNDED_INTEGER: &str = "it holds a number too large to compare exactly";
pub const TOO_MUCH_BACKTRACKING: &str = "a pattern needs too much backtracking to decide";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Validity {
    Valid,
    /// Never empty.
    Invalid(Vec<Violation>),
    /// Why neither can be said.
    Unknown(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Where in the value.
    pub pointer: String,
    /// Where in the schema document: the broken keyword, or a subschema that is `false`.
    pub schema_pointer: String,
    pub keyword: String,
    /// The name that is missing, when `required` is the keyword.
    pub missing: Option<String>,
    pub message: String,
}

impl Violation {
    /// The pointer of the subschema that holds the broken keyword.
    pub fn holder(&self) -> &str {
        (self.schema_pointer.rsplit_once('/')).map_or("", |(holder, _)| holder)
    }
}

pub fn compile(schema: &Value) -> Result<Validator, SchemaError> {
    build(
        jsonschema::options().should_ignore_unknown_formats(false),
        schema,
    )
}

/// Unknown formats are annotations, and those of later drafts hold in earlier ones too: generators
/// write `format: uuid` under draft 7, and mean it.
pub fn compile_leniently(schema: &Value) -> Result<Validator, SchemaError> {
    static LATER: LazyLock<Vec<(&str, Validator)>> = LazyLock::new(|| {
        let rule = |name| Some((name, compile(&serde_json::json!({"format": name})).ok()?));
        ["date", "time", "duration", "uuid"]
            .into_iter()
            .filter_map(rule)
            .collect()
    });
    let mut options = jsonschema::options().should_ignore_unknown_formats(true);
    for (name, rule) in &*LATER {
        options = options.with_format(*name, |text: &str| rule.is_valid(&text.into()));
    }
    build(options, schema)
}

fn build(options: jsonschema::ValidationOptions, schema: &Value) -> Result<Validator, SchemaError> {
    let graph = Graph::new(schema);
    let targets = graph.targets();
    chains::check(&graph, &targets)?;
    let mut prepared = quick_to_compile(schema);
    meter::install(&graph, &targets, &mut prepared);
    meter::register(options, targets.len())
        .offline()
        .should_validate_formats(true)
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
        .build(&prepared)
        .map_err(|error| SchemaError {
            pointer: Some(error.instance_path().to_string())
                .filter(|pointer| !pointer.ends_with(meter::KEYWORD))
                .unwrap_or_default(),
            message: excerpt(&error.to_string(), 200),
        })
}

/// For a closed object, jsonschema looks up each property in `required` by a scan, which takes
/// seconds at 50,000. An empty `patternProperties` means nothing, and turns that shortcut off.
fn quick_to_compile(schema: &Value) -> Cow<'_, Value> {
    let mut quick = Cow::Borrowed(schema);
    walk::walk(schema, &mut |pointer, keywords| {
        if walk::members(keywords, "required").len() > LONGEST_SCANNED
            && keywords.get("additionalProperties") == Some(&Value::Bool(false))
            && let Some(Value::Object(wide)) = quick.to_mut().pointer_mut(pointer)
        {
            wide.entry("patternProperties")
                .or_insert(Keywords::new().into());
        }
    });
    quick
}

/// `None` if the value fails, but in more ways than the validator can list.
pub fn validate(schema: &Value, validator: &Validator, value: &Value) -> Option<Validity> {
    if validator.is_valid(value) {
        return Some(match has_rounded_integer(value) {
            true => Validity::Unknown(ROUNDED_INTEGER),
            false => Validity::Valid,
        });
    }
    let steps = LISTING_STEPS + LISTING_STEPS_PER_PART * parts(value);
    meter::can_list(&Graph::new(schema), value, steps).then_some(())?;
    let errors = validator.iter_errors(value);
    let violations: Vec<_> = (errors.take(MOST_VIOLATIONS))
        .filter(|error| !gave_up(error))
        .map(|error| violation(&error))
        .collect();
    Some(match violations.is_empty() {
        true => Validity::Unknown(TOO_MUCH_BACKTRACKING),
        false => Validity::Invalid(violations),
    })
}

fn parts(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(parts).sum(),
        Value::Object(entries) => entries.values().map(parts).sum(),
        _ => 0,
    }
}

pub fn gave_up(error: &ValidationError) -> bool {
    match error.kind() {
        Kind::BacktrackLimitExceeded { .. } => true,
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => context
            .iter()
            .any(|branch| !branch.is_empty() && branch.iter().all(gave_up)),
        _ => false,
    }
}

fn violation(error: &ValidationError) -> Violation {
    let shown = excerpt(&error.instance().to_string(), 40);
    Violation {
        pointer: error.instance_path().to_string(),
        schema_pointer: error.schema_path().to_string(),
        keyword: error.kind().keyword().to_owned(),
        missing: match error.kind() {
            Kind::Required { property } => property.as_str().map(str::to_owned),
            _ => None,
        },
        message: excerpt(&error.masked_with(shown).to_string(), 160),
    }
}

/// Integers past 64 bits are read as floats, so `maximum` and `const` may pass them wrongly.
fn has_rounded_integer(value: &Value) -> bool {
    match value {
        Value::Number(number) if number.is_f64() => number
            .as_f64()
            .is_some_and(|float| float >= u64::MAX as f64 || float <= i64::MIN as f64),
        Value::Array(items) => items.iter().any(has_rounded_integer),
        Value::Object(entries) => entries.values().any(has_rounded_integer),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn validity(schema: Value, value: Value) -> Validity {
        validate(&schema, &compile(&schema).unwrap(), &value).unwrap()
    }

    #[test]
    fn formats_are_asserted_and_located_through_references() {
        let schema =
            json!({"properties": {"a": {"$ref": "#/$defs/d"}}, "$defs": {"d": {"format": "date"}}});
        let Validity::Invalid(found) = validity(schema, json!({"a": "soon"})) else {
            panic!("the format was ignored");
        };
        assert_eq!(
            (&*found[0].pointer, &*found[0].schema_pointer),
            ("/a", "/$defs/d/format")
        );
    }

    #[test]
    fn nothing_is_fetched() {
        assert!(compile(&json!({"$ref": "file:///no/such/schema.json"})).is_err());
    }

    #[test]
    fn doubtful_answers_are_unknown() {
        let slow = json!({"pattern": "^(?=a)(a+)+\\1b$"});
        assert!(matches!(
            validity(slow, json!("a".repeat(60))),
            Validity::Unknown(_)
        ));
        let huge = serde_json::from_str("18446744073709551617").unwrap();
        let cap = serde_json::from_str(r#"{"maximum": 18446744073709551616}"#).unwrap();
        assert!(matches!(validity(cap, huge), Validity::Unknown(_)));
    }

    #[test]
    fn a_wide_closed_object_is_judged_as_a_narrow_one_is() {
        for width in [3, LONGEST_SCANNED + 1] {
            let names = Vec::from_iter((0..width).map(|i| format!("f{i}")));
            let each =
                |value: Value| Value::from_iter(names.iter().map(|name| (name, value.clone())));
            let wide = json!({"properties": each(json!({"type": "boolean"})), "required": names, "additionalProperties": false});
            let schema = json!({"items": wide});
            let mut value = each(json!(true));
            assert_eq!(validity(schema.clone(), json!([value])), Validity::Valid);

            (value["f1"], value["extra"]) = (json!(1), json!(true));
            value.as_object_mut().unwrap().shift_remove("f2");
            let Validity::Invalid(found) = validity(schema, json!([value])) else {
                panic!("three faults were missed at {width}");
            };
            let mut broken = Vec::from_iter(found.iter().map(|found| &*found.schema_pointer));
            broken.sort_unstable();
            assert_eq!(
                broken,
                [
                    "/items/additionalProperties",
                    "/items/properties/f1/type",
                    "/items/required"
                ]
            );
        }
    }

    #[test]
    fn listing_is_given_up_only_where_the_ways_multiply() {
        let to = |layer: u32| json!({"$ref": format!("#/$defs/{layer}")});
        for keyword in ["anyOf", "allOf", "oneOf"] {
            let layer = |at: u32| (at.to_string(), json!({keyword: [to(at + 1), to(at + 1)]}));
            let mut layers = Value::from_iter((0..16).map(layer));
            layers["16"] = json!({"type": "string"});
            let schema = json!({"properties": {"deep": to(0)}, "items": to(15), "$defs": layers});
            let validator = compile(&schema).unwrap();
            assert_eq!(validate(&schema, &validator, &json!({"deep": 1})), None);
            let long = validate(&schema, &validator, &Value::from_iter(0..10_000));
            assert!(matches!(long, Some(Validity::Invalid(_))), "{keyword}");
        }
    }

    #[test]
    fn a_short_loop_of_references_is_followed() {
        let schema =
            json!({"anyOf": [{"type": "string"}, {"type": "array", "allOf": [{"$ref": "#"}]}]});
        assert_eq!(validity(schema, json!("a")), Validity::Valid);
    }

    #[test]
    fn a_reference_to_a_map_of_subschemas_still_compiles() {
        let schema = json!({"properties": {"a": {"$ref": "#/properties"}}});
        assert_eq!(validity(schema, json!({"a": 1})), Validity::Valid);
    }
}
