//! schemaprobe measures which JSON schemas a language-model endpoint rejects or silently ignores.
//!
//! The product is the command line, so the library exports nothing but its entry point.

mod provider;
mod schema;
mod sim;
mod source;
mod spec;
