//! The steps that make a schema smaller. Each leaves a schema that still hangs together, and takes
//! the bait along. Which step to take is not decided here.

mod bait;
mod hoist;
mod numbers;
mod outline;
mod parts;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use serde_json::Value;

use super::refs::Refs;
use super::walk::{self, Keywords};
use crate::input::json::steps;
use outline::Outline;

pub use hoist::{hoists, roots};
pub use numbers::{bounds, lowered};
pub use parts::{Part, Parts};

/// A schema, and the value that a model is asked to break it with.
#[derive(Clone, Debug)]
pub struct SchemaWithBait {
    pub schema: Value,
    pub bait: Option<Value>,
}

/// Clears up after a step: definitions that it left unused go, and so do references to nothing.
fn mend(before: &Value, after: &mut Value) {
    let spared: HashSet<_> = Outline::of(before).unused().collect();
    let orphans = Outline::sparing(after, |pointer| spared.contains(pointer)).left_out;
    for pointer in orphans {
        remove_definition(after, &pointer);
    }

    let (refs, mut dangling) = (Refs::new(after), Vec::new());
    walk::walk(after, &mut |pointer, keywords| {
        if keywords.get("$ref").is_some_and(Value::is_string) && refs.follow(keywords).is_none() {
            dangling.push(pointer.to_owned());
        }
    });
    for pointer in dangling {
        if let Some(keywords) = keywords_at(after, &pointer) {
            keywords.shift_remove("$ref");
            give_shape(keywords);
        }
    }
}

fn remove_definition(root: &mut Value, pointer: &str) -> Option<()> {
    let (container, _) = pointer.rsplit_once('/')?;
    let definitions = keywords_at(root, container)?;
    definitions.shift_remove(&steps(pointer).last()?);
    if definitions.is_empty() {
        let (holder, keyword) = container.rsplit_once('/')?;
        keywords_at(root, holder)?.shift_remove(keyword);
    }
    Some(())
}

fn keywords_at<'a>(root: &'a mut Value, pointer: &str) -> Option<&'a mut Keywords> {
    root.pointer_mut(pointer)?.as_object_mut()
}

/// Strict endpoints reject a subschema with no type, which would be a new failure.
fn give_shape(keywords: &mut Keywords) {
    if !walk::has_shape(keywords) {
        let name = match (walk::is_object(keywords), walk::is_array(keywords)) {
            (true, _) => "object",
            (_, true) => "array",
            _ => "string",
        };
        keywords.insert("type".into(), name.into());
    }
}
