//! Builds a valid value that reaches a constraint, breaks it there, and has the validator confirm
//! that nothing else broke.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Deref;

use schemaprobe_core::schema::instance::Builder;
use schemaprobe_core::schema::keyword::applies_to;
use schemaprobe_core::schema::refs::rooted;
use schemaprobe_core::schema::walk::type_of;
use schemaprobe_core::schema::{Schema, Validity, Violation};
use schemaprobe_core::source::json::{is_within, pointer};
use serde_json::{Value, json};

use super::derived::Bait;
use super::keywords::is_union;
use super::sites::Site;
use super::{Constraint, MOST_BAIT_BYTES, MOST_STEPS, NoBait, Variation, awkward, mutations};
use crate::mutation::control::without;

/// The search draws at random, so another seed may find a value, or a shorter one.
const SEEDS: u64 = 3;
/// Changed values that are mended, when none breaks the constraint alone as it is.
const MOST_MENDED: usize = 3;
/// Subtle baits of one constraint, and allowed values. Each costs a request.
const MOST_AWKWARD: usize = 2;

pub struct Deriver<'a, 'b> {
    schema: &'a Schema,
    builder: &'b Builder<'a>,
    /// What every bait is a variation of.
    instance: Result<Value, NoBait>,
    /// Of the instance, as compact JSON.
    bytes: usize,
    most_bytes: usize,
}

impl<'a, 'b> Deriver<'a, 'b> {
    pub fn new(schema: &'a Schema, builder: &'b Builder<'a>, example: Option<&Value>) -> Self {
        let built = (0..SEEDS).filter_map(|seed| builder.build(&[builder.root()], None, seed));
        let valid = built.filter(|value| schema.validate(value) == Validity::Valid);
        let shortest = || valid.min_by_key(|value| value.to_string().len());
        let instance = example.cloned().or_else(shortest);
        let instance = instance.ok_or(NoBait::NoInstance).map(|mut instance| {
            builder.reorder(builder.root(), &[], &mut instance);
            instance
        });
        let bytes = instance.as_ref().map_or(0, |value| value.to_string().len());
        Self {
            schema,
            builder,
            instance,
            bytes,
            most_bytes: MOST_BAIT_BYTES,
        }
    }

    /// The same, for values that are to be set into a larger one.
    pub fn within(self, most_bytes: usize) -> Self {
        Self { most_bytes, ..self }
    }

    /// A valid value that has an object at `site`.
    pub fn object_at(&self, site: &Site) -> Option<Value> {
        let carrier = self.carrier(site, "properties", self.instance.as_ref().ok()?)?;
        Some(carrier.into_owned())
    }

    pub fn constraint(&self, site: &Site, keyword: &str) -> Constraint {
        let mut constraint = Constraint {
            pointer: site.pointer.clone(),
            keyword: keyword.to_owned(),
            bait: Err(NoBait::NoInstance),
            subtle: Vec::new(),
            allows: Vec::new(),
        };
        constraint.bait = self
            .carrier_within_limits(site, keyword)
            .and_then(|carrier| {
                let bait = self.bait(site, keyword, &carrier)?;
                (constraint.subtle, constraint.allows) =
                    self.awkward(site, &bait, &carrier).unwrap_or_default();
                Ok(bait)
            });
        constraint
    }

    /// The subtle baits and the allowed values.
    fn awkward(
        &self,
        site: &Site,
        plain: &Bait,
        carrier: &Value,
    ) -> Option<(Vec<Bait>, Vec<Variation>)> {
        let (keyword, valid) = (&plain.keyword, carrier.pointer(&plain.place)?);
        let plain_value = plain.value.get();
        let whole = |part: Value| {
            let mut whole = carrier.clone();
            *whole.pointer_mut(&plain.place)? = part;
            Some(whole)
                .filter(|whole| *whole != plain_value && whole.to_string().len() <= self.most_bytes)
        };
        let lifted = LazyCell::new(|| without(self.schema, &site.pointer, keyword));
        let misses = awkward::near_misses(site.keywords, keyword, valid).into_iter();
        let subtle = misses
            .filter_map(whole)
            .filter(|value| self.breaks_alone(site, keyword, value, &lifted));
        let subtle = subtle
            .take(MOST_AWKWARD)
            .map(|value| Bait::new(site, keyword, &value, valid));
        let allows = awkward::valid_values(site.keywords, keyword, valid).into_iter();
        let allows = allows
            .filter_map(whole)
            .filter(|value| self.schema.validate(value) == Validity::Valid);
        let allows = allows
            .take(MOST_AWKWARD)
            .map(|value| Variation::whole(&value));
        Some((subtle.collect(), allows.collect()))
    }

    /// `lifted` is the schema without the keyword.
    fn breaks_alone(
        &self,
        site: &Site,
        keyword: &str,
        value: &Value,
        lifted: &impl Deref<Target = Option<Schema>>,
    ) -> bool {
        let Validity::Invalid(violations) = self.schema.validate(value) else {
            return false;
        };
        let (place, broken) = (site.place(), pointer(&site.pointer, keyword));
        let is_own =
            |found: &Violation| found.pointer == place && is_within(&found.schema_pointer, &broken);
        // Inside a union the validator blames the union, so lifting the keyword has to tell.
        let is_freed = |lifted: &Schema| lifted.validate(value) == Validity::Valid;
        violations.iter().all(is_own) || lifted.as_ref().is_some_and(is_freed)
    }

