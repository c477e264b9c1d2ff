//! Numbers what can be dropped from a schema, and builds the schema that keeps a chosen set.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use schemaprobe_core::schema::metrics::is_union;
use schemaprobe_core::schema::walk::{self, Keywords, Slot};
use serde_json::Value;

use super::outline::Outline;
use super::{SchemaWithBait, bait, give_shape, keywords_at, mend};

/// What a size limit may be counting, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    EnumValue,
    BoundedList,
    Union,
    Optional,
    Branch,
    Property,
}

/// A part comes after the one that it lies in.
#[derive(Clone, Debug)]
pub struct Part {
    pub parent: Option<usize>,
    /// Shared by the members of a list that is never left empty: its first member stays then.
    pub list: Option<usize>,
    pub classes: Vec<Class>,
}

#[derive(Default)]
pub struct Parts {
    pub all: Vec<Part>,
    groups: Vec<Group>,
    by_place: HashMap<(String, Option<String>), usize>,
}

/// The parts under one keyword of `holder`, or with no keyword, `holder`'s own keywords.
struct Group {
    holder: String,
    keyword: Option<String>,
    members: Vec<(usize, Key)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Index(usize),
    Name(String),
}

impl Parts {
    /// Properties, branches, unused definitions, and the members of `enum` and `type`.
    pub fn members(root: &Value) -> Self {
        let (mut parts, nodes) = (Self::default(), Outline::of(root).nodes);
        let mut owners: Vec<Option<usize>> = Vec::new();
        let mut required: Vec<HashSet<&str>> = Vec::new();
        for node in &nodes {
            let mut owner = node.parent.and_then(|parent| owners[parent]);
            if let Some(location) = &node.location {
                let (key, classes) = match location.slot {
                    Slot::Name(name) if location.keyword == "properties" => {
                        let is_required = node.parent.is_some_and(|at| required[at].contains(name));
                        (Key::Name(name.into()), classes(node.schema, is_required))
                    }
                    Slot::Name(name) => (Key::Name(name.into()), Vec::new()),
                    Slot::Index(index) => (Key::Index(index), vec![Class::Branch]),
                    Slot::Only => (Key::Index(0), Vec::new()),
                };
                owner = Some(parts.add(
                    &location.holder,
                    Some(location.keyword),
                    key,
                    owner,
                    classes,
                ));
            }
            owners.push(owner);
            required.push(walk::required(walk::Child::root(node.schema).keywords()).collect());
            if let Some(keywords) = node.schema.as_object() {
                parts.add_values(&node.pointer, keywords, owner);
            }
        }
        parts
    }

    /// Every keyword but those that give a schema its shape. `required` and a closed object stay
    /// too: an endpoint that insists on them may not say so, and would seem to fail as before.
    pub fn keywords(root: &Value) -> Self {
        let mut parts = Self::default();
        walk::walk(root, &mut |pointer, keywords| {
            let is_typed = keywords.contains_key("type");
            for (keyword, value) in keywords {
                let stays = match keyword.as_str() {
                    "type" | "properties" | "required" | "items" => true,
                    "$ref" | "$defs" | "definitions" => true,
                    "anyOf" | "oneOf" | "allOf" => !is_typed,
                    "additionalProperties" => value == false,
                    _ => false,
                };
                if !stays {
                    parts.add(pointer, None, Key::Name(keyword.clone()), None, Vec::new());
                }
            }
        });
        parts
    }

    /// `from`, which these are the parts of, with only those that are `kept`.
    pub fn keep(&self, from: &SchemaWithBait, kept: &[bool]) -> SchemaWithBait {
        let mut groups: Vec<_> = self.groups.iter().collect();
        // From the inside out, since a removal moves what comes after it. Dropping a property
        // shortens `required`, so that is cut first.
        groups.sort_by_key(|group| {
            let is_required = group.keyword.as_deref() == Some("required");
            Reverse((group.holder.len(), is_required))
        });
        let mut schema = from.schema.clone();
        for group in groups {
            let dropped = group.members.iter().filter(|(part, _)| !kept[*part]);
            let mut dropped: Vec<_> = dropped.map(|(_, key)| key).collect();
            if dropped.len() == group.members.len() && needs_one(group.keyword.as_deref()) {
                dropped.remove(0);
            }
            if !dropped.is_empty()
                && let Some(keywords) = keywords_at(&mut schema, &group.holder)
            {
                let dropped = dropped.into_iter().collect();
                match &group.keyword {
                    Some(keyword) => drop_members(keywords, keyword, &dropped),
                    None => drop_keywords(keywords, &dropped),
                }
            }
        }
        mend(&from.schema, &mut schema);
        let bait = bait::after_cut(from, &schema);
        SchemaWithBait { schema, bait }
    }

