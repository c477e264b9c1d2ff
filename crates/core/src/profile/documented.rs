//! What providers say that they support: the files in `profiles/documented/`, embedded at build time.
//! Nothing here was measured, and whoever shows it must say so.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{About, Stop, Verdict};
use crate::request::Mode;
use crate::request::document::Owner;
use crate::schema::feature::keep_narrowest;
use crate::schema::selector::{Selector, Whole};
use crate::schema::{Feature, Metric, walk};
use crate::source::{Diagnostic, Source, yaml};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/profiles/documented");

#[derive(Clone, Debug, PartialEq)]
pub struct Documented {
    pub provider: String,
    /// When the profile was drawn from its sources.
    pub date: Date,
    pub sources: Vec<String>,
    /// The values of a target's `provider` that this describes.
    pub speaks_for: Vec<String>,
    /// The provider's own hosts, in which `*` stands for any text.
    pub hosts: Vec<String>,
    pub limits: Vec<Limit>,
    pub max_strict_tools: Option<u64>,
    pub strict: Strictness,
    /// Whose shape of a request it demands.
    pub wrapper: Option<Owner>,
    pub request: RequestRules,
    pub claims: Vec<Claim>,
    pub typed_fields: Option<TypedFields>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub feature: Feature,
    pub verdict: Verdict,
    pub about: About,
    pub holds: Holds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    WhenStrict,
    Always,
    ForTools,
    /// In Gemini's OpenAPI-style fields.
    WhenTyped,
}

/// The way in which a schema is sent, as far as rules turn on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Way {
    pub is_tool: bool,
    pub is_strict: bool,
    pub is_typed: bool,
}

impl Documented {
    /// Whether an answer from `url` is the provider's own.
    pub fn is_served_at(&self, url: &url::Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let mut own = self.hosts.iter().map(|it| wildmatch::WildMatch::new(it));
        url.scheme() == "https" && own.any(|pattern| pattern.matches(host))
    }
}

impl Way {
    /// As a probe is sent.
    pub fn strict(mode: Mode) -> Self {
        Self {
            is_tool: mode == Mode::Tool,
            is_strict: true,
            is_typed: false,
        }
    }
}

impl Holds {
    pub fn applies(self, way: Way) -> bool {
        match self {
            Self::WhenStrict => way.is_strict,
            Self::WhenTyped => way.is_typed,
            Self::Always => true,
            Self::ForTools => way.is_tool,
        }
    }
}

/// When a target holds a schema to its strict rules.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strictness {
    pub format: Strict,
    pub tool: Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strict {
    Always,
    ByDefault,
    OnRequest,
}

/// Self-hosted servers compile a response format whatever its flag says.
impl Default for Strictness {
    fn default() -> Self {
        Self {
            format: Strict::Always,
            tool: Strict::ByDefault,
        }
    }
}

impl Strictness {
    /// `flag` is what the request says.
    pub fn applies(self, is_tool: bool, flag: Option<bool>) -> bool {
        match if is_tool { self.tool } else { self.format } {
            Strict::Always => true,
            Strict::ByDefault => flag.unwrap_or(true),
            Strict::OnRequest => flag.unwrap_or(false),
        }
    }
}

/// What holds for a request, strict or not.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RequestRules {
    pub tool_name: Option<String>,
    pub format_name: Option<String>,
    pub max_tools: Option<u64>,
    pub max_description: Option<u64>,
    pub unique_names: bool,
    /// Against the meta-schema of draft 2020-12.
    pub validates: bool,
}

/// What Gemini's OpenAPI-style fields can hold. The server refuses anything else as it parses them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TypedFields {
    pub keys: Vec<String>,
    /// Keys that take one value, where JSON Schema also allows a list.
    pub never_lists: Vec<String>,
    /// Keys whose members must all be strings.
    pub only_strings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    pub metric: Metric,
    pub up_to: u64,
    pub past_it: Stop,
    /// Summed over all the tools of a request.
    #[serde(default)]
    pub per_request: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    date: Date,
    sources: Vec<String>,
    speaks_for: Vec<String>,
    hosts: Vec<String>,
    #[serde(default)]
    limits: Vec<Limit>,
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

fn claims((by_verdict, holds): (ByVerdict, Holds)) -> impl Iterator<Item = Claim> {
    by_verdict.into_iter().flat_map(move |(verdict, listed)| {
        (listed.into_iter()).map(move |Worded(feature, about)| Claim {
            feature,
            verdict,
            about,
            holds,
        })
    })
}

pub fn names() -> Vec<&'static str> {
    let mut names: Vec<_> = FILES
        .files()
        .filter_map(|file| file.path().to_str()?.strip_suffix(".yaml"))
        .collect();
    names.sort_unstable();
    names
}

pub fn profile(name: &str) -> Option<Documented> {
    let file = FILES.get_file(format!("{name}.yaml"))?;
    Some(parse(name, file.contents()).expect("the tests read every embedded profile"))
}

