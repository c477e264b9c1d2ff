//! The error of every command. It tells a mistake of the user's from a failure of the system, since
//! the two have different exit codes.

use std::fmt::Display;

use schemaprobe_core::source::Diagnostic;

/// Why a command could not do its work.
#[derive(Debug)]
pub enum Stopped {
    /// Nothing was sent.
    BadInput(Vec<Diagnostic>),
    System(Diagnostic),
}

impl Stopped {
    pub fn usage(message: impl Display) -> Self {
        Diagnostic::plain(message.to_string()).into()
    }

    pub fn system(action: impl Display, error: impl Display) -> Self {
        Self::System(Diagnostic::plain(format!("cannot {action}: {error}")))
    }
}

impl From<Vec<Diagnostic>> for Stopped {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::BadInput(diagnostics)
    }
}

impl From<Diagnostic> for Stopped {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic].into()
    }
}
