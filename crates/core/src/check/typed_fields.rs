//! Finds what Gemini's `responseSchema` and `parameters` cannot hold.

use std::sync::Arc;

use serde_json::Value;

use super::finding::{GateFinding, Rule};
use crate::profile::documented::TypedFields;
use crate::profile::{Basis, Verdict};
use crate::schema::walk::walk;
use crate::source::excerpt;

const ADVICE: &str = "send the schema as `responseJsonSchema` or `parametersJsonSchema`; \
    or rewrite it without this, with definitions written in place and `nullable` for null";

pub fn check(rules: &TypedFields, basis: &Arc<Basis>, written: &Value) -> Vec<GateFinding> {
    let mut findings = Vec::new();
    walk(written, &mut |pointer, keywords| {
        for (key, value) in keywords {
            let Some(fault) = fault(rules, key, value) else {
                continue;
            };
            let message = format!("{fault} is rejected in `responseSchema` and `parameters`");
            findings.push(GateFinding {
                pointer: pointer.to_owned(),
                keyword: Some(key.clone()),
                verdict: Some(Verdict::Rejected),
                ..GateFinding::new(Rule::Rejected, key.clone(), message, ADVICE, basis)
            });
        }
    });
    findings
}

fn fault(rules: &TypedFields, key: &String, value: &Value) -> Option<String> {
    if !rules.keys.contains(key) {
        return Some(format!("`{}`", excerpt(key, 60)));
    }
    let members = value.as_array()?;
    if rules.never_lists.contains(key) {
        return Some(format!("a list in `{key}`"));
    }
    (rules.only_strings.contains(key) && !members.iter().all(Value::is_string))
        .then(|| format!("a member of `{key}` that is not a string"))
}
