//! Specs and config: from YAML to cases that can render their requests. No I/O.

mod assertion;
pub mod audit;
mod case;
mod check_config;
pub mod config;
mod corpus_file;
mod document;
pub mod editor;
mod format;
mod kind;
mod load;
mod matrix;
mod namer;
mod names;
pub mod pack_source;
pub mod packs;
pub mod prompt;
mod secrets;
mod select;
mod settings;
mod template;
#[cfg(test)]
mod tests;
mod trial;
mod units;
mod variables;
mod vocabulary;

pub use assertion::Observed;
pub use case::{Case, Kind, Origin, Scope, Sweep};
#[cfg(test)]
pub use load::load;
pub use load::{Spec, load_in_pack};
pub use secrets::is_variable_name;
pub use select::Filter;
pub use units::{parse_count, parse_duration, parse_percent, parse_usd};
pub use vocabulary::{Budget, Message, Mode, Outcome, Role, SIMULATED_MODEL, Stub, Usage, Verdict};
