//! How a command ends.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use crate::input::Diagnostic;
use crate::report::Tally;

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

    pub fn report(self) -> Exit {
        let (diagnostics, exit) = match self {
            Self::BadInput(diagnostics) => (diagnostics, Exit::BadInput),
            Self::System(diagnostic) => (vec![diagnostic], Exit::Incomplete),
        };
        print_diagnostics(&diagnostics);
        exit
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

pub fn print_diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        anstream::eprintln!("{}\n", diagnostic.render().trim_end());
    }
}

pub fn warn(message: impl Display) {
    anstream::eprintln!(
        "{}",
        Diagnostic::plain(message.to_string())
            .warning()
            .render()
            .trim_end()
    );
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

/// A reader that has seen enough is no failure.
pub fn printed(result: io::Result<()>) -> Result<(), Stopped> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Stopped::system("print the results", error))
        }
        _ => Ok(()),
    }
}
