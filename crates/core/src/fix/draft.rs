//! A schema while it is being rewritten. Each subschema carries marks under a key of its own, so
//! they follow it when it is moved or copied. [`Draft::sent`] leaves them out.

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use crate::check::Finding;
use crate::schema::graph::{Graph, NodeId, ROOT};
use crate::schema::keyword::{DEFINITIONS, Holds, holds};
use crate::schema::walk::{self, Keywords};
use crate::source::json::{pointer, steps};

pub const MARKS: &str = "\0schemaprobe";
/// The subschema's pointer in the input.
pub const ORIGIN: &str = "origin";
/// The origins of the subschemas that were merged into it.
pub const MERGED: &str = "merged";
/// The origin of each keyword that came from one of those.
pub const KEYWORD_ORIGINS: &str = "keyword_origins";
/// The references that were written in place here.
pub const INLINED: &str = "inlined";
/// Constraints to add to its description.
pub const NOTES: &str = "notes";
/// Properties that only a removed subschema declared. Closing the object must keep them.
pub const DECLARED: &str = "declared";
/// A removed subschema declared keys by a pattern or a rule, so the object cannot be closed at all.
pub const HAS_MAP: &str = "has_map";
/// The keywords that a rewrite should have got enforced. `*` stands for all inside the subschema.
pub const RESTORED: &str = "restored";
/// The form of a reshaped subschema: `pairs`, `tuple`, `wrapped` or `json`, with that shape's keys.
pub const FORM: &str = "form";
/// The `path` and `null` of each reshaped property.
pub const FIELDS: &str = "fields";

#[derive(Clone)]
pub struct Draft {
    pub root: Value,
    /// Definitions that nothing referred to in the input. The others go once nothing refers to them.
    spare: HashSet<String>,
}

pub fn mark<'a>(keywords: &'a Keywords, name: &str) -> &'a Value {
    keywords
        .get(MARKS)
        .map_or(&Value::Null, |marks| &marks[name])
}

pub fn mark_mut<'a>(keywords: &'a mut Keywords, name: &str) -> &'a mut Value {
    let marks = keywords.entry(MARKS).or_insert(Value::Null);
    if !marks.is_object() {
        *marks = json!({});
    }
    &mut marks[name]
}

/// The members of a mark that is a list.
pub fn listed<'a>(keywords: &'a Keywords, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let members = mark(keywords, name).as_array().into_iter().flatten();
    members.filter_map(Value::as_str)
}

/// Whether this very subschema is reshaped, whatever those inside it are.
pub fn has_reshape_marks(keywords: &Keywords) -> bool {
    !mark(keywords, FORM).is_null() || !mark(keywords, FIELDS).is_null()
}

/// Each object on the way from `root` to `at`, both included.
pub fn way_to<'a>(root: &'a Value, at: &str) -> Vec<&'a Keywords> {
    let (mut value, mut way) = (root, vec![root]);
    for step in steps(at) {
        value = match step.parse::<usize>() {
            Ok(index) if value.is_array() => &value[index],
            _ => &value[step],
        };
        way.push(value);
    }
    way.into_iter().filter_map(Value::as_object).collect()
}

/// The first two steps of `at`: the root's definition that holds it, if one does.
pub fn definition_around(at: &str) -> String {
    Vec::from_iter(at.split('/').take(3)).join("/")
}

pub fn add_to_mark(keywords: &mut Keywords, name: &str, member: &str) {
    match mark_mut(keywords, name) {
        Value::Array(members) if members.iter().any(|known| known == member) => {}
        Value::Array(members) => members.push(member.into()),
        absent => *absent = json!([member]),
    }
}

/// Calls `change` on every subschema, outermost first. That includes those under [`DECLARED`].
pub fn each_mut(schema: &mut Value, change: &mut dyn FnMut(&mut Keywords)) {
    walk::each_mut(schema, &mut |keywords| {
        change(keywords);
        let declared = keywords
            .get_mut(MARKS)
            .and_then(|marks| marks.get_mut(DECLARED)?.as_object_mut());
        declared
            .into_iter()
            .flat_map(Keywords::values_mut)
            .for_each(|inner| each_mut(inner, change));
    })
}

/// `value` without its marks, and with its notes in the descriptions.
pub fn unmarked(value: &Value) -> Value {
    match value {
        Value::Array(list) => list.iter().map(unmarked).collect(),
        Value::Object(entries) => {
            let kept = entries.iter().filter(|(key, _)| *key != MARKS);
            let mut plain =
                Keywords::from_iter(kept.map(|(key, value)| (key.clone(), unmarked(value))));
            let notes = Vec::from_iter(listed(entries, NOTES)).join("; ");
            if !notes.is_empty() {
                let description = match plain.get("description").and_then(Value::as_str) {
                    Some(own) if !own.is_empty() => format!("{own} ({notes})"),
                    _ => notes,
                };
                plain.insert("description".into(), description.into());
            }
            plain.into()
        }
        scalar => scalar.clone(),
    }
}

