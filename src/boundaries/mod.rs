//! Folds a run's results into the boundaries file, and compares two such files or two targets. No I/O.

pub mod baseline;
pub mod compare;
pub mod contradiction;
pub mod diff;
pub mod listed;
mod update;

pub use update::{Measured, Update, first_guesses, known_limits, update};
