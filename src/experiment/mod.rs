//! Decisions: answers go in, and the next request or a finding comes out. No I/O and no clock.

mod advice;
mod evidence;
mod judge;
mod message;
mod outcome;
mod overlap;
mod result;
mod search;
mod status;

pub use evidence::{Evidence, MOST_CONTROLS, MOST_SAMPLES};
pub use judge::{judge, loose_value, takes_bait};
pub use outcome::{Answer, Cause, NotMeasured, Sample};
pub use overlap::{KnownLimit, explain_overlaps};
pub use result::{
    Boundary, CaseId, CaseResult, ConstraintFinding, FeatureFinding, Finding, Point, SweepFinding,
};
pub use search::constraint::ConstraintSearch;
pub use search::corpus::{CorpusFinding, Passes};
pub use search::shrink;
pub use search::sweep::{Hints, MOST_ASKS, SweepSearch, largest_within};
pub use search::token_cap::TokenCap;
pub use search::{Ask, Edge, Observation, Search, Step, Stop};
pub use status::Status;
