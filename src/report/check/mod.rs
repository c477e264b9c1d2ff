//! What `check` found, for a terminal, a program, a CI system or a pull request.

mod gaps;
pub mod github;
pub mod json;
pub mod junit;
pub mod sarif;
pub mod terminal;
