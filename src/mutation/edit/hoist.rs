//! Puts a subschema in the place of one that it lies in.

use schemaprobe_core::schema::walk;
use serde_json::Value;

use super::outline::{Node, Outline};
use super::{SchemaWithBait, bait, mend};

/// What the rest of the document depends on, and so stays where it is.
const ANCHORED: [&str; 3] = ["$schema", "$defs", "definitions"];

pub struct Hoist {
    from: String,
    to: String,
}

impl Hoist {
    pub fn apply(&self, subject: &SchemaWithBait) -> Option<SchemaWithBait> {
        let mut schema = subject.schema.clone();
        let mut inner = schema.pointer(&self.from)?.clone();
        let outer = schema.pointer_mut(&self.to)?;
        for keyword in ANCHORED {
            if let (Some(value), Some(inner)) = (outer.get_mut(keyword), inner.as_object_mut()) {
                inner.entry(keyword).or_insert(value.take());
            }
        }
        *outer = inner;
        mend(&subject.schema, &mut schema);
        let bait = bait::after_hoist(subject, &self.from, &self.to);
        Some(SchemaWithBait { schema, bait })
    }
}

/// Each object on the way to the deepest one, as the new root. The outermost comes first.
pub fn roots(root: &Value) -> Vec<Hoist> {
    let nodes = Outline::of(root).nodes;
    let mut depths: Vec<usize> = Vec::new();
    for node in &nodes {
        depths.push(node.parent.map_or(0, |parent| depths[parent]) + usize::from(is_object(node)));
    }
    let deepest = (0..nodes.len()).max_by_key(|index| depths[*index]);
    let way = std::iter::successors(deepest, |index| nodes[*index].parent);
    let objects = way.filter(|index| *index > 0 && is_object(&nodes[*index]));
    let hoist = |index: usize| Hoist {
        from: nodes[index].pointer.clone(),
        to: String::new(),
    };
    let mut found: Vec<_> = objects.map(hoist).collect();
    found.reverse();
    found
}

/// Each only child in place of its parent: an item for its list, a definition for its `$ref`.
/// A root that is an object stays one, as most endpoints demand.
pub fn hoists(root: &Value) -> Vec<Hoist> {
    let nodes = Outline::of(root).nodes;
    let mut children = vec![0; nodes.len()];
    // `additionalProperties: false` is no child to speak of.
    let inner = nodes.iter().filter(|node| node.schema.is_object());
    for parent in inner.filter_map(|node| node.parent) {
        children[parent] += 1;
    }
    let hoist = |node: &Node| {
        let parent = node.parent.filter(|parent| children[*parent] == 1)?;
        let keeps_root = parent > 0 || is_object(node) || !is_object(&nodes[0]);
        (node.schema.is_object() && keeps_root).then(|| Hoist {
            from: node.pointer.clone(),
            to: nodes[parent].pointer.clone(),
        })
    };
    nodes.iter().rev().filter_map(hoist).collect()
}

fn is_object(node: &Node) -> bool {
    node.schema.as_object().is_some_and(walk::is_object)
}
