//! A verdict together with what qualifies it, in the words that every output uses.

use serde::Serialize;
use strum::{Display, EnumIter};

use super::{Effect, Verdict};

/// From the best to the worst. It displays as a few words, for a table's cell.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display, EnumIter,
)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    #[strum(to_string = "enforced")]
    Enforced,
    #[strum(to_string = "accepted")]
    Accepted,
    #[strum(to_string = "enforced, by an error after generation")]
    CheckedAfter,
    #[strum(to_string = "unproven")]
    Unproven,
    #[strum(to_string = "keeps out valid values")]
    #[serde(rename = "blocks")]
    Unreachable,
    #[strum(to_string = "enforced only in part")]
    Partial,
    #[strum(to_string = "silently ignored")]
    Ignored,
    #[strum(to_string = "breaks the JSON")]
    BrokenJson,
    #[strum(to_string = "switches off the whole schema")]
    WholeSchema,
    #[strum(to_string = "rejected")]
    Rejected,
    #[strum(to_string = "crashes the server")]
    Crashed,
}

impl Standing {
    pub fn of(verdict: Verdict, effect: Option<Effect>) -> Self {
        match (verdict, effect) {
            (Verdict::Enforced, _) => Self::Enforced,
            (Verdict::Accepted, _) => Self::Accepted,
            (Verdict::Unproven, _) => Self::Unproven,
            (Verdict::Rejected, _) => Self::Rejected,
            (Verdict::Crashed, _) => Self::Crashed,
            (Verdict::Unenforced, None) => Self::Ignored,
            (Verdict::Unenforced, Some(Effect::Partial)) => Self::Partial,
            (Verdict::Unenforced, Some(Effect::BrokenJson)) => Self::BrokenJson,
            (Verdict::Unenforced, Some(Effect::WholeSchema)) => Self::WholeSchema,
        }
    }

    /// `self`, or `other` if that applies and is worse.
    pub fn or_if(self, applies: bool, other: Self) -> Self {
        if applies { self.max(other) } else { self }
    }

    /// Whether a schema with such a feature does not work at all.
    pub fn is_fatal(self) -> bool {
        self >= Self::BrokenJson
    }

    /// The rest of a sentence whose subject is the feature.
    pub fn predicate(self) -> &'static str {
        match self {
            Self::Enforced => "is enforced",
            Self::Accepted => "is accepted",
            Self::CheckedAfter => "is enforced by an error after generation",
            Self::Unproven => "is accepted, and not proven to be enforced",
            Self::Unreachable => "keeps out valid values",
            Self::Partial => "is enforced only in part",
            Self::Ignored => "is accepted and not enforced",
            Self::BrokenJson => "makes replies that are not JSON",
            Self::WholeSchema => "switches off enforcement of the whole schema",
            Self::Rejected => "is rejected",
            Self::Crashed => "crashes the server",
        }
    }
}
