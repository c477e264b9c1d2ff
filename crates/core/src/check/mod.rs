//! Holds a team's schemas to what a target is known to accept and enforce.

mod features;
mod finding;
mod limits;
mod records;
mod request;
pub mod review;
mod typed_fields;
mod validity;
mod wording;

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;

use jiff::civil::Date;
use serde_json::Value;

use crate::profile::documented::Way;
use crate::profile::live::{FRESH_DAYS, Sending};
use crate::profile::{Basis, Kind, Origin, Profile, topic};
use crate::request::document::Found;
use crate::schema::usage::without_unused;
use crate::schema::{Metric, Metrics, walk};
use crate::source::Diagnostic;
use features::{Features, Gap};
pub use finding::{GateFinding, Level, Mend, Rule};
pub use limits::Headroom;
use records::LiveGate;
use request::RequestGate;

#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    /// The share of an exact limit that must stay unused.
    pub margin: f64,
    /// Warnings are errors.
    pub strict: bool,
    /// What was never measured is an error.
    pub require_measured: bool,
    pub sending: Sending,
    pub today: Date,
}

/// One profile, made ready for many schemas.
pub struct Gate<'a> {
    pub profile: &'a Profile,
    pub policy: Policy,
    pub requests: Option<RequestGate<'a>>,
    pub live: LiveGate<'a>,
    /// For each way to send a schema.
    features: [OnceCell<Features<'a>>; 8],
    stale: Option<GateFinding>,
    /// For what no measurement is behind.
    own_basis: Arc<Basis>,
    named_gaps: RefCell<HashSet<String>>,
}

impl<'a> Gate<'a> {
    pub fn new(profile: &'a Profile, policy: Policy) -> Self {
        Self {
            profile,
            policy,
            requests: profile.provider.as_ref().map(RequestGate::new),
            live: LiveGate::new(profile, policy.today),
            features: Default::default(),
            stale: stale(profile, policy.today),
            own_basis: Arc::new(Basis {
                target: profile.target.clone(),
                model: None,
                date: policy.today,
                origin: Origin::Schema,
            }),
            named_gaps: RefCell::default(),
        }
    }

    /// Whether the target holds this schema to its strict rules.
    pub fn is_strict(&self, found: &Found) -> bool {
        let sending = self.policy.sending;
        self.profile
            .strict
            .applies(sending.is_tool(found), sending.flag(found))
    }

    pub fn check(&self, found: &Found, metrics: Metrics) -> Vec<GateFinding> {
        let is_tool = self.policy.sending.is_tool(found);
        let way = Way {
            is_tool,
            is_strict: self.is_strict(found),
            is_typed: found.typed.is_some(),
        };
        let mut findings = self.predict(&found.value, metrics, way);
        findings.extend(validity::check(
            self.profile,
            &self.own_basis,
            found,
            is_tool,
        ));
        findings
    }

    pub fn predict(&self, schema: &Value, metrics: Metrics, way: Way) -> Vec<GateFinding> {
        let Way {
            is_tool,
            is_strict,
            is_typed,
        } = way;
        let index = [is_tool, is_strict, is_typed]
            .iter()
            .fold(0, |index, bit| 2 * index + usize::from(*bit));
        let features = self.features[index].get_or_init(|| {
            let seeks_gaps = is_strict && self.profile.kind != Kind::Live;
            Features::new(
                self.profile.features_for(way),
                seeks_gaps.then_some(&self.profile.unmeasured),
            )
        });
        let mut findings = self.check_sizes(schema, metrics, is_strict);
        if features.skips_unused_definitions()
            && findings.iter().any(|finding| !finding.is_gap)
            && let Some(used) = without_unused(schema)
        {
            let mut sizes = Metrics::of(&used);
            sizes.set(Metric::RequestBytes, metrics.get(Metric::RequestBytes));
            findings = self.check_sizes(&used, sizes, is_strict);
        }
        findings.retain(|finding| {
            !finding.is_gap || self.named_gaps.borrow_mut().insert(finding.subject.clone())
        });
        findings.extend(self.stale.clone());
        let mut gaps = Vec::new();
        findings.extend(features.check(schema, &mut |pointer, gap| {
            gaps.extend(self.name_once(pointer, gap))
        }));
        findings.extend(gaps);
        findings
    }

    fn check_sizes(&self, schema: &Value, metrics: Metrics, is_strict: bool) -> Vec<GateFinding> {
        let mut findings = Vec::new();
        // A schema that is not strict still takes up bytes.
        for (metric, size) in metrics
            .iter()
            .filter(|(metric, _)| is_strict || *metric == Metric::RequestBytes)
        {
            for mut finding in limits::check(self.profile, metric, size, self.policy.margin) {
                if !finding.is_gap {
                    finding.pointer = limits::largest_share(schema, metric);
                }
                findings.push(finding);
            }
        }
        findings
    }

