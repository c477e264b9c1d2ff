//! Keeps a sweep from recording another metric's limit as its own.

use schemaprobe_core::profile::Stop;
use schemaprobe_core::schema::Metric;

use super::result::{Boundary, SweepFinding};

/// An exact boundary from some other sweep.
#[derive(Clone, Copy, Debug)]
pub struct KnownLimit {
    pub metric: Metric,
    pub passes: u64,
    /// The smallest value seen to fail.
    pub fails: u64,
    pub stop: Stop,
}

impl KnownLimit {
    fn of(sweep: &SweepFinding, boundary: &Boundary) -> Option<Self> {
        let metric = sweep
            .metric
            .parse()
            .ok()
            .filter(|_| boundary.stopped_by.is_exact())?;
        let (passes, fails) = (
            boundary.last_passed?.get(metric),
            boundary.first_failed?.get(metric),
        );
        Some(Self {
            metric,
            passes,
            fails,
            stop: boundary.stopped_by,
        })
    }

    /// Whether this limit lies in the very step at which `boundary` failed, and fails in the same way.
    fn explains(&self, own_metric: &str, boundary: &Boundary) -> bool {
        let passed = boundary
            .last_passed
            .map_or(0, |metrics| metrics.get(self.metric));
        let failed = boundary
            .first_failed
            .map_or(0, |metrics| metrics.get(self.metric));
        self.stop == boundary.stopped_by
            && self.metric.to_string() != own_metric
            && failed > self.passes
            && passed < self.fails
    }
}

/// Whether `up_to`, past which the schema was rejected, shows only that a keyword is refused. Every
/// schema has these metrics, and a sweep of one needs `$ref` or a bounded array from its first step on.
pub fn is_keyword_refusal(metric: &str, up_to: u64, stop: Stop) -> bool {
    use Metric::{DepthViaRefs, DepthWithArrays, PropertiesPerUse};
    matches!(
        metric.parse(),
        Ok(DepthWithArrays | DepthViaRefs | PropertiesPerUse)
    ) && stop == Stop::Rejected
        && up_to <= 1
}

/// Turns each edge that another metric's limit explains into an "at least". `sweeps` are those of
/// one target and mode, and `earlier` are its limits that this run did not measure again. Of two
/// sweeps that explain each other, the first keeps its boundary.
pub fn explain_overlaps(sweeps: &mut [&mut SweepFinding], earlier: &[KnownLimit]) {
    for index in (0..sweeps.len()).rev() {
        let measured = sweeps.iter().flat_map(|sweep| {
            [&sweep.accepted, &sweep.honoured].map(|boundary| KnownLimit::of(sweep, boundary))
        });
        let limits: Vec<_> = measured.flatten().chain(earlier.iter().copied()).collect();
        let SweepFinding {
            metric,
            accepted,
            honoured,
            ..
        } = &mut *sweeps[index];
        for boundary in [accepted, honoured] {
            if let Some(limit) = limits.iter().find(|limit| limit.explains(metric, boundary)) {
                boundary.stopped_by = Stop::OtherLimit;
                boundary.explained_by = Some(limit.metric.to_string());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::experiment::evidence::Evidence;

    /// A sweep rejected just past `up_to`, in which all of `grown` rise together.
    fn sweep(grown: &[Metric], up_to: u64) -> SweepFinding {
        let at = |n| {
            Some(
                grown
                    .iter()
                    .map(|metric| (*metric, n))
                    .collect::<BTreeMap<_, _>>()
                    .into(),
            )
        };
        let accepted = Boundary {
            up_to,
            stopped_by: Stop::Rejected,
            last_passed: at(up_to),
            first_failed: at(up_to + 1),
            witness: None,
            explained_by: None,
        };
        let honoured = accepted.clone();
        SweepFinding {
            checked: None,
            request_bytes: None,
            aside: None,
            metric: grown[0].to_string(),
            accepted,
            honoured,
            evidence: Evidence::default(),
            points: Vec::new(),
            at_least: None,
        }
    }

    fn stops(mut first: SweepFinding, mut second: SweepFinding) -> [Stop; 2] {
        explain_overlaps(&mut [&mut first, &mut second], &[]);
        [first.honoured.stopped_by, second.honoured.stopped_by]
    }

    #[test]
    fn an_edge_is_explained_only_where_the_other_limit_lies() {
        use Metric::*;
        let width = || sweep(&[Properties], 5000);
        assert_eq!(
            stops(sweep(&[OptionalProperties, Properties], 5000), width()),
            [Stop::OtherLimit, Stop::Rejected]
        );
        assert_eq!(
            stops(sweep(&[OptionalProperties, Properties], 24), width()),
            [Stop::Rejected; 2]
        );
        assert_eq!(
            stops(sweep(&[OptionalProperties, Properties], 6000), width()),
            [Stop::Rejected; 2]
        );
    }

    #[test]
    fn twins_do_not_both_give_way() {
        use Metric::*;
        let twins = (
            sweep(&[Depth, DepthViaRefs], 10),
            sweep(&[DepthViaRefs, Depth], 10),
        );
        assert_eq!(stops(twins.0, twins.1), [Stop::Rejected, Stop::OtherLimit]);
    }
}
