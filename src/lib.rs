//! schemaprobe measures which JSON schemas a language-model endpoint rejects or silently ignores.
//!
//! The product is the command line, so the library exports nothing but its entry point.

mod boundaries;
mod cli;
mod experiment;
mod fix;
#[cfg(test)]
mod fuzz;
mod input;
mod pack;
mod provider;
mod report;
mod runner;
mod schema;
mod sim;
mod spec;

/// Runs the command that the process's arguments name.
pub fn main() -> std::process::ExitCode {
    input::on_big_stack(cli::main)
}

/// Tries `property` on the same generated values every time, and shrinks one that makes it panic.
/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more values, or for others.
#[cfg(test)]
#[track_caller]
fn check_property<S: proptest::strategy::Strategy>(
    cases: u32,
    values: S,
    property: impl Fn(S::Value),
) {
    use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};

    let config = contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = TestRunner::new(config).run(&values, |value| {
        property(value);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}
