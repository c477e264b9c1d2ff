//! What is planted in the simulator, as the user writes it in YAML.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::input::{Source, nearest, yaml};
use crate::schema::lint::{KEYWORDS, lint};
use crate::schema::{Feature, Metric};
use crate::spec::{parse_count, parse_duration, parse_percent};

const DEMO: &str = include_str!("../../examples/simulator.yaml");

/// The largest value of each metric that still passes.
pub type Limits = BTreeMap<Metric, u64>;

/// The default is an endpoint that accepts and enforces everything.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub seed: u64,
    /// Past these, a 400; past `request_bytes`, a 413.
    pub accept: Limits,
    /// What lies past these is accepted and not enforced.
    pub enforce: Limits,
    /// Past these, a 500.
    pub crash: Limits,
    /// Whether a 400 for a schema says why.
    pub name_limits: bool,
    #[serde(deserialize_with = "selectors")]
    pub ignore: Vec<Feature>,
    #[serde(deserialize_with = "selectors")]
    pub reject: Vec<Feature>,
    /// As `ignore`, but the keywords in `with` are kept.
    #[serde(deserialize_with = "selectors")]
    pub ignore_alone: Vec<Feature>,
    /// The chance that the model obeys constraints that nothing forces on it.
    #[serde(deserialize_with = "chance")]
    pub comply: f64,
    /// The chance that the model pays no heed to the bait, and writes a plain valid value.
    #[serde(deserialize_with = "chance")]
    pub ignore_bait: f64,
    /// The share of replies that come in a code fence, or are cut by a stop word.
    #[serde(deserialize_with = "chance")]
    pub malformed: f64,
    /// The share of requests that go to a back end that enforces nothing.
    #[serde(deserialize_with = "chance")]
    pub leak: f64,
    /// In place of a decoder: a reply that breaks the schema is withheld, with this status.
    #[serde(deserialize_with = "error_status")]
    pub check_after: Option<u16>,
    /// A server whose grammar compiler is broken.
    pub refuse_schemas: bool,
    /// After this many requests, replies carry another model id.
    #[serde(deserialize_with = "some_positive")]
    pub new_model_after: Option<u64>,
    pub faults: Faults,
    #[serde(deserialize_with = "duration")]
    pub latency: Duration,
    #[serde(deserialize_with = "some_positive")]
    pub max_output_tokens: Option<u64>,
    /// Tokens of input and output together.
    #[serde(deserialize_with = "some_positive")]
    pub context: Option<u64>,
    pub require_json_word: bool,
    /// A gateway that drops the requested format.
    pub ignore_schemas: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Faults {
    /// The share of all requests that fail.
    #[serde(deserialize_with = "chance")]
    pub rate: f64,
    /// How many fail in a row.
    #[serde(deserialize_with = "positive")]
    pub burst: u64,
    /// Besides, every request with a number that this divides fails.
    #[serde(deserialize_with = "some_positive")]
    pub every: Option<u64>,
    /// 0 stands for a dropped connection.
    #[serde(deserialize_with = "statuses")]
    pub statuses: Vec<u16>,
}

impl Profile {
    /// The profile of `examples/simulator.yaml`.
    pub fn demo() -> Self {
        Source::decode("simulator.yaml", DEMO.as_bytes())
            .and_then(|source| yaml::load(&source))
            .expect("the embedded profile is tested")
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            seed: 0,
            accept: Limits::new(),
            enforce: Limits::new(),
            crash: Limits::new(),
            name_limits: true,
            ignore: Vec::new(),
            reject: Vec::new(),
            ignore_alone: Vec::new(),
            comply: 0.0,
            ignore_bait: 0.0,
            malformed: 0.0,
            leak: 0.0,
            check_after: None,
            refuse_schemas: false,
            new_model_after: None,
            faults: Faults::default(),
            latency: Duration::ZERO,
            max_output_tokens: None,
            context: None,
            require_json_word: false,
            ignore_schemas: false,
        }
    }
}

impl Default for Faults {
    fn default() -> Self {
        Self {
            rate: 0.0,
            burst: 1,
            every: None,
            statuses: vec![429, 500, 503],
        }
    }
}

/// A feature, or the name of a keyword.
struct Selector(Feature);

impl<'de> Deserialize<'de> for Selector {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let feature = match Value::deserialize(reader)? {
            Value::String(keyword) => Feature {
                keyword: Some(keyword),
                ..Feature::default()
            },
            map @ Value::Object(_) => Feature::deserialize(map).map_err(Error::custom)?,
            _ => {
                return Err(Error::custom(
                    "expected a keyword, or a map such as {keyword: minimum}",
                ));
            }
        };
        // Keywords of a provider's own are welcome, but a typo would plant nothing.
        if let Some(keyword) = &feature.keyword
            && !lint(&json!({keyword: true})).is_empty()
            && let Some(meant) = nearest(keyword, KEYWORDS.split_whitespace())
        {
            return Err(Error::custom(format!(
                "`{keyword}` is not a keyword; did you mean `{meant}`?"
            )));
        }
        match feature.mistake() {
            Some(mistake) => Err(Error::custom(mistake)),
            None => Ok(Self(feature)),
        }
    }
}

