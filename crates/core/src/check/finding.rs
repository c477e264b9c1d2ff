//! One thing that the gate has to say about a schema.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use strum::Display;

use crate::profile::{Basis, Effect, Standing, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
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
    Unreachable,
    Invalid,
    Request,
    Empty,
    Changed,
}

/// How `fix` would mend a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Mend {
    pub kind: &'static str,
    pub rewrite: &'static str,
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
    /// Or else the property of that subschema to point at.
    pub property: Option<String>,
    pub message: String,
    /// For a feature: what the message says of any schema that has it.
    pub kind: Option<(Arc<str>, Standing)>,
    /// What the message says of this schema alone: a keyword's value, or the names at fault.
    pub detail: Option<String>,
    pub advice: Cow<'static, str>,
    /// The schema's figure and the boundary, for a metric.
    pub figures: Option<(u64, u64)>,
    /// For a feature.
    pub verdict: Option<Verdict>,
    pub title: Option<String>,
    pub effect: Option<Effect>,
    /// A value that got through, or one that could not be produced.
    pub example: Option<Value>,
    /// It says that the request may fail, so sending the request settles it.
    pub predicts_failure: bool,
    pub kills_the_server: bool,
    /// It only says that something is not known, and is listed once, apart from the findings.
    pub is_gap: bool,
    /// The subschema would pass anywhere but at the root.
    pub is_about_root: bool,
    pub fix: Option<Mend>,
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
            Rule::Unreadable
            | Rule::Limit
            | Rule::Margin
            | Rule::Rejected
            | Rule::Crashed
            | Rule::Invalid
            | Rule::Request => Level::Error,
            Rule::Unmeasured
            | Rule::Stale
            | Rule::Unenforced
            | Rule::Unreachable
            | Rule::Empty
            | Rule::Changed => Level::Warning,
        };
        Self {
            level,
            rule,
            subject,
            pointer: String::new(),
            keyword: None,
            property: None,
            message,
            kind: None,
            detail: None,
            advice: advice.into(),
            figures: None,
            verdict: None,
            title: None,
            effect: None,
            example: None,
            predicts_failure: level == Level::Error,
            kills_the_server: false,
            is_gap: false,
            is_about_root: false,
            fix: None,
            basis: basis.clone(),
        }
    }

    /// Whether it is one of the constraints that the team must validate itself.
    pub fn is_own_duty(&self) -> bool {
        self.rule == Rule::Unenforced
            && self.verdict.is_some()
            && !self.effect.is_some_and(Effect::is_wide)
    }
}
