//! A team's own format and tools, which a request sends in place of one probe's schema.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::recorded::Recorded;
use crate::input::Diagnostic;
use crate::schema::Schema;
use crate::schema::file::Found;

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
        matches!(self, Self::Required | Self::Named(_))
    }
}

impl Declarations {
    pub fn tool(&self, name: &str) -> Option<&Declared> {
        (self.tools.iter()).find(|tool| tool.name == name)
    }
}

impl Declared {
    pub fn of(found: &Found, strict: Option<bool>) -> Result<Self, Diagnostic> {
        let schema = Schema::lenient(found.value.clone()).map_err(|error| {
            let (source, pointer) = found.locate(&error.pointer);
            Diagnostic::at(source, &pointer, error.message)
        })?;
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
