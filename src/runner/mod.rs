//! Sends what the probes ask for, within the rate and the budget, and tells what happened as events.
//!
//! It all runs on one thread, so shared state needs no locks. Large schemas are rendered and
//! validated on blocking threads.

mod attachments;
mod client;
mod cost;
mod driver;
mod estimate;
mod event;
pub mod http;
mod job;
pub mod journal;
mod learned;
mod limiter;
pub mod live;
mod plan;
pub mod preview;
mod resume;
mod session;
mod shard;
pub mod shrink;
mod spending;
mod target;
#[cfg(test)]
mod tests;

pub use client::OUTSIDE_CAP;
pub use cost::Cost;
pub use estimate::estimate;
pub use event::{Event, Exchange, Question};
pub use job::today;
pub use plan::Plan;
#[cfg(test)]
pub use resume::ResumeState;
pub use session::run;
pub use shard::Shard;
pub use spending::{Estimate, Spending};
pub use target::{SharedLimiter, Target, Transport};
