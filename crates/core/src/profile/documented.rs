//! What providers say that they support: the files in `profiles/documented/`, embedded at build time.
//! Nothing here was measured, and whoever shows it must say so.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::basis::{Basis, Origin};
use super::provider::{Provider, RequestRules, TypedFields};
use super::strictness::{Holds, Strictness};
use super::target::{Kind, KnownFeature, Limit, Profile, Side};
use super::verdict::{About, Stop, Verdict};
use crate::request::document::Owner;
use crate::schema::{Feature, Metric};
use crate::source::{Diagnostic, Source, yaml};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/profiles/documented");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StatedLimit {
    metric: Metric,
    up_to: u64,
    past_it: Stop,
    /// The limit is on the sum over all the tools of a request.
    #[serde(default)]
    per_request: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    date: Date,
    sources: Vec<String>,
    speaks_for: Vec<String>,
    hosts: Vec<String>,
    #[serde(default)]
    limits: Vec<StatedLimit>,
    max_strict_tools: Option<u64>,
    #[serde(default)]
    strict: Strictness,
    wrapper: Option<Owner>,
    #[serde(default)]
    request: RequestRules,
    features: ByVerdict,
    #[serde(default)]
    always: ByVerdict,
    #[serde(default)]
    tool_features: ByVerdict,
    #[serde(default)]
    typed_features: ByVerdict,
    typed_fields: Option<TypedFields>,
}

type ByVerdict = BTreeMap<Verdict, Vec<Worded>>;

/// A selector, with a `title` and `advice` among its keys.
#[derive(Deserialize)]
#[serde(try_from = "Map<String, Value>")]
struct Worded(Feature, About);

impl TryFrom<Map<String, Value>> for Worded {
    type Error = serde_json::Error;

    fn try_from(mut keys: Map<String, Value>) -> Result<Self, Self::Error> {
        let mut text = |key| {
            keys.shift_remove(key)
                .map(serde_json::from_value)
                .transpose()
        };
        let about = About {
            title: text("title")?,
            advice: text("advice")?,
        };
        Ok(Self(serde_json::from_value(keys.into())?, about))
    }
}

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = FILES
        .files()
        .filter_map(|file| file.path().to_str()?.strip_suffix(".yaml"))
        .collect();
    names.sort_unstable();
    names
}

pub fn profile(name: &str) -> Option<Profile> {
    let file = FILES.get_file(format!("{name}.yaml"))?;
    Some(parse(name, file.contents()).expect("the tests read every embedded profile"))
}

/// The profile that speaks for a target's `provider`.
pub fn for_provider(provider: &str) -> Option<&'static Profile> {
    static ALL: LazyLock<Vec<Profile>> =
        LazyLock::new(|| names().into_iter().filter_map(profile).collect());
    ALL.iter().find(|profile| profile.speaks_for(provider))
}

