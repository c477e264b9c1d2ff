//! The environment that points a command's SDKs at the stand-in, and keeps real keys from it.

use std::collections::BTreeMap;

use crate::provider::{ApiKey, key_variables};

pub const PLACEHOLDER: &str = "schemaprobe-capture-placeholder";

/// Each variable that an SDK takes its address from, with the path that it expects there.
const ADDRESSES: [(&str, &str); 10] = [
    ("OPENAI_BASE_URL", "/v1"),
    ("OPENAI_API_BASE", "/v1"),
    ("AZURE_OPENAI_ENDPOINT", ""),
    ("AZURE_API_BASE", ""),
    ("ANTHROPIC_BASE_URL", "/anthropic"),
    ("ANTHROPIC_API_URL", "/anthropic"),
    ("GOOGLE_GEMINI_BASE_URL", ""),
    ("OLLAMA_HOST", ""),
    ("OLLAMA_API_BASE", ""),
    ("OLLAMA_BASE_URL", "/v1"),
];
/// Set in any case, since an SDK does not start without its key.
const NEEDED_KEYS: [&str; 7] = [
    "OPENAI_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "AZURE_API_KEY",
    "ANTHROPIC_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
];
/// Replaced if they are set, as are those of the providers that a target can name.
const OTHER_KEYS: [&str; 8] = [
    "OPENAI_ADMIN_KEY",
    "AZURE_OPENAI_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "OLLAMA_API_KEY",
    "AI_GATEWAY_API_KEY",
    "PYDANTIC_AI_GATEWAY_API_KEY",
];

pub struct Environment {
    /// The variables to set.
    pub changes: BTreeMap<String, String>,
    /// The keys that were replaced. The command may still read one from a file of its own.
    pub keys: Vec<ApiKey>,
}

impl Environment {
    /// `own_keys` are the variables that the config's targets name.
    pub fn new(address: &str, now: &BTreeMap<String, String>, own_keys: &[&str]) -> Self {
        let mut names = Vec::from_iter(
            NEEDED_KEYS
                .into_iter()
                .chain(OTHER_KEYS)
                .chain(key_variables()),
        );
        names.extend(own_keys);
        names.retain(|name| now.contains_key(*name) || NEEDED_KEYS.contains(name));
        let keys = (names.iter()).filter_map(|name| ApiKey::new(now.get(*name)?.clone()).ok());
        let keys = Vec::from_iter(keys.filter(|key| !key.is_placeholder()));

        // A key may be in other variables too, whole or inside a header.
        let copies = now.iter().filter_map(|(name, value)| {
            let clean =
                (keys.iter()).fold(value.clone(), |text, key| key.replaced(&text, PLACEHOLDER));
            (clean != *value).then(|| (name.clone(), clean))
        });
        let mut changes = BTreeMap::from_iter(copies);
        changes.extend(
            names
                .iter()
                .map(|name| (name.to_string(), PLACEHOLDER.into())),
        );
        changes.extend(ADDRESSES.map(|(name, path)| (name.into(), format!("{address}{path}"))));
        // A proxy could not reach the stand-in, and would be shown the prompts.
        let direct = now.get("no_proxy").or(now.get("NO_PROXY"));
        let direct = match direct.map(|hosts| hosts.trim()) {
            None | Some("") => "127.0.0.1".to_owned(),
            Some("*") => "*".to_owned(),
            Some(hosts) => format!("{hosts},127.0.0.1"),
        };
        changes.extend(["NO_PROXY", "no_proxy"].map(|name| (name.into(), direct.clone())));
        Self { changes, keys }
    }
}
