//! Finds the parts of a schema that a target rejects, crashes on, ignores or cannot fill.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use super::finding::{GateFinding, Level, Rule};
use super::profile::KnownFeature;
use crate::input::{excerpt, some_values};
use crate::schema::Feature;
use crate::schema::selector::Selector;
use crate::schema::walk::{Keywords, is_object, walk};
use crate::spec::{Effect, Verdict};

/// The verdicts on each subject that can give a finding, the one that speaks first coming first.
pub struct Features<'a> {
    by_subject: Vec<Vec<(Selector<'a>, &'a KnownFeature)>>,
}

pub fn subject(feature: &Feature) -> String {
    let shape = feature.shape.map(|shape| shape.to_string());
    feature.keyword.clone().or(shape).unwrap_or("type".into())
}

impl<'a> Features<'a> {
    pub fn new(features: &'a [KnownFeature]) -> Self {
        let mut by_subject: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for known in features {
            by_subject
                .entry(subject(&known.feature))
                .or_default()
                .push((Selector::new(&known.feature), known));
        }
        let mut by_subject: Vec<_> = by_subject.into_values().collect();
        for rivals in &mut by_subject {
            rivals.sort_by_key(|(_, known)| Reverse((known.feature.narrowness(), gravity(known))));
            // Whatever would be reached only after the last bad verdict cannot change the outcome.
            let last_bad = rivals.iter().rposition(|(_, known)| gravity(known) > 0);
            rivals.truncate(last_bad.map_or(0, |last| last + 1));
        }
        by_subject.retain(|rivals| !rivals.is_empty());
        Self { by_subject }
    }

    pub fn check(&self, root: &Value) -> Vec<GateFinding> {
        let matchers: Vec<Vec<_>> = (self.by_subject.iter())
            .map(|rivals| {
                rivals
                    .iter()
                    .map(|(selector, known)| (selector.matcher(root), *known))
                    .collect()
            })
            .collect();
        let mut findings = Vec::new();
        walk(root, &mut |pointer, keywords| {
            for rivals in &matchers {
                // A selector by `type` alone also covers a subschema that only implies it.
                let keyword = rivals[0]
                    .1
                    .feature
                    .keyword
                    .as_deref()
                    .filter(|keyword| *keyword != "type");
                if keyword.is_some_and(|keyword| !keywords.keys().any(|key| key == keyword)) {
                    continue;
                }
                let covering = rivals
                    .iter()
                    .filter(|(matcher, _)| matcher.covers(keywords));
                let covering = Vec::from_iter(covering.map(|(_, known)| *known));
                let Some(deciding) = deciding(covering.iter().copied()) else {
                    continue;
                };
                findings.extend(finding(deciding, pointer, keywords));
                let is_as_narrow = |known: &&&KnownFeature| {
                    known.feature.narrowness() == deciding.feature.narrowness()
                };
                let blocking = covering
                    .iter()
                    .filter(is_as_narrow)
                    .find(|known| !known.blocks.is_empty());
                findings.extend(
                    blocking
                        .filter(|_| gravity(deciding) < WIDE)
                        .map(|known| unreachable(known, pointer, keywords)),
                );
            }
        });
        findings
    }
}

/// The first of `covering`, unless that was measured with no sibling and the keyword is ignored
/// beside one that is here.
fn deciding<'a>(mut covering: impl Iterator<Item = &'a KnownFeature>) -> Option<&'a KnownFeature> {
    let first = covering.next()?;
    let is_sound_alone = matches!(first.verdict, Verdict::Enforced | Verdict::Accepted)
        && first.feature.with.is_empty();
    let pair = is_sound_alone.then(|| covering.find(|known| !known.feature.with.is_empty()));
    let ignored = pair
        .flatten()
        .filter(|known| known.verdict == Verdict::Unenforced);
    ignored.or(Some(first))
}

/// From here on the schema does not work at all.
const WIDE: u8 = 4;

/// Between equally narrow verdicts, the worse wins.
fn gravity(known: &KnownFeature) -> u8 {
    match known.verdict {
        Verdict::Enforced | Verdict::Accepted => u8::from(!known.blocks.is_empty()),
        Verdict::Unproven => 2,
        Verdict::Unenforced if known.effect.is_some_and(Effect::is_wide) => WIDE,
        Verdict::Unenforced => 3,
        Verdict::Rejected => 5,
        Verdict::Crashed => 6,
    }
}

