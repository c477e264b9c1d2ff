//! The only way to standard output and standard error. The macros of the standard library panic
//! when a disk is full or a terminal has gone, so `clippy.toml` forbids them.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use schemaprobe_core::source::Diagnostic;
use schemaprobe_core::source::json::write_pretty;
use serde::Serialize;

use super::exit::{Exit, Stopped};

/// Prints results for people. Colours are dropped unless standard output is a terminal.
pub fn text(text: impl Display) -> Result<(), Stopped> {
    let mut out = anstream::stdout();
    delivered(write!(out, "{text}").and_then(|()| out.flush()))
}

pub fn line(line: impl Display) -> Result<(), Stopped> {
    text(format_args!("{line}\n"))
}

pub fn json(value: &impl Serialize) -> Result<(), Stopped> {
    bytes(|out| write_pretty(out, value))
}

/// Prints results for programs, exactly as `write` gives them.
pub fn bytes(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Stopped> {
    let mut out = BufWriter::new(io::stdout().lock());
    delivered(write(&mut out).and_then(|()| out.flush()))
}

/// Prints a line on standard error. A failure is ignored, since there is nowhere left to report it,
/// and the command may still have paid answers to store.
pub fn log(line: impl Display) {
    _ = writeln!(anstream::stderr(), "{line}");
}

pub fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        log(format_args!("{}\n", diagnostic.render().trim_end()));
    }
}

pub fn warn(message: impl Display) {
    let warning = Diagnostic::plain(message.to_string()).warning();
    log(warning.render().trim_end());
}

/// Says why the command stopped, and gives its exit code.
pub fn stopped(why: Stopped) -> Exit {
    let (reasons, exit) = match why {
        Stopped::BadInput(reasons) => (reasons, Exit::BadInput),
        Stopped::System(reason) => (vec![reason], Exit::Incomplete),
    };
    diagnostics(&reasons);
    exit
}

/// A closed pipe is no failure: its reader, such as `head`, has seen enough.
fn delivered(result: io::Result<()>) -> Result<(), Stopped> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Stopped::system("print the results", error))
        }
        _ => Ok(()),
    }
}
