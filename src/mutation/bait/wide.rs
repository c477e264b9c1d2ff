//! Derives the baits under one property of a wide object without looking at the other properties.
//!
//! Building and validating a whole value for each constraint takes time in the square of the
//! schema's size. But if no keyword on the way down ties properties together, a change to one of them
//! is valid or not by that property's schema alone. So its baits are derived from a schema with
//! only that property, and are then set into the text of a whole value.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use schemaprobe_core::schema::Schema;
use schemaprobe_core::schema::instance::Builder;
use schemaprobe_core::schema::keyword::constrains;
use schemaprobe_core::schema::refs::Refs;
use schemaprobe_core::schema::walk::{self, Keywords};
use schemaprobe_core::source::json::{self, is_within};
use serde_json::{Map, Value, json};

use super::derive::Deriver;
use super::sites::{Site, Step};
use super::{Bait, Constraint, MOST_BAIT_BYTES, Variation};

/// With fewer properties, compiling a schema for each of them takes longer than it saves.
pub const LEAST_PROPERTIES: usize = 32;

/// A wide object on the way to a site.
struct Holder<'a> {
    pointer: String,
    properties: &'a Keywords,
    /// How many steps of the site's route lead to it.
    depth: usize,
}

/// A whole valid value that has a holder's object in it.
struct Frame {
    text: Arc<str>,
    object: Map<String, Value>,
    /// Where in `text` each property of the holder stands, or would stand.
    places: HashMap<String, Range<usize>>,
    /// Where the object's closing brace is.
    end: usize,
}

pub struct WideObjects<'a, 'b> {
    builder: &'b Builder<'a>,
    whole: &'b Deriver<'a, 'b>,
    refs: Refs<'a>,
    least_properties: usize,
    /// By the holder's place in the value.
    frames: HashMap<String, Option<Frame>>,
}

impl<'a, 'b> WideObjects<'a, 'b> {
    pub fn new(builder: &'b Builder<'a>, whole: &'b Deriver<'a, 'b>, least: usize) -> Self {
        Self {
            builder,
            whole,
            refs: Refs::new(builder.root()),
            least_properties: least,
            frames: HashMap::new(),
        }
    }

    /// `None` if `site` is under no wide object whose properties are free of each other.
    pub fn constraint(&mut self, site: &Site, keyword: &str) -> Option<Constraint> {
        let holder = self.holder_of(site)?;
        let Step::Property(name) = &site.route()[holder.depth] else {
            return None;
        };
        let mut narrow = self.with_only(&holder, name)?;
        let above = site.up_to(holder.depth);
        let frame = (self.frames.entry(above.place()))
            .or_insert_with(|| Frame::new(self.whole.object_at(&above)?, &above.place(), &holder));
        let frame = frame.as_ref()?;

        let present = frame.object.get(&**name);
        let example = Value::from_iter(present.map(|part| (&**name, part.clone())));
        if present.is_some() {
            narrow["required"] = json!([**name]);
        }
        let narrow = Schema::lenient(narrow).ok()?;
        narrow.compile().ok()?;
        let builder = self.builder.for_root(narrow.value());
        let outside =
            frame.with(name, &Value::Null).bytes() - json!({&**name: null}).to_string().len();
        let deriver = Deriver::new(&narrow, &builder, Some(&example))
            .within(MOST_BAIT_BYTES.saturating_sub(outside));
        let own = json::pointer(&format!("{}/properties", holder.pointer), name);
        let found = deriver.constraint(
            &site.below(holder.depth, |pointer| match is_within(pointer, &own) {
                true => &pointer[holder.pointer.len()..],
                false => pointer,
            }),
            keyword,
        );

        let framed = |value: &Variation| frame.with(name, &value.get()[&**name]);
        let moved = |bait: &Bait| bait.moved(site, framed(&bait.value));
        Some(Constraint {
            pointer: site.pointer.clone(),
            bait: found.bait.as_ref().map(moved).map_err(|why| *why),
            subtle: found.subtle.iter().map(moved).collect(),
            allows: found.allows.iter().map(framed).collect(),
            ..found
        })
    }

