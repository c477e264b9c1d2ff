//! Fixes a project's files, and stores the results.

mod files;
mod origins;
mod project;
mod record;
mod update;

pub use origins::Origins;
pub use project::{Input, Project, Sources};
pub use update::{Places, Update};
