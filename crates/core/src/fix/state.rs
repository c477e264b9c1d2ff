//! A draft with what the targets hold against it, and whether one draft is better than another.

use serde_json::Value;

use super::draft::Draft;
use super::targets::{Objection, Targets};
use crate::check::Rule;
use crate::schema::keyword::{constrains, holds};
use crate::schema::walk::{self, Child};
use crate::source::json::{self, is_within};

#[derive(Clone)]
pub struct State {
    pub draft: Draft,
    pub objections: Vec<Objection>,
    /// A hash of the schema as it would be sent.
    pub digest: blake3::Hash,
    pub bytes: usize,
}

impl State {
    pub fn of(draft: Draft, targets: &Targets) -> Self {
        let sent = draft.sent();
        let text = sent.to_string();
        Self {
            objections: targets.objections(&draft, sent),
            digest: blake3::hash(text.as_bytes()),
            bytes: text.len(),
            draft,
        }
    }

    pub fn root(&self) -> &Value {
        &self.draft.root
    }

    /// Whether its root says nothing of what a reply is or holds.
    pub fn is_shapeless(&self) -> bool {
        let keywords = Child::root(self.root()).keywords();
        let is_about_parts =
            |key: &String| key == "required" || (constrains(key) && holds(key).is_some());
        !walk::has_shape(keywords) && !keywords.keys().any(is_about_parts)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Objection> {
        self.objections
            .iter()
            .filter(|objection| objection.is_error())
    }

    /// Where in the input the subschema of `objection` comes from. `None` for a size.
    pub fn places(&self, objection: &Objection) -> impl Iterator<Item = Option<String>> + use<> {
        let origins = objection.place().map(|at| self.draft.origins(at));
        origins
            .map_or(vec![None], |origins| {
                origins.into_iter().map(Some).collect()
            })
            .into_iter()
    }

    fn sizes(&self) -> impl Iterator<Item = &Objection> {
        self.objections
            .iter()
            .take_while(|objection| objection.size.is_some())
    }

    /// The objections to the subschema at `at`, and to those inside it.
    pub fn within<'a>(&'a self, at: &'a str) -> impl Iterator<Item = &'a Objection> + Clone {
        let first = self
            .objections
            .partition_point(|objection| objection.place() < Some(at));
        let near = self.objections[first..]
            .iter()
            .take_while(move |objection| objection.finding.pointer.starts_with(at));
        near.filter(move |objection| is_within(&objection.finding.pointer, at))
    }

    pub fn exactly<'a>(&'a self, at: &'a str) -> impl Iterator<Item = &'a Objection> + Clone {
        self.within(at)
            .take_while(move |objection| objection.finding.pointer == at)
    }

    /// The limits that it is past, and that `before` kept to.
    pub fn new_limits<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = &'a Objection> {
        let old =
            foldhash::HashSet::from_iter(before.sizes().map(|old| (old.kind(), old.is_shared)));
        self.sizes()
            .filter(move |new| !old.contains(&(new.kind(), new.is_shared)))
    }

    pub fn has_a_new_kind_of_error(&self, before: &Self) -> bool {
        let known = foldhash::HashSet::from_iter(before.errors().map(Objection::kind));
        self.errors().any(|new| !known.contains(&new.kind()))
    }

    /// Whether none of `subjects` at `at` has an error, or an unreachable value that is not allowed.
    pub fn is_clear(&self, at: &str, subjects: &[&str], allows_unreachable: bool) -> bool {
        let matters = |objection: &&Objection| {
            objection.is_error()
                || (objection.finding.rule() == Rule::Unreachable && !allows_unreachable)
        };
        !self
            .exactly(at)
            .filter(matters)
            .any(|objection| subjects.contains(&objection.finding.subject()))
    }

    /// Whether nothing at or under `at` is worse than in `before`. With `copies`, what the definitions
    /// had against them is not new.
    pub fn is_no_worse(&self, before: &Self, at: &str, copies: bool) -> bool {
        let mut known = foldhash::HashSet::from_iter(before.within(at).map(Objection::kind));
        for holder in ["/$defs", "/definitions"].into_iter().filter(|_| copies) {
            known.extend(before.within(holder).map(Objection::kind));
        }
        let errors = |state: &Self| {
            state
                .within(at)
                .filter(|objection| objection.is_error())
                .count()
        };
        self.within(at).all(|new| known.contains(&new.kind())) && errors(self) <= errors(before)
    }

    /// Whether a target enforced a keyword at `at` of `before`, and ignores the keyword among
    /// `heirs` that has taken its place. The heir `*` stands for the branches of a union.
    pub fn has_lost_enforcement(&self, before: &Self, at: &str, heirs: &[&str]) -> bool {
        let [old, new] = [before, self].map(|state| json::at(state.root(), at)?.as_object());
        let Some((old, new)) = old.zip(new) else {
            return false;
        };
        let is_unenforced = |objection: &&Objection| objection.finding.rule() == Rule::Unenforced;
        let is_heir = |subject: &str| {
            heirs.contains(&subject) || (heirs == ["*"] && ["anyOf", "oneOf"].contains(&subject))
        };
        let was_enforced = |gate: usize, keyword: &str| {
            !(before.exactly(at).filter(is_unenforced)).any(|old| old.kind() == (gate, keyword))
        };
        let ignored = self.exactly(at).filter(is_unenforced);
        let mut ignored = ignored.filter(|objection| is_heir(objection.finding.subject()));
        ignored.any(|objection| {
            let mut gone = (old.keys()).filter(|key| constrains(key) && !new.contains_key(*key));
            gone.any(|keyword| was_enforced(objection.gate, keyword))
        })
    }

    /// The kinds of error of which there are more at or under `at` than in `before`.
    pub fn gained(&self, before: &Self, at: &str) -> Vec<(usize, String)> {
        let mut gains = std::collections::BTreeMap::<_, i64>::new();
        for (state, sign) in [(self, 1), (before, -1)] {
            (state
                .within(at)
                .chain(state.sizes())
                .filter(|own| own.is_error()))
            .for_each(|error| *gains.entry(error.kind()).or_default() += sign);
        }
        let gained = gains.into_iter().filter(|(_, gain)| *gain > 0);
        gained
            .map(|((gate, subject), _)| (gate, subject.to_owned()))
            .collect()
    }

    pub fn count(&self, at: &str, kind: (usize, &str)) -> usize {
        self.within(at)
            .filter(|objection| objection.kind() == kind)
            .count()
    }
}
