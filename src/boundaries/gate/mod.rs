//! Holds a team's schemas to what a target is known to accept and enforce.

mod features;
mod finding;
mod limits;
mod profile;
mod typed_fields;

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
    tool_features: Option<Features<'a>>,
    stale: Option<GateFinding>,
}

impl<'a> Gate<'a> {
    pub fn new(profile: &'a Profile, policy: Policy) -> Self {
        Self {
            profile,
            policy,
            features: Features::new(&profile.features),
            tool_features: profile.tool_features.as_deref().map(Features::new),
            stale: stale(profile, policy.today),
        }
    }

    pub fn check(&self, schema: &Value, metrics: Metrics, is_tool: bool) -> Vec<GateFinding> {
        let mut findings = Vec::new();
        for (metric, size) in metrics.iter() {
            for mut finding in limits::check(self.profile, metric, size, self.policy.margin) {
                finding.pointer = limits::largest_share(schema, metric);
                findings.push(finding);
            }
        }
        findings.extend(self.stale.clone());
        let for_tools = self.tool_features.as_ref().filter(|_| is_tool);
        findings.extend(for_tools.unwrap_or(&self.features).check(schema));
        self.graded(findings)
    }

    /// For a schema in one of Gemini's OpenAPI-style fields, as it is written there.
    pub fn check_typed(&self, written: &Value) -> Vec<GateFinding> {
        let known = self.profile.typed_fields.iter();
        let found = known.flat_map(|(rules, basis)| typed_fields::check(rules, basis, written));
        found.collect()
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::boundaries::Boundaries;
    use crate::spec::Mode;

    fn entry(probe: usize, fields: &Value) -> Value {
        let mut entry = json!({"target": "t", "model": "m", "mode": "json_schema", "date": "2026-01-01", "probe": format!("s/p{probe}")});
        entry
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        entry
    }

    fn depth(accepted: (u64, &str), honoured: (u64, &str), proven: bool) -> Value {
        json!({
            "metric": "depth",
            "accepted": {"up_to": accepted.0, "stopped_by": accepted.1},
            "honoured": {"up_to": honoured.0, "stopped_by": honoured.1, "proven": proven},
        })
    }

    fn policy() -> Policy {
        Policy {
            margin: 0.2,
            strict: false,
            today: jiff::civil::date(2026, 4, 1),
        }
    }

    fn findings(
        boundaries: &[Value],
        capabilities: &[Value],
        policy: Policy,
        schema: &Value,
    ) -> Vec<GateFinding> {
        let entries = |all: &[Value]| {
            Vec::from_iter(
                all.iter()
                    .enumerate()
                    .map(|(index, fields)| entry(index, fields)),
            )
        };
        let file = json!({"format": 1, "boundaries": entries(boundaries), "capabilities": entries(capabilities)});
        let file: Boundaries = serde_json::from_value(file).unwrap();
        let profile = Profile::measured(&file, "t", Mode::JsonSchema, false);
        Gate::new(&profile, policy).check(schema, Metrics::of(schema), false)
    }

    fn nested(levels: usize) -> Value {
        (0..levels).fold(json!({}), |inner, _| json!({"properties": {"a": inner}}))
    }

    fn rules(boundaries: &[Value], levels: usize) -> Vec<Rule> {
        findings(boundaries, &[], policy(), &nested(levels))
            .iter()
            .map(|finding| finding.rule)
            .collect()
    }

    #[test]
    fn against_a_limit_of_ten_eight_passes_and_nine_fails() {
        let ten = [depth((10, "rejected"), (10, "rejected"), true)];
        assert_eq!(
            [8, 9, 10, 11].map(|levels| rules(&ten, levels)),
            [
                vec![],
                vec![Rule::Margin],
                vec![Rule::Margin],
                vec![Rule::Limit]
            ]
        );
        let found = &findings(&ten, &[], policy(), &nested(11))[0];
        assert_eq!(
            (found.figures, found.pointer.clone()),
            (Some((11, 10)), "/properties/a".repeat(10))
        );
    }

    #[test]
    fn the_lowest_exact_boundary_binds_be_it_silent_or_from_another_probe() {
        let silent = depth((50, "rejected"), (5, "unenforced"), true);
        let open = depth((128, "ceiling"), (128, "ceiling"), true);
        assert_eq!(rules(&[open, silent], 6), [Rule::Limit]);
    }

    #[test]
    fn what_was_not_measured_is_a_warning_with_no_margin() {
        let timed_out = [depth((100, "rejected"), (8, "timeout"), true)];
        assert_eq!(
            [8, 9, 81].map(|levels| rules(&timed_out, levels)),
            [
                vec![],
                vec![Rule::Unmeasured],
                vec![Rule::Margin, Rule::Unmeasured]
            ]
        );
        assert_eq!(
            rules(&[depth((9, "ceiling"), (9, "ceiling"), false)], 1),
            [Rule::Unmeasured]
        );
        assert_eq!(
            rules(&[depth((9, "unstable"), (9, "unstable"), true)], 1),
            [Rule::Unmeasured]
        );
        assert_eq!(
            rules(&[depth((9, "ceiling"), (0, "unenforced"), true)], 1),
            [Rule::Unenforced]
        );
    }

    #[test]
    fn a_measurement_is_stale_after_ninety_days_and_strict_makes_that_an_error() {
        let known = [depth((10, "rejected"), (10, "rejected"), true)];
        let levels = |day, strict| {
            let policy = Policy {
                today: jiff::civil::date(2026, 4, day),
                strict,
                ..policy()
            };
            Vec::from_iter(
                findings(&known, &[], policy, &nested(1))
                    .iter()
                    .map(|finding| finding.level),
            )
        };
        assert_eq!(
            [levels(1, true), levels(2, false), levels(2, true)],
            [vec![], vec![Level::Warning], vec![Level::Error]]
        );
    }

    #[test]
    fn the_narrowest_verdict_speaks_and_of_equals_the_graver() {
        let known = json!([
            {"feature": {"keyword": "minimum"}, "verdict": "unenforced"},
            {"feature": {"keyword": "minimum", "type": "integer"}, "verdict": "enforced"},
            {"feature": {"keyword": "pattern", "value_matches": "a"}, "verdict": "enforced"},
            {"feature": {"keyword": "pattern", "value_matches": "b"}, "verdict": "crashed"},
            {"feature": {"trait": "optional_property"}, "verdict": "rejected"},
        ]);
        let schema = json!({"properties": {
            "minimum": {"type": "integer", "minimum": 1},
            "price": {"type": "number", "minimum": 1},
            "code": {"pattern": "ab"},
        }});
        let found = findings(&[], known.as_array().unwrap(), policy(), &schema);
        assert_eq!(
            Vec::from_iter(found.iter().map(|finding| (
                finding.rule,
                &*finding.subject,
                &*finding.pointer
            ))),
            [
                (Rule::Rejected, "optional_property", ""),
                (Rule::Unenforced, "minimum", "/properties/price"),
                (Rule::Crashed, "pattern", "/properties/code"),
            ]
        );
    }
}
