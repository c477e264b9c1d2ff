//! The one way to run a property test, which each crate of the workspace includes.

/// Tries `property` on the same generated values every time, and shrinks one that makes it panic.
/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more values, or for others.
#[track_caller]
pub fn check_property<S: proptest::strategy::Strategy>(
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
