//! Whole runs on endpoints that misbehave in several ways at once, chosen at random.

use std::collections::BTreeMap;

use fastrand::Rng;
use schemaprobe_core::profile::Verdict;

use super::*;
use crate::provider::ApiKey;

const FEATURES: &str = "type-string type-integer type-number type-boolean type-null type-array \
    integer-minimum integer-maximum integer-exclusive-minimum integer-exclusive-maximum \
    integer-multiple-of number-minimum number-maximum number-exclusive-minimum \
    number-exclusive-maximum number-multiple-of min-length max-length pattern pattern-alternation \
    format-date format-time format-email format-uuid const min-items min-items-one max-items \
    unique-items required min-length-beside-pattern pattern-beside-min-length";
const IGNORABLE: &str = "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength \
    maxLength pattern format const minItems maxItems uniqueItems required";
/// The key of some targets, and part of every valid reply to the enum sweep.
const WORD: &str = "anything";

/// What is planted in one run.
struct Truth {
    profile: Value,
    ignored: Vec<&'static str>,
    drops_pattern: bool,
    /// A leak, or no decoder.
    enforces_nothing: bool,
    has_key: bool,
}

impl Truth {
    fn draw(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let ignored = Vec::from_iter(IGNORABLE.split_whitespace().filter(|_| rng.f64() < 0.3));
        let mut profile = json!({"seed": seed, "ignore": ignored, "name_limits": rng.bool()});
        for (kind, metric) in [("enforce", "enum_values"), ("accept", "properties")] {
            profile[kind] = json!({metric: rng.u64(4..80)});
        }
        let status = rng.choice([400, 422, 500]);
        let dropped = json!([{"keyword": "pattern", "with": "minLength"}]);
        for (chance, key, value) in [
            (0.3, "ignore_bait", json!(0.5)),
            (0.05, "ignore_bait", json!(1)),
            (0.3, "malformed", json!(0.05)),
            (0.15, "leak", json!(0.1)),
            (0.2, "faults", json!({"every": 2, "statuses": [502]})),
            (0.2, "check_after", json!(status)),
            (0.05, "refuse_schemas", json!(true)),
            (0.1, "new_model_after", json!(rng.u64(1..300))),
            (0.3, "ignore_alone", dropped),
        ] {
            if rng.f64() < chance {
                profile[key] = value;
            }
        }
        if rng.f64() < 0.2 {
            profile["accept"]["request_bytes"] = rng.u64(900..2500).into();
        }
        Self {
            ignored,
            drops_pattern: !profile["ignore_alone"].is_null(),
            enforces_nothing: !profile["leak"].is_null() || profile["ignore_bait"] == 1,
            has_key: rng.f64() < 0.3,
            profile,
        }
    }

    fn enforces(&self, feature: &schemaprobe_core::schema::Feature) -> bool {
        let keyword = feature.keyword.as_deref().unwrap();
        let is_dropped =
            self.drops_pattern && keyword == "pattern" && feature.with == ["minLength"];
        !(self.enforces_nothing || is_dropped || self.ignored.contains(&keyword))
    }

    fn limit(&self, metric: &str, stop: Stop) -> Option<u64> {
        match stop {
            Stop::Rejected => self.profile["accept"][metric].as_u64(),
            Stop::Unenforced if !self.enforces_nothing => self.profile["enforce"][metric].as_u64(),
            _ => None,
        }
    }
}

/// For each kind of claim, how many were made and how many were false.
type Claims = BTreeMap<String, (u64, u64)>;

async fn run_once(seed: u64, features: &Spec, claims: &mut Claims) {
    let truth = Truth::draw(seed);
    let log = Log::default();
    let mut target = log.simulated("a", &truth.profile.to_string());
    target.key = truth.has_key.then(|| ApiKey::new(WORD.into()).unwrap());
    let sweeps = ENUM.replace("names('v'", &format!("names('{WORD}'")) + WIDTH;
    let mut plan = plan(&sweeps, [target]);
    plan.specs.push(features.clone());
    plan.seed = seed;
    let mut record = execute(&plan).await;
    let mut file = Boundaries::default();
    record.conclude(&mut file, Default::default());

    let mut claim = |kind: &str, is_true: bool| {
        let (all, false_ones) = claims.entry(kind.to_owned()).or_default();
        (*all, *false_ones) = (*all + 1, *false_ones + u64::from(!is_true));
        if !is_true {
            eprintln!("a false {kind} on {}", truth.profile);
        }
    };
    for entry in &file.capabilities {
        let (verdict, is_enforced) = (entry.found.verdict, truth.enforces(&entry.found.feature));
        let is_true = match verdict {
            Verdict::Enforced => is_enforced,
            Verdict::Unenforced => !is_enforced,
            other => other == Verdict::Unproven,
        };
        claim(&verdict.to_string(), is_true);
        if entry.found.checked.is_some() {
            claim("checked after", !truth.profile["check_after"].is_null());
        }
    }
    for axis in file.boundaries.iter().map(|entry| &entry.found) {
        let (accepted, honoured) = (axis.accepted, axis.honoured);
        let mut edges = vec![
            (accepted.up_to, accepted.stopped_by),
            (honoured.up_to, honoured.stopped_by),
        ];
        edges.dedup();
        for (up_to, stop) in edges.into_iter().filter(|(_, stop)| stop.is_exact()) {
            claim(
                "exact limit",
                truth.limit(&axis.metric, stop) == Some(up_to),
            );
        }
    }
    if statuses(&record, 0).contains(&"contradiction".to_owned()) {
        claim("contradiction", !truth.profile["leak"].is_null());
    }
    let models = file.capabilities.iter().map(|entry| &entry.model);
    claim(
        "run with one model",
        models.collect::<std::collections::HashSet<_>>().len() <= 1,
    );
}

async fn mix(seeds: std::ops::Range<u64>) {
    let text = include_str!("../../../specs/keywords.yaml");
    let mut features = spec::load(&yaml(text), &|_| unreachable!()).unwrap();
    (features.cases).retain(|case| FEATURES.split_whitespace().any(|name| name == case.probe));
    assert_eq!(features.cases.len(), 32);

    let (mut claims, runs) = (Claims::new(), seeds.end - seeds.start);
    for seed in seeds {
        run_once(seed, &features, &mut claims).await;
    }
    for (kind, (all, false_ones)) in &claims {
        println!("{kind:<20} {false_ones} false of {all}");
    }
    let ((enforced, false_enforced), (exact, false_exact)) =
        (claims["enforced"], claims["exact limit"]);
    assert!(
        enforced > 10 * runs && exact > runs / 2,
        "too few claims to judge by"
    );
    assert!(false_enforced * 1000 <= enforced && false_exact * 100 <= exact);
    for kind in ["rejected", "crashed", "run with one model"] {
        assert_eq!(claims.get(kind).map_or(0, |(_, wrong)| *wrong), 0, "{kind}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_few_mixed_endpoints_give_nothing_false() {
    mix(0..10).await;
}

#[tokio::test(start_paused = true)]
#[ignore = "takes minutes"]
async fn a_thousand_mixed_endpoints_give_next_to_nothing_false() {
    mix(3000..4000).await;
}
