//! Builds an object: the wished entries that fit, the required ones, then enough to fill it.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::evaluator::entries;
use super::merged::MergedConstraints;
use super::search::Search;

/// Made-up names that may fail in a row before the object is given up.
const NAME_TRIES: usize = 24;

impl Search<'_, '_> {
    pub fn object(&mut self, merged: &MergedConstraints, wish: Option<&Value>) -> Option<Value> {
        let (least, most) = merged.range("minProperties", "maxProperties")?;
        let lists = merged.rules("required").filter_map(Value::as_array);
        let required: Vec<_> = lists.flatten().filter_map(Value::as_str).collect();
        let mut missing: HashSet<_> = required.iter().copied().collect();
        let mut room = most.checked_sub(missing.len())?;

        let mut object = Map::new();
        for (name, wished) in wish.into_iter().flat_map(entries) {
            if missing.remove(name.as_str()) {
                object.insert(name.clone(), self.entry(merged, name, Some(wished))?);
            } else if room > 0 && self.offer(merged, &mut object, name, Some(wished)) {
                room -= 1;
            }
        }

        let declared = || merged.rules("properties").flat_map(entries);
        let declared = || declared().map(|(name, _)| name.as_str());
        for name in declared().chain(required) {
            if missing.remove(name) {
                object.insert(name.to_owned(), self.entry(merged, name, None)?);
            }
        }

        let extra = if self.varies { self.rng.usize(..3) } else { 0 };
        let wanted = (object.len() + extra).clamp(least, most);
        if object.len() < wanted {
            let mut optional: Vec<_> = declared().collect();
            self.rng.shuffle(&mut optional);
            for name in optional {
                if object.len() < wanted {
                    self.offer(merged, &mut object, name, None);
                }
            }
            self.fill_with_new_names(merged, &mut object, wanted);
        }
        (object.len() >= least).then_some(Value::Object(object))
    }

    fn fill_with_new_names(
        &mut self,
        merged: &MergedConstraints,
        object: &mut Map<String, Value>,
        wanted: usize,
    ) {
        let patterns = merged.rules("patternProperties").flat_map(entries);
        let mut shapes: Vec<_> = patterns
            .map(|(pattern, _)| json!({"type": "string", "pattern": pattern}))
            .collect();
        shapes.push(json!({"type": "string"}));
        let mut taken = HashSet::new();
        let mut failures = 0;
        while object.len() < wanted && failures < NAME_TRIES {
            let mut schemas = vec![&shapes[failures % shapes.len()]];
            schemas.extend(merged.rules("propertyNames"));
            failures += 1;
            if let Some(name) = self.fit(&schemas, None, Some(&taken)) {
                taken.insert(name.to_string());
                if self.offer(merged, object, name.as_str().unwrap_or_default(), None) {
                    failures = 0;
                }
            }
        }
    }

    /// Adds an entry that the object can do without, and says whether it could.
    fn offer(
        &mut self,
        merged: &MergedConstraints,
        object: &mut Map<String, Value>,
        name: &str,
        wish: Option<&Value>,
    ) -> bool {
        !object.contains_key(name)
            && self
                .entry(merged, name, wish)
                .is_some_and(|value| object.insert(name.to_owned(), value).is_none())
    }

    fn entry(
        &mut self,
        merged: &MergedConstraints,
        name: &str,
        wish: Option<&Value>,
    ) -> Option<Value> {
        let evaluator = self.evaluator;
        let mut name_rules = merged.rules("propertyNames");
        if !name_rules.all(|rule| evaluator.allows(rule, &json!(name))) {
            return None;
        }
        let governing = merged.all.iter();
        let mut schemas: Vec<_> = governing
            .flat_map(|keywords| evaluator.property_schemas(keywords, name))
            .collect();
        if schemas.is_empty() {
            schemas.extend(merged.rules("unevaluatedProperties"));
        }
        self.fit(&schemas, wish, None)
    }
}
