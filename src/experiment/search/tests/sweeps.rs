use super::*;
use crate::experiment::search::sweep::{Edges, Hints, SweepSearch, largest_within};

fn run_with(hints: Hints, endpoint: impl FnMut(Ask) -> Observation) -> (Edges, Vec<Ask>) {
    play(SweepSearch::new(1, 8192, 3, true, hints), endpoint)
}

fn run(endpoint: impl FnMut(Ask) -> Observation) -> (Edges, Vec<Ask>) {
    run_with(Hints::default(), endpoint)
}

/// A model that always takes the bait, behind the two limits.
fn planted(accepts: u64, enforces: u64) -> impl Fn(Ask) -> Observation {
    move |ask| match ask {
        Ask::Accept(n) | Ask::Sample(n) if n > accepts => REJECTED,
        Ask::Sample(n) if n > enforces => Observation::Broke,
        Ask::Control { .. } => Taken,
        _ => Observation::Held,
    }
}

fn summary(edges: Edges) -> [(u64, Stop); 2] {
    [edges.accepted, edges.honoured].map(|edge| (edge.passed.unwrap_or(0), edge.stop))
}

#[test]
fn every_pair_of_small_limits_is_exact_whatever_the_hints() {
    for (accepts, enforces) in
        (0..20).flat_map(|accepts| (0..=accepts).map(move |enforces| (accepts, enforces)))
    {
        for hint in [
            None,
            Some(0),
            Some(enforces),
            Some(accepts),
            Some(accepts + 1),
            Some(u64::MAX),
        ] {
            let (edges, asked) = run_with(
                Hints {
                    accepted: hint,
                    honoured: hint,
                },
                planted(accepts, enforces),
            );
            let stop = if enforces < accepts {
                Stop::Unenforced
            } else {
                Stop::Rejected
            };
            assert_eq!(
                summary(edges),
                [(accepts, Stop::Rejected), (enforces, stop)],
                "{hint:?}"
            );
            assert_eq!(edges.evidence.proves_enforcement(), enforces > 0);
            assert!(!asked.contains(&Ask::Accept(0)) && !asked.contains(&Ask::Sample(0)));
        }
    }
}

#[test]
fn no_limit_is_at_least_and_to_is_never_passed() {
    let (edges, asked) = run(planted(u64::MAX, u64::MAX));
    assert_eq!(summary(edges), [(8192, Stop::Ceiling); 2]);
    assert_eq!(asked[0], Ask::Accept(1));
    assert!(
        asked
            .iter()
            .all(|ask| !matches!(ask, Ask::Accept(8193..) | Ask::Sample(..=8191 | 8193..)))
    );
}

#[test]
fn a_committed_boundary_is_confirmed_on_both_sides_in_twelve_requests() {
    let (edges, asked) = run_with(
        Hints {
            accepted: Some(5000),
            honoured: None,
        },
        planted(5000, 5000),
    );
    assert_eq!(summary(edges), [(5000, Stop::Rejected); 2]);
    assert_eq!(
        (&asked[..2], asked.len()),
        (&[Ask::Accept(5000), Ask::Accept(5001)][..], 12)
    );
}

#[test]
fn a_named_limit_is_used_only_if_it_is_true() {
    for (named, most_accepts) in [(5000, 16), (4200, 32), (3, 32)] {
        let (edges, asked) = run(|ask| match planted(5000, 5000)(ask) {
            REJECTED => Observation::Rejected {
                sure: true,
                hint: Some(named),
            },
            observation => observation,
        });
        assert_eq!(edges.accepted.passed, Some(5000));
        assert!(
            asked
                .iter()
                .filter(|ask| matches!(ask, Ask::Accept(_)))
                .count()
                <= most_accepts
        );
    }
}

#[test]
fn luck_does_not_move_a_silent_edge() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut exact = 0;
    for _ in 0..1000 {
        let enforces = rng.u64(1..5000);
        let (edges, _) = run(|ask| match planted(5000, enforces)(ask) {
            Broke if rng.bool() => Held,
            Taken if rng.bool() => Left,
            observation => observation,
        });
        exact += u32::from(summary(edges)[1] == (enforces, Stop::Unenforced));
    }
    assert!(exact >= 985, "{exact} of 1,000");
}

#[test]
fn a_model_that_never_takes_the_bait_proves_nothing() {
    let (edges, asked) = run(|ask| if ask == Ask::CONTROL { Left } else { Held });
    assert!(!edges.evidence.proves_enforcement());
    assert_eq!(
        asked
            .iter()
            .filter(|ask| matches!(ask, Ask::Control { .. }))
            .count(),
        10
    );
}