    fn add_values(&mut self, holder: &str, keywords: &Keywords, owner: Option<usize>) {
        let is_listed = |name: &Value| {
            let both = walk::properties(keywords).zip(name.as_str());
            both.is_some_and(|(listed, name)| listed.contains_key(name))
        };
        for keyword in ["type", "enum", "required"] {
            for (index, member) in walk::members(keywords, keyword).iter().enumerate() {
                let classes = match keyword {
                    // It goes with its property.
                    "required" if is_listed(member) => continue,
                    "enum" => vec![Class::EnumValue],
                    _ => Vec::new(),
                };
                self.add(holder, Some(keyword), Key::Index(index), owner, classes);
            }
        }
    }

    fn add(
        &mut self,
        holder: &str,
        keyword: Option<&str>,
        key: Key,
        parent: Option<usize>,
        classes: Vec<Class>,
    ) -> usize {
        let place = (holder.to_owned(), keyword.map(str::to_owned));
        let group = *self.by_place.entry(place.clone()).or_insert_with(|| {
            self.groups.push(Group {
                holder: place.0,
                keyword: place.1,
                members: Vec::new(),
            });
            self.groups.len() - 1
        });
        self.groups[group].members.push((self.all.len(), key));
        self.all.push(Part {
            parent,
            list: needs_one(keyword).then_some(group),
            classes,
        });
        self.all.len() - 1
    }
}

/// An empty list of these is invalid, and some endpoints reject an object with no properties.
fn needs_one(keyword: Option<&str>) -> bool {
    let lists = ["anyOf", "oneOf", "allOf", "prefixItems", "items"];
    keyword
        .is_some_and(|name| ["properties", "enum", "type"].contains(&name) || lists.contains(&name))
}

fn classes(property: &Value, is_required: bool) -> Vec<Class> {
    let all = [
        (Class::EnumValue, property.get("enum").is_some()),
        (Class::BoundedList, property.get("maxItems").is_some()),
        (Class::Union, is_union(property)),
        (Class::Optional, !is_required),
        (Class::Property, true),
    ];
    let held = all.into_iter().filter(|(_, holds)| *holds);
    held.map(|(class, _)| class).collect()
}

fn drop_keywords(keywords: &mut Keywords, dropped: &HashSet<&Key>) {
    let had_shape = walk::has_shape(keywords);
    keywords.retain(|name, _| !dropped.contains(&Key::Name(name.clone())));
    if had_shape {
        give_shape(keywords);
    }
}

fn drop_members(keywords: &mut Keywords, keyword: &str, dropped: &HashSet<&Key>) {
    let stays = |name: &str| !dropped.contains(&Key::Name(name.to_owned()));
    match keywords.get_mut(keyword) {
        Some(Value::Object(named)) => named.retain(|name, _| stays(name)),
        Some(Value::Array(list)) => {
            let mut keys = (0..).map(Key::Index);
            list.retain(|_| keys.next().is_some_and(|key| !dropped.contains(&key)));
        }
        _ => {}
    }
    match (keyword, walk::members(keywords, "type")) {
        ("type", [only]) => drop(keywords.insert("type".into(), only.clone())),
        ("properties", _) => {
            if let Some(Value::Array(names)) = keywords.get_mut("required") {
                names.retain(|name| name.as_str().is_none_or(stays));
            }
            remove_if_empty(keywords, "required");
        }
        _ => remove_if_empty(keywords, keyword),
    }
}

fn remove_if_empty(keywords: &mut Keywords, keyword: &str) {
    let is_empty = match keywords.get(keyword) {
        Some(Value::Object(named)) => named.is_empty(),
        Some(Value::Array(list)) => list.is_empty(),
        _ => false,
    };
    if is_empty {
        keywords.shift_remove(keyword);
    }
}
