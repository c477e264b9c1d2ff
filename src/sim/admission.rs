//! Decides whether the simulated endpoint takes a request, and words the refusal if not.

use serde_json::Value;

use super::exchange::{Format, Refusal, SimRequest};
use super::profile::{Limits, Profile};
use crate::schema::{Metric, Metrics};

/// The sizes of the request's schema, if the request is let through.
pub fn admit(profile: &Profile, ask: &SimRequest, input_tokens: u64) -> Result<Metrics, Refusal> {
    check_tokens(profile, ask, input_tokens)?;
    let says_json = || {
        let mut messages = ask.messages.iter();
        messages.any(|message| message.text.to_ascii_lowercase().contains("json"))
    };
    match ask.format {
        Format::Schema(schema) => check_schema(profile, schema),
        Format::Json if profile.require_json_word && !says_json() => Err(Refusal::invalid(
            None,
            "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'.",
        )),
        _ => Ok(Metrics::default()),
    }
}

/// As a proxy does, before the endpoint sees anything.
pub fn check_bytes(profile: &Profile, bytes: u64) -> Result<(), Refusal> {
    match profile.accept.get(&Metric::RequestBytes) {
        Some(most) if bytes > *most => Err(Refusal {
            status: 413,
            ..Refusal::invalid(None, "Request Entity Too Large")
        }),
        _ => Ok(()),
    }
}

fn check_tokens(profile: &Profile, ask: &SimRequest, input_tokens: u64) -> Result<(), Refusal> {
    let cap = ask.max_tokens.filter(|_| ask.checks_cap).unwrap_or(0);
    if let Some(most) = profile.max_output_tokens.filter(|most| cap > *most) {
        let message = format!(
            "max_tokens is too large: {cap}. This model supports at most {most} completion tokens, whereas you provided {cap}."
        );
        return Err(Refusal::invalid(Some("invalid_value"), message));
    }
    let requested = input_tokens.saturating_add(cap);
    if let Some(most) = profile.context.filter(|most| requested > *most) {
        let message = format!(
            "This model's maximum context length is {most} tokens. However, you requested {requested} tokens."
        );
        return Err(Refusal::invalid(Some("context_length_exceeded"), message));
    }
    Ok(())
}

fn check_schema(profile: &Profile, schema: &Value) -> Result<Metrics, Refusal> {
    let reject = |reason: String| match profile.name_limits {
        true => Refusal::invalid(
            Some("invalid_json_schema"),
            format!("Invalid schema: {reason}."),
        ),
        false => Refusal::invalid(None, "Request contains an invalid argument."),
    };
    if profile.refuse_schemas {
        return Err(Refusal::invalid(None, "Failed to compile json grammar"));
    }
    let metrics = Metrics::of(schema);
    if let Some((metric, limit)) = exceeded(&profile.accept, &metrics).next() {
        let (size, unit) = (metrics.get(metric), unit(metric));
        return Err(reject(format!("{size} {unit} exceeds limit of {limit}")));
    }
    let mut rejected = profile.reject.iter();
    if let Some(feature) = rejected.find(|feature| !feature.uses(schema).is_empty()) {
        return Err(reject(format!("'{feature}' is not permitted")));
    }
    match exceeded(&profile.crash, &metrics).next() {
        Some(_) => Err(Refusal::fault(500)),
        None => Ok(metrics),
    }
}

/// The limits that a schema of these sizes lies past.
pub fn exceeded(limits: &Limits, metrics: &Metrics) -> impl Iterator<Item = (Metric, u64)> {
    let limits = limits.iter().map(|(metric, limit)| (*metric, *limit));
    limits.filter(|(metric, limit)| metrics.get(*metric) > *limit)
}

fn unit(metric: Metric) -> &'static str {
    match metric {
        Metric::Depth => "levels of nesting",
        Metric::DepthWithArrays => "levels of objects and arrays",
        Metric::DepthViaRefs => "levels of nesting through references",
        Metric::Properties => "properties",
        Metric::PropertiesPerUse => "properties with references expanded",
        Metric::EnumValues => "enum values",
        Metric::NameChars => "characters of names and values",
        Metric::LargeEnumChars => "characters in one large enum",
        Metric::OptionalProperties => "optional properties",
        Metric::UnionProperties => "properties with union types",
        Metric::MaxLength => "as maxLength",
        Metric::MaxItems => "as maxItems",
        Metric::TotalMaxItems => "as the sum of maxItems",
        Metric::RequestBytes => "bytes",
    }
}
