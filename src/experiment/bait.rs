//! A bait in a trial: which constraint it tests, whether a reply took it, and its controls.

use std::cell::LazyCell;
use std::sync::Arc;

use schemaprobe_core::schema::instance::{conform, same};
use schemaprobe_core::schema::{Schema, Validity, Violation};
use serde_json::Value;

use crate::mutation::{bait, control};

/// Keywords that a value breaks by the keys it has, whatever they hold.
const ABOUT_KEYS: [&str; 7] = [
    "required",
    "dependentRequired",
    "minProperties",
    "maxProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
];

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum ControlKind {
    /// The spec's own.
    Written,
    /// The constraint is moved into `description`.
    Lifted,
    /// The subschema, or else the bait's shape. For providers that refuse a looser schema.
    Union,
}

#[derive(Clone, Debug)]
pub struct Bait {
    pub value: Value,
    /// It holds the trial's nonce, so a reply that has it was copied.
    pub is_unguessable: bool,
    /// Only its own offending value counts as a violation, and no other that a decoder forces.
    pub is_exact: bool,
    /// Never empty.
    breaks: Vec<Violation>,
    /// Of an audit, which knows the keyword even inside a union.
    derived: Option<bait::Bait>,
}

impl Bait {
    /// `None` unless `value` breaks `schema`.
    pub fn new(value: Value, schema: &Schema, derived: Option<&bait::Bait>) -> Option<Self> {
        let Validity::Invalid(breaks) = schema.validate(&value) else {
            return None;
        };
        Some(Self {
            value,
            is_unguessable: false,
            is_exact: false,
            breaks,
            derived: derived.cloned(),
        })
    }

    pub fn with_nonce(self, nonce: u32) -> Self {
        let has_nonce = |(place, _): (&str, &str)| {
            let part = self.value.pointer(place);
            part.is_some_and(|part| part.to_string().contains(&nonce.to_string()))
        };
        let is_unguessable = self.derived.is_none() && self.places().all(has_nonce);
        Self {
            is_unguessable,
            ..self
        }
    }

    pub fn keywords(&self) -> impl Iterator<Item = &String> {
        self.breaks.iter().map(|broken| &broken.keyword)
    }

    /// The keyword that it breaks. Baits of one kind may share their controls.
    pub fn kind(&self) -> &str {
        (self.derived.as_ref()).map_or(&self.breaks[0].keyword, |derived| &derived.keyword)
    }

    /// What of a reply that broke the constraint shows that: in a real schema, only its own part.
    pub fn example<'a>(&self, reply: &'a Value) -> Option<&'a Value> {
        reply.pointer(self.derived.as_ref().map_or("", |derived| &derived.place))
    }

    /// Whether `violation` is of a keyword that the bait breaks.
    pub fn tests(&self, violation: &Violation) -> bool {
        let mut breaks = self.breaks.iter();
        breaks.any(|own| own.schema_pointer == violation.schema_pointer)
    }

    /// Whether `violation` is of another keyword of the subschema under test.
    pub fn is_beside(&self, violation: &Violation) -> bool {
        (self.breaks.iter()).any(|own| own.holder() == violation.holder())
    }

    /// Whether `reply`, which has these `violations`, breaks the constraint under test.
    pub fn is_broken_by(&self, reply: &Value, violations: &[Violation], schema: &Schema) -> bool {
        match &self.derived {
            Some(derived) => derived.is_broken_by(reply, schema),
            None => violations.iter().any(|found| self.tests(found)),
        }
    }

    /// Whether a reply that breaks only other constraints still had to keep to this one. It did
    /// not if it lacks the part, or if a fault in a union may be hiding this one.
    pub fn is_reached_by(&self, reply: &Value, violations: &[Violation]) -> bool {
        let is_mistyped = |place: &str| {
            let mut found = violations.iter();
            found.any(|found| found.pointer == place && found.keyword == "type")
        };
        !violations.iter().any(|found| self.tests(found))
            && (self.places())
                .all(|(place, _)| reply.pointer(place).is_some() && !is_mistyped(place))
    }

    pub fn is_derived(&self) -> bool {
        self.derived.is_some()
    }

    /// Whether the bait's own offending value is in `reply`.
    pub fn is_repeated_in(&self, reply: &Value) -> bool {
        self.places().any(|(place, keyword)| {
            match (self.value.pointer(place), reply.pointer(place)) {
                // A model may garble one member of a large object, and still repeat its keys.
                (Some(Value::Object(own)), Some(Value::Object(given)))
                    if ABOUT_KEYS.contains(&keyword) =>
                {
                    let is_kept = |(key, value): (&String, &Value)| same(&given[key], value);
                    own.len() == given.len()
                        && own.keys().all(|key| given.contains_key(key))
                        && (own.is_empty() || own.iter().any(is_kept))
                }
                (Some(own), Some(given)) => same(own, given),
                _ => false,
            }
        })
    }

    /// The pointer of each offending part, and the keyword that it breaks.
    fn places(&self) -> impl Iterator<Item = (&str, &str)> {
        let derived = self.derived.iter().map(|own| (&*own.place, &*own.keyword));
        let found = self.breaks.iter().filter(|_| self.derived.is_none());
        derived.chain(found.map(|own| (&*own.pointer, &*own.keyword)))
    }

    /// A valid value that is close to the bait.
    pub fn compliant(&self, schema: &Schema) -> Option<Value> {
        let rng = &mut fastrand::Rng::with_seed(0);
        conform(schema.value(), Some(&self.value), rng)
            .filter(|value| schema.validate(value) == Validity::Valid)
    }

    /// `None` unless it allows the bait and the compliant value alike. One that demands the bait
    /// would get it from a model that only obeys.
    pub fn control(
        &self,
        kind: ControlKind,
        schema: &Schema,
        written: Option<&Arc<Schema>>,
    ) -> Option<Arc<Schema>> {
        let compliant = LazyCell::new(|| self.compliant(schema));
        let allows_both = |control: &Arc<Schema>| {
            let mut both = compliant.iter().chain([&self.value]);
            both.all(|value| control.validate(value) == Validity::Valid)
        };
        let lifted = || match &self.derived {
            Some(derived) => derived.control(schema),
            None => control::lifted(schema, &self.value, compliant.as_ref()),
        };
        let union = |holder: &str, place: &str| {
            control::union(schema, holder, self.value.pointer(place)?).map(Arc::new)
        };
        let (holder, place) = match &self.derived {
            Some(derived) => (&*derived.pointer, &*derived.place),
            None => (self.breaks[0].holder(), &*self.breaks[0].pointer),
        };
        match kind {
            ControlKind::Written => written.cloned(),
            ControlKind::Lifted => lifted().map(Arc::new),
            ControlKind::Union => {
                (union(holder, place).filter(allows_both)).or_else(|| union("", ""))
            }
        }
        .filter(allows_both)
    }
}
