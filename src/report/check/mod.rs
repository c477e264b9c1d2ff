//! What `check` found, for a terminal, a program, a CI system or a pull request.

mod gaps;
pub mod github;
mod groups;
mod headroom;
pub mod json;
pub mod junit;
mod overview;
pub mod sarif;
pub mod terminal;

pub use overview::Applied;
