//! What each wire protocol must supply. A new protocol is one file and one name here.

use serde::Deserialize;

use super::body::Node;
use super::envelope::Envelope;
use super::exchange::Request;
use super::{chat, ollama};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProtocolName {
    Chat,
    Ollama,
}

impl ProtocolName {
    pub fn protocol(self) -> &'static dyn Protocol {
        match self {
            Self::Chat => &chat::Chat,
            Self::Ollama => &ollama::Ollama,
        }
    }
}

/// What a target adds to each of its requests.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub model: &'a str,
    pub cap_field: &'a str,
    pub temperature: Option<f64>,
}

pub trait Protocol {
    /// The path to post to, given the path of `base_url` with no slash at its end.
    fn path(&self, base: &str) -> String;

    /// The header that carries a key, and what goes before the key.
    fn key_header(&self) -> (&'static str, &'static str) {
        ("authorization", "Bearer ")
    }

    /// The places in a request that decide what is measured, which `extra_body` may not change.
    fn reserved(&self) -> &'static [&'static [&'static str]];

    /// The field of a request that wraps the schema. `extra_body` reaches it only when a schema
    /// is sent, since options for a schema spoil a request that has none.
    fn schema_field(&self) -> &'static str;

    fn body<'a>(&self, settings: Settings<'a>, request: &'a Request) -> Node<'a>;

    /// Reads the body of a 2xx response.
    fn read(&self, body: &str) -> serde_json::Result<Envelope>;
}
