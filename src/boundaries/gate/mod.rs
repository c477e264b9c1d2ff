//! Holds a team's schemas to what a target is known to accept and enforce.

mod features;
mod finding;
mod limits;
mod profile;
#[cfg(test)]
mod tests;

use jiff::civil::Date;
use serde_json::Value;

use crate::schema::{Metric, Metrics};
use features::Features;
pub use finding::{GateFinding, Level, Rule};
pub use limits::Headroom;
pub use profile::Profile;

const FRESH_DAYS: i32 = 90;

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// The share of an exact limit that must stay unused.
    pub margin: f64,
    /// Warnings are errors.
    pub strict: bool,
    pub today: Date,
}

/// One profile, made ready for many schemas.
pub struct Gate<'a> {
    pub profile: &'a Profile,
    policy: Policy,
    features: Features<'a>,
    stale: Option<GateFinding>,
}

impl<'a> Gate<'a> {
    pub fn new(profile: &'a Profile, policy: Policy) -> Self {
        Self {
            profile,
            policy,
            features: Features::new(profile),
            stale: stale(profile, policy.today),
        }
    }

    pub fn check(&self, schema: &Value, metrics: Metrics) -> Vec<GateFinding> {
        let mut findings = Vec::new();
        for (metric, size) in metrics.iter() {
            for mut finding in limits::check(self.profile, metric, size, self.policy.margin) {
                finding.pointer = limits::largest_share(schema, metric);
                findings.push(finding);
            }
        }
        findings.extend(self.stale.clone());
        findings.extend(self.features.check(schema));
        self.graded(findings)
    }

    /// For the tools of one request, where the provider caps their sum.
    pub fn check_together(&self, sum: Metrics, strict_tools: u64) -> Vec<GateFinding> {
        let capped = self.profile.summed.iter().chain(&[Metric::RequestBytes]);
        let mut findings: Vec<_> = capped
            .flat_map(|&metric| {
                limits::check(self.profile, metric, sum.get(metric), self.policy.margin)
            })
            .collect();
        findings.retain(|finding| finding.level == Level::Error);
        findings.extend(limits::check_tool_count(self.profile, strict_tools));
        for finding in &mut findings {
            finding
                .message
                .insert_str(0, "over all tools of the request, ");
        }
        findings
    }

    pub fn headroom(&self, metric: Metric, size: u64) -> Option<Headroom> {
        limits::headroom(self.profile, metric, size, self.policy.margin)
    }

    fn graded(&self, mut findings: Vec<GateFinding>) -> Vec<GateFinding> {
        if self.policy.strict {
            findings
                .iter_mut()
                .for_each(|finding| finding.level = Level::Error);
        }
        findings
    }
}

fn stale(profile: &Profile, today: Date) -> Option<GateFinding> {
    let limits = profile
        .limits
        .iter()
        .map(|limit| (limit.metric.to_string(), &limit.basis));
    let features = profile
        .features
        .iter()
        .map(|known| (features::subject(&known.feature), &known.basis));
    let (subject, basis) = limits
        .chain(features)
        .filter(|(_, basis)| basis.is_measured())
        .min_by_key(|(_, basis)| basis.date)?;
    let days = (today - basis.date).get_days();
    (days > FRESH_DAYS).then(|| {
        let message = format!("the oldest measurement is {days} days old, and limits move");
        GateFinding::new(
            Rule::Stale,
            subject,
            message,
            "run the sweeps again, and commit the boundaries file",
            basis,
        )
    })
}
