//! The words in which measurements are stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::source::thousands;

/// The model id of the simulator, by which its results are known wherever they turn up.
pub const SIMULATED_MODEL: &str = "schemaprobe-simulator";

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

/// When an endpoint applies a constraint, if not while the model writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Checked {
    /// A bad reply is withheld, not prevented.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reception {
    Accepted,
    Rejected,
    Crashed,
    /// The server dropped the grammar.
    Unenforced,
}

/// Why a boundary lies where it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Stop {
    Rejected,
    Crashed,
    Unenforced,
    Ceiling,
    Truncated,
    Timeout,
    ContextOverflow,
    OtherLimit,
    Budget,
    Error,
    Unstable,
}

impl Stop {
    /// A boundary with this end, in words. One that is not exact never reads as a limit.
    pub fn at(self, up_to: u64) -> String {
        let (up_to, why) = (thousands(up_to), self.in_words());
        match self {
            Self::Unstable => format!("{up_to}, but {why}"),
            _ if self.is_exact() => format!("up to {up_to}, then {why}"),
            _ => format!("at least {up_to} ({why})"),
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Rejected => "rejected",
            Self::Crashed => "crashed",
            Self::Unenforced => "silently unenforced",
            Self::Unstable => "unstable",
            Self::OtherLimit => "met another limit",
            Self::Ceiling => "no limit met",
            Self::Truncated => "too long to measure",
            Self::Timeout => "the test timed out",
            Self::ContextOverflow => "context full",
            Self::Budget => "budget spent",
            Self::Error => "error",
        }
    }

    /// Whether the next step up was seen to fail. Any other boundary is an "at least".
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Rejected | Self::Crashed | Self::Unenforced)
    }

    /// Whether the next step up was too slow or too long to measure.
    pub fn is_too_large(self) -> bool {
        matches!(
            self,
            Self::Timeout | Self::Truncated | Self::ContextOverflow
        )
    }

    /// Whether the run, and not the endpoint, ended the search.
    pub fn is_cut_short(self) -> bool {
        matches!(self, Self::Budget | Self::Error)
    }
}
