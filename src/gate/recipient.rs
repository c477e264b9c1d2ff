//! Decides which live records speak for a target as it is set up now, and for which profiles.

use schemaprobe_core::profile::live::{Destination, Record, digest_of};
use schemaprobe_core::profile::{Kind, Profile, documented};
use serde_json::json;

use super::group::Group;
use crate::provider::Endpoint;
use crate::runner::Target;
use crate::spec::config::TargetConfig;

/// A target that schemas were sent to, or are about to be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Recipient<'a> {
    pub target: &'a str,
    pub provider: &'a str,
    pub model: &'a str,
    pub is_at_provider: bool,
    pub is_simulated: bool,
}

impl<'a> From<&'a Record> for Recipient<'a> {
    fn from(record: &'a Record) -> Self {
        Self {
            target: &record.target,
            provider: &record.provider,
            model: &record.model,
            is_at_provider: (record.sent_to.as_ref()).is_some_and(|own| own.at_provider),
            is_simulated: record.simulated,
        }
    }
}

impl<'a> From<&'a Target> for Recipient<'a> {
    fn from(target: &'a Target) -> Self {
        Self {
            target: &target.name,
            provider: &target.endpoint.provider,
            model: &target.endpoint.model,
            is_at_provider: is_at_provider(&target.endpoint),
            is_simulated: target.config.sim.is_some(),
        }
    }
}

impl Recipient<'_> {
    /// Whether what this target answers bears on the predictions of `profile`.
    pub fn is_described_by(&self, profile: &Profile, group: &Group) -> bool {
        let is_chosen = group.targets.iter().any(|name| name == self.target);
        let is_the_only_pair =
            is_chosen && group.profiles.len() == 1 && self.provider == "compatible";
        let has_its_name = [self.target, self.provider, self.model].contains(&&*profile.target);
        (is_chosen || group.targets.is_empty())
            && match profile.kind {
                Kind::Measured | Kind::Live => profile.target == self.target,
                Kind::Documented => self.is_at_provider && self.claims_to_be(profile),
                Kind::Shipped => !self.is_simulated && (is_the_only_pair || has_its_name),
            }
    }

    /// Whether its `provider` is one that the documented `profile` describes, wherever it really is.
    pub fn claims_to_be(&self, profile: &Profile) -> bool {
        profile.kind == Kind::Documented && profile.speaks_for(self.provider)
    }
}

/// How a target is set up now, as far as the config and the flags say.
#[derive(Default)]
pub struct Setup {
    model: Option<String>,
    address: Option<String>,
    settings: Option<String>,
}

impl Setup {
    /// A target that is not in the config got its address from `--base-url`, and an offline check
    /// need not repeat that flag. So a default address on this machine says nothing of such a target.
    pub fn of(config: &TargetConfig, is_configured: bool) -> Self {
        let is_meant = |endpoint: &Endpoint| {
            is_configured || config.base_url.is_some() || !endpoint.is_loopback()
        };
        let endpoint = unstreamed(config);
        // The bare name of a target that the config no longer has gives neither a model nor settings.
        let is_known = is_configured || config.model.is_some() || endpoint.is_some();
        Self {
            model: config.model.clone(),
            address: endpoint.filter(is_meant).as_ref().map(address),
            settings: is_known.then(|| settings(config)),
        }
    }

    /// A record of an older release does not say where it was sent, and counts until it expires.
    pub fn fits(&self, record: &Record) -> bool {
        let agrees = |now: &Option<String>, then: &str| now.as_ref().is_none_or(|now| now == then);
        agrees(&self.model, &record.model)
            && (record.sent_to.as_ref()).is_none_or(|then| {
                agrees(&self.address, &then.address) && agrees(&self.settings, &then.settings)
            })
    }
}

pub fn destination(target: &Target) -> Destination {
    Destination {
        address: address(
            unstreamed(&target.config)
                .as_ref()
                .unwrap_or(&target.endpoint),
        ),
        settings: settings(&target.config),
        at_provider: is_at_provider(&target.endpoint),
    }
}

/// Gemini streams from another path, and streaming is a setting, not an address.
fn unstreamed(config: &TargetConfig) -> Option<Endpoint> {
    let config = TargetConfig {
        stream: false,
        ..config.clone()
    };
    Endpoint::new(&config).ok()
}

fn address(endpoint: &Endpoint) -> String {
    digest_of(&endpoint.url().as_str())
}

/// All that the target's config adds to a request. The pace, the price and the key change no answer.
fn settings(config: &TargetConfig) -> String {
    let mut settings = json!([
        config.headers,
        config.extra_body,
        config.stream,
        config.temperature,
        config.reasoning_effort,
        config.sim,
    ]);
    settings.sort_all_objects();
    digest_of(&settings)
}

fn is_at_provider(endpoint: &Endpoint) -> bool {
    let documented = documented::for_provider(&endpoint.provider);
    (documented.and_then(|documented| documented.provider.as_ref()))
        .is_some_and(|it| it.is_served_at(endpoint.url()))
}
