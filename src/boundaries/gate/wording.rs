//! Turns a verdict on a feature into a finding on one subschema.

use std::borrow::Cow;

use serde_json::Value;

use super::finding::{GateFinding, Level, Rule};
use super::profile::KnownFeature;
use crate::input::{excerpt, some_values};
use crate::schema::Feature;
use crate::schema::feature::Trait;
use crate::schema::walk::{Keywords, is_object, unknown_keyword};
use crate::spec::{Effect, Verdict};

pub fn finding(known: &KnownFeature, pointer: &str, keywords: &Keywords) -> Option<GateFinding> {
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
        level: if known.effect.is_some_and(Effect::is_wide) {
            Level::Error
        } else {
            found.level
        },
        predicts_failure: found.predicts_failure || known.effect == Some(Effect::WholeSchema),
        // A server that is held to a memory cap drops the grammar where another dies.
        kills_the_server: known.is_destructive
            && (known.verdict == Verdict::Crashed || known.effect == Some(Effect::WholeSchema)),
        effect: known.effect,
        example: known.example.clone(),
        ..found
    })
}

pub fn unreachable(known: &KnownFeature, pointer: &str, keywords: &Keywords) -> GateFinding {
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
        keyword: match known.feature.shape {
            Some(Trait::UnknownKeyword) => unknown_keyword(keywords).cloned(),
            _ => known.feature.keyword.clone(),
        },
        verdict: Some(known.verdict),
        is_about_root: known.feature.at.is_some(),
        title: known.about.title.clone(),
        advice: known.about.advice.clone().map_or(advice.into(), Cow::Owned),
        ..GateFinding::new(
            rule,
            known.feature.subject().to_owned(),
            message,
            advice,
            &known.basis,
        )
    }
}

/// The constraint as the schema has it, and what about it the verdict turns on.
fn described(known: &KnownFeature, keywords: &Keywords) -> String {
    let feature = &known.feature;
    let title = known.about.title.as_deref().map(within_a_sentence);
    let is_intricate = feature.shape.is_some()
        || feature.inner.is_some()
        || !feature.without.is_empty()
        || feature.keyword.is_none();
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
    if let Some(bound) = &feature.value_below {
        text += &format!(" (under {bound})");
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

pub fn within_a_sentence(title: &str) -> String {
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
