//! What stands around a subschema and limits how it may be rewritten.

use std::rc::Rc;

use serde_json::Value;

use crate::schema::graph::{Graph, ROOT};
use crate::schema::instance::Builder;
use crate::schema::keyword::{COMBINING, CONDITIONAL, UNEVALUATED, WATCHING, constrains};
use crate::schema::overlap::are_exclusive;
use crate::schema::refs::Refs;
use crate::schema::walk::{self, Keywords, Slot};

/// A keyword that must go before something under it can change, and the pointer of its holder.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub pointer: Rc<str>,
    pub keyword: Rc<str>,
}

/// Each is the outermost of its kind, on any way from the root.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// Under it, as under `not`, a looser subschema may allow fewer values.
    pub inverted: Option<Obstacle>,
    /// Under it, a subschema tells only part of what a value holds.
    pub conditional: Option<Obstacle>,
    /// Another subschema may declare other properties of the same value.
    pub shared: Option<Obstacle>,
    pub watched: Option<Obstacle>,
    /// A looser branch may overlap with another, which rules out both.
    pub one_of: Option<Obstacle>,
    /// A narrower branch may let in a value that was ruled out for fitting two.
    pub overlapping: Option<Obstacle>,
}

impl Context {
    /// Gives whether that added anything.
    fn join(&mut self, other: &Self) -> bool {
        let pairs = [
            (&mut self.inverted, &other.inverted),
            (&mut self.conditional, &other.conditional),
            (&mut self.shared, &other.shared),
            (&mut self.watched, &other.watched),
            (&mut self.one_of, &other.one_of),
            (&mut self.overlapping, &other.overlapping),
        ];
        let new = pairs
            .into_iter()
            .filter(|(own, other)| own.is_none() && other.is_some());
        new.map(|(own, other)| own.clone_from(other)).count() > 0
    }
}

/// The keyword that joins two descriptions of one value, if this subschema has two.
pub fn joining(keywords: &Keywords) -> Option<&'static str> {
    let joins = COMBINING
        .into_iter()
        .find(|name| keywords.contains_key(*name))?;
    let count = keywords.keys().filter(|key| constrains(key)).count();
    (count > 1 || walk::members(keywords, "allOf").len() > 1).then_some(joins)
}

/// Whether no value can fit two branches of its `oneOf`.
pub fn has_exclusive_branches<'a>(keywords: &'a Keywords, refs: &Refs<'a>) -> bool {
    are_exclusive(
        walk::members(keywords, "oneOf"),
        refs,
        walk::types(keywords).eq(["object"]),
    )
}

/// The context of each subschema that the root leads to. Its own keywords count.
pub fn contexts(graph: &Graph, builder: &Builder) -> Vec<Option<Context>> {
    let mut all = vec![None; graph.ids().len()];
    let mut pending = std::collections::VecDeque::from([(ROOT, Context::default())]);
    while let Some((id, mut context)) = pending.pop_front() {
        let keywords = graph[id].keywords();
        let obstacle = |keyword: &str| Obstacle {
            pointer: graph.pointer(id).into(),
            keyword: keyword.into(),
        };
        let present = |names: &[&'static str]| {
            names
                .iter()
                .copied()
                .find(|name| keywords.contains_key(*name))
        };
        context.shared = context.shared.or_else(|| joining(keywords).map(obstacle));
        context.watched = context.watched.or_else(|| present(&WATCHING).map(obstacle));
        let is_new = all[id].is_none();
        let known = all[id].get_or_insert_with(Context::default);
        if !(known.join(&context) || is_new) {
            continue;
        }

        let is_overlapping = !has_exclusive_branches(keywords, &graph.refs);
        let inside = |keyword: &str, slot: Slot| {
            let mut inner = context.clone();
            let unevaluated = present(&UNEVALUATED);
            let (place, cause) = match keyword {
                "not" | "if" | "contains" => (&mut inner.inverted, Some(keyword)),
                _ if unevaluated.is_some()
                    && (COMBINING.contains(&keyword) || CONDITIONAL.contains(&keyword)) =>
                {
                    (&mut inner.inverted, unevaluated)
                }
                _ if CONDITIONAL.contains(&keyword) => (&mut inner.conditional, Some(keyword)),
                "oneOf" => {
                    inner.overlapping = (inner.overlapping.take())
                        .or_else(|| is_overlapping.then(|| obstacle(keyword)));
                    (&mut inner.one_of, Some(keyword))
                }
                _ => {
                    let is_patterned = is_under_a_pattern(keywords, keyword, slot, builder);
                    (
                        &mut inner.watched,
                        is_patterned.then_some("patternProperties"),
                    )
                }
            };
            *place = place.take().or_else(|| cause.map(obstacle));
            inner
        };
        for &next in graph.children(id) {
            let child = graph[next].child;
            pending.extend(
                (!child.is_definition()).then(|| (next, inside(child.keyword, child.slot))),
            );
        }
        pending.extend(
            graph[id]
                .target
                .map(|target| (target, inside("$ref", Slot::Only))),
        );
    }
    all
}

/// Whether it takes a regular expression to tell what applies to these entries, which a map lacks.
fn is_under_a_pattern(holder: &Keywords, keyword: &str, slot: Slot, builder: &Builder) -> bool {
    match (keyword, slot) {
        ("properties", Slot::Name(name)) => rule_by_pattern(holder, name, builder).is_some(),
        ("patternProperties" | "additionalProperties", _) => patterns(holder).next().is_some(),
        _ => false,
    }
}

fn patterns(keywords: &Keywords) -> impl Iterator<Item = (&String, &Value)> {
    let named = keywords.get("patternProperties").and_then(Value::as_object);
    named.into_iter().flatten()
}

/// The first subschema under `patternProperties` whose pattern matches `name`.
pub fn rule_by_pattern<'a>(
    keywords: &'a Keywords,
    name: &str,
    builder: &Builder,
) -> Option<&'a Value> {
    let matches = |pattern| builder.allows(&serde_json::json!({"pattern": pattern}), &name.into());
    patterns(keywords).find_map(|(pattern, rule)| matches(pattern).then_some(rule))
}
