//! How a command ends.

use std::process::ExitCode;

use schemaprobe_core::source::Diagnostic;

use crate::boundaries::diff::Drift;
pub use crate::input::Stopped;
use crate::report::{Gap, Record, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed,
    Failed,
    BadInput,
    Incomplete,
    Interrupted,
    /// The code of a command that was run for the user.
    OfCommand(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Passed => 0,
            Exit::Failed => 1,
            Exit::BadInput => 2,
            Exit::Incomplete => 3,
            Exit::Interrupted => 130,
            Exit::OfCommand(code) => code,
        })
    }
}

impl From<Tally> for Exit {
    fn from(tally: Tally) -> Self {
        match tally {
            Tally { failed: 1.., .. } => Self::Failed,
            Tally { errors: 1.., .. } => Self::Incomplete,
            _ => Self::Passed,
        }
    }
}

/// How `run`, `report` and `merge` end. Results that were to be compared, and were not, are no
/// grounds for a pass or for a failure.
impl From<&Record> for Exit {
    fn from(record: &Record) -> Self {
        let gaps = Vec::from_iter(record.targets.iter().filter_map(|it| record.gap(it)));
        match record.tally().into() {
            _ if gaps.contains(&Gap::NothingCompared) => Self::BadInput,
            Self::Passed if !gaps.is_empty() => Self::Incomplete,
            exit => exit,
        }
    }
}

impl From<&Drift> for Exit {
    fn from(drift: &Drift) -> Self {
        match drift.regressions().next() {
            _ if drift.compared.is_empty() => Self::BadInput,
            Some(_) => Self::Failed,
            None => Self::Passed,
        }
    }
}

/// Both values, or the mistakes of both.
pub fn both<A, B>(
    a: Result<A, Vec<Diagnostic>>,
    b: Result<B, Vec<Diagnostic>>,
) -> Result<(A, B), Vec<Diagnostic>> {
    match (a, b) {
        (Ok(a), Ok(b)) => Ok((a, b)),
        (a, b) => Err(a.err().into_iter().chain(b.err()).flatten().collect()),
    }
}
