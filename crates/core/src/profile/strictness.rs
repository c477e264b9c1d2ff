//! The ways in which a schema can be sent, and which rules of a target apply to each.

use serde::Deserialize;

use crate::request::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    WhenStrict,
    Always,
    ForTools,
    /// In Gemini's OpenAPI-style fields.
    WhenTyped,
}

/// The way in which a schema is sent, as far as rules turn on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Way {
    pub is_tool: bool,
    pub is_strict: bool,
    pub is_typed: bool,
}

impl Way {
    /// As a probe is sent.
    pub fn strict(mode: Mode) -> Self {
        Self {
            is_tool: mode == Mode::Tool,
            is_strict: true,
            is_typed: false,
        }
    }
}

impl Holds {
    pub fn applies(self, way: Way) -> bool {
        match self {
            Self::WhenStrict => way.is_strict,
            Self::WhenTyped => way.is_typed,
            Self::Always => true,
            Self::ForTools => way.is_tool,
        }
    }
}

/// When a target holds a schema to its strict rules.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strictness {
    pub format: Strict,
    pub tool: Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strict {
    Always,
    ByDefault,
    OnRequest,
}

/// Self-hosted servers compile a response format whatever its flag says.
impl Default for Strictness {
    fn default() -> Self {
        Self {
            format: Strict::Always,
            tool: Strict::ByDefault,
        }
    }
}

impl Strictness {
    /// `flag` is what the request says.
    pub fn applies(self, is_tool: bool, flag: Option<bool>) -> bool {
        match if is_tool { self.tool } else { self.format } {
            Strict::Always => true,
            Strict::ByDefault => flag.unwrap_or(true),
            Strict::OnRequest => flag.unwrap_or(false),
        }
    }
}
