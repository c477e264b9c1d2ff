//! A value that breaks one constraint: its control, and whether a reply breaks the same.

use schemaprobe_core::schema::instance::same;
use schemaprobe_core::schema::walk::{self, type_of};
use schemaprobe_core::schema::{Schema, Validity};
use schemaprobe_core::source::json;
use serde_json::Value;

use super::Variation;
use super::keywords::is_union;
use super::sites::Site;
use crate::mutation::control::{make_room, without};

#[derive(Clone, Debug, PartialEq)]
pub struct Bait {
    pub value: Variation,
    /// Of the subschema that holds the keyword.
    pub pointer: String,
    pub keyword: String,
    /// The pointer of the broken part of `value`.
    pub place: String,
    /// The pointer of the outermost union around that part.
    union_place: Option<String>,
    /// The types that the part may have in a valid value.
    valid_types: Vec<String>,
}

impl Bait {
    pub(super) fn new(site: &Site, keyword: &str, value: &Value, valid_part: &Value) -> Self {
        let mut valid_types = Vec::from_iter(walk::types(site.keywords).map(str::to_owned));
        if valid_types.is_empty() {
            valid_types.push(type_of(valid_part).to_owned());
        }
        Self {
            value: Variation::whole(value),
            union_place: site.union_place(),
            pointer: site.pointer.clone(),
            keyword: keyword.to_owned(),
            place: site.place(),
            valid_types,
        }
    }

    /// The same bait as a part of `value`, whose schema has its keyword at `site`.
    pub(super) fn moved(&self, site: &Site, value: Variation) -> Self {
        Self {
            value,
            union_place: site.union_place(),
            pointer: site.pointer.clone(),
            place: site.place(),
            ..self.clone()
        }
    }

    /// `schema` with this one keyword moved into `description`.
    pub fn control(&self, schema: &Schema) -> Option<Schema> {
        let lifted = without(schema, &self.pointer, &self.keyword)?;
        let value = self.value.get();
        let allows_bait = |control: &Schema| control.validate(&value) == Validity::Valid;
        (self.with_room(&lifted, &value).filter(allows_bait)).or(Some(lifted).filter(allows_bait))
    }

    fn with_room(&self, lifted: &Schema, value: &Value) -> Option<Schema> {
        let mut root = lifted.value().clone();
        let keywords = root.pointer_mut(&self.pointer)?.as_object_mut()?;
        let part = value.pointer(&self.place)?;
        make_room(keywords, part, &self.keyword, &self.valid_types);
        Schema::lenient(root).ok()
    }

    /// Whether `reply` breaks this constraint, whatever else it breaks.
    pub fn is_broken_by(&self, reply: &Value, schema: &Schema) -> bool {
        // A reply that breaks a union can be one keyword away from several of its branches, so
        // there only the bait itself counts.
        let own = is_union(&self.keyword).then_some(&self.place);
        let is_copied = |place: &String| {
            let value = self.value.get();
            let parts = reply.pointer(place).zip(value.pointer(place));
            parts.is_some_and(|(given, baited)| same(given, baited))
        };
        if !self.union_place.as_ref().or(own).is_none_or(is_copied) {
            return false;
        }
        let Validity::Invalid(violations) = schema.validate(reply) else {
            return false;
        };
        let broken = json::pointer(&self.pointer, &self.keyword);
        if violations
            .iter()
            .any(|found| json::is_within(&found.schema_pointer, &broken))
        {
            return true;
        }
        let lifted = without(schema, &self.pointer, &self.keyword);
        match lifted.map(|lifted| lifted.validate(reply)) {
            Some(Validity::Valid) => true,
            Some(Validity::Invalid(left)) => left.len() < violations.len(),
            Some(Validity::Unknown(_)) | None => false,
        }
    }
}