    fn name_once(&self, pointer: &str, Gap { subject, title }: Gap) -> Option<GateFinding> {
        let key = title.unwrap_or(subject);
        if self.named_gaps.borrow().contains(key) {
            return None;
        }
        self.named_gaps.borrow_mut().insert(key.to_owned());
        let what = title.map_or_else(|| format!("`{subject}`"), topic::within_a_sentence);
        let advice = match self.profile.kind {
            Kind::Measured => {
                "measure it with `schemaprobe run builtin:keywords`; some probes need `--tag destructive`"
            }
            _ => "ask the target itself, with `schemaprobe audit` or `schemaprobe check --live`",
        };
        Some(GateFinding {
            pointer: pointer.to_owned(),
            keyword: Some(subject.to_owned()),
            title: title.map(str::to_owned),
            ..self.gap(subject, what, advice)
        })
    }

    /// For a schema of which nothing at all is known.
    pub fn never_sent(&self) -> GateFinding {
        self.gap(
            "live",
            "whether the request is accepted".into(),
            "run `schemaprobe check --live`",
        )
    }

    /// For a schema with a mistake at `keyword` that keeps it from being checked any further.
    pub fn broken(&self, keyword: Option<String>, why: &Diagnostic) -> GateFinding {
        let subject = keyword.as_deref().filter(|it| walk::is_keyword(it));
        let (subject, message) = (subject.unwrap_or("schema").into(), why.message().into());
        let advice = why.advice().unwrap_or("correct it");
        GateFinding {
            keyword,
            advice: format!("{advice}; the rest of this schema is not checked until then").into(),
            predicts_failure: false,
            ..GateFinding::new(Rule::Invalid, subject, message, "", &self.own_basis)
        }
    }

    fn gap(&self, subject: &str, what: String, advice: &'static str) -> GateFinding {
        GateFinding {
            is_gap: true,
            ..GateFinding::new(
                Rule::Unmeasured,
                subject.to_owned(),
                what,
                advice,
                &self.own_basis,
            )
        }
    }

    /// For a schema in one of Gemini's OpenAPI-style fields, as it is written there.
    pub fn check_typed(&self, written: &Value) -> Vec<GateFinding> {
        let known = (self.profile.provider.iter())
            .filter_map(|(provider, basis)| Some((provider.typed_fields.as_ref()?, basis)));
        known
            .flat_map(|(rules, basis)| typed_fields::check(rules, basis, written))
            .collect()
    }

    /// Adds a schema's sizes to the sum over its request.
    pub fn add_to_request(&self, sum: &mut Metrics, found: &Found, sizes: Metrics) {
        let counts = |metric| self.is_strict(found) || metric == Metric::RequestBytes;
        (sizes.iter().filter(|(metric, _)| counts(*metric)))
            .for_each(|(metric, size)| sum.include(metric, size));
    }

    /// For the schemas of one request, where the provider caps their sum.
    pub fn check_together(&self, sum: Metrics) -> Vec<GateFinding> {
        let limits = self
            .profile
            .provider
            .iter()
            .flat_map(|(provider, _)| &provider.limits);
        let capped = limits
            .filter(|limit| limit.per_request)
            .map(|limit| limit.metric)
            .chain([Metric::RequestBytes]);
        let mut findings = Vec::from_iter(capped.flat_map(|metric| {
            limits::check(self.profile, metric, sum.get(metric), self.policy.margin)
        }));
        findings.retain(|finding| finding.level == Level::Error);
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

    /// `finding` at the level that the policy gives it.
    pub fn graded(&self, mut finding: GateFinding) -> GateFinding {
        let Policy {
            strict,
            require_measured,
            ..
        } = self.policy;
        if (finding.is_gap && require_measured) || (!finding.is_gap && strict) {
            finding.level = Level::Error;
        }
        finding
    }
}

fn stale(profile: &Profile, today: Date) -> Option<GateFinding> {
    let limits = (profile.limits.iter()).map(|limit| (limit.metric.to_string(), &limit.basis));
    let features =
        (profile.features.iter()).map(|known| (known.feature.subject().to_owned(), &known.basis));
    let (subject, basis) = limits
        .chain(features)
        .filter(|(_, basis)| basis.can_go_stale())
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
    use crate::profile::boundaries::Boundaries;
    use crate::request::Mode;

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
            today: jiff::civil::date(2026, 4, 1),
            ..Policy::default()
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
        let gate = Gate::new(&profile, policy);
        let found = gate
            .predict(schema, Metrics::of(schema), Way::strict(Mode::JsonSchema))
            .into_iter();
        found
            .filter(|finding| !finding.is_gap)
            .map(|finding| gate.graded(finding))
            .collect()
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
