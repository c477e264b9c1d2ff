//! schemaprobe measures which JSON schemas a language-model endpoint rejects or silently ignores.
//!
//! This crate is the command line, so it exports nothing but its entry point. To check or fix schemas
//! from Rust, use `schemaprobe-core`.

mod boundaries;
mod cli;
mod experiment;
#[cfg(test)]
mod fuzz;
mod gate;
mod input;
mod mutation;
mod pack;
mod pipeline;
mod provider;
mod record;
mod report;
mod runner;
mod spec;

/// Runs the command that the process's arguments name.
pub fn main() -> std::process::ExitCode {
    input::on_big_stack(cli::main)
}

#[cfg(test)]
#[path = "../tests/shared/property.rs"]
mod property;
#[cfg(test)]
use property::check_property;
