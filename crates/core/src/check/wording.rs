//! Turns a verdict on a feature into a finding on one subschema.

use std::borrow::Cow;

use serde_json::Value;

use super::finding::{GateFinding, Level, Rule};
use crate::profile::topic::with_conditions;
use crate::profile::{KnownFeature, Standing};
use crate::schema::Feature;
use crate::schema::feature::Trait;
use crate::schema::walk::{self, Keywords};
use crate::source::{excerpt, some_names, some_values};

pub fn finding(known: &KnownFeature, pointer: &str, keywords: &Keywords) -> Option<GateFinding> {
    let standing = Standing::of(known.verdict, known.effect);
    let rule = match standing {
        Standing::Enforced | Standing::Accepted => return None,
        Standing::Rejected => Rule::Rejected,
        Standing::Crashed => Rule::Crashed,
        _ => Rule::Unenforced,
    };
    let mut found = placed(known, rule, standing, pointer, keywords);
    if let (Standing::Partial, Some(example)) = (standing, &known.example) {
        let example = shown(std::slice::from_ref(example), keywords);
        found.message += &format!(": in a test, {example} got through");
    }
    let drops_the_grammar = standing == Standing::WholeSchema;
    Some(GateFinding {
        level: if standing.is_fatal() {
            Level::Error
        } else {
            found.level
        },
        predicts_failure: found.predicts_failure || drops_the_grammar,
        // A server that is held to a memory cap drops the grammar where another dies.
        kills_the_server: known.is_destructive
            && (standing == Standing::Crashed || drops_the_grammar),
        effect: known.effect,
        example: known.example.clone(),
        ..found
    })
}

pub fn unreachable(known: &KnownFeature, pointer: &str, keywords: &Keywords) -> GateFinding {
    let mut found = placed(
        known,
        Rule::Unreachable,
        Standing::Blocks,
        pointer,
        keywords,
    );
    let blocked = shown(&known.blocks, keywords);
    found.message += &format!(": in a test, {blocked} could not be produced");
    found.example = known.blocks.first().cloned();
    found
}

/// A probe wraps the value under test in an object, whose key would mean nothing to the reader.
fn shown(replies: &[Value], keywords: &Keywords) -> String {
    let unwrapped = |reply: &Value| match reply.as_object() {
        Some(entries) if entries.len() == 1 && !walk::is_object(keywords) => {
            entries.values().next().cloned()
        }
        _ => Some(reply.clone()),
    };
    some_values(&Vec::from_iter(replies.iter().filter_map(unwrapped)))
}

fn placed(
    known: &KnownFeature,
    rule: Rule,
    standing: Standing,
    pointer: &str,
    keywords: &Keywords,
) -> GateFinding {
    let feature = &known.feature;
    let names: Vec<&str> = match feature.shape {
        Some(Trait::OptionalProperty) => Vec::from_iter(
            walk::optional_properties(keywords)
                .into_iter()
                .map(|name| &**name),
        ),
        Some(Trait::UndeclaredRequired) => walk::undeclared_required(keywords),
        Some(Trait::UnknownKeyword) => {
            Vec::from_iter(walk::unknown_keyword(keywords).map(|name| &**name))
        }
        _ => Vec::new(),
    };
    let own = (feature.keyword.as_ref()).and_then(|keyword| keywords.get_key_value(keyword));
    let detail = match own {
        _ if !names.is_empty() => Some(some_names(&names)),
        None | Some((_, Value::Array(_) | Value::Object(_))) => None,
        Some((keyword, value)) => Some(format!("`{keyword}: {}`", excerpt(&value.to_string(), 60))),
    };
    let subject = match &detail {
        None => known.topic.to_string(),
        Some(names) if own.is_none() => format!("{} ({names})", known.topic),
        Some(_) if is_intricate(feature) => known.topic.to_string(),
        Some(own) if feature.value_matches.is_some() => format!("{own} ({})", known.topic),
        Some(own) => with_conditions(own.clone(), feature),
    };
    let advice = match standing {
        Standing::Blocks => {
            "if you need such values, remove the constraint and check it in your own code"
        }
        _ if standing.is_fatal() => way_around(feature),
        _ => "check it in your own code after parsing",
    };
    let first_name = |shape| {
        let first = names.first().filter(|_| feature.shape == Some(shape));
        first.map(|name| (*name).to_owned())
    };
    GateFinding {
        pointer: pointer.to_owned(),
        keyword: first_name(Trait::UnknownKeyword).or_else(|| feature.keyword.clone()),
        property: first_name(Trait::OptionalProperty),
        kind: Some((known.topic.clone(), standing)),
        detail,
        verdict: Some(known.verdict),
        is_about_root: feature.at.is_some(),
        title: known.about.title.clone(),
        advice: known.about.advice.clone().map_or(advice.into(), Cow::Owned),
        ..GateFinding::new(
            rule,
            feature.subject().to_owned(),
            format!("{subject} {}", standing.predicate()),
            advice,
            &known.basis,
        )
    }
}

/// Whether a keyword and its value would not say what the verdict turns on.
fn is_intricate(feature: &Feature) -> bool {
    feature.shape.is_some() || feature.inner.is_some() || !feature.without.is_empty()
}

fn way_around(feature: &Feature) -> &'static str {
    match feature.shape {
        Some(shape) => shape.way_around(),
        None if feature.at.is_some() => "put it under a property of a root object",
        None => "rewrite or remove it, and check in your own code what it stood for",
    }
}
