//! What a target has shown of its needs. Every request uses it, and the journal keeps it.

use serde::{Deserialize, Serialize};

use crate::experiment::Reasoning;
use crate::provider::{ErrorClass, Failure, RequestForm};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    pub form: RequestForm,
    /// From the config, or from the endpoint's complaint.
    pub largest_cap: Option<u32>,
    /// `None` until the model has been seen to reason.
    pub reasoning: Option<Reasoning>,
    pub reasons_outside_cap: bool,
    /// The most that the endpoint has billed for a prompt, beyond what its size explains.
    pub added_tokens: u64,
}

impl Learned {
    /// `wanted`, within what the endpoint takes.
    pub fn cap(&self, wanted: u32) -> u32 {
        let largest = self.largest_cap.unwrap_or(u32::MAX);
        wanted.min(largest).max(self.form.smallest_cap)
    }

    /// What a budget must set aside beyond the cap.
    pub fn tokens_outside_cap(&self) -> u32 {
        self.reasoning.unwrap_or_default().room() * u32::from(self.reasons_outside_cap)
    }

    /// Whether the refusal of a cap of `sent` has named a limit that is worth a try.
    pub fn note_output_cap(&mut self, failure: &Failure, sent: u32) -> bool {
        let named = (failure.limit_hint).and_then(|limit| u32::try_from(limit).ok());
        let limit = named.filter(|limit| {
            failure.class == ErrorClass::OutputCap
                && (self.form.smallest_cap..sent).contains(limit)
                // Only once: an endpoint that kept naming lower caps would be asked without end.
                && self.largest_cap.is_none_or(|known| known <= *limit)
        });
        self.largest_cap = self.largest_cap.or(limit);
        limit.is_some()
    }
}