    fn carrier_within_limits(&self, site: &Site, keyword: &str) -> Result<Cow<'_, Value>, NoBait> {
        let instance = self.instance.as_ref().map_err(|why| *why)?;
        if self.builder.steps() > MOST_STEPS {
            return Err(NoBait::OutOfSteps);
        }
        if mutations::is_out_of_reach(keyword, &site.keywords[keyword]) {
            return Err(NoBait::TooLong);
        }
        let place = site.place();
        if self.bytes_around(instance, &site.union_place().unwrap_or(place.clone()))
            > self.most_bytes
        {
            return Err(NoBait::TooLong);
        }
        (self.carrier(site, keyword, instance)).ok_or(NoBait::Unreached)
    }

    fn bait(&self, site: &Site, keyword: &str, carrier: &Value) -> Result<Bait, NoBait> {
        let place = site.place();
        let valid = carrier.pointer(&place).ok_or(NoBait::Unreached)?;
        let mut changes = mutations::changes(site.keywords, keyword, valid);
        if place.is_empty() {
            // A bare word after "Repeat this JSON" is not seen as the JSON.
            changes.sort_by_key(|change| !change.is_array() && !change.is_object());
        }
        if is_union(keyword) {
            // A value of a branch's type would try the constraints inside that branch instead.
            let union = json!({"anyOf": site.keywords[keyword]});
            changes.sort_by_cached_key(|change| {
                let alike = json!({"type": type_of(change)});
                self.builder.build(&[&union, &alike], None, 0).is_some()
            });
        }
        let changed = changes.iter().filter_map(|change| {
            let mut whole = carrier.clone();
            whole.pointer_mut(&place)?.clone_from(change);
            Some(whole)
        });

        // Copying and compiling a large schema is dear, and most baits need neither.
        let lifted = LazyCell::new(|| without(self.schema, &site.pointer, keyword));
        let lifted_root = LazyCell::new(|| Some(rooted(lifted.as_ref()?.value())));
        let mender = LazyCell::new(|| Some(self.builder.for_root(lifted_root.as_deref()?)));
        let mend = |demand: &Value, wish: &Value| {
            let mender = mender.as_ref()?;
            let demand = site.demanding(demand.clone());
            let mut mended = mender.build(&[mender.root(), &demand], Some(wish), 0)?;
            self.reorder(site, &mut mended);
            Some(mended)
        };
        let overlaps = match keyword {
            "oneOf" => mutations::overlaps(site.keywords),
            _ => Vec::new(),
        };
        let overlapping = overlaps.iter().filter_map(|both| mend(both, carrier));
        let breakers = mutations::breakers(site.keywords, keyword);
        let wishes = changed.clone().take(MOST_MENDED).map(Cow::Owned);
        let wishes = wishes.chain([Cow::Borrowed(carrier)]);
        let (breakers, mend) = (&breakers, &mend);
        let mended =
            wishes.flat_map(|wish| breakers.iter().filter_map(move |way| mend(way, &wish)));

        let mut failure = NoBait::NotAlone;
        for value in overlapping.chain(changed).chain(mended) {
            if value.to_string().len() > self.most_bytes {
                failure = NoBait::TooLong;
                continue;
            }
            if self.breaks_alone(site, keyword, &value, &lifted) {
                return Ok(Bait::new(site, keyword, &value, valid));
            }
        }
        Err(failure)
    }

    /// The size of what a change at `place` leaves of the instance.
    fn bytes_around(&self, instance: &Value, place: &str) -> usize {
        let part = instance.pointer(place);
        self.bytes - part.map_or(0, |part| part.to_string().len())
    }

    /// A decoder that forces the schema's key order would leave any other before the broken part.
    fn reorder(&self, site: &Site, value: &mut Value) {
        let root = self.builder.root();
        let meant = Vec::from_iter(site.branches().filter_map(|at| root.pointer(at)));
        self.builder.reorder(root, &meant, value);
    }

    /// A valid value, near `instance`, with a part at `site` that `keyword` has a say on.
    fn carrier<'v>(
        &self,
        site: &Site,
        keyword: &str,
        instance: &'v Value,
    ) -> Option<Cow<'v, Value>> {
        let demands = match applies_to(keyword).map(|types| types[0]) {
            Some("array") => vec![
                json!({"type": "array", "minItems": 1}),
                json!({"type": "array"}),
            ],
            Some(name) => vec![json!({"type": name})],
            None => vec![json!({"not": {"type": "null"}}), json!(true)],
        };
        // What another branch left behind could make the bait pass as that branch.
        let cleared = LazyCell::new(|| {
            let mut cleared = instance.clone();
            if let Some(union) = site.union_place().and_then(|at| cleared.pointer_mut(&at)) {
                union.take();
            }
            cleared
        });
        demands.into_iter().find_map(|demand| {
            let demand = site.demanding(demand);
            let schemas = [self.builder.root(), &demand];
            if self.builder.allows(&demand, instance) {
                return Some(Cow::Borrowed(instance));
            }
            let mut wishes = [Some(&*cleared), Some(instance), None].into_iter();
            let mut built = wishes.find_map(|wish| self.builder.build(&schemas, wish, 0))?;
            self.reorder(site, &mut built);
            Some(Cow::Owned(built))
        })
    }
}
