//! Feeds damaged input to every parser that we wrote. None may panic.
//!
//! As ordinary tests these make a few hundred seeded tries. With `FUZZ_SECONDS` set, each goes on
//! for that long from a new seed, and also reports its slowest input. There is no coverage guidance.

mod mutate;
mod replies;
mod schemas;
mod specs;
mod stored;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::boundaries::gate::Policy;
use crate::input::on_big_stack;
use crate::spec::Scope;

const QUICK_TRIES: u64 = 300;
const SCOPE: Scope = Scope {
    provider: "p",
    model: "m",
    target: "t",
    n: Some(2),
    nonce: 1234,
};
const POLICY: Policy = Policy {
    margin: 0.2,
    strict: false,
    today: jiff::civil::Date::ZERO,
};

fn fuzz(seeds: Vec<String>, target: impl Fn(&[u8]) + Send + Sync) {
    assert!(!seeds.is_empty());
    let time = std::env::var("FUZZ_SECONDS")
        .ok()
        .map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let mut rng = fastrand::Rng::with_seed(time.map_or(0, |_| fastrand::u64(..)));
    let (started, mut tries, mut slowest) = (Instant::now(), 0, Duration::ZERO);
    on_big_stack(|| {
        while time.map_or(tries < QUICK_TRIES, |time| started.elapsed() < time) {
            let (input, before) = (mutate::mutate(&seeds, &mut rng), Instant::now());
            let survived = catch_unwind(AssertUnwindSafe(|| target(&input))).is_ok();
            assert!(survived, "the input was \"{}\"", input.escape_ascii());
            (tries, slowest) = (tries + 1, slowest.max(before.elapsed()));
        }
    });
    println!("{tries} inputs; the slowest took {slowest:?}");
}

fn files(folder: &str, ending: &str) -> Vec<String> {
    let paths = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.is_file() && path.to_str().unwrap().ends_with(ending))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect()
}
