//! The words that specs, results and stored files share.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, VariantNames};

/// The model id of the simulator, by which its results are known wherever they turn up.
pub const SIMULATED_MODEL: &str = "schemaprobe-simulator";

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

/// What became of one sample.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    #[default]
    Valid,
    Truncated,
    Refused,
    Empty,
    NotJson,
    Invalid,
    Assertion,
    Rejected,
    Crashed,
    Error,
}

/// What an endpoint does with one feature of JSON Schema.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Enforced,
    Unenforced,
    Unproven,
    Rejected,
    Crashed,
    /// For a feature with nothing to violate.
    Accepted,
}

impl Verdict {
    /// Whether the feature was taken, and no reply broke it.
    pub fn holds(self) -> bool {
        matches!(self, Self::Enforced | Self::Accepted | Self::Unproven)
    }
}

/// Hard caps on spending. `None` is no cap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub requests: Option<u64>,
    pub tokens: Option<u64>,
    pub usd: Option<f64>,
    pub time: Option<Duration>,
}

impl Budget {
    /// Key by key, so that setting one cap never lifts another.
    pub fn overlaid(self, over: Self) -> Self {
        Self {
            requests: over.requests.or(self.requests),
            tokens: over.tokens.or(self.tokens),
            usd: over.usd.or(self.usd),
            time: over.time.or(self.time),
        }
    }
}

/// Tokens that an endpoint reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    /// Reasoning included.
    pub output: u64,
    pub reasoning: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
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

/// A probe's own words for its subject.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub title: Option<String>,
    pub advice: Option<String>,
}

/// How far the damage of an unenforced feature goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Some baits are kept out, and others get through.
    Partial,
    /// The feature switches off enforcement of the rest of the schema.
    WholeSchema,
    /// With the feature, replies are not JSON.
    BrokenJson,
}

impl Effect {
    /// Whether checking the one constraint oneself is no remedy.
    pub fn is_wide(self) -> bool {
        self != Self::Partial
    }
}