fn parse(name: &str, bytes: &[u8]) -> Result<Profile, Diagnostic> {
    let file: File = yaml::load(&Source::decode(&format!("documented/{name}.yaml"), bytes)?)?;
    let basis = Arc::new(Basis {
        target: name.to_owned(),
        model: None,
        date: file.date,
        origin: Origin::Documented,
    });
    let limit = |stated: &StatedLimit| Limit {
        metric: stated.metric,
        side: match stated.past_it {
            Stop::Unenforced => Side::Honoured { proven: true },
            _ => Side::Accepted,
        },
        up_to: stated.up_to,
        stop: stated.past_it,
        basis: basis.clone(),
    };
    let mut features = Vec::new();
    for (by_verdict, holds) in [
        (file.features, Holds::WhenStrict),
        (file.always, Holds::Always),
        (file.tool_features, Holds::ForTools),
        (file.typed_features, Holds::WhenTyped),
    ] {
        for (verdict, listed) in by_verdict {
            features.extend(listed.into_iter().map(|Worded(feature, about)| {
                let known = KnownFeature::new(
                    feature,
                    verdict,
                    about,
                    "the provider's rule",
                    basis.clone(),
                );
                Arc::new(KnownFeature { holds, ..known })
            }));
        }
    }
    let summed = file.limits.iter().filter(|limit| limit.per_request);
    Ok(Profile {
        target: name.to_owned(),
        kind: Kind::Documented,
        limits: file.limits.iter().map(limit).collect(),
        features,
        strict: file.strict,
        provider: Some(Arc::new(Provider {
            basis,
            sources: file.sources,
            speaks_for: file.speaks_for,
            hosts: file.hosts,
            summed: summed.map(|limit| limit.metric).collect(),
            max_strict_tools: file.max_strict_tools,
            wrapper: file.wrapper,
            request: file.request,
            typed_fields: file.typed_fields,
        })),
        ..Profile::default()
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use serde_json::json;

    use super::*;
    use crate::request::Mode;

    #[test]
    fn every_profile_is_sourced_and_well_formed() {
        assert!(names().contains(&"openai") && profile("unheard").is_none());
        let mut spoken_for = HashSet::new();
        for name in names() {
            let bytes = FILES.get_file(format!("{name}.yaml")).unwrap().contents();
            let profile = parse(name, bytes).unwrap_or_else(|error| panic!("{}", error.render()));
            let provider = profile.provider.as_ref().unwrap();
            assert!(!provider.sources.is_empty(), "{name}");
            assert!(
                provider
                    .sources
                    .iter()
                    .all(|url| url.starts_with("https://"))
            );
            assert!(profile.limits.iter().all(|limit| limit.stop.is_exact()));
            let names = [&provider.request.tool_name, &provider.request.format_name];
            assert!(
                names.into_iter().flatten().all(|rule| rule.allows("a")),
                "{name}"
            );
            let mut selectors = HashSet::new();
            for feature in profile.features.iter().map(|known| known.feature()) {
                assert_eq!(feature.mistake(), None, "{name}: {feature}");
                assert!(selectors.insert(feature.to_string()), "{name}: {feature}");
            }
            for own in &provider.speaks_for {
                assert!(spoken_for.insert(own.clone()), "{own}");
                assert_eq!(for_provider(own).unwrap().target, name);
            }
        }
        assert!(for_provider("compatible").is_none());
    }

    #[test]
    fn a_profile_speaks_for_each_route_to_its_service() {
        for (provider, name) in [
            ("azure-responses", "azure"),
            ("vertex", "gemini"),
            ("bedrock", "bedrock"),
        ] {
            assert_eq!(for_provider(provider).unwrap().target, name);
        }
    }

    #[test]
    fn only_a_providers_own_hosts_are_taken_for_it() {
        for (name, address, is_its_own) in [
            ("openai", "https://api.openai.com/v1", true),
            ("openai", "https://eu.api.openai.com/v1", true),
            ("azure", "https://shop.openai.azure.com", true),
            ("gemini", "https://us-east5-aiplatform.googleapis.com", true),
            (
                "bedrock",
                "https://bedrock-runtime.eu-west-1.amazonaws.com",
                true,
            ),
            ("openai", "http://api.openai.com/v1", false),
            ("openai", "https://api.openai.com.example.org/v1", false),
            (
                "openai",
                "https://gateway.example.org/api.openai.com",
                false,
            ),
            ("anthropic", "https://api.openai.com/v1", false),
        ] {
            let is_served = profile(name)
                .unwrap()
                .provider
                .unwrap()
                .is_served_at(&address.parse().unwrap());
            assert_eq!(is_served, is_its_own, "{address}");
        }
    }

    #[test]
    fn a_limit_is_a_guess_at_the_edge_that_it_describes() {
        let guesses = |name, metric| profile(name).unwrap().first_guesses(metric);
        assert_eq!(guesses("openai", "depth"), (Some(10), None));
        assert_eq!(guesses("xai", "max_items"), (None, Some(256)));
        assert_eq!(guesses("openai", "my_own_axis"), (None, None));
    }

    #[test]
    fn the_narrowest_selector_gives_the_verdict() {
        let cases = json!([
            ["openai", "format", {"format": "date"}, "enforced"],
            ["openai", "format", {"format": "uri"}, "rejected"],
            ["anthropic", "format", {"format": "uri"}, "enforced"],
            ["xai", "format", {"format": "duration"}, "unenforced"],
            ["openai", "maxLength", {"maxLength": 3}, "accepted"],
            ["gemini", "maxLength", {"maxLength": 3}, "unproven"],
            ["openai", "enum", {"enum": ["a b"]}, "enforced"],
            ["openai", "enum", {"enum": ["a", "b\nc"]}, "rejected"],
            ["openai", "type", {"type": "array", "items": {"type": "string"}}, "enforced"],
            ["openai", "type", {"type": "object"}, "rejected"],
            ["anthropic", "minItems", {"minItems": 1}, "enforced"],
            ["anthropic", "minItems", {"minItems": 2}, "rejected"],
            ["anthropic", "pattern", {"pattern": "^a\\\\b$"}, "enforced"],
            ["anthropic", "pattern", {"pattern": "\\ba"}, "rejected"],
            ["anthropic", "pattern", {"pattern": "a\\B"}, "rejected"],
            ["anthropic", "pattern", {"pattern": "a\\\\B"}, "enforced"],
            ["anthropic", "maxLength", {"maxLength": 3}, "rejected"],
            ["bedrock", "maxLength", {"maxLength": 3}, "unproven"],
            ["bedrock", "exclusiveMinimum", {"exclusiveMinimum": 0}, "rejected"],
            ["bedrock", "minItems", {"minItems": 1}, "enforced"],
            ["bedrock", "minItems", {"minItems": 2}, "rejected"],
            ["openai", "$ref", {"$ref": "#"}, "enforced"],
            ["openai", "$ref", {"$ref": "#", "title": "Again"}, "rejected"],
            ["anthropic", "$ref", {"$ref": "#"}, "rejected"],
        ]);
        for case in cases.as_array().unwrap() {
            let mut part = case[2].as_object().unwrap().clone();
            if case[1] != "$ref" {
                part.entry("type").or_insert("string".into());
            }
            let schema = json!({
                "type": "object", "properties": {"a": part}, "required": ["a"],
                "additionalProperties": false,
            });
            let feature = serde_json::from_value(json!({"keyword": case[1]})).unwrap();
            let profile = profile(case[0].as_str().unwrap()).unwrap();
            let verdict = profile.expected_verdict(&feature, &schema, Mode::JsonSchema);
            assert_eq!(json!(verdict), case[3], "{case}");
        }
    }

    #[test]
    fn some_rules_hold_for_tools_alone() {
        let anthropic = profile("anthropic").unwrap();
        let named = |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}, "additionalProperties": false});
        for (keyword, schema) in [
            ("type", json!({"type": "array"})),
            ("anyOf", json!({"anyOf": [named("a"), named("b")]})),
            ("properties", named("unit price")),
            ("properties", named(&"a".repeat(65))),
        ] {
            let feature = serde_json::from_value(json!({"keyword": keyword})).unwrap();
            let verdict = |mode| anthropic.expected_verdict(&feature, &schema, mode);
            assert_eq!(verdict(Mode::Tool), Some(Verdict::Rejected), "{schema}");
            assert_eq!(
                verdict(Mode::JsonSchema),
                Some(Verdict::Enforced),
                "{schema}"
            );
        }
    }
}
