//! Finds the parts of a schema that a target rejects, crashes on or ignores.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use super::finding::{GateFinding, Rule};
use super::profile::KnownFeature;
use crate::input::excerpt;
use crate::schema::Feature;
use crate::schema::selector::Selector;
use crate::schema::walk::{Keywords, walk};
use crate::spec::Verdict;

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
            rivals.sort_by_key(|(_, known)| {
                Reverse((known.feature.narrowness(), gravity(known.verdict)))
            });
            // Whatever would be reached only after the last bad verdict cannot change the outcome.
            let last_bad = rivals
                .iter()
                .rposition(|(_, known)| gravity(known.verdict) > 0);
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
                let keyword = rivals[0].1.feature.keyword.as_deref();
                if keyword.is_some_and(|keyword| !keywords.keys().any(|key| key == keyword)) {
                    continue;
                }
                let covering = rivals
                    .iter()
                    .filter(|(matcher, _)| matcher.covers(keywords));
                let deciding = deciding(covering.map(|(_, known)| *known));
                findings.extend(deciding.and_then(|known| finding(known, pointer, keywords)));
            }
        });
        findings
    }
}

/// The first of `covering`, unless that was measured with no sibling and the keyword is ignored
/// beside one that is here.
fn deciding<'a>(mut covering: impl Iterator<Item = &'a KnownFeature>) -> Option<&'a KnownFeature> {
    let first = covering.next()?;
    let is_sound_alone = gravity(first.verdict) == 0 && first.feature.with.is_empty();
    let pair = is_sound_alone.then(|| covering.find(|known| !known.feature.with.is_empty()));
    let ignored = pair
        .flatten()
        .filter(|known| known.verdict == Verdict::Unenforced);
    ignored.or(Some(first))
}

/// Between equally narrow verdicts, the graver wins.
fn gravity(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Enforced | Verdict::Accepted => 0,
        Verdict::Unproven => 1,
        Verdict::Unenforced => 2,
        Verdict::Rejected => 3,
        Verdict::Crashed => 4,
    }
}

fn finding(known: &KnownFeature, pointer: &str, keywords: &Keywords) -> Option<GateFinding> {
    const OWN_DUTY: &str = "check it in your own code after parsing";
    let feature = &known.feature;
    let (rule, fate, advice) = match known.verdict {
        Verdict::Enforced | Verdict::Accepted => return None,
        Verdict::Rejected => (Rule::Rejected, "is rejected", way_around(feature)),
        Verdict::Crashed => (Rule::Crashed, "crashes the server", way_around(feature)),
        Verdict::Unenforced => (Rule::Unenforced, "is accepted and not enforced", OWN_DUTY),
        Verdict::Unproven => (
            Rule::Unenforced,
            "is accepted, and not proven to be enforced",
            OWN_DUTY,
        ),
    };
    Some(GateFinding {
        pointer: pointer.to_owned(),
        keyword: feature.keyword.clone(),
        verdict: Some(known.verdict),
        ..GateFinding::new(
            rule,
            subject(feature),
            format!("{} {fate}", described(feature, keywords)),
            advice,
            &known.basis,
        )
    })
}

/// The constraint as the schema has it, and what about it the verdict turns on.
fn described(feature: &Feature, keywords: &Keywords) -> String {
    let mut text = match (
        feature
            .keyword
            .as_ref()
            .and_then(|keyword| keywords.get_key_value(keyword)),
        feature.shape,
    ) {
        (Some((keyword, Value::Array(_) | Value::Object(_))), _) => format!("`{keyword}`"),
        (Some((keyword, value)), _) => format!("`{keyword}: {}`", excerpt(&value.to_string(), 60)),
        (None, Some(shape)) => shape.in_words().to_owned(),
        (None, None) => "a value".to_owned(),
    };
    if let Some(name) = &feature.of_type {
        text += &format!(" of type {name}");
    }
    if let Some(regex) = &feature.value_matches {
        text += &format!(" (it matches /{}/)", excerpt(regex, 60));
    }
    if !feature.with.is_empty() {
        text += &format!(" beside `{}`", feature.with.join("` and `"));
    }
    if feature.at.is_some() {
        text += " at the root";
    }
    text
}

fn way_around(feature: &Feature) -> &'static str {
    match feature.shape {
        Some(shape) => shape.way_around(),
        None if feature.at.is_some() => "put it under a property of a root object",
        None => "rewrite or remove it, and check in your own code what it stood for",
    }
}
