//! The providers that a target can name: the rows of `hosts.yaml`.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::protocol::ProtocolName;
use crate::source::{Source, yaml};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Host {
    pub name: String,
    pub protocol: ProtocolName,
    /// Without one, the target must give it.
    pub base_url: Option<String>,
    /// Without one, the target must give it.
    pub model: Option<String>,
    /// Without one, a key is sent only if the target names a variable.
    pub key_env: Option<String>,
    /// Never needs a key, even if the target names a variable.
    #[serde(default)]
    pub keyless: bool,
    /// What this host calls the cap on output tokens.
    pub cap_field: String,
    pub smallest_cap: u32,
    pub concurrency: u32,
    /// Merged into every request, before the target's own.
    #[serde(default)]
    pub extra_body: Map<String, Value>,
}

static HOSTS: LazyLock<Vec<Host>> = LazyLock::new(|| {
    Source::decode("hosts.yaml", include_bytes!("hosts.yaml"))
        .and_then(|source| yaml::load(&source))
        .expect("the embedded hosts.yaml is valid")
});

pub fn find(name: &str) -> Option<&'static Host> {
    HOSTS.iter().find(|host| host.name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    HOSTS.iter().map(|host| host.name.as_str())
}
