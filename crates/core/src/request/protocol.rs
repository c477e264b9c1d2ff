//! The ways in which a request can ask for JSON, and the protocols that carry it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, VariantNames};

/// How a request asks for JSON.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    #[default]
    /// The schema is sent as the format of the reply.
    JsonSchema,
    /// Any JSON object is asked for, and no schema is sent.
    JsonObject,
    /// The schema is sent as the parameters of a tool that must be called.
    Tool,
    /// Only the prompt asks for JSON.
    Text,
}

impl Mode {
    /// Whether the endpoint is given the schema. Otherwise only the reply is held to it.
    pub fn sends_schema(self) -> bool {
        matches!(self, Self::JsonSchema | Self::Tool)
    }
}

/// The shape of a request and its reply.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ProtocolName {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
    Bedrock,
}

impl ProtocolName {
    /// The object that holds the token cap and the temperature, unless the body itself does.
    pub fn settings_key(self) -> Option<&'static str> {
        match self {
            Self::Chat | Self::Responses | Self::Anthropic => None,
            Self::Gemini => Some("generationConfig"),
            Self::Ollama => Some("options"),
            Self::Bedrock => Some("inferenceConfig"),
        }
    }
}

/// How much a model is asked to reason.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
}
