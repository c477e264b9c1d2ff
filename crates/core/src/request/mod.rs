//! Requests to a model, and the schemas that they and other documents hold.

pub mod conversation;
mod declared;
pub mod document;
pub mod protocol;
pub mod recorded;

pub use conversation::{Message, Role, ToolCall, UNSIGNED_CALL};
pub use declared::{Declarations, Declared, PROBE_NAME, Recorded, ToolUse};
pub use protocol::{Effort, Mode, ProtocolName};
