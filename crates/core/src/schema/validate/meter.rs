//! Keeps the validator from work that shared definitions would multiply.
//!
//! jsonschema remembers whether a shared definition allows a value, but lists its faults again for
//! each way to it, and each layer of sharing can double the ways. It has no limit of its own, so we
//! count the ways first. It also compiles a definition again for each sequence of `$id`s that leads
//! to it, so a keyword of ours in each definition counts the copies.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use jsonschema::{Keyword, ValidationError, ValidationOptions};
use serde_json::{Value, json};

use crate::schema::graph::{Graph, NodeId, ROOT};
use crate::schema::keyword::IN_PLACE;
use crate::schema::walk::Slot;

pub const KEYWORD: &str = "x-schemaprobe-meter";
const COPIES_EACH: usize = 8;
const SPARE_COPIES: usize = 20_000;

/// Whether listing the faults of `value` takes at most `steps`. A step is a reference that is
/// followed, or a branch of a union behind one. Any subschema that might apply is counted.
pub fn can_list(graph: &Graph, value: &Value, mut steps: usize) -> bool {
    let mut pending = vec![(ROOT, value, false)];
    while let Some((id, value, is_shared)) = pending.pop().filter(|_| !graph.links().is_empty()) {
        let mut cost = 0;
        for link in graph.links_of(id) {
            pending.push((link.to, value, true));
            cost += 1;
        }
        for &child in graph.children(id) {
            cost +=
                usize::from(is_shared && matches!(graph[child].child.keyword, "anyOf" | "oneOf"));
            pending.extend(judged_by(graph, child, value).map(|part| (child, part, is_shared)));
        }
        match steps.checked_sub(cost) {
            Some(left) => steps = left,
            None => return false,
        }
    }
    true
}

/// What `child` may be applied to, when its parent is applied to `value`.
fn judged_by<'v>(
    graph: &Graph,
    child: NodeId,
    value: &'v Value,
) -> impl Iterator<Item = &'v Value> {
    let child = graph[child].child;
    let (one, is_for_each) = match (child.keyword, child.slot) {
        _ if child.is_definition() => (None, false),
        (keyword, _) if IN_PLACE.contains(&keyword) => (Some(value), false),
        ("properties", Slot::Name(name)) => (value.get(name), false),
        (_, Slot::Index(index)) => (value.get(index), false),
        _ => (None, child.schema.is_object()),
    };
    let items = value
        .as_array()
        .filter(|_| is_for_each)
        .into_iter()
        .flatten();
    let entries = value
        .as_object()
        .filter(|_| is_for_each)
        .into_iter()
        .flat_map(|all| all.values());
    one.into_iter().chain(items).chain(entries)
}

/// Puts the keyword in each of `targets` in `schema`, which has the pointers of `graph`.
pub fn install(graph: &Graph, targets: &[NodeId], schema: &mut Cow<Value>) {
    for &target in targets {
        if let Some(Value::Object(keywords)) = schema.to_mut().pointer_mut(&graph.pointer(target)) {
            // The value is an object, since a stray reference may lead to a map that must hold schemas.
            keywords.insert(KEYWORD.into(), json!({}));
        }
    }
}

/// `options` with the keyword, for a schema that has it in this many `targets`.
pub fn register(options: ValidationOptions, targets: usize) -> ValidationOptions {
    let (copies, most) = (AtomicUsize::new(0), COPIES_EACH * targets + SPARE_COPIES);
    options.with_keyword(KEYWORD, move |_, _, _| {
        if copies.fetch_add(1, Ordering::Relaxed) >= most {
            return Err(ValidationError::custom(format!(
                "definitions are reached in so many ways that compiling them passes the limit of \
                 {most} copies; remove the `$id` of shared ones"
            )));
        }
        Ok(Box::new(AllowsAll))
    })
}

struct AllowsAll;

impl<'i> Keyword<'i> for AllowsAll {
    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        Ok(())
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        true
    }
}
