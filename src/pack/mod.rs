//! Where specs come from: the user's folders, and packs from git, a path or the binary.

pub mod builtin;
mod by_path;
mod changes;
mod contents;
pub mod edit;
mod find;
pub mod folder;
mod git;
mod lock;
mod project;
mod specs;

pub use changes::Changes;
pub use find::load_specs;
pub use lock::Pin;
pub use project::{Latest, Project};
pub use specs::Pack;
