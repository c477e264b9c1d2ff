//! Brings the events of an earlier release's journal up to date as they are read.

use jiff::Timestamp;
use schemaprobe_core::profile::looks_derived;

use crate::experiment::{Ask, Check};
use crate::runner::event::{Event, Exchange};

/// `started` is when the journal's run began.
pub fn migrated(mut event: Event, started: Timestamp) -> Event {
    match &mut event {
        // This number was once the only mark of the check that a route heeds schemas.
        Event::Exchanged(Exchange { question, .. }) | Event::Answered { question, .. }
            if question.number == u32::MAX =>
        {
            question.ask = Ask::Check(Check::Heeds);
        }
        Event::Finished(result) => {
            result.ended.get_or_insert(started);
            if result.has_derived_name.is_none() {
                result.has_derived_name = result.id.entry.as_deref().map(looks_derived);
            }
        }
        _ => {}
    }
    event
}
