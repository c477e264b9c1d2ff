//! Lists subschemas in reading order, with each definition placed under its first use, so that any
//! start of the list is a schema that reaches all it holds.

use std::collections::{HashMap, HashSet};

use schemaprobe_core::schema::refs::Refs;
use schemaprobe_core::schema::walk::{self, Slot};
use serde_json::Value;

pub struct Node<'a> {
    pub pointer: String,
    pub schema: &'a Value,
    /// What holds it, or first refers to it. The root and unused definitions have none.
    pub parent: Option<usize>,
    /// Its place among its like, unless it stands alone or is there because of a `$ref`.
    pub location: Option<Location<'a>>,
}

#[derive(Clone)]
pub struct Location<'a> {
    pub holder: String,
    pub keyword: &'a str,
    pub slot: Slot<'a>,
}

pub struct Outline<'a> {
    pub nodes: Vec<Node<'a>>,
    /// Definitions that are neither used nor spared.
    pub left_out: Vec<String>,
}

impl<'a> Outline<'a> {
    pub fn of(root: &'a Value) -> Self {
        Self::sparing(root, |_| true)
    }

    /// Of the definitions that nothing uses, only those that `is_spared` are listed.
    pub fn sparing(root: &'a Value, is_spared: impl Fn(&str) -> bool) -> Self {
        let mut definitions = Vec::new();
        walk::walk(root, &mut |pointer, keywords| {
            let children = walk::children(keywords);
            let own = children.iter().filter(|child| child.is_definition());
            definitions.extend(own.map(|child| node(pointer, child, None)));
        });
        let by_pointer: HashMap<_, _> = definitions
            .iter()
            .map(|definition| (definition.pointer.clone(), definition.schema))
            .collect();
        let top = Node {
            pointer: String::new(),
            schema: root,
            parent: None,
            location: None,
        };
        let (spared, others): (Vec<_>, Vec<_>) = definitions
            .into_iter()
            .partition(|definition| is_spared(&definition.pointer));

        let (refs, mut seen, mut nodes) = (Refs::new(root), HashSet::new(), Vec::new());
        let mut stack: Vec<_> = spared.into_iter().rev().chain([top]).collect();
        while let Some(next) = stack.pop() {
            if !seen.insert(next.pointer.clone()) {
                continue;
            }
            if let Some(keywords) = next.schema.as_object() {
                let parent = Some(nodes.len());
                let children = walk::children(keywords);
                let inner = children.iter().rev().filter(|child| !child.is_definition());
                stack.extend(inner.map(|child| node(&next.pointer, child, parent)));
                // A reference may lead into the middle of a definition.
                let target = refs.follow(keywords).map(|(pointer, _)| pointer + "/");
                let target = target.unwrap_or_default();
                stack.extend(target.rmatch_indices('/').filter_map(|(end, _)| {
                    Some(Node {
                        schema: by_pointer.get(&target[..end])?,
                        pointer: target[..end].to_owned(),
                        parent,
                        location: None,
                    })
                }));
            }
            nodes.push(next);
        }
        let others = others.into_iter().map(|definition| definition.pointer);
        let left_out = others.filter(|pointer| !seen.contains(pointer)).collect();
        Self { nodes, left_out }
    }

    pub fn unused(self) -> impl Iterator<Item = String> {
        let tops = self.nodes.into_iter().filter(|node| node.parent.is_none());
        tops.skip(1).map(|node| node.pointer)
    }
}

fn node<'a>(holder: &str, child: &walk::Child<'a>, parent: Option<usize>) -> Node<'a> {
    let location = Location {
        holder: holder.to_owned(),
        keyword: child.keyword,
        slot: child.slot,
    };
    Node {
        pointer: child.pointer(holder),
        schema: child.schema,
        parent,
        location: (!matches!(child.slot, Slot::Only)).then_some(location),
    }
}
