//! What is known about a target, and the files that this knowledge is read from.

mod basis;
pub mod boundaries;
pub mod catalog;
mod counts;
mod derived_name;
pub mod documented;
pub mod live;
pub mod migrate;
pub mod shipped;
mod standing;
pub mod support;
mod target;
pub(crate) mod topic;
mod verdict;

pub use basis::{Basis, Origin};
pub use counts::{Counts, DECISIVE, Passes, rate_not_ruled_out};
pub use derived_name::{derived_name, looks_derived, probe_without_words, without_words};
pub use standing::Standing;
pub use target::{Kind, KnownFeature, Limit, Profile, Side};
pub use topic::topic;
pub use verdict::{About, Checked, Effect, Reception, SIMULATED_MODEL, Stop, Verdict};
