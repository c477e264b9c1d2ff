use super::*;
use crate::experiment::search::checks::LeakSearch;
use crate::experiment::search::request_size::RequestSizeSearch;

#[test]
fn a_leak_is_told_from_a_decoder_and_from_no_decoder() {
    let rng = &mut fastrand::Rng::with_seed(3);
    for (leak, takes, expected) in [
        (0.0, 1.0, 0..1),
        (1.0, 1.0, 0..1),
        (1.0, 0.5, 0..15),
        (0.1, 1.0, 930..1001),
        (0.5, 1.0, 900..1001),
        (0.1, 0.5, 600..1001),
    ] {
        let mut endpoint = |ask| match ask == Ask::Check(Check::Sentinel) && rng.f64() >= leak {
            true => Held,
            false => wavering(takes, rng, ask),
        };
        let found = (0..1000).filter(|_| play(LeakSearch::default(), &mut endpoint).0.is_some());
        let found = found.count();
        assert!(
            expected.contains(&found),
            "{found} of 1,000 at {leak} and {takes}"
        );
    }
}

fn byte_limit(limit: u64, passed: u64, failed: u64) -> (Option<u64>, usize) {
    let (found, asked) = play(
        RequestSizeSearch::new(passed, failed, None),
        |ask| match ask {
            Ask::Check(Check::Bytes(size)) if size > limit => TooLarge,
            _ => Held,
        },
    );
    (found, asked.len())
}

#[test]
fn a_limit_in_bytes_is_exact() {
    let sizes = (500u64..200_000, 0u64..400, 1u64..50_000);
    crate::check_property(200, sizes, |(limit, below, above)| {
        assert_eq!(
            byte_limit(limit, limit - below, limit + above).0,
            Some(limit)
        );
    });
    assert_eq!(byte_limit(65_536, 60_000, 90_000), (Some(65_536), 2));
}

#[test]
fn a_limit_that_blanks_do_not_meet_is_none_on_bytes() {
    assert_eq!(byte_limit(u64::MAX, 60_000, 90_000).0, None);
}
