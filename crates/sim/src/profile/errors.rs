//! The profile's own statuses and words for errors.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use schemaprobe_core::schema::Metric;
use schemaprobe_core::schema::feature::Trait;
use schemaprobe_core::schema::keyword::KEYWORDS;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::values::error_status;
use crate::refusal::{Cause, PLACEHOLDERS, Refusal};

/// The tag of every refusal of a request that has a tool.
pub const TOOL_TAG: &str = "tool";

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{([a-z_]+)\}").expect("the pattern is fixed"));

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Errors(BTreeMap<Cause, Wording>);

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Wording {
    #[serde(deserialize_with = "error_status")]
    status: Option<u16>,
    #[serde(deserialize_with = "message")]
    message: Option<String>,
    /// An empty one means none.
    code: Option<String>,
    /// In place of the protocol's envelope.
    body: Option<Value>,
    /// Changes for refusals that have this tag.
    #[serde(deserialize_with = "variants")]
    when: BTreeMap<String, Wording>,
}

impl Errors {
    /// Rewords `refusal` and fills its placeholders. Gives the whole body, if the profile has one.
    pub fn reword(&self, refusal: &mut Refusal) -> Option<Value> {
        let mut body = None;
        let causes = [Cause::Default, refusal.cause];
        for general in causes.iter().filter_map(|cause| self.0.get(cause)) {
            let variants = refusal.tags.iter().filter_map(|tag| general.when.get(tag));
            for wording in std::iter::once(general).chain(variants) {
                refusal.status = wording.status.unwrap_or(refusal.status);
                if let Some(message) = &wording.message {
                    refusal.message.clone_from(message);
                }
                if let Some(code) = &wording.code {
                    refusal.code = (!code.is_empty()).then(|| code.clone());
                }
                body = wording.body.as_ref().or(body);
            }
        }
        refusal.message = filled(&refusal.message, |name| refusal.fact(name));
        body.map(|body| filled_body(body, refusal))
    }
}

fn filled<'a>(template: &str, value: impl Fn(&str) -> Option<&'a str>) -> String {
    let replace = |found: &Captures| value(&found[1]).unwrap_or(&found[0]).to_owned();
    PLACEHOLDER.replace_all(template, replace).into_owned()
}

fn filled_body(template: &Value, refusal: &Refusal) -> Value {
    let fill = |part| filled_body(part, refusal);
    match template {
        Value::String(text) if text == "{status}" => refusal.status.into(),
        Value::String(text) if text == "{code}" => refusal.code.clone().into(),
        Value::String(text) => Value::String(filled(text, |name| match name {
            "message" => Some(&refusal.message),
            _ => refusal.fact(name),
        })),
        Value::Array(items) => items.iter().map(fill).collect(),
        Value::Object(fields) => fields.iter().map(|(key, part)| (key, fill(part))).collect(),
        other => other.clone(),
    }
}

fn message<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(reader)?;
    let is_unknown = |found: &Captures| !PLACEHOLDERS.contains(&&found[1]);
    if let Some(found) = PLACEHOLDER.captures_iter(&text).find(is_unknown) {
        let known = PLACEHOLDERS.join(", ");
        return Err(Error::custom(format!(
            "`{}` is not a placeholder; use one of {known}",
            &found[0]
        )));
    }
    Ok(Some(text))
}

fn variants<'de, D: Deserializer<'de>>(reader: D) -> Result<BTreeMap<String, Wording>, D::Error> {
    let variants = BTreeMap::<String, Wording>::deserialize(reader)?;
    for (tag, wording) in &variants {
        let is_known = tag == TOOL_TAG
            || tag.parse::<Metric>().is_ok()
            || tag.parse::<Trait>().is_ok()
            || KEYWORDS.into_iter().any(|keyword| keyword == tag);
        if !is_known {
            return Err(Error::custom(format!(
                "`{tag}` is not `{TOOL_TAG}`, a metric, a keyword or a trait"
            )));
        }
        if !wording.when.is_empty() {
            return Err(Error::custom("a `when` cannot hold another `when`"));
        }
    }
    Ok(variants)
}
