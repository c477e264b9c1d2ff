//! The parts of a request that differ between servers of one protocol, and that change nothing of
//! what is measured. A provider's preset gives the first guess.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestForm {
    pub cap_field: String,
    /// The lowest token cap that is taken.
    pub smallest_cap: u32,
    pub tool_choice: ToolChoice,
    /// Optional fields that the server refuses.
    pub left_out: Vec<String>,
}

/// How the call is forced when a probe's schema is sent as a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolChoice {
    Named,
    /// With one tool this means the same as naming it.
    Any,
    /// The call is not forced, so the prompt asks for it.
    Auto,
}

/// One change to a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormChange {
    CapField(&'static str),
    SmallestCap(u32),
    ToolChoice(ToolChoice),
    LeaveOut(&'static str),
}

impl RequestForm {
    pub fn with(&self, change: FormChange) -> Self {
        let mut form = self.clone();
        match change {
            FormChange::CapField(field) => form.cap_field = field.into(),
            FormChange::SmallestCap(cap) => form.smallest_cap = cap,
            FormChange::ToolChoice(choice) => form.tool_choice = choice,
            FormChange::LeaveOut(field) => form.left_out.push(field.into()),
        }
        form
    }
}
