//! Turns a run's events into what people and CI systems read. No I/O.

pub mod check;
pub mod drift;
pub mod estimate;
pub mod evidence;
pub mod junit;
mod record;
pub mod summary;
mod text;

pub use record::{Record, Tally};
pub use text::case_line;
