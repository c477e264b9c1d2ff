use schemaprobe_core::profile::Verdict::{self, Accepted, Enforced, Unenforced, Unproven};

use super::*;
use crate::experiment::search::constraint::ConstraintSearch;

fn search() -> ConstraintSearch {
    ConstraintSearch::new(3, true)
}

#[test]
fn each_verdict_and_its_cost() {
    let (cut_off, timeout) = (Unclear(Stop::Truncated), Blocked(Stop::Timeout));
    let hung_up = Crashed { hung_up: true };
    // What comes of a sample, of the schema with no bait or the prompt with a plain schema, and of a control.
    for (sample, other, control, verdict, requests) in [
        (Held, Held, Taken, Some(Enforced), 10),
        (Held, Held, Left, Some(Unproven), 13),
        (Broke, Held, Taken, Some(Unenforced), 2),
        (cut_off, Held, Taken, Some(Unproven), 3),
        (REJECTED, REJECTED, Taken, Some(Verdict::Rejected), 2),
        (UNEXPLAINED, UNEXPLAINED, Taken, Some(Verdict::Rejected), 3),
        (CRASHED, CRASHED, Taken, Some(Verdict::Crashed), 2),
        (hung_up, Held, Taken, Some(Verdict::Crashed), 1),
        (Malformed, Held, Taken, Some(Unenforced), 9),
        (Malformed, Malformed, Taken, Some(Unproven), 8),
        (Withheld, Withheld, Taken, Some(Unproven), 4),
        (REJECTED, Held, Left, Some(Unproven), 14),
        (timeout, Held, Taken, None, 2),
        (TooLarge, Held, Taken, None, 2),
        (Held, Held, Halted(Stop::Budget), None, 4),
    ] {
        let (decision, asked) = play(search(), |ask| match ask {
            Ask::Sample(_) => sample,
            Ask::Control { .. } => control,
            _ => other,
        });
        let found = (decision.verdict, asked.len(), decision.is_checked_after);
        assert_eq!(
            found,
            (verdict, requests, false),
            "{sample:?} {other:?} {control:?}"
        );
    }
    let (decision, asked) = play(ConstraintSearch::new(3, false), |_| Held);
    assert_eq!((decision.verdict, asked.len()), (Some(Accepted), 1));
}

#[test]
fn a_withheld_reply_is_enforcement_and_one_stray_error_is_nothing() {
    for error in [REJECTED, UNEXPLAINED, CRASHED, Withheld] {
        for (mut errors, is_checked_after) in [(u32::MAX, true), (1, false)] {
            let (decision, _) = play(search(), |ask| match ask {
                Ask::Sample(_) if errors > 0 => {
                    errors -= 1;
                    error
                }
                Ask::Control { .. } => Taken,
                _ => Held,
            });
            let found = (decision.verdict, decision.is_checked_after);
            assert_eq!(found, (Some(Enforced), is_checked_after), "{error:?}");
        }
    }
}

#[test]
fn a_violation_among_withheld_replies_is_suspicious() {
    let route = &mut RouteEvidence::of_a_copying_model();
    (0..20).for_each(|_| route.pool(None, true));
    let mut first = Some(Broke);
    let (decision, _) = play_on(route, None, search(), |_| first.take().unwrap_or(REJECTED));
    assert!(route.is_suspicious(decision.evidence.held, decision.evidence.broke));
}

#[test]
fn controls_are_shared_only_by_a_bait_that_is_taken_itself() {
    let route = &mut RouteEvidence::of_a_copying_model();
    let mut audit = |kind, control| {
        let endpoint = |ask| if ask == Ask::CONTROL { control } else { Held };
        let (decision, asked) = play_on(route, Some(kind), search(), endpoint);
        (decision.verdict.unwrap(), asked.len())
    };
    assert_eq!(audit("minimum", Taken), (Enforced, 10));
    assert_eq!(audit("minimum", Taken), (Enforced, 4));
    assert_eq!(audit("pattern", Taken), (Enforced, 10));
    assert_eq!(audit("minimum", Left).0, Unproven);
}

#[test]
fn a_route_that_ignores_nearly_everything_must_hold_for_longer() {
    let route = &mut RouteEvidence::of_a_copying_model();
    route.unenforced = 20;
    let (decision, _) = play_on(route, None, search(), |ask| {
        if ask == Ask::CONTROL { Taken } else { Held }
    });
    assert_eq!(
        (decision.verdict, decision.evidence.held),
        (Some(Enforced), 8)
    );
}

/// The test is looked at after every request, which could make it easier to pass than it says.
#[test]
fn an_ignored_keyword_is_called_enforced_less_than_once_in_two_hundred() {
    let rng = &mut fastrand::Rng::with_seed(2);
    for takes in [0.1, 0.3, 0.5, 0.7, 0.9] {
        let mut verdict = || play(search(), |ask| wavering(takes, rng, ask)).0.verdict;
        let wrong = (0..5000).filter(|_| verdict() == Some(Enforced)).count();
        assert!(wrong < 25, "{wrong} of 5,000 at {takes}");
    }
}
