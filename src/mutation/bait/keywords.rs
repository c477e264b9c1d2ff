//! Says which keywords of a subschema forbid something. Annotations, and rules that every value
//! meets, do not.

use schemaprobe_core::schema::instance::Builder;
use schemaprobe_core::schema::keyword::applies_to;
use schemaprobe_core::schema::validate::compile;
use schemaprobe_core::schema::walk::{self, Keywords};
use serde_json::{Value, json};

pub fn is_union(keyword: &str) -> bool {
    matches!(keyword, "anyOf" | "oneOf")
}

/// Whether the subschema's `type` lets in a value that `keyword` has a say on.
pub fn applies(keywords: &Keywords, keyword: &str) -> bool {
    applies_to(keyword).is_none_or(|own| {
        walk::types(keywords).next().is_none()
            || walk::types(keywords).any(|name| own.contains(&name))
    })
}

pub fn constraining<'a>(
    keywords: &'a Keywords,
    is_branch: bool,
    builder: &Builder,
) -> Vec<&'a str> {
    let found = keywords.iter().filter(|(keyword, rule)| {
        applies(keywords, keyword)
            && forbids(keywords, is_branch, keyword, rule)
            && !is_met_by_every_member(keywords, keyword, rule, builder)
    });
    found.map(|(keyword, _)| keyword.as_str()).collect()
}

fn forbids(keywords: &Keywords, is_branch: bool, keyword: &str, rule: &Value) -> bool {
    let has = |sibling| keywords.contains_key(sibling);
    let allows_all =
        |rule: &Value| rule == true || rule.as_object().is_some_and(Keywords::is_empty);
    let members = walk::members(keywords, keyword);
    match keyword {
        // A value of the wrong type for a branch is the bait for the union itself.
        "type" => !is_branch,
        "enum" | "const" | "contains" | "not" | "oneOf" => true,
        "anyOf" => !members.iter().any(allows_all),
        // In draft 4 the exclusive ones are flags, and part of the bound beside them.
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => rule.is_number(),
        "maxLength" | "maxItems" | "maxProperties" => true,
        "minLength" | "minItems" | "minProperties" => rule.as_f64() > Some(0.0),
        "minContains" => has("contains") && rule.as_f64() > Some(1.0),
        "maxContains" => has("contains"),
        "multipleOf" => rule.as_f64() != Some(1.0) || !walk::types(keywords).eq(["integer"]),
        "pattern" => !matches!(rule.as_str(), Some("" | ".*" | "^.*" | ".*$")),
        "format" => compile(&json!({"format": rule})).is_ok(),
        "uniqueItems" => rule == true,
        "required" => !members.is_empty(),
        "additionalProperties" | "items" => rule == false,
        "additionalItems" => rule == false && !walk::members(keywords, "items").is_empty(),
        "then" | "else" => has("if") && !allows_all(rule),
        "propertyNames" => !allows_all(rule) && *rule != json!({"type": "string"}),
        "unevaluatedProperties"
        | "unevaluatedItems"
        | "dependencies"
        | "dependentRequired"
        | "dependentSchemas" => !allows_all(rule),
        _ => false,
    }
}

/// Beside `enum` or `const`, a keyword such as `type` usually adds nothing.
fn is_met_by_every_member(
    keywords: &Keywords,
    keyword: &str,
    rule: &Value,
    builder: &Builder,
) -> bool {
    let members = match (keywords.get("const"), keyword) {
        (_, "const" | "then" | "else") | (None, "enum") => return false,
        (Some(only), _) => std::slice::from_ref(only),
        (None, _) => walk::members(keywords, "enum"),
    };
    !members.is_empty() && {
        let alone = json!({keyword: rule});
        members.iter().all(|member| builder.allows(&alone, member))
    }
}