#[test]
fn a_rejected_control_proves_nothing_and_is_no_boundary() {
    let (edges, _) = run(|ask| match ask {
        Ask::Control { .. } => REJECTED,
        ask => planted(100, 100)(ask),
    });
    assert_eq!(summary(edges), [(100, Stop::Rejected); 2]);
    assert!(!edges.evidence.proves_enforcement());
}

#[test]
fn one_stray_violation_is_unstable_and_no_limit() {
    let mut stray = true;
    let (edges, _) = run(|ask| match ask {
        Ask::Sample(1000) if std::mem::take(&mut stray) => Broke,
        ask => planted(1000, 1000)(ask),
    });
    assert_eq!(summary(edges)[1], (999, Stop::Unstable));
}

#[test]
fn malformed_replies_are_a_limit_only_if_the_size_causes_them() {
    for (plain, expected) in [
        (Held, (700, Stop::Unenforced)),
        (Malformed, (700, Stop::Error)),
    ] {
        let (edges, _) = run(|ask| match ask {
            Ask::Sample(701..) => Malformed,
            Ask::Plain(_) => plain,
            ask => planted(1000, 1000)(ask),
        });
        assert_eq!(summary(edges)[1], expected);
    }
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..500 {
        let (edges, _) = run(|ask| match ask {
            Ask::Sample(_) | Ask::Plain(_) if rng.f64() < 0.1 => Malformed,
            ask => planted(1000, 1000)(ask),
        });
        assert_eq!(summary(edges), [(1000, Stop::Rejected); 2]);
    }
}

#[test]
fn withheld_replies_are_no_limit() {
    let (edges, _) = run(|ask| match ask {
        Ask::Sample(..=300) => CRASHED,
        ask => planted(1000, 300)(ask),
    });
    assert_eq!(summary(edges)[1], (300, Stop::Unenforced));
    assert!(edges.is_checked_after && edges.evidence.proves_enforcement());
}

#[test]
fn one_stray_rejection_is_unstable_and_no_limit() {
    let mut stray = true;
    let (edges, _) = run(|ask| match ask {
        Ask::Accept(64) if std::mem::take(&mut stray) => REJECTED,
        ask => planted(1000, 1000)(ask),
    });
    assert_eq!(summary(edges), [(63, Stop::Unstable); 2]);
}

#[test]
fn replies_that_show_nothing_give_at_least() {
    for (observation, expected) in [
        (Observation::Blocked(Stop::Timeout), (512, Stop::Timeout)),
        (
            Observation::Unclear(Stop::Truncated),
            (640, Stop::Truncated),
        ),
        (
            Observation::Rejected {
                sure: false,
                hint: None,
            },
            (640, Stop::Error),
        ),
    ] {
        let (edges, _) = run(|ask| match ask {
            Ask::Sample(701..) | Ask::Unbaited(701..) => observation,
            ask => planted(5000, 5000)(ask),
        });
        assert_eq!(summary(edges), [(5000, Stop::Rejected), expected]);
        assert!(edges.evidence.proves_enforcement());
    }
}

#[test]
fn a_halt_at_any_moment_claims_nothing_that_is_untrue() {
    let total = run(planted(1000, 300)).1.len();
    for allowed in 0..total {
        let mut left = allowed;
        let (edges, _) = run(|ask| match left.checked_sub(1) {
            Some(fewer) => {
                left = fewer;
                planted(1000, 300)(ask)
            }
            None => Observation::Halted(Stop::Budget),
        });
        let [accepted, honoured] = summary(edges);
        assert!(
            accepted == (1000, Stop::Rejected)
                || (accepted.0 <= 1000 && accepted.1 == Stop::Budget)
        );
        assert!(
            honoured == (300, Stop::Unenforced)
                || (honoured.0 <= 300 && honoured.1 == Stop::Budget)
        );
    }
}

#[test]
fn a_limit_on_the_metric_becomes_an_n() {
    for size in [|n| n, |n| 7 * n + 3, |n| n * n] as [fn(u64) -> u64; 3] {
        for limit in [0, 10, 999, 5000, u64::MAX] {
            let expected = (1..=4096).rev().find(|n| size(*n) <= limit);
            assert_eq!(largest_within(1, 4096, limit, |n| Some(size(n))), expected);
        }
    }
}
