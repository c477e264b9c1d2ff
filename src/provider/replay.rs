//! Whether a recorded request may be sent, its body in its own protocol, and what sending it changes.

use schemaprobe_core::request::{ProtocolName, Recorded};
use schemaprobe_core::source::excerpt;
use serde_json::{Map, Value};

use super::body::remove;
use super::protocol::Settings;

/// Fields by which some server lets a request generate more than its cap. Budgets rely on the cap.
pub const CAP_FIELDS: [&[&str]; 16] = [
    &["max_tokens"],
    &["max_completion_tokens"],
    &["max_output_tokens"],
    &["max_new_tokens"],
    &["n_predict"],
    &["num_predict"],
    &["options", "num_predict"],
    &["n"],
    &["n_cmpl"],
    &["best_of"],
    &["generationConfig", "maxOutputTokens"],
    &["generationConfig", "max_output_tokens"],
    &["generationConfig", "candidateCount"],
    &["generationConfig", "candidate_count"],
    &["inferenceConfig", "maxTokens"],
    &["additionalModelRequestFields", "max_tokens"],
];

/// Why it must not go to an endpoint that speaks `own`, if it must not.
pub fn obstacle(
    recorded: &Recorded,
    own: ProtocolName,
    allows_provider_tools: bool,
) -> Option<String> {
    let from = recorded.protocol;
    Some(match (&recorded.unsendable, &recorded.untranslatable) {
        (Some(why), _) => format!("the request cannot be sent again: {why}"),
        (_, Some(why)) if from != own => {
            format!("the request cannot be translated from {from} to {own}: {why}")
        }
        _ if recorded.provider_tools.is_empty() || allows_provider_tools => return None,
        _ => format!(
            "the provider would run {} itself, at a cost that no budget covers; `provider_tools: true` on the target allows that",
            excerpt(&recorded.provider_tools.join(", "), 100)
        ),
    })
}

/// The temperature and streaming change only if the target asks for that.
pub fn body(recorded: &Recorded, settings: Settings, cap: u32) -> Map<String, Value> {
    let (protocol, mut body) = (recorded.protocol, recorded.body.clone());
    CAP_FIELDS.iter().for_each(|field| remove(&mut body, field));
    // A batch for Bedrock has in its body what the Messages API takes as a header.
    for field in ["model", "modelId", "anthropic_version"] {
        remove(&mut body, &[field]);
    }
    // These two have the model and the stream in their address.
    if !matches!(protocol, ProtocolName::Gemini | ProtocolName::Bedrock) {
        body.shift_insert(0, "model".into(), settings.model.into());
        if settings.stream {
            body.insert("stream".into(), true.into());
        }
    }
    let mut own = vec![(settings.cap_field.to_owned(), cap.into())];
    own.extend(
        settings
            .temperature
            .map(|value| ("temperature".into(), value.into())),
    );
    match protocol
        .settings_key()
        .map(|key| body.entry(key).or_insert(Value::Null))
    {
        None => body.extend(own),
        Some(Value::Object(holder)) => holder.extend(own),
        Some(unset) => *unset = Value::from_iter(own),
    }
    body
}

/// Every target has its own of these, so they are never told as changes.
fn is_the_targets(key: &str) -> bool {
    ["model", "modelId", "anthropic_version"].contains(&key) || Recorded::CAP_KEYS.contains(&key)
}

/// The fields of `written` that `sent` lacks, or has with another value.
pub fn differences(written: &Map<String, Value>, sent: &Value) -> Vec<String> {
    fn compare(at: &str, written: &Map<String, Value>, sent: &Value, said: &mut Vec<String>) {
        for (key, value) in written.iter().filter(|(key, _)| !is_the_targets(key)) {
            let path = format!("{at}{}", excerpt(key, 40));
            // Asking for one reply is the same as not asking.
            let is_default = *value == 1 && CAP_FIELDS.iter().any(|field| field.ends_with(&[key]));
            match (value, &sent[key]) {
                (_, same) if same == value => {}
                (Value::Object(inner), sent) => compare(&format!("{path}."), inner, sent, said),
                _ if is_default || value.is_null() => {}
                (_, Value::Null) => said.push(format!("`{path}` is left out")),
                _ => said.push(format!("`{path}` has the target's value")),
            }
        }
    }
    let mut said = Vec::new();
    compare("", written, sent, &mut said);
    said
}

/// Says that a request goes out in the protocol `own`, and which of its settings stay behind.
pub fn translation(recorded: &Recorded, own: ProtocolName, is_streamed: bool) -> String {
    /// These hold settings, of which only some are translated.
    const HOLDERS: &str =
        "text output_config outputConfig generationConfig inferenceConfig options";
    const TRANSLATED: &str = "messages input contents system instructions systemInstruction \
        temperature tools tool_choice toolConfig response_format output_format format textFormat \
        responseMimeType response_mime_type responseSchema response_schema responseJsonSchema \
        response_json_schema stream";
    let is_among = |keys: &str, key: &str| keys.split(' ').any(|known| known == key);
    let settings = recorded.body.iter().flat_map(|(key, value)| match value {
        Value::Object(inner) if is_among(HOLDERS, key) => Vec::from_iter(inner),
        _ => vec![(key, value)],
    });
    let lost = settings
        .filter(|(key, value)| {
            !value.is_null() && !is_among(TRANSLATED, key) && !is_the_targets(key)
        })
        .map(|(key, _)| key.as_str())
        .chain((recorded.is_streamed() && !is_streamed).then_some("stream"));
    let lost = Vec::from_iter(lost.map(|key| format!("`{}`", excerpt(key, 40))));
    let said = format!("it is translated from {} to {own}", recorded.protocol);
    match lost.is_empty() {
        true => said,
        false => format!("{said}, without {}", lost.join(", ")),
    }
}
