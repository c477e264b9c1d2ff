//! Chooses among branches, types and enum members, and backtracks when a choice leads nowhere.

use std::collections::HashSet;

use fastrand::Rng;
use serde_json::Value;

use super::evaluator::{Evaluator, has_type, identity, same};
use super::merged::{Choice, Condition, MergedConstraints};
use super::{numbers, strings};
use crate::schema::walk;

/// Alternatives that are compared for nearness to the wish.
const MOST_COMPARED: usize = 8;
/// From this depth on, branches that end the value are preferred.
const SHALLOW: usize = 4;

pub struct Search<'a, 'r> {
    pub evaluator: &'r Evaluator<'a>,
    pub rng: &'r mut Rng,
    /// The subschemas of each value being made up. Meeting them again is endless recursion.
    inventing: HashSet<Vec<*const Value>>,
    /// Whether to add optional parts at random, to tell one unique item from another.
    pub varies: bool,
    /// Whether to make up as little as possible: empty lists, and branches that end the value.
    pub is_sparing: bool,
}

impl<'a, 'r> Search<'a, 'r> {
    pub fn new(evaluator: &'r Evaluator<'a>, rng: &'r mut Rng, is_sparing: bool) -> Self {
        Self {
            evaluator,
            rng,
            inventing: HashSet::new(),
            varies: false,
            is_sparing,
        }
    }

    /// A value that all of `schemas` allow, and whose identity is not `taken`.
    pub fn fit(
        &mut self,
        schemas: &[&Value],
        wish: Option<&Value>,
        taken: Option<&HashSet<String>>,
    ) -> Option<Value> {
        let evaluator = self.evaluator;
        // Asking this of a container at every level would take quadratic time.
        if let Some(wish) = wish.filter(|wish| !wish.is_object() && !wish.is_array())
            && is_free(taken, wish)
            && schemas.iter().all(|schema| evaluator.allows(schema, wish))
        {
            return Some(wish.clone());
        }
        let mut merged = MergedConstraints {
            taken,
            ..MergedConstraints::default()
        };
        for schema in schemas {
            merged.add(evaluator, schema)?;
        }
        if wish.is_some() {
            return self.solve(merged, wish);
        }
        let place: Vec<_> = schemas.iter().copied().map(std::ptr::from_ref).collect();
        if !self.inventing.insert(place.clone()) {
            return None;
        }
        let found = self.solve(merged, None);
        self.inventing.remove(&place);
        found
    }

    fn solve(&mut self, mut merged: MergedConstraints, wish: Option<&Value>) -> Option<Value> {
        let evaluator = self.evaluator;
        evaluator.deeper(|| {
            if let Some(choice) = merged.choices.pop() {
                return self.choose(&merged, choice, wish);
            }
            let draft = self.draft(&merged, wish)?;
            let is_broken = |condition: &Condition| !condition.holds(evaluator, &draft);
            let Some(broken) = merged.conditions.iter().position(is_broken) else {
                return (!merged.settled.iter().any(is_broken)).then_some(draft);
            };
            let condition = merged.conditions.remove(broken);
            merged.settled.push(condition);
            self.nearest(&condition.ways(evaluator), wish, |search, way| {
                let mut merged = merged.clone();
                merged.add(evaluator, way)?;
                search.solve(merged, wish)
            })
        })
    }

    fn choose(
        &mut self,
        merged: &MergedConstraints,
        choice: Choice,
        wish: Option<&Value>,
    ) -> Option<Value> {
        let evaluator = self.evaluator;
        let mut branches: Vec<_> = choice.branches.iter().collect();
        self.rng.shuffle(&mut branches);
        let (mut likely, others): (Vec<_>, Vec<_>) =
            branches.into_iter().partition(|branch| match wish {
                Some(wish) => may_have_type_of(branch, wish),
                None => is_leaf(branch) || !self.is_sparing && self.inventing.len() < SHALLOW,
            });
        if let Some(wish) = wish.filter(|_| likely.len() > MOST_COMPARED) {
            likely.sort_by_cached_key(|branch| !evaluator.allows(branch, wish));
        }
        let take = |search: &mut Self, branch: &&Value| {
            let mut merged = merged.clone();
            merged.add(evaluator, branch)?;
            if choice.is_exclusive {
                let rivals = choice.branches.iter();
                let rivals = rivals.filter(|rival| !std::ptr::eq(*rival, *branch));
                merged.conditions.extend(rivals.map(Condition::Not));
            }
            search.solve(merged, wish)
        };
        // A branch that is demanded anyway is met, and a second one would only add to it.
        let mut all = choice.branches.iter();
        if let Some(met) = all.find(|branch| merged.includes(evaluator, branch)) {
            return take(self, &met);
        }
        self.nearest(&likely, wish, take)
            .or_else(|| self.nearest(&others, None, take))
    }