    /// The widest object that `site` is under, of those that only plain objects and lists lead to.
    fn holder_of(&self, site: &Site) -> Option<Holder<'a>> {
        let mut holders = Vec::new();
        let mut at = Some((String::new(), self.builder.root()));
        for (depth, step) in site.route().iter().enumerate() {
            let Some((pointer, keywords)) = at.take().and_then(|at| self.referred_to(at)) else {
                break;
            };
            match step {
                Step::Property(name)
                    if has_only(
                        keywords,
                        &["type", "properties", "required", "additionalProperties"],
                    ) && let Some(properties) = walk::properties(keywords)
                        && let Some(inner) = properties.get(&**name) =>
                {
                    at = Some((json::pointer(&format!("{pointer}/properties"), name), inner));
                    holders.push(Holder {
                        pointer,
                        properties,
                        depth,
                    });
                }
                Step::Item(_) if has_only(keywords, &["type", "items", "minItems", "maxItems"]) => {
                    at = (keywords.get("items")).map(|inner| (format!("{pointer}/items"), inner));
                }
                _ => break,
            }
        }
        let widest = holders
            .into_iter()
            .max_by_key(|holder| holder.properties.len());
        widest.filter(|holder| holder.properties.len() >= self.least_properties)
    }

    /// The subschema itself, or the one that it is only a reference to.
    fn referred_to(
        &self,
        (pointer, schema): (String, &'a Value),
    ) -> Option<(String, &'a Keywords)> {
        let keywords = schema.as_object()?;
        if !keywords.contains_key("$ref") || !has_only(keywords, &["$ref"]) {
            return Some((pointer, keywords));
        }
        let (pointer, target) = self.refs.follow(keywords)?;
        Some((pointer, target.as_object()?))
    }

    /// A schema for an object with only the property `name`, and the definitions that it needs.
    /// `None` if it refers to anything else, or back to the holder.
    fn with_only(&self, holder: &Holder, name: &str) -> Option<Value> {
        let (root, own) = (self.builder.root(), holder.properties.get(name)?);
        let mut narrow = json!({"type": "object", "properties": {name: own}});
        if let Some(draft) = root.get("$schema") {
            narrow["$schema"] = draft.clone();
        }
        let mut unread = vec![own];
        while let Some(schema) = unread.pop() {
            let mut subschemas = Vec::new();
            walk::walk(schema, &mut |_, keywords| subschemas.push(keywords));
            for keywords in subschemas {
                let is_scoped = |key| keywords.contains_key(key);
                if ["$id", "$dynamicRef", "$recursiveRef"]
                    .into_iter()
                    .any(is_scoped)
                {
                    return None;
                }
                let Some(reference) = keywords.get("$ref") else {
                    continue;
                };
                reference.as_str()?.strip_prefix("#/")?;
                let (target, _) = self.refs.follow(keywords)?;
                let mut steps = json::steps(&target);
                let (section, key) = (steps.next()?, steps.next()?);
                let definition = json::pointer(&format!("/{section}"), &key);
                if !matches!(&*section, "$defs" | "definitions")
                    || is_within(&holder.pointer, &definition)
                {
                    return None;
                }
                if narrow[&section].get(&key).is_none() {
                    let needed = &root[&section][&key];
                    narrow[&section][&key] = needed.clone();
                    unread.push(needed);
                }
            }
        }
        Some(narrow)
    }
}

/// Whether no keyword but the `allowed` ones can rule out a value.
fn has_only(keywords: &Keywords, allowed: &[&str]) -> bool {
    (keywords.keys()).all(|key| allowed.contains(&key.as_str()) || !constrains(key))
}

impl Frame {
    /// `whole` has the holder's object at `place`.
    fn new(mut whole: Value, place: &str, holder: &Holder) -> Option<Self> {
        let text = whole.to_string();
        let Value::Object(object) = whole.pointer_mut(place)?.take() else {
            return None;
        };
        // The two texts first differ where the object starts.
        let without = whole.to_string();
        let mut at = (text.bytes().zip(without.bytes())).position(|(one, other)| one != other)?;
        let mut places = HashMap::new();
        for (name, part) in &object {
            let start = at + 1;
            at = start + member(name, part).len();
            places.insert(name.clone(), start..at);
        }
        let end = at + usize::from(object.is_empty());
        let mut next = end;
        for name in holder.properties.keys().rev() {
            next = places.entry(name.clone()).or_insert(next..next).start;
        }
        Some(Self {
            text: text.into(),
            object,
            places,
            end,
        })
    }

    /// The whole value, with `part` as the holder's property `name`.
    fn with(&self, name: &str, part: &Value) -> Variation {
        let (place, member) = (self.places[name].clone(), member(name, part));
        let replacement = match place.start == self.end {
            _ if !place.is_empty() || self.object.is_empty() => member,
            true => format!(",{member}"),
            false => format!("{member},"),
        };
        Variation::of(&self.text, place, &replacement)
    }
}

fn member(name: &str, part: &Value) -> String {
    format!("{}:{part}", Value::from(name))
}
