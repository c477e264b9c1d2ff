//! Specs and config: from YAML to cases that can render their requests. No I/O.

mod vocabulary;

pub use vocabulary::{Budget, Message, Mode, Outcome, Role, Stub, Usage, Verdict};