impl Draft {
    pub fn new(original: &Value) -> Self {
        let graph = Graph::new(original);
        // A stray reference may lead to a map of subschemas, which must not get a mark.
        let is_subschema = |(id, at): &(NodeId, String)| {
            graph[*id].parent.is_some()
                || holds(at.rsplit('/').next().unwrap_or_default()) != Some(Holds::Named)
        };
        let pointers = graph.ids().map(|id| (id, graph.pointer(id)));
        let mut root = original.clone();
        for (_, at) in pointers.filter(is_subschema) {
            if let Some(Value::Object(keywords)) = root.pointer_mut(&at) {
                *mark_mut(keywords, ORIGIN) = at.into();
            }
        }
        Self {
            root,
            spare: graph
                .unused_definitions()
                .map(|id| graph.pointer(id))
                .collect(),
        }
    }

    /// The schema as it would be sent. Its pointers are the same as in `root`.
    pub fn sent(&self) -> Value {
        let mut sent = unmarked(&self.root);
        if !DEFINITIONS.iter().any(|holder| sent.get(holder).is_some()) {
            return sent;
        }
        let gone = self.definitions_to_drop(&Graph::new(&sent));
        for holder in DEFINITIONS {
            if let Some(Value::Object(named)) =
                sent.get_mut(holder).filter(|named| **named != json!({}))
            {
                named.retain(|name, _| !gone.contains(&pointer(&pointer("", holder), name)));
                if named.is_empty() {
                    sent.as_object_mut().map(|root| root.shift_remove(holder));
                }
            }
        }
        sent
    }

    /// The root's definitions that the edits have left unused.
    fn definitions_to_drop(&self, graph: &Graph) -> HashSet<String> {
        let unused = graph
            .unused_definitions()
            .filter(|id| graph[*id].parent == Some(ROOT));
        let mut gone = HashMap::from_iter(unused.map(|id| (graph.pointer(id), id)));
        gone.retain(|at, _| !self.spare.contains(at));
        // An unused definition that stays may refer to one that would go.
        let mut pending = vec![ROOT];
        while let Some(id) = pending.pop().filter(|_| !gone.is_empty()) {
            let stays = |child: &&NodeId| id != ROOT || !gone.contains_key(&graph.pointer(**child));
            pending.extend(graph.children(id).iter().filter(stays));
            let target = graph[id]
                .target
                .map(|target| definition_around(&graph.pointer(target)));
            pending.extend(target.and_then(|at| gone.remove(&at)));
        }
        gone.into_keys().collect()
    }

    /// The nearest subschema at or around `at` that has the mark `name`.
    fn marked(&self, at: &str, name: &str) -> Option<&Keywords> {
        (way_to(&self.root, at).into_iter().rev()).find(|keywords| !mark(keywords, name).is_null())
    }

    pub fn is_in_marked(&self, at: &str, name: &str) -> bool {
        self.marked(at, name).is_some()
    }

    /// The pointer in the input of the subschema that `keyword` at `at` came from.
    pub fn origin(&self, at: &str, keyword: Option<&str>) -> String {
        let origin = self.marked(at, ORIGIN).and_then(|keywords| {
            let own = keyword.and_then(|keyword| mark(keywords, KEYWORD_ORIGINS)[keyword].as_str());
            own.or(mark(keywords, ORIGIN).as_str())
        });
        match self.root.pointer(at) {
            // A boolean has no marks, and has seldom moved.
            Some(Value::Bool(_)) if origin.is_some_and(|origin| at.starts_with(origin)) => {
                at.to_owned()
            }
            _ => origin.unwrap_or_default().to_owned(),
        }
    }

    /// `finding`, with its pointer in the input.
    pub fn in_input(&self, finding: &Finding) -> Finding {
        Finding {
            pointer: self.origin(&finding.pointer, finding.keyword()),
            ..finding.clone()
        }
    }

    /// The origin and the subject of `finding`, which stay as the draft changes. A size has no origin.
    pub fn lasting_key(&self, finding: &Finding) -> (String, String) {
        let origin = finding
            .figures()
            .is_none()
            .then(|| self.origin(&finding.pointer, None));
        (origin.unwrap_or_default(), finding.subject().to_owned())
    }

    /// The origins of every subschema that went into the one at `at`.
    pub fn origins(&self, at: &str) -> Vec<String> {
        let merged = self
            .marked(at, ORIGIN)
            .into_iter()
            .flat_map(|keywords| listed(keywords, MERGED));
        merged
            .map(str::to_owned)
            .chain([self.origin(at, None)])
            .collect()
    }
}
