//! Where a measurement shows what a provider documents to be wrong.

use schemaprobe_core::profile::{Limit, Stop, Verdict};

use crate::experiment::{Boundary, SweepFinding};

/// The boundary that shows a documented limit to be wrong, if one does.
pub fn contradiction<'a>(limit: &Limit, sweep: &'a SweepFinding) -> Option<&'a Boundary> {
    // A sweep may step over the documented figure, and then cannot tell.
    let fails_within = |boundary: &&Boundary| {
        let next = boundary.up_to.saturating_add(1);
        let failed = boundary
            .first_failed
            .map_or(next, |sizes| sizes.get(limit.metric));
        boundary.stopped_by.is_exact() && failed <= limit.up_to
    };
    let own = match limit.stop {
        Stop::Unenforced => &sweep.honoured,
        _ => &sweep.accepted,
    };
    let ends_otherwise = own.stopped_by.is_exact() && own.stopped_by != limit.stop;
    let too_low = [&sweep.honoured, &sweep.accepted]
        .into_iter()
        .find(fails_within);
    too_low.or((own.up_to > limit.up_to || ends_otherwise).then_some(own))
}

/// Whether a measured verdict shows a documented one to be wrong. `unproven` shows nothing.
pub fn contradicts(documented: Verdict, measured: Verdict) -> bool {
    use Verdict::{Crashed, Enforced, Rejected, Unenforced};
    documented != measured
        && matches!(
            (documented, measured),
            (Rejected, _)
                | (_, Rejected | Crashed)
                | (Enforced, Unenforced)
                | (Unenforced, Enforced)
        )
}

#[cfg(test)]
mod tests {
    use schemaprobe_core::profile::documented::profile;
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_was_seen_contradicts_a_limit() {
        use Stop::{Ceiling, Crashed, OtherLimit, Rejected, Timeout, Unenforced};
        let limit = profile("openai").unwrap().limit("depth").unwrap().clone();
        let boundary = |(up_to, stopped_by, failed): (u64, Stop, u64)| Boundary {
            up_to,
            stopped_by,
            last_passed: None,
            first_failed: serde_json::from_value(json!({"depth": failed})).unwrap(),
            witness: None,
            explained_by: None,
        };
        for (accepted, honoured, shown) in [
            ((10, Rejected, 11), None, None),
            ((8, Rejected, 12), None, None),
            ((4, Timeout, 8), None, None),
            ((4, OtherLimit, 5), None, None),
            ((9, Rejected, 10), None, Some(9)),
            ((11, Ceiling, 0), None, Some(11)),
            ((10, Crashed, 11), None, Some(10)),
            ((10, Rejected, 11), Some((6, Unenforced, 7)), Some(6)),
        ] {
            let sweep = SweepFinding {
                checked: None,
                request_bytes: None,
                aside: None,
                points: Vec::new(),
                metric: "depth".into(),
                accepted: boundary(accepted),
                honoured: boundary(honoured.unwrap_or(accepted)),
                evidence: Default::default(),
                at_least: None,
            };
            let found = contradiction(&limit, &sweep).map(|boundary| boundary.up_to);
            assert_eq!(found, shown, "{accepted:?}");
        }
    }
}
