//! What is known about one target, whether it was measured or only documented.

use std::sync::Arc;

use jiff::civil::Date;
use serde_json::Value;

use crate::boundaries::documented::{Documented, TypedFields};
use crate::boundaries::file::{Boundaries, Capability, Entry, Noted};
use crate::experiment::Stop;
use crate::schema::{Feature, Metric};
use crate::spec::{About, Effect, Mode, Verdict};

#[derive(Debug, Default)]
pub struct Profile {
    pub target: String,
    pub limits: Vec<Limit>,
    pub features: Vec<KnownFeature>,
    /// Takes the place of `features` for a schema that its file shows to be a tool's.
    pub tool_features: Option<Vec<KnownFeature>>,
    pub typed_fields: Option<(TypedFields, Arc<Basis>)>,
    /// Metrics that are capped over all the tools of a request.
    pub summed: Vec<Metric>,
    pub most_tools: Option<(u64, Arc<Basis>)>,
    /// Axes of the user's own, which no real schema can be measured on.
    pub foreign_axes: Vec<String>,
}

#[derive(Debug)]
pub struct Limit {
    pub metric: Metric,
    pub side: Side,
    pub up_to: u64,
    pub stop: Stop,
    pub basis: Arc<Basis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Accepted,
    Honoured { proven: bool },
}

#[derive(Debug)]
pub struct KnownFeature {
    pub feature: Feature,
    pub verdict: Verdict,
    pub effect: Option<Effect>,
    pub example: Option<Value>,
    pub blocks: Vec<Value>,
    pub about: About,
    pub basis: Arc<Basis>,
}

impl KnownFeature {
    fn new(found: &Capability, about: About, basis: Arc<Basis>) -> Self {
        let is_unenforced = found.verdict == Verdict::Unenforced;
        Self {
            feature: found.feature.clone(),
            verdict: found.verdict,
            effect: Noted::measured(&found.effect)
                .copied()
                .filter(|_| is_unenforced),
            example: found.example.clone().filter(|_| is_unenforced),
            blocks: Noted::measured(&found.blocks).cloned().unwrap_or_default(),
            about,
            basis,
        }
    }
}

/// Where a figure or a verdict comes from.
#[derive(Debug, PartialEq)]
pub struct Basis {
    pub target: String,
    /// `None` when it is only documented.
    pub model: Option<String>,
    pub simulated: bool,
    pub date: Date,
}

impl Basis {
    fn of<T>(entry: &Entry<T>) -> Arc<Self> {
        Arc::new(Self {
            target: entry.target.to_string(),
            model: Some(entry.model.to_string()),
            simulated: entry.is_simulated(),
            date: entry.date,
        })
    }

    pub fn is_measured(&self) -> bool {
        self.model.is_some()
    }

    pub fn kind(&self) -> &'static str {
        match (self.is_measured(), self.simulated) {
            (false, _) => "documented",
            (true, true) => "simulated",
            (true, false) => "measured",
        }
    }
}

impl std::fmt::Display for Basis {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { target, date, .. } = self;
        match &self.model {
            Some(model) => write!(out, "{} on {target}, model {model}, {date}", self.kind()),
            None => write!(out, "documented by {target} as of {date}, not measured"),
        }
    }
}

impl Profile {
    pub fn measured(file: &Boundaries, target: &str, mode: Mode, stream: bool) -> Self {
        let mut profile = Self {
            target: target.to_owned(),
            ..Self::default()
        };
        for entry in file
            .boundaries
            .iter()
            .filter(|entry| entry.route() == (target, mode, stream))
        {
            let (accepted, honoured) = (entry.found.accepted, entry.found.honoured);
            let Ok(metric) = entry.found.metric.parse() else {
                profile.foreign_axes.push(entry.found.metric.clone());
                continue;
            };
            let limit = |side, up_to, stop| Limit {
                metric,
                side,
                up_to,
                stop,
                basis: Basis::of(entry),
            };
            profile
                .limits
                .push(limit(Side::Accepted, accepted.up_to, accepted.stopped_by));
            // Bytes are counted before any decoder, over all that a request holds.
            if metric == Metric::RequestBytes && honoured.stopped_by == Stop::Rejected {
                continue;
            }
            profile.limits.push(limit(
                Side::Honoured {
                    proven: honoured.proven,
                },
                honoured.up_to,
                honoured.stopped_by,
            ));
        }
        let capabilities = file
            .capabilities
            .iter()
            .filter(|entry| entry.route() == (target, mode, stream));
        let known = capabilities.map(|entry| {
            let (title, advice) = (entry.text("title"), entry.text("advice"));
            KnownFeature::new(&entry.found, About { title, advice }, Basis::of(entry))
        });
        profile.features = known.collect();
        profile
    }

    pub fn documented(documented: &Documented, mode: Mode) -> Self {
        let basis = documented_basis(documented);
        let limits = documented.limits.iter().map(|limit| Limit {
            metric: limit.metric,
            side: if limit.past_it == Stop::Unenforced {
                Side::Honoured { proven: true }
            } else {
                Side::Accepted
            },
            up_to: limit.up_to,
            stop: limit.past_it,
            basis: basis.clone(),
        });
        let known = |found| KnownFeature::new(found, About::default(), basis.clone());
        let features = |mode| documented.capabilities_in(mode).map(known).collect();
        Self {
            target: documented.provider.clone(),
            limits: limits.collect(),
            features: features(mode),
            tool_features: Some(features(Mode::Tool)),
            typed_fields: (documented.typed_fields.clone()).map(|rules| (rules, basis.clone())),
            ..Self::default()
        }
        .with_request_caps(documented)
    }

    /// A sweep sends one schema, so only the provider's word tells which caps are shared by a request.
    pub fn with_request_caps(mut self, documented: &Documented) -> Self {
        self.summed = documented
            .limits
            .iter()
            .filter(|limit| limit.per_request)
            .map(|limit| limit.metric)
            .collect();
        self.most_tools = documented
            .max_strict_tools
            .map(|most| (most, documented_basis(documented)));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.limits.is_empty() && self.features.is_empty()
    }

    /// The basis of the oldest thing known.
    pub fn basis(&self) -> Option<&Basis> {
        let all = self
            .limits
            .iter()
            .map(|limit| &limit.basis)
            .chain(self.features.iter().map(|known| &known.basis));
        all.map(Arc::as_ref).min_by_key(|basis| basis.date)
    }
}

fn documented_basis(documented: &Documented) -> Arc<Basis> {
    Arc::new(Basis {
        target: documented.provider.clone(),
        model: None,
        simulated: false,
        date: documented.date,
    })
}
