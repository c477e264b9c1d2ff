//! Where specs and schemas come from: the user's folders, and the pack inside the binary.

pub mod builtin;
mod files;
mod find;
mod schemas;

pub use files::read_source;
pub use find::load_specs;
pub use schemas::{find_schemas, read_document};