/// The profile that speaks for a target's `provider`.
pub fn for_provider(provider: &str) -> Option<Documented> {
    let mut profiles = names().into_iter().filter_map(profile);
    profiles.find(|profile| profile.speaks_for.iter().any(|name| name == provider))
}

fn parse(name: &str, bytes: &[u8]) -> Result<Documented, Diagnostic> {
    let file: File = yaml::load(&Source::decode(&format!("documented/{name}.yaml"), bytes)?)?;
    let groups = [
        (file.features, Holds::WhenStrict),
        (file.always, Holds::Always),
        (file.tool_features, Holds::ForTools),
        (file.typed_features, Holds::WhenTyped),
    ];
    Ok(Documented {
        provider: name.to_owned(),
        date: file.date,
        sources: file.sources,
        speaks_for: file.speaks_for,
        hosts: file.hosts,
        limits: file.limits,
        max_strict_tools: file.max_strict_tools,
        strict: file.strict,
        wrapper: file.wrapper,
        request: file.request,
        claims: groups.into_iter().flat_map(claims).collect(),
        typed_fields: file.typed_fields,
    })
}

impl Documented {
    pub fn limit(&self, metric: &str) -> Option<&Limit> {
        let metric: Metric = metric.parse().ok()?;
        self.limits.iter().find(|limit| limit.metric == metric)
    }

    /// Where a sweep's accepted and honoured edges should lie.
    pub fn first_guesses(&self, metric: &str) -> (Option<u64>, Option<u64>) {
        match self.limit(metric) {
            Some(limit) if limit.past_it == Stop::Unenforced => (None, Some(limit.up_to)),
            limit => (limit.map(|limit| limit.up_to), None),
        }
    }

    /// What a probe of `feature` with this schema should find. The whole schema is judged, because
    /// one refused part anywhere gets it rejected, whatever the probe is about.
    pub fn expected_verdict(
        &self,
        feature: &Feature,
        schema: &Value,
        mode: Mode,
    ) -> Option<Verdict> {
        let (probed, whole) = (Selector::new(feature), Whole::new(schema));
        let applying = self
            .claims
            .iter()
            .filter(|claim| claim.holds.applies(Way::strict(mode)));
        let selectors =
            Vec::from_iter(applying.map(|claim| (claim, Selector::new(&claim.feature))));
        let (mut refused, mut own) = (false, None);
        walk::walk_all(schema, &mut |_, node| {
            let mut by_subject: BTreeMap<_, Vec<&Claim>> = BTreeMap::new();
            for (claim, _) in selectors
                .iter()
                .filter(|(_, selector)| selector.covers(node, &whole))
            {
                by_subject
                    .entry(claim.feature.subject())
                    .or_default()
                    .push(claim);
            }
            for (subject, mut covering) in by_subject {
                keep_narrowest(&mut covering, |claim| &claim.feature);
                refused |= covering
                    .iter()
                    .any(|claim| claim.verdict == Verdict::Rejected);
                if subject == feature.subject() && probed.covers(node, &whole) {
                    let about_it = covering
                        .iter()
                        .filter(|claim| claim.feature.shape == feature.shape);
                    own = own.or(about_it
                        .map(|claim| claim.verdict)
                        .max_by_key(|verdict| *verdict != Verdict::Enforced));
                }
            }
        });
        if refused {
            Some(Verdict::Rejected)
        } else {
            own
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use serde_json::json;

    use super::*;

    #[test]
    fn every_profile_is_sourced_and_well_formed() {
        assert!(names().contains(&"openai") && profile("unheard").is_none());
        let mut spoken_for = HashSet::new();
        for name in names() {
            let bytes = FILES.get_file(format!("{name}.yaml")).unwrap().contents();
            let profile = parse(name, bytes).unwrap_or_else(|error| panic!("{}", error.render()));
            assert!(!profile.sources.is_empty(), "{name}");
            assert!(
                profile
                    .sources
                    .iter()
                    .all(|url| url.starts_with("https://"))
            );
            assert!(profile.limits.iter().all(|limit| limit.past_it.is_exact()));
            let mut selectors = HashSet::new();
            let names = [&profile.request.tool_name, &profile.request.format_name];
            assert!(
                names
                    .into_iter()
                    .flatten()
                    .all(|rule| regex::Regex::new(rule).is_ok()),
                "{name}"
            );
            for Claim { feature, .. } in &profile.claims {
                assert_eq!(feature.mistake(), None, "{name}: {feature}");
                assert!(selectors.insert(feature.to_string()), "{name}: {feature}");
            }
            for provider in &profile.speaks_for {
                assert!(spoken_for.insert(provider.clone()), "{provider}");
                assert_eq!(for_provider(provider).as_ref(), Some(&profile));
            }
        }
        assert_eq!(for_provider("compatible"), None);
    }

    #[test]
    fn a_profile_speaks_for_each_route_to_its_service() {
        for (provider, name) in [
            ("azure-responses", "azure"),
            ("vertex", "gemini"),
            ("bedrock", "bedrock"),
        ] {
            assert_eq!(for_provider(provider).unwrap().provider, name);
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
