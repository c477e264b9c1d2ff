//! Decisions: answers go in, and the next request or a finding comes out. No I/O and no clock.

mod acceptance;
mod advice;
mod corpus;
mod evidence;
mod feature;
mod honour;
mod outcome;
mod overlap;
mod result;
mod room;
mod search;
pub mod shrink;
mod status;
mod sweep;
#[cfg(test)]
mod sweep_tests;

pub use corpus::{CorpusFinding, Passes};
pub use evidence::{Evidence, MOST_CONTROLS, MOST_SAMPLES};
pub use feature::FeatureSearch;
pub use outcome::{Answer, Cause, Sample, Trouble, judge, loose_value, takes_bait};
pub use overlap::{KnownLimit, explain_overlaps};
pub use result::{
    Boundary, CaseId, CaseResult, ConstraintFinding, FeatureFinding, Finding, Point, SweepFinding,
};
pub use room::Room;
pub use search::{Ask, Edge, Search, Seen, Step, Stop};
pub use status::Status;
pub use sweep::{Hints, MOST_ASKS, SweepSearch, largest_within};
