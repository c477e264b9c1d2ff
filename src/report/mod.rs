//! Turns a run's events into what people and CI systems read. No I/O.

pub mod audit;
pub mod check;
pub mod compare;
mod digest;
pub mod documented;
pub mod drift;
pub mod estimate;
pub mod evidence;
pub mod fix;
mod gap;
pub mod html;
pub mod junit;
pub mod markdown;
mod record;
mod severity;
pub mod shrink;
pub mod summary;
mod tables;
mod text;
mod tolerance;

pub use digest::Digest;
pub use gap::Gap;
pub use record::{Record, Tally, TargetRecord};
pub use text::{Detail, case_line, count, route_name, spending};
