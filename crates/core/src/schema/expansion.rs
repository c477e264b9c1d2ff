//! The size that a schema would have with every `$ref` written out, without writing it out.

use super::graph::{Graph, NodeId, ROOT};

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

/// A part that is being expanded.
struct Open {
    part: usize,
    /// How many of its uses have been added to `size`.
    added: usize,
    size: Size,
    /// The earliest place on the path that a cycle through it returns to.
    returns_to: usize,
}

/// A cycle counts once: a part adds nothing inside itself. The path is an explicit stack, because
/// a chain of references can be any length.
pub fn expand(graph: &Graph) -> Size {
    let parts = parts(graph);
    let open = |part: usize| Open {
        part,
        added: 0,
        size: parts[part].own,
        returns_to: usize::MAX,
    };
    let mut known: Vec<Option<Size>> = vec![None; parts.len()];
    let mut place_of = vec![None; parts.len()];
    place_of[0] = Some(0);
    let (mut path, mut current, mut steps) = (Vec::new(), open(0), 0);
    loop {
        let (inner, returns_to) = match parts[current.part].uses.get(current.added) {
            Some(&(used, _)) => {
                steps += 1;
                match (place_of[used], known[used]) {
                    (Some(_), _) if used == current.part => (Size::default(), usize::MAX),
                    (Some(earlier), _) => (Size::default(), earlier),
                    (None, Some(size)) => (size, usize::MAX),
                    (None, None) => {
                        path.push(std::mem::replace(&mut current, open(used)));
                        place_of[used] = Some(path.len());
                        continue;
                    }
                }
            }
            None => {
                place_of[current.part] = None;
                if current.returns_to > path.len() || steps > EXACT_STEPS {
                    known[current.part] = Some(current.size);
                }
                let Some(outer) = path.pop() else {
                    return current.size;
                };
                let done = std::mem::replace(&mut current, outer);
                (done.size, done.returns_to)
            }
        };
        let (_, level) = parts[current.part].uses[current.added];
        current.size.depth = current.size.depth.max(level + inner.depth);
        current.size.properties = current.size.properties.saturating_add(inner.properties);
        current.returns_to = current.returns_to.min(returns_to);
        current.added += 1;
    }
}

/// Cuts the schema at every target, also where that is written inside another part: a cycle that
/// returns to an inline subschema must find it on the path.
fn parts(graph: &Graph) -> Vec<Part> {
    let (mut starts, mut part_of) = (vec![ROOT], vec![None; graph.ids().len()]);
    part_of[ROOT] = Some(0);
    graph.walk_used(
        |_| true,
        |id| {
            if let Some(target) = graph[id].target.filter(|target| part_of[*target].is_none()) {
                part_of[target] = Some(starts.len());
                starts.push(target);
            }
            true
        },
    );
    let measure = |start: NodeId| {
        let mut part = Part::default();
        let mut pending = vec![(start, 0)];
        while let Some((id, above)) = pending.pop() {
            let level = above + u64::from(graph[id].is_object);
            part.own.depth = part.own.depth.max(level);
            part.own.properties += graph[id].properties().map_or(0, |all| all.len() as u64);
            for next in graph.next(id) {
                match part_of[next] {
                    Some(used) => part.uses.push((used, level)),
                    None => pending.push((next, level)),
                }
            }
        }
        part
    };
    starts.into_iter().map(measure).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value, json};

    use super::*;

    fn expand(schema: &Value) -> Size {
        super::expand(&Graph::new(schema))
    }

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

    #[test]
    fn a_cycle_that_returns_to_an_inline_subschema_counts_once() {
        let back = json!({"$ref": "#/properties/tree"});
        let size = expand(&json!({"properties": {"tree": {"properties": {"next": back}}}}));
        assert_eq!((size.depth, size.properties), (2, 2));
    }
}
