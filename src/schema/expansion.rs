//! The size that a schema would have with every `$ref` written out, without writing it out.

use std::collections::HashMap;

use serde_json::Value;

use super::refs::Refs;
use super::walk;

/// Definitions that refer to each other have a size that depends on the way in, and there can be
/// exponentially many ways. After this many steps each keeps the size first found for it.
const EXACT_STEPS: u64 = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub depth: u64,
    pub properties: u64,
}

/// The root, or a subschema that some `$ref` leads to.
#[derive(Default)]
struct Part {
    own: Size,
    /// The parts that it refers to, each with the object level at which the `$ref` stands.
    uses: Vec<(usize, u64)>,
}

pub fn expand(root: &Value) -> Size {
    let parts = parts(root);
    let mut expansion = Expansion {
        known: vec![None; parts.len()],
        open_at: vec![None; parts.len()],
        parts: &parts,
        steps: 0,
    };
    expansion.size(0, 0).0
}

fn parts(root: &Value) -> Vec<Part> {
    let refs = Refs::new(root);
    let mut schemas = vec![root];
    let mut by_pointer = HashMap::from([(String::new(), 0)]);
    let mut parts = Vec::new();
    while let Some(&start) = schemas.get(parts.len()) {
        let mut part = Part::default();
        let mut pending = vec![(start, 0)];
        while let Some((schema, above)) = pending.pop() {
            let Some(keywords) = schema.as_object() else {
                continue;
            };
            let level = above + u64::from(walk::is_object(keywords));
            part.own.depth = part.own.depth.max(level);
            part.own.properties += walk::properties(keywords).map_or(0, |all| all.len() as u64);
            if let Some((pointer, target)) = refs.follow(keywords) {
                let index = *by_pointer.entry(pointer).or_insert_with(|| {
                    schemas.push(target);
                    schemas.len() - 1
                });
                part.uses.push((index, level));
            }
            let in_use = walk::children(keywords)
                .into_iter()
                .filter(|child| !child.is_definition());
            pending.extend(in_use.map(|child| (child.schema, level)));
        }
        parts.push(part);
    }
    parts
}

struct Expansion<'a> {
    parts: &'a [Part],
    known: Vec<Option<Size>>,
    /// For each part being expanded, its place on the current path.
    open_at: Vec<Option<usize>>,
    steps: u64,
}

impl Expansion<'_> {
    /// The size of a part, and the earliest place on the path that a cycle through it returns to.
    fn size(&mut self, index: usize, place: usize) -> (Size, usize) {
        self.steps += 1;
        if let Some(earlier) = self.open_at[index] {
            return (Size::default(), earlier);
        }
        if let Some(size) = self.known[index] {
            return (size, usize::MAX);
        }
        let part = &self.parts[index];
        let (mut size, mut returns_to) = (part.own, usize::MAX);
        self.open_at[index] = Some(place);
        for &(used, level) in part.uses.iter().filter(|(used, _)| *used != index) {
            let (inner, inner_returns_to) = self.size(used, place + 1);
            size.depth = size.depth.max(level + inner.depth);
            size.properties = size.properties.saturating_add(inner.properties);
            returns_to = returns_to.min(inner_returns_to);
        }
        self.open_at[index] = None;
        if returns_to > place || self.steps > EXACT_STEPS {
            self.known[index] = Some(size);
        }
        (size, returns_to)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, json};

    use super::*;

    fn to(name: impl std::fmt::Display) -> Value {
        json!({"$ref": format!("#/$defs/{name}")})
    }

    #[test]
    fn a_cycle_counts_once_from_whichever_side_it_is_entered() {
        let schema = json!({
            "properties": {"x": to("a"), "y": {"properties": {"z": to("b")}}},
            "$defs": {"a": {"properties": {"b": to("b")}}, "b": {"properties": {"a": to("a")}}},
        });
        assert_eq!(
            expand(&schema),
            Size {
                depth: 4,
                properties: 7
            }
        );
    }

    #[test]
    fn a_chain_that_doubles_is_not_written_out_even_when_it_loops() {
        for last in [json!({}), to(0)] {
            let link = |i| {
                (
                    format!("{i}"),
                    json!({"properties": {"l": to(i + 1), "r": to(i + 1)}}),
                )
            };
            let mut defs: Map<_, _> = (0..100).map(link).collect();
            defs.insert("100".into(), last);
            let size = expand(&json!({"$ref": "#/$defs/0", "$defs": defs}));
            assert_eq!(
                size,
                Size {
                    depth: 100,
                    properties: u64::MAX
                }
            );
        }
    }
}
