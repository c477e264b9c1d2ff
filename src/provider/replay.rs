//! Whether a recorded request may be sent, its body in its own protocol, and what sending it changes.

use std::sync::LazyLock;

use schemaprobe_core::request::protocol::{self, PROTOCOLS, Wrapping};
use schemaprobe_core::request::{ProtocolName, Recorded};
use schemaprobe_core::source::excerpt;
use serde_json::{Map, Value};

use super::body::remove;
use super::protocol::Settings;

/// Fields by which some server lets a request generate more than its cap. Budgets rely on the cap.
pub static CAP_FIELDS: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let caps = PROTOCOLS.iter().flat_map(|row| {
        let field = |cap| Vec::from_iter(row.settings.into_iter().chain([cap]));
        row.token_caps.iter().copied().map(field)
    });
    let overrides = protocol::all(|row| row.cap_overrides).map(<[_]>::to_vec);
    caps.chain(overrides).collect()
});

/// Why `recorded` must not be sent to an endpoint that speaks `own`, if there is a reason.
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
    let (protocol, mut body) = (recorded.protocol.row(), recorded.body.clone());
    CAP_FIELDS.iter().for_each(|field| remove(&mut body, field));
    routing_keys().for_each(|key| remove(&mut body, &[key]));
    if !protocol.has_model_in_address {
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
        .settings
        .map(|key| body.entry(key).or_insert(Value::Null))
    {
        None => body.extend(own),
        Some(Value::Object(holder)) => holder.extend(own),
        Some(unset) => *unset = Value::from_iter(own),
    }
    body
}

fn routing_keys() -> impl Iterator<Item = &'static str> {
    protocol::all(|row| row.routing).chain(["model"])
}

/// Every target has its own model and token cap, so these are never reported as changes.
fn is_the_targets(key: &str) -> bool {
    (routing_keys().chain(protocol::all(|row| row.token_caps))).any(|known| known == key)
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

/// Whether a key of a body holds several settings, of which only some are translated.
fn holds_settings(key: &str) -> bool {
    let is_above = |at: &str| {
        at[1..]
            .split_once('/')
            .is_some_and(|(first, _)| first == key)
    };
    PROTOCOLS.iter().any(|row| row.settings == Some(key))
        || protocol::all(|row| row.formats).any(|(at, _)| !at.is_empty() && is_above(at))
}

/// Whether a translation carries over the setting with this key.
fn is_translated(key: &str) -> bool {
    let leads_to = |at: &str| at.split('/').skip(1).find(|it| !holds_settings(it)) == Some(key);
    let is_format = |&(at, wrapping): &(&str, Wrapping)| match wrapping {
        Wrapping::Under(keys) => keys.contains(&key),
        _ => leads_to(at),
    };
    ["temperature", "tools", "stream"].contains(&key)
        || PROTOCOLS.iter().any(|row| {
            [row.turns, row.tool_choice[0]].contains(&key)
                || row.system.contains(&key)
                || row.formats.iter().any(is_format)
                || row.json_modes.iter().any(|(at, _)| leads_to(at))
        })
}

/// Says that a request goes out in the protocol `own`, and which of its settings stay behind.
pub fn translation(recorded: &Recorded, own: ProtocolName, is_streamed: bool) -> String {
    let settings = recorded.body.iter().flat_map(|(key, value)| match value {
        Value::Object(inner) if holds_settings(key) => Vec::from_iter(inner),
        _ => vec![(key, value)],
    });
    let lost = settings
        .filter(|(key, value)| !value.is_null() && !is_translated(key) && !is_the_targets(key))
        .map(|(key, _)| key.as_str())
        .chain((recorded.is_streamed() && !is_streamed).then_some("stream"));
    let lost = Vec::from_iter(lost.map(|key| format!("`{}`", excerpt(key, 40))));
    let said = format!("it is translated from {} to {own}", recorded.protocol);
    match lost.is_empty() {
        true => said,
        false => format!("{said}, without {}", lost.join(", ")),
    }
}
