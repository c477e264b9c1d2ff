//! Specs and config: from YAML to cases that can render their requests. No I/O.

mod assertion;
pub mod audit;
mod case;
mod compiled;
pub mod config;
mod conversation;
mod declared;
mod derived_name;
mod document;
pub mod editor;
mod format;
mod load;
mod loaded;
pub mod manifest;
pub mod prompt;
pub mod recorded;
mod reserved;
mod schema_file;
mod select;
mod standing;
mod stub;
mod template;
#[cfg(test)]
mod tests;
mod units;
mod vocabulary;
mod written;

pub use assertion::Observed;
pub use case::{Case, Kind, Origin, Rendered, Scope, Sweep};
pub use config::secrets::is_variable_name;
pub use conversation::{Message, Role, ToolCall, UNSIGNED_CALL};
pub use declared::{Declarations, Declared, PROBE_NAME, Recorded, ToolUse};
pub use derived_name::{looks_derived, probe_without_words, without_words};
#[cfg(test)]
pub use load::load;
pub use load::load_in_pack;
pub use loaded::Spec;
pub use select::Filter;
pub use standing::Standing;
pub use stub::Stub;
pub use units::{parse_count, parse_duration, parse_percent, parse_usd};
pub use vocabulary::{
    About, Budget, Effect, Mode, Outcome, ProtocolName, SIMULATED_MODEL, Usage, Verdict,
};
