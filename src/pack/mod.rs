//! Where spec files come from: the user's folders, and the pack inside the binary.

pub mod builtin;
mod files;
mod find;

pub use files::read_source;
pub use find::load_specs;
