//! A user's files: reading within limits, listing, and replacing whole. It knows nothing of specs.

mod read;
mod schemas;
mod write;

pub use read::{cannot, files_under, is_visible, read_source, read_source_within, real_path};
pub use schemas::{find_schemas, read_document};
pub use write::{add_lines, replace_atomically};
