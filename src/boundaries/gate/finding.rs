//! One thing that the gate has to say about a schema.

use std::sync::Arc;

use serde::Serialize;
use strum::Display;

use super::profile::Basis;
use crate::spec::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    Unreadable,
    Limit,
    Margin,
    Rejected,
    Crashed,
    Unmeasured,
    Stale,
    Unenforced,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GateFinding {
    pub level: Level,
    pub rule: Rule,
    /// A metric, a keyword or a trait.
    pub subject: String,
    /// The subschema at fault.
    pub pointer: String,
    /// The keyword of that subschema to point at.
    pub keyword: Option<String>,
    pub message: String,
    pub advice: &'static str,
    /// The schema's figure and the boundary, for a metric.
    pub figures: Option<(u64, u64)>,
    /// For a feature.
    pub verdict: Option<Verdict>,
    pub basis: Arc<Basis>,
}

impl GateFinding {
    pub(super) fn new(
        rule: Rule,
        subject: String,
        message: String,
        advice: &'static str,
        basis: &Arc<Basis>,
    ) -> Self {
        let level = match rule {
            Rule::Unreadable | Rule::Limit | Rule::Margin | Rule::Rejected | Rule::Crashed => {
                Level::Error
            }
            Rule::Unmeasured | Rule::Stale | Rule::Unenforced => Level::Warning,
        };
        Self {
            level,
            rule,
            subject,
            pointer: String::new(),
            keyword: None,
            message,
            advice,
            figures: None,
            verdict: None,
            basis: basis.clone(),
        }
    }

    /// Whether it is one of the constraints that the team must validate itself.
    pub fn is_own_duty(&self) -> bool {
        self.rule == Rule::Unenforced && self.verdict.is_some()
    }
}
