//! Specs and config: from YAML to cases that can render their requests. No I/O.

mod assertion;
pub mod audit;
mod case;
mod compiled;
pub mod config;
mod document;
pub mod editor;
mod format;
mod load;
mod loaded;
pub mod manifest;
pub mod prompt;
mod quantity;
mod reserved;
mod schema_file;
mod select;
mod template;
#[cfg(test)]
mod tests;
mod vocabulary;
mod written;

pub use assertion::Observed;
pub use case::{Case, Kind, Origin, Rendered, Scope, Sweep};
pub use config::secrets::is_variable_name;
#[cfg(test)]
pub use load::load;
pub use load::load_in_pack;
pub use loaded::Spec;
pub use select::Filter;
pub use vocabulary::{Budget, Outcome, Usage};
