//! Compares a schema's sizes with the boundaries.

use serde_json::Value;

use super::finding::{GateFinding, Rule};
use crate::profile::support::Support;
use crate::profile::{Kind, Limit, Profile, Side, Stop};
use crate::schema::{Metric, metrics};
use crate::source::thousands;

/// How far a size is from the boundary that binds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Headroom {
    /// `left` more would still be outside the margin.
    Exact {
        limit: u64,
        left: u64,
    },
    AtLeast {
        limit: u64,
    },
}

pub fn check(profile: &Profile, metric: Metric, size: u64, margin: f64) -> Vec<GateFinding> {
    if size == 0 {
        return Vec::new();
    }
    let finding = |rule, limit: &Limit, what: String, advice| GateFinding {
        figures: Some((size, limit.up_to)),
        predicts_failure: limit.side == Side::Accepted
            || matches!(limit.stop, Stop::Rejected | Stop::Crashed),
        is_gap: rule == Rule::Unmeasured && says_only_that_the_model_was_weak(limit, profile),
        ..GateFinding::new(
            rule,
            metric.to_string(),
            format!("the {} is {}, {what}", metric.title(), thousands(size)),
            advice,
            &limit.basis,
        )
    };
    let mut findings = Vec::new();
    if let Some(limit) = lowest_exact(profile, metric) {
        let (up_to, beyond) = (thousands(limit.up_to), consequence(limit.stop));
        if size > limit.up_to {
            return vec![finding(
                Rule::Limit,
                limit,
                format!("past the limit of {up_to}, beyond which {beyond}"),
                remedy(metric),
            )];
        } else if size > allowed(limit.up_to, margin) {
            let percent = (margin * 1000.0).round() / 10.0;
            let what = format!(
                "within {percent}% of the limit of {up_to}, beyond which {beyond}; the most that passes is {}",
                thousands(allowed(limit.up_to, margin))
            );
            findings.push(finding(Rule::Margin, limit, what, remedy(metric)));
        }
    }

    let of_metric = || profile.limits.iter().filter(|limit| limit.metric == metric);
    let warning = if let Some(limit) = of_metric().find(|limit| is_never_enforced(limit)) {
        Some(finding(
            Rule::Unenforced,
            limit,
            "and not even the smallest schema of that sweep was enforced".into(),
            "validate every reply yourself",
        ))
    } else if let Some(limit) = of_metric().find(|limit| limit.stop == Stop::Unstable) {
        let what = format!(
            "and the boundary is unstable: the endpoint contradicted itself above {}",
            thousands(limit.up_to)
        );
        Some(finding(
            Rule::Unmeasured,
            limit,
            what,
            "measure again, pinned to one upstream if a gateway is in the way",
        ))
    } else if let Some(limit) = lowest_at_least(profile, metric).filter(|limit| size > limit.up_to)
    {
        let what = if limit.side == Side::Accepted {
            "acceptance"
        } else {
            "enforcement"
        };
        let what = format!(
            "but {what} was measured only up to {} ({})",
            thousands(limit.up_to),
            limit.stop.in_words()
        );
        Some(finding(
            Rule::Unmeasured,
            limit,
            what,
            "sweep further, with a higher `to`, timeout or budget",
        ))
    } else {
        let proven = of_metric()
            .any(|limit| limit.side == Side::Honoured { proven: true } && limit.up_to >= size);
        let unproven =
            of_metric().find(|limit| !proven && limit.side == Side::Honoured { proven: false });
        let what = "and enforcement is unproven: replies were valid, but no control showed that they had to be";
        unproven.map(|limit| {
            finding(
                Rule::Unmeasured,
                limit,
                what.into(),
                "validate replies yourself, or give the sweep a bait that the model takes",
            )
        })
    };
    findings.extend(warning);
    findings
}

