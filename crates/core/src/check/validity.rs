//! Finds what is wrong with a schema on any target: invalid keywords, and objects that can hold nothing.

use std::sync::Arc;

use super::finding::{GateFinding, Level, Rule};
use crate::profile::{Basis, Kind, Profile};
use crate::request::document::Found;
use crate::schema::meta::{Invalid, unmet};
use crate::schema::walk::{Keywords, is_closed, is_object, properties, walk};

/// `basis` is for what follows from the schema alone.
pub fn check(
    profile: &Profile,
    basis: &Arc<Basis>,
    found: &Found,
    is_tool: bool,
) -> Vec<GateFinding> {
    let validating = profile
        .provider
        .as_ref()
        .filter(|(provider, _)| provider.request.validates);
    let mut findings = Vec::new();
    walk(&found.value, &mut |pointer, keywords| {
        // Gemini's typed fields are not JSON Schema.
        for (keyword, value) in keywords.iter().filter(|_| found.typed.is_none()) {
            let Some((invalid, wanted)) = unmet(keyword, value) else {
                continue;
            };
            let (level, basis, consequence) = match (validating, invalid) {
                (Some((_, basis)), _) => (Level::Error, basis, ", so the schema is rejected"),
                (None, Invalid::UnknownType) if profile.kind == Kind::Shipped => {
                    (Level::Error, basis, "")
                }
                (None, Invalid::Outdated) => continue,
                (None, _) => (Level::Warning, basis, ""),
            };
            let message = format!(
                "`{keyword}` is not valid JSON Schema 2020-12{consequence}: it takes {wanted}"
            );
            findings.push(GateFinding {
                level,
                pointer: pointer.to_owned(),
                keyword: Some(keyword.clone()),
                ..GateFinding::new(
                    Rule::Invalid,
                    keyword.clone(),
                    message,
                    "correct the value",
                    basis,
                )
            });
        }
        // A tool may well take no arguments.
        if can_only_be_empty(keywords) && !(is_tool && pointer.is_empty()) {
            let message =
                "this object is closed and has no properties, so its only valid value is {}".into();
            let advice =
                "if it was a map that an SDK closed, ask for an array of key and value pairs";
            findings.push(GateFinding {
                pointer: pointer.to_owned(),
                keyword: Some("additionalProperties".into()),
                ..GateFinding::new(
                    Rule::Empty,
                    "additionalProperties".into(),
                    message,
                    advice,
                    basis,
                )
            });
        }
    });
    findings
}

fn can_only_be_empty(keywords: &Keywords) -> bool {
    is_closed(keywords)
        && is_object(keywords)
        && properties(keywords).is_none_or(Keywords::is_empty)
        && !keywords.contains_key("patternProperties")
}
