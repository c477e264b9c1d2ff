//! Whether a recorded request may be sent, and its body in its own protocol: as it is,
//! but for the model and the token cap.

use serde_json::{Map, Value};

use super::body::remove;
use super::protocol::Settings;
use crate::input::excerpt;
use crate::spec::{ProtocolName, Recorded};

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
