//! The steps of a run around the runner: choosing its journal, running the plan, and writing the
//! outputs. Nothing here reads arguments, prints or picks an exit code.

mod baseline;
mod execute;
mod journals;
pub mod last_failures;
mod merge;
mod outputs;

pub use execute::{Ending, Executed, Prepared, journalled, open_journal};
pub use journals::Notice;
pub use merge::merge;
pub use outputs::{Concluded, Outputs, read_boundaries};