pub fn headroom(profile: &Profile, metric: Metric, size: u64, margin: f64) -> Option<Headroom> {
    let exact = lowest_exact(profile, metric).map(|limit| Headroom::Exact {
        limit: limit.up_to,
        left: allowed(limit.up_to, margin).saturating_sub(size),
    });
    exact.or(lowest_at_least(profile, metric).map(|limit| Headroom::AtLeast { limit: limit.up_to }))
}

impl Profile {
    /// The limit that binds or, with none, how far the size is known to work.
    pub fn support(&self, metric: Metric) -> Support {
        let never = (self.limits.iter()).find(|it| it.metric == metric && is_never_enforced(it));
        let limit = never
            .or(lowest_exact(self, metric))
            .or(lowest_at_least(self, metric));
        limit.map_or(Support::Unknown, |limit| Support::Size {
            up_to: limit.up_to,
            stopped_by: limit.stop,
        })
    }
}

/// The subschema that adds most to a metric.
pub fn largest_share(schema: &Value, metric: Metric) -> String {
    let (mut largest, mut place) = (0, String::new());
    metrics::shares(schema, &mut |pointer, reported, share| {
        if reported == metric && share > largest {
            largest = share;
            pointer.clone_into(&mut place);
        }
    });
    place
}

/// The largest size outside the margin. The small addition keeps 10 × 0.8 from becoming 7.
fn allowed(limit: u64, margin: f64) -> u64 {
    ((limit as f64 * (1.0 - margin) + 1e-6) as u64).min(limit)
}

/// Every schema would get the same warning, and none would be the cause of it.
fn says_only_that_the_model_was_weak(limit: &Limit, profile: &Profile) -> bool {
    (limit.stop.is_too_large() && limit.up_to <= 1)
        || (profile.kind == Kind::Shipped && limit.side != Side::Accepted)
}

/// No schema is small enough to pass this, so it is no limit to stay under.
fn is_never_enforced(limit: &Limit) -> bool {
    limit.up_to == 0 && limit.stop == Stop::Unenforced
}

fn lowest_exact(profile: &Profile, metric: Metric) -> Option<&Limit> {
    let exact = profile.limits.iter().filter(|limit| {
        limit.metric == metric && limit.stop.is_exact() && !is_never_enforced(limit)
    });
    exact.min_by_key(|limit| limit.up_to)
}

/// Takes the furthest sweep for acceptance and for enforcement, and gives the lower of those that
/// met no limit.
fn lowest_at_least(profile: &Profile, metric: Metric) -> Option<&Limit> {
    let furthest = |accepted: bool| {
        let on_side = profile
            .limits
            .iter()
            .filter(|limit| limit.metric == metric && (limit.side == Side::Accepted) == accepted);
        on_side
            .max_by_key(|limit| limit.up_to)
            .filter(|limit| !limit.stop.is_exact())
    };
    [furthest(true), furthest(false)]
        .into_iter()
        .flatten()
        .min_by_key(|limit| limit.up_to)
}

fn consequence(stop: Stop) -> &'static str {
    match stop {
        Stop::Unenforced => "the schema is accepted and silently not enforced",
        Stop::Crashed => "the server crashes",
        _ => "the schema is rejected",
    }
}

fn remedy(metric: Metric) -> &'static str {
    use Metric::*;
    match metric {
        Depth | DepthWithArrays | DepthViaRefs => {
            "flatten the nesting, or ask for the inner part in a request of its own"
        }
        Properties => {
            "drop properties, share repeated objects through `$defs`, or split the request"
        }
        PropertiesPerUse => {
            "use the large definitions fewer times, as with one array, or split the request"
        }
        EnumValues | LargeEnumChars => {
            "shorten the enum, or make it a plain string and check the value yourself"
        }
        NameChars => "shorten property names and enum values",
        OptionalProperties => "make more properties required",
        UnionProperties => "give more properties a single type; a nullable one counts as a union",
        RequestBytes => {
            "shorten descriptions, share repeated parts through `$defs`, or raise the proxy's limit"
        }
        MaxLength | MaxItems | TotalMaxItems => {
            "lower or remove the bound, and check it in your own code"
        }
    }
}
