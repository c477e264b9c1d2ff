//! What is known about one target, whether it was measured or only documented.

use std::sync::Arc;

use serde_json::Value;

use super::boundaries::{Boundaries, Entry, Noted};
use super::catalog::{CATALOG, Probed};
use super::documented::{Claim, Documented, Holds, Strictness, Way};
use super::live::Record;
use super::shipped::{Contents, Shipped};
use super::topic::topic;
use super::{About, Basis, Effect, Origin, Standing, Stop, Verdict};
use crate::request::Mode;
use crate::schema::{Feature, Metric};

#[derive(Debug, Default)]
pub struct Profile {
    pub target: String,
    pub kind: Kind,
    pub limits: Vec<Limit>,
    pub features: Vec<KnownFeature>,
    /// What the built-in pack would have measured, and this has no verdict on.
    pub unmeasured: Vec<&'static Probed>,
    pub strict: Strictness,
    /// The provider's word on requests. A probe sends one strict schema, so it cannot tell.
    pub provider: Option<(Documented, Arc<Basis>)>,
    /// Axes of the user's own, which no real schema can be measured on.
    pub foreign_axes: Vec<String>,
    /// What `check --live` saw on this target.
    pub records: Vec<Record>,
    /// What it saw when the target had another model, address or settings.
    pub outdated_records: Vec<Record>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Documented,
    Measured,
    Shipped,
    /// Nothing is known but what `check --live` saw.
    #[default]
    Live,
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
    /// The feature in plain words.
    pub topic: Arc<str>,
    pub holds: Holds,
    /// It may not only fail the request, but take the server down.
    pub is_destructive: bool,
    pub basis: Arc<Basis>,
}

impl KnownFeature {
    pub fn standing(&self) -> Standing {
        Standing::of(self.verdict, self.effect).or_if(!self.blocks.is_empty(), Standing::Blocks)
    }

    fn claimed(claim: &Claim, basis: &Arc<Basis>) -> Self {
        Self {
            feature: claim.feature.clone(),
            verdict: claim.verdict,
            effect: None,
            example: None,
            blocks: Vec::new(),
            about: claim.about.clone(),
            topic: topic(
                &claim.feature,
                claim.about.title.as_deref(),
                "the provider's rule",
            )
            .into(),
            holds: claim.holds,
            is_destructive: false,
            basis: basis.clone(),
        }
    }
}

impl Profile {
    pub fn measured(file: &Boundaries, target: &str, mode: Mode, stream: bool) -> Self {
        Self::of_route(file, (target, mode, stream), None)
    }

    /// These servers build one grammar for a format and for a tool, so one mode speaks for both.
    pub fn shipped(shipped: &Shipped) -> Self {
        let Contents {
            version,
            measured: file,
        } = shipped.contents();
        let target = file
            .targets()
            .first()
            .map(|name| name.to_string())
            .unwrap_or_default();
        let route = (target.as_str(), Mode::JsonSchema, false);
        let mut profile = Self::of_route(&file, route, Some((shipped.name, version)));
        (profile.target, profile.kind, profile.strict.tool) =
            (shipped.name.to_owned(), Kind::Shipped, shipped.tools);
        profile
    }

