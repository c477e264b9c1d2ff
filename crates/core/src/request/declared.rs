//! A team's own format and tools, or its whole request, which are sent in place of one probe's schema.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::document::Found;
use super::protocol::{self, Stream};
use super::{Message, Mode, ProtocolName};
use crate::schema::Schema;
use crate::source::Diagnostic;
use crate::source::json::is_set;

/// What a schema or a tool is called where the protocol wants a name, and it has none.
pub const PROBE_NAME: &str = "probe";

#[derive(Debug, Default)]
pub struct Declarations {
    /// Without one, `json_schema` mode sends the probe's schema.
    pub format: Option<Arc<Declared>>,
    pub tools: Arc<[Declared]>,
    pub tool_use: ToolUse,
    /// The request that they are part of, if an application sent it.
    pub recorded: Option<Recorded>,
}

/// A schema with what its file says around it.
#[derive(Debug)]
pub struct Declared {
    pub name: String,
    pub description: Option<String>,
    pub strict: Option<bool>,
    pub schema: Arc<Schema>,
    /// As written, if that is in one of Gemini's OpenAPI-style fields.
    pub typed: Option<Box<RawValue>>,
}

/// Whether the model must call a tool.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ToolUse {
    #[default]
    Auto,
    None,
    Required,
    Named(String),
    /// The call of the only tool, forced in whichever way the server takes. No user wrote this
    /// choice: it is how schemaprobe sends a schema as a tool.
    Forced,
}

impl ToolUse {
    /// One of OpenAI's words, or else the name of a tool.
    pub fn of(word: &str) -> Self {
        match word {
            "auto" => Self::Auto,
            "none" => Self::None,
            "required" => Self::Required,
            name => Self::Named(name.to_owned()),
        }
    }

    pub fn is_forced(&self) -> bool {
        matches!(self, Self::Required | Self::Named(_) | Self::Forced)
    }
}

impl Declarations {
    pub fn tool(&self, name: &str) -> Option<&Declared> {
        (self.tools.iter()).find(|tool| tool.name == name)
    }
}

impl Declared {
    pub fn of(found: &Found, strict: Option<bool>) -> Result<Self, Diagnostic> {
        let schema = Schema::lenient(found.value.clone()).map_err(|error| found.mistake(error))?;
        let head = found.head.as_ref();
        Ok(Self {
            name: (head.and_then(|head| head.name.clone())).unwrap_or_else(|| PROBE_NAME.into()),
            description: head.and_then(|head| head.description.clone()),
            strict,
            schema: Arc::new(schema),
            typed: (found.typed.as_ref())
                .and_then(|typed| serde_json::value::to_raw_value(typed).ok()),
        })
    }

    /// A tool that takes no arguments.
    pub fn plain_tool(name: String, description: Option<String>) -> Self {
        let schema = serde_json::json!({"type": "object", "properties": {}});
        Self {
            name,
            description,
            strict: None,
            schema: Arc::new(Schema::lenient(schema).expect("it is one level deep")),
            typed: None,
        }
    }
}

/// A request as an application sent it.
#[derive(Debug)]
pub struct Recorded {
    pub protocol: ProtocolName,
    pub body: Map<String, Value>,
    pub mode: Mode,
    /// The text, calls and results of its turns. They lack something if it is `untranslatable`.
    pub messages: Vec<Message>,
    /// The tools that are not the application's own functions.
    pub provider_tools: Vec<String>,
    /// Why it cannot be sent again at all.
    pub unsendable: Option<String>,
    /// Why it cannot be sent in another protocol.
    pub untranslatable: Option<String>,
}

impl Recorded {
    /// Each of `keys` that is set, among those that steer generation.
    pub(super) fn settings(
        &self,
        keys: impl IntoIterator<Item = &'static str>,
    ) -> impl Iterator<Item = &Value> {
        let holder = match self.protocol.row().settings {
            Some(key) => self.body.get(key).and_then(Value::as_object),
            None => Some(&self.body),
        };
        let given = keys.into_iter().filter_map(move |key| holder?.get(key));
        given.filter(|value| is_set(value))
    }

    /// The token caps as they are written. Servers also take the names of other protocols.
    pub fn caps(&self) -> impl Iterator<Item = &Value> {
        let mut seen = HashSet::new();
        self.settings(protocol::all(|row| row.token_caps).filter(move |name| seen.insert(*name)))
    }

    pub fn max_tokens(&self) -> Option<u32> {
        // Some clients write a whole number as `20.0`. The cast saturates.
        let cap = self.caps().next()?.as_f64()?;
        (cap >= 1.0).then_some(cap as u32)
    }

    /// Anthropic refuses a cap that is not above this.
    pub fn thinking_tokens(&self) -> u32 {
        let budget = (self.settings(["thinking"])).find_map(|own| own["budget_tokens"].as_u64());
        budget.unwrap_or(0).try_into().unwrap_or(u32::MAX)
    }

    pub fn temperature(&self) -> Option<f64> {
        self.settings(["temperature"]).next()?.as_f64()
    }

    pub fn is_streamed(&self) -> bool {
        let asked = self.body.get("stream").and_then(Value::as_bool);
        asked.unwrap_or(self.protocol.row().stream == Stream::Lines)
    }
}
