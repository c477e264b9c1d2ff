//! Refuses references that the validator cannot follow in bounded time and stack.
//!
//! A chain is a run of subschemas that all apply to the same value, as through `$ref` or `anyOf`.

use std::collections::HashSet;

use crate::schema::SchemaError;
use crate::schema::graph::{Graph, NodeId};
use crate::schema::keyword::IN_PLACE;

const LONGEST_CHAIN: usize = 2000;
/// The validator remembers no verdict inside a loop, and tries every way through it.
const MOST_LOOP_STEPS: usize = 10_000;

/// Follows the chains that start at `targets`.
pub fn check(graph: &Graph, targets: &[NodeId]) -> Result<(), SchemaError> {
    let mut chains = Chains {
        graph,
        open: HashSet::new(),
        lengths: vec![None; graph.ids().len()],
        loop_steps: 0,
    };
    for &target in targets {
        chains.length(target).map_err(|message| SchemaError {
            pointer: graph.pointer(target),
            message,
        })?;
    }
    Ok(())
}

struct Chains<'g, 'a> {
    graph: &'g Graph<'a>,
    open: HashSet<NodeId>,
    /// A length is known only for a subschema from which no chain loops.
    lengths: Vec<Option<usize>>,
    loop_steps: usize,
}

impl Chains<'_, '_> {
    /// The length of the longest chain from a subschema. `None` if one of its chains loops.
    fn length(&mut self, id: NodeId) -> Result<Option<usize>, String> {
        let (graph, known) = (self.graph, self.lengths[id]);
        if !graph[id].schema().is_object() {
            return Ok(Some(0));
        }
        if self.open.len() + known.unwrap_or(1) > LONGEST_CHAIN {
            return Err(format!(
                "a chain of references passes the limit of {LONGEST_CHAIN} subschemas for one value"
            ));
        }
        if known.is_some() || !self.open.insert(id) {
            return Ok(known);
        }
        let children = graph.children(id).iter().copied();
        let inner = children.filter(|child| IN_PLACE.contains(&graph[*child].child.keyword));
        let mut longest = Some(1);
        for next in inner.chain(graph.links_of(id).map(|link| link.to)) {
            let both = longest.zip(self.length(next)?);
            longest = both.map(|(longest, rest)| longest.max(1 + rest));
        }
        self.open.remove(&id);
        self.lengths[id] = longest;
        self.loop_steps += usize::from(longest.is_none());
        if self.loop_steps > MOST_LOOP_STEPS {
            return Err(format!(
                "references loop without entering a property or item, and following them passes \
                 the limit of {MOST_LOOP_STEPS} steps"
            ));
        }
        Ok(longest)
    }
}