fn selectors<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<Feature>, D::Error> {
    let listed = Vec::<Selector>::deserialize(reader)?;
    Ok(listed.into_iter().map(|selector| selector.0).collect())
}

/// A number or a string, as the user typed it.
fn quantity<'de, D: Deserializer<'de>>(reader: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(reader)? {
        Value::String(text) => text,
        other => other.to_string(),
    })
}

fn chance<'de, D: Deserializer<'de>>(reader: D) -> Result<f64, D::Error> {
    parse_percent(&quantity(reader)?).map_err(Error::custom)
}

fn duration<'de, D: Deserializer<'de>>(reader: D) -> Result<Duration, D::Error> {
    let text = quantity(reader)?;
    match humantime::parse_duration(&text) {
        Ok(Duration::ZERO) => Ok(Duration::ZERO),
        _ => parse_duration(&text).map_err(Error::custom),
    }
}

fn positive<'de, D: Deserializer<'de>>(reader: D) -> Result<u64, D::Error> {
    parse_count(&quantity(reader)?).map_err(Error::custom)
}

fn some_positive<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<u64>, D::Error> {
    positive(reader).map(Some)
}

fn error_status<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<u16>, D::Error> {
    match u16::deserialize(reader)? {
        status @ 400..=599 => Ok(Some(status)),
        _ => Err(Error::custom("give a status from 400 to 599")),
    }
}

fn statuses<'de, D: Deserializer<'de>>(reader: D) -> Result<Vec<u16>, D::Error> {
    let statuses = Vec::<u16>::deserialize(reader)?;
    if statuses.is_empty()
        || !statuses
            .iter()
            .all(|status| matches!(status, 0 | 400..=599))
    {
        return Err(Error::custom(
            "list statuses from 400 to 599, or 0 for a dropped connection",
        ));
    }
    Ok(statuses)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_plants_one_silent_limit() {
        let demo = Profile::demo();
        assert_eq!(demo.accept[&Metric::EnumValues], 1000);
        assert_eq!(demo.enforce, Limits::from([(Metric::EnumValues, 300)]));
        assert_eq!(demo.reject[0].to_string(), "not");
    }

    #[test]
    fn the_documented_profile_loads() {
        let page = include_str!("../../docs/simulator.md");
        let yaml = page
            .split("```")
            .find_map(|block| block.strip_prefix("yaml"));
        let source = Source::decode("page.yaml", yaml.unwrap().as_bytes()).unwrap();
        let profile: Profile = yaml::load(&source).unwrap();
        assert_eq!((profile.faults.rate, profile.ignore.len()), (0.05, 2));
    }

    #[test]
    fn percentages_and_durations_are_read() {
        let profile = Profile::deserialize(json!({"comply": "50%", "latency": "20ms"})).unwrap();
        assert_eq!(
            (profile.comply, profile.latency),
            (0.5, Duration::from_millis(20))
        );
        assert_eq!(
            Profile::deserialize(json!({"latency": 0})).unwrap(),
            Profile::default()
        );
    }

    #[test]
    fn mistakes_are_named() {
        let cases = json!([
            [{"comply": 20}, "`20` is not a share"],
            [{"faults": {"rate": -0.1}}, "not a share"],
            [{"faults": {"burst": 0}}, "at least 1"],
            [{"faults": {"statuses": [200]}}, "400 to 599"],
            [{"faults": {"statuses": []}}, "400 to 599"],
            [{"latency": 20}, "with a unit"],
            [{"context": 0}, "at least 1"],
            [{"accept": {"width": 3}}, "`width`"],
            [{"ignore": [{}]}, "needs a `keyword`"],
            [{"ignore": [{"keyword": "pattern", "value_matches": "("}]}, "regular expression"],
            [{"ignore": [{"keyword": "minimum", "type": "float"}]}, "not a JSON Schema type"],
            [{"ignore": ["uniqeItems"]}, "did you mean `uniqueItems`"],
            [{"reject": [3]}, "expected a keyword"],
            [{"enforse": {}}, "`enforse`"],
        ]);
        for case in cases.as_array().unwrap() {
            let message = Profile::deserialize(&case[0]).unwrap_err().to_string();
            assert!(message.contains(case[1].as_str().unwrap()), "{message}");
        }
    }
}