    fn of_route(
        file: &Boundaries,
        route: (&str, Mode, bool),
        shipped: Option<(&str, String)>,
    ) -> Self {
        fn basis<T>(entry: &Entry<T>, shipped: &Option<(&str, String)>) -> Arc<Basis> {
            let (target, origin) = match shipped {
                Some((name, version)) => (*name, Origin::Shipped(version.clone())),
                None if entry.is_simulated() => (&*entry.target, Origin::Simulated),
                None => (&*entry.target, Origin::Measured),
            };
            Arc::new(Basis {
                target: target.to_owned(),
                model: Some(entry.model.to_string()),
                date: entry.date,
                origin,
            })
        }
        let mut profile = Self {
            target: route.0.to_owned(),
            kind: Kind::Measured,
            ..Self::default()
        };
        for entry in file
            .boundaries
            .iter()
            .filter(|entry| entry.route() == route)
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
                basis: basis(entry, &shipped),
            };
            profile
                .limits
                .push(limit(Side::Accepted, accepted.up_to, accepted.stopped_by));
            // Bytes are counted before any decoder, over all that a request holds.
            if metric != Metric::RequestBytes || honoured.stopped_by != Stop::Rejected {
                let side = Side::Honoured {
                    proven: honoured.proven,
                };
                profile
                    .limits
                    .push(limit(side, honoured.up_to, honoured.stopped_by));
            }
        }
        profile.unmeasured = CATALOG.iter().collect();
        for entry in file
            .capabilities
            .iter()
            .filter(|entry| entry.route() == route)
        {
            let (found, is_unenforced) = (&entry.found, entry.found.verdict == Verdict::Unenforced);
            let is_it = |probed: &Probed| probed.is(&entry.probe, &found.feature);
            profile.unmeasured.retain(|probed| !is_it(probed));
            // Older files have no titles.
            let title = entry.text("title").or_else(|| {
                let probed = CATALOG.iter().find(|it| it.feature == found.feature)?;
                Some(probed.title.clone())
            });
            let source = format!("the probe {}", entry.probe);
            profile.features.push(KnownFeature {
                topic: topic(&found.feature, title.as_deref(), &source).into(),
                feature: found.feature.clone(),
                verdict: found.verdict,
                effect: Noted::measured(&found.effect)
                    .copied()
                    .filter(|_| is_unenforced),
                example: found.example.clone().filter(|_| is_unenforced),
                blocks: Noted::measured(&found.blocks).cloned().unwrap_or_default(),
                about: About {
                    title: entry.text("title"),
                    advice: entry.text("advice"),
                },
                holds: Holds::WhenStrict,
                is_destructive: CATALOG
                    .iter()
                    .any(|probed| probed.is_destructive && is_it(probed)),
                basis: basis(entry, &shipped),
            });
        }
        profile
    }

    pub fn documented(documented: Documented) -> Self {
        let basis = documented_basis(&documented);
        let limits = documented.limits.iter().map(|limit| Limit {
            metric: limit.metric,
            side: match limit.past_it {
                Stop::Unenforced => Side::Honoured { proven: true },
                _ => Side::Accepted,
            },
            up_to: limit.up_to,
            stop: limit.past_it,
            basis: basis.clone(),
        });
        let strict_only = documented
            .claims
            .iter()
            .filter(|claim| claim.holds == Holds::WhenStrict);
        Self {
            target: documented.provider.clone(),
            kind: Kind::Documented,
            limits: limits.collect(),
            features: strict_only
                .map(|claim| KnownFeature::claimed(claim, &basis))
                .collect(),
            ..Self::default()
        }
        .on_provider(documented)
    }

    /// Adds what holds for any request to this provider, strict or not.
    pub fn on_provider(mut self, documented: Documented) -> Self {
        let basis = documented_basis(&documented);
        let general = documented
            .claims
            .iter()
            .filter(|claim| claim.holds != Holds::WhenStrict);
        self.features
            .extend(general.map(|claim| KnownFeature::claimed(claim, &basis)));
        self.strict = documented.strict;
        self.provider = Some((documented, basis));
        self
    }

    /// The verdicts for a schema that is sent in this way. A measurement outranks the provider's word.
    pub fn features_for(&self, way: Way) -> impl Iterator<Item = &KnownFeature> {
        let is_measured = way.is_strict && self.kind == Kind::Measured;
        (self.features.iter()).filter(move |known| match is_measured {
            true if known.holds != Holds::WhenTyped => known.holds == Holds::WhenStrict,
            _ => known.holds.applies(way),
        })
    }

    /// Without what a provider documents.
    pub fn measured_features(&self) -> impl Iterator<Item = &KnownFeature> {
        (self.features.iter()).filter(|known| known.basis.origin != Origin::Documented)
    }

    /// Takes over the crashes of `shipped` that kill a server, where nothing is known of them here.
    pub fn beware_of(&mut self, shipped: Self) {
        for known in shipped.features {
            let is_new = self.features.iter().all(|own| own.feature != known.feature);
            if is_new && known.is_destructive && known.verdict == Verdict::Crashed {
                self.features.push(known);
            }
        }
    }

    pub fn enforces_some(&self, keyword: &str) -> bool {
        (self.features.iter())
            .any(|known| known.verdict == Verdict::Enforced && known.feature.subject() == keyword)
    }

    pub fn is_empty(&self) -> bool {
        self.limits.is_empty() && self.features.is_empty()
    }

    /// The basis of the oldest thing known, in words.
    pub fn basis(&self) -> String {
        let own = self
            .features
            .iter()
            .filter(|known| known.holds == Holds::WhenStrict)
            .map(|known| &known.basis);
        let all = self.limits.iter().map(|limit| &limit.basis).chain(own);
        match all
            .min_by_key(|basis| basis.date)
            .filter(|_| self.kind != Kind::Live)
        {
            Some(basis) => basis.to_string(),
            None => format!("what was sent to {}", self.target),
        }
    }
}

fn documented_basis(documented: &Documented) -> Arc<Basis> {
    Arc::new(Basis {
        target: documented.provider.clone(),
        model: None,
        date: documented.date,
        origin: Origin::Documented,
    })
}
