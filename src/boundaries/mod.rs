//! The committed record of what each target accepts and enforces. No I/O.

pub mod baseline;
pub mod compare;
pub mod diff;
pub mod documented;
mod file;
pub mod gate;
pub mod listed;
pub mod live;
mod migrate;
pub mod review;
pub mod shipped;
pub mod support;
mod update;

pub use file::{Boundaries, FILE_NAME, MAX_BYTES, Noted, Route};
pub use update::{Measured, Update};