    /// Of the values that the first few workable `ways` lead to, the one most like the wish.
    fn nearest<W>(
        &mut self,
        ways: &[W],
        wish: Option<&Value>,
        follow: impl Fn(&mut Self, &W) -> Option<Value>,
    ) -> Option<Value> {
        let evaluator = self.evaluator;
        let mut found = ways.iter().filter_map(|way| follow(self, way));
        let mut best = found.next()?;
        let Some(wish) = wish.filter(|_| ways.len() > 1) else {
            return Some(best);
        };
        for _ in 1..MOST_COMPARED {
            if !evaluator.fuel.is_fresh() || same(&best, wish) {
                break;
            }
            let Some(rival) = found.next() else { break };
            if same(&rival, wish) || likeness(&rival, wish) > likeness(&best, wish) {
                best = rival;
            }
        }
        Some(best)
    }

    /// A value that meets every plain keyword, and the conditions too if that comes easily.
    fn draft(&mut self, merged: &MergedConstraints, wish: Option<&Value>) -> Option<Value> {
        let evaluator = self.evaluator;
        let only = merged.rules("const").next().map(std::slice::from_ref);
        let listed = || Some(merged.rules("enum").find_map(Value::as_array)?.as_slice());
        if let Some(members) = only.or_else(listed) {
            let (before, after) = members.split_at(self.rng.usize(..members.len().max(1)));
            let members = after.iter().chain(before);
            return pick(evaluator, merged, wish.into_iter().chain(members).cloned());
        }
        merged.types(wish).into_iter().find_map(|name| {
            let wish = wish.filter(|wish| has_type(wish, name) || wish.is_number());
            let is_new = |built: &Value| is_free(merged.taken, built);
            let rng = &mut *self.rng;
            let candidates: Box<dyn Iterator<Item = Value>> = match name {
                "object" => return self.object(merged, wish).filter(is_new),
                "array" => return self.array(merged, wish).filter(is_new),
                "string" => Box::new(strings::candidates(evaluator, merged, wish, rng)?),
                "boolean" => {
                    let first = rng.bool();
                    Box::new([first, !first].into_iter().map(Value::Bool))
                }
                "null" => Box::new([Value::Null].into_iter()),
                _ => Box::new(numbers::candidates(merged, name == "integer", wish, rng)),
            };
            pick(
                evaluator,
                merged,
                wish.cloned().into_iter().chain(candidates),
            )
        })
    }
}

/// The first candidate that meets all demands, or else the first that meets the plain ones.
fn pick(
    evaluator: &Evaluator,
    merged: &MergedConstraints,
    candidates: impl Iterator<Item = Value>,
) -> Option<Value> {
    let mut fallback = None;
    for candidate in candidates {
        evaluator.spend(1)?;
        let allows = |keywords: &&walk::Keywords| evaluator.plainly_allows(keywords, &candidate);
        if !is_free(merged.taken, &candidate) || !merged.all.iter().all(allows) {
            continue;
        }
        let mut conditions = merged.conditions.iter().chain(&merged.settled);
        if conditions.all(|condition| condition.holds(evaluator, &candidate)) {
            return Some(candidate);
        }
        fallback.get_or_insert(candidate);
    }
    fallback
}

fn is_free(taken: Option<&HashSet<String>>, value: &Value) -> bool {
    taken.is_none_or(|taken| !taken.contains(&identity(value)))
}

fn may_have_type_of(schema: &Value, value: &Value) -> bool {
    schema.as_object().is_none_or(|keywords| {
        walk::types(keywords).next().is_none()
            || walk::types(keywords).any(|name| has_type(value, name))
    })
}

fn is_leaf(schema: &Value) -> bool {
    schema.as_object().is_none_or(|keywords| {
        !keywords.contains_key("$ref") && walk::children(keywords).is_empty()
    })
}

/// How much of `wish` is found in `value`.
fn likeness(value: &Value, wish: &Value) -> usize {
    match (value, wish) {
        (Value::Object(value), Value::Object(wish)) => {
            let shared = |(name, wish)| Some(1 + likeness(value.get::<String>(name)?, wish));
            1 + wish.iter().filter_map(shared).sum::<usize>()
        }
        (Value::Array(value), Value::Array(wish)) => {
            let shared = value
                .iter()
                .zip(wish)
                .map(|(value, wish)| 1 + likeness(value, wish));
            1 + shared.sum::<usize>()
        }
        _ if same(value, wish) => 3,
        _ => usize::from(std::mem::discriminant(value) == std::mem::discriminant(wish)),
    }
}