fn finding(known: &KnownFeature, pointer: &str, keywords: &Keywords) -> Option<GateFinding> {
    const OWN_DUTY: &str = "check it in your own code after parsing";
    let way_around = way_around(&known.feature);
    let (rule, fate, advice) = match (known.verdict, known.effect) {
        (Verdict::Enforced | Verdict::Accepted, _) => return None,
        (Verdict::Rejected, _) => (Rule::Rejected, "is rejected", way_around),
        (Verdict::Crashed, _) => (Rule::Crashed, "crashes the server", way_around),
        (_, Some(effect)) if effect.is_wide() => (Rule::Unenforced, effect.in_words(), way_around),
        (_, Some(effect)) => (Rule::Unenforced, effect.in_words(), OWN_DUTY),
        (Verdict::Unenforced, _) => (Rule::Unenforced, "is accepted and not enforced", OWN_DUTY),
        (Verdict::Unproven, _) => (
            Rule::Unenforced,
            "is accepted, and not proven to be enforced",
            OWN_DUTY,
        ),
    };
    let fate = match (known.effect, &known.example) {
        (Some(Effect::Partial), Some(example)) => {
            format!(
                "{fate}: in a test, {} got through",
                shown(std::slice::from_ref(example), keywords)
            )
        }
        _ => fate.to_owned(),
    };
    let found = placed(known, rule, &fate, advice, pointer, keywords);
    Some(GateFinding {
        level: if gravity(known) >= WIDE {
            Level::Error
        } else {
            found.level
        },
        effect: known.effect,
        example: known.example.clone(),
        ..found
    })
}

fn unreachable(known: &KnownFeature, pointer: &str, keywords: &Keywords) -> GateFinding {
    let fate = format!(
        "keeps out valid values: in a test, {} could not be produced",
        shown(&known.blocks, keywords)
    );
    let advice = "if you need such values, remove the constraint and check it in your own code";
    GateFinding {
        example: known.blocks.first().cloned(),
        ..placed(known, Rule::Unreachable, &fate, advice, pointer, keywords)
    }
}

/// A probe wraps the value under test in an object, whose key would mean nothing to the reader.
fn shown(replies: &[Value], keywords: &Keywords) -> String {
    let unwrapped = |reply: &Value| match reply.as_object() {
        Some(entries) if entries.len() == 1 && !is_object(keywords) => {
            entries.values().next().cloned()
        }
        _ => Some(reply.clone()),
    };
    some_values(&Vec::from_iter(replies.iter().filter_map(unwrapped)))
}

/// `advice` is for a probe that gave none.
fn placed(
    known: &KnownFeature,
    rule: Rule,
    fate: &str,
    advice: &'static str,
    pointer: &str,
    keywords: &Keywords,
) -> GateFinding {
    let message = format!("{} {fate}", described(known, keywords));
    GateFinding {
        pointer: pointer.to_owned(),
        keyword: known.feature.keyword.clone(),
        verdict: Some(known.verdict),
        title: known.about.title.clone(),
        advice: known.about.advice.clone().map_or(advice.into(), Cow::Owned),
        ..GateFinding::new(rule, subject(&known.feature), message, advice, &known.basis)
    }
}

/// The constraint as the schema has it, and what about it the verdict turns on.
fn described(known: &KnownFeature, keywords: &Keywords) -> String {
    let feature = &known.feature;
    let title = known.about.title.as_deref().map(within_a_sentence);
    let is_intricate =
        feature.shape.is_some() || feature.inner.is_some() || !feature.without.is_empty();
    if let Some(title) = title.clone().filter(|_| is_intricate) {
        return title;
    }
    let own = (feature.keyword.as_ref()).and_then(|keyword| keywords.get_key_value(keyword));
    let mut text = match (own, feature.shape) {
        (Some((keyword, Value::Array(_) | Value::Object(_))), None) => format!("`{keyword}`"),
        (Some((keyword, value)), None) => {
            format!("`{keyword}: {}`", excerpt(&value.to_string(), 60))
        }
        (_, Some(shape)) => shape.in_words().to_owned(),
        (None, None) => "a value".to_owned(),
    };
    if let Some(name) = &feature.of_type {
        text += &format!(" of type {name}");
    }
    match (title, &feature.value_matches, &feature.inner) {
        (_, None, None) => {}
        (Some(title), ..) => text += &format!(" ({title})"),
        (_, Some(regex), _) => text += &format!(" (it matches /{}/)", excerpt(regex, 60)),
        (.., Some(inner)) => text += &format!(" (it holds a subschema {inner})"),
    }
    if let Some(bound) = &feature.value_above {
        text += &format!(" (over {bound})");
    }
    if !feature.with.is_empty() {
        text += &format!(" beside `{}`", feature.with.join("` and `"));
    }
    if !feature.without.is_empty() {
        text += &format!(" with no `{}`", feature.without.join("` or `"));
    }
    if feature.at.is_some() {
        text += " at the root";
    }
    text
}

fn within_a_sentence(title: &str) -> String {
    let title = excerpt(title.trim_end_matches('.'), 120);
    match title.split_once(' ') {
        Some((article @ ("A" | "An" | "The"), rest)) => {
            format!("{} {rest}", article.to_lowercase())
        }
        _ => title,
    }
}

fn way_around(feature: &Feature) -> &'static str {
    match feature.shape {
        Some(shape) => shape.way_around(),
        None if feature.at.is_some() => "put it under a property of a root object",
        None => "rewrite or remove it, and check in your own code what it stood for",
    }
}
