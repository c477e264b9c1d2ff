//! Builds an array: the wished items that fit, then as many more as the schema needs.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::evaluator::{contains_range, identity, item_schema};
use super::merged::MergedConstraints;
use super::search::Search;
use crate::schema::walk;

/// Tries at a container that differs from the earlier items.
const UNIQUE_TRIES: usize = 16;

/// One `contains`, and the items so far that match it.
struct Quota<'s> {
    schema: &'s Value,
    opposite: Value,
    range: RangeInclusive<usize>,
    found: usize,
}

impl Quota<'_> {
    fn owed(&self) -> usize {
        self.range.start().saturating_sub(self.found)
    }
}

impl Search<'_, '_> {
    pub fn array(&mut self, merged: &MergedConstraints, wish: Option<&Value>) -> Option<Value> {
        let evaluator = self.evaluator;
        let (least, most) = merged.range("minItems", "maxItems")?;
        evaluator.spend(least)?;
        let wished = wish.and_then(Value::as_array);
        let wanted = match wished {
            Some(items) => items.len(),
            None if self.varies => self.rng.usize(..4),
            None if self.is_sparing => longest_tuple(merged),
            None if evaluator.fuel.is_fresh() => longest_tuple(merged).max(1),
            None => 0,
        };
        let wanted = wanted.clamp(least, most);
        let mut quotas = quotas(merged);
        let is_unique = merged.rules("uniqueItems").any(|rule| rule == true);
        let mut taken = is_unique.then(HashSet::new);

        let mut items = Vec::new();
        while items.len() < wanted || quotas.iter().any(|quota| quota.owed() > 0) {
            evaluator.spend(1)?;
            let index = items.len();
            let room = most.checked_sub(index).filter(|room| *room > 0)?;
            let wish = wished.and_then(|items| items.get(index));
            let mut schemas = item_schemas(merged, index);
            let full = quotas
                .iter()
                .filter(|quota| quota.found >= *quota.range.end());
            schemas.extend(full.map(|quota| &quota.opposite));

            // A wished item is left as it is for as long as later ones can pay what is owed.
            let owed: usize = quotas
                .iter()
                .map(Quota::owed)
                .fold(0, usize::saturating_add);
            let must_pay = owed > 0 && (wish.is_none() || owed >= room);
            let owing = || quotas.iter().filter(|quota| quota.owed() > 0);
            let payments = [usize::MAX, 1, 0]
                .into_iter()
                .skip(if must_pay { 0 } else { 2 });
            let item = payments.into_iter().find_map(|paid| {
                let mut schemas = schemas.clone();
                schemas.extend(owing().take(paid).map(|quota| quota.schema));
                let is_filler = paid == 0 && index >= wanted.max(longest_tuple(merged));
                (!is_filler).then(|| self.item(&schemas, wish, taken.as_ref()))?
            });
            let Some(item) = item else {
                return (index >= least && owed == 0).then_some(Value::Array(items));
            };
            for quota in &mut quotas {
                quota.found += usize::from(evaluator.allows(quota.schema, &item));
            }
            if let Some(taken) = &mut taken {
                taken.insert(identity(&item));
            }
            items.push(item);
        }
        Some(Value::Array(items))
    }

    fn item(
        &mut self,
        schemas: &[&Value],
        wish: Option<&Value>,
        taken: Option<&HashSet<String>>,
    ) -> Option<Value> {
        let item = self.fit(schemas, wish, taken);
        if item.is_some() || taken.is_none_or(HashSet::is_empty) {
            return item;
        }
        let varied = std::mem::replace(&mut self.varies, true);
        let item = (0..UNIQUE_TRIES).find_map(|_| self.fit(schemas, None, taken));
        self.varies = varied;
        item
    }
}

fn item_schemas<'s>(merged: &MergedConstraints<'s>, index: usize) -> Vec<&'s Value> {
    let governing = merged.all.iter();
    let mut schemas: Vec<_> = governing
        .filter_map(|all| item_schema(all, index))
        .collect();
    if schemas.is_empty() && merged.rules("contains").next().is_none() {
        schemas.extend(merged.rules("unevaluatedItems"));
    }
    schemas
}

fn longest_tuple(merged: &MergedConstraints) -> usize {
    let tuples = merged.all.iter().flat_map(|keywords| {
        ["prefixItems", "items"].map(|keyword| walk::members(keywords, keyword).len())
    });
    tuples.max().unwrap_or(0)
}

fn quotas<'s>(merged: &MergedConstraints<'s>) -> Vec<Quota<'s>> {
    let quota = |keywords: &&'s walk::Keywords| {
        let schema = keywords.get("contains")?;
        Some(Quota {
            schema,
            opposite: json!({"not": schema}),
            range: contains_range(keywords),
            found: 0,
        })
    };
    merged.all.iter().filter_map(quota).collect()
}
