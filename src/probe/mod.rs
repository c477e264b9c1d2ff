//! Decisions: answers go in, and the next request or a finding comes out. No I/O and no clock.

mod advice;
mod corpus;
mod judge;
mod message;
mod outcome;
mod overlap;
mod result;
mod search;
pub mod shrink;
mod status;

pub use corpus::{CorpusFinding, Passes};
pub use judge::{judge, loose_value, takes_bait};
pub use outcome::{Answer, Cause, Sample, Trouble};
pub use overlap::{KnownLimit, explain_overlaps};
pub use result::{
    Boundary, CaseId, CaseResult, ConstraintFinding, FeatureFinding, Finding, Point, SweepFinding,
};
pub use search::evidence::{Evidence, MOST_CONTROLS, MOST_SAMPLES};
pub use search::feature::FeatureSearch;
pub use search::room::Room;
pub use search::sweep::{Hints, MOST_ASKS, SweepSearch, largest_within};
pub use search::{Ask, Edge, Search, Seen, Step, Stop};
pub use status::Status;
