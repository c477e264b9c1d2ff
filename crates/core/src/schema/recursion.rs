//! Tells a `$ref` that leads back to itself from one that only reuses a definition.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::refs::Refs;
use super::walk::{self, Keywords};

/// The subschemas whose `$ref` lies on a cycle, by address. Linear in the size of the document.
pub fn recursive_refs(root: &Value) -> HashSet<*const Keywords> {
    let refs = Refs::new(root);
    let mut nodes = Vec::from_iter(root.as_object());
    let mut numbers = HashMap::from_iter(nodes.iter().map(|root| (std::ptr::from_ref(*root), 0)));
    let mut edges: Vec<Vec<usize>> = Vec::new();
    let mut references = Vec::new();
    while let Some(&keywords) = nodes.get(edges.len()) {
        let mut number = |schema| number_of(schema, &mut nodes, &mut numbers);
        let mut next = Vec::new();
        for child in walk::children(keywords) {
            next.extend(number(child.schema).filter(|_| !child.is_definition()));
        }
        if let Some(target) = refs.follow(keywords).and_then(|(_, target)| number(target)) {
            next.push(target);
            references.push((edges.len(), target));
        }
        edges.push(next);
    }
    let component = components(&edges);
    let on_cycle = references
        .into_iter()
        .filter(|&(from, to)| component[from] == component[to]);
    on_cycle
        .map(|(from, _)| std::ptr::from_ref(nodes[from]))
        .collect()
}

fn number_of<'a>(
    schema: &'a Value,
    nodes: &mut Vec<&'a Keywords>,
    numbers: &mut HashMap<*const Keywords, usize>,
) -> Option<usize> {
    let keywords = schema.as_object()?;
    Some(*numbers.entry(keywords).or_insert_with(|| {
        nodes.push(keywords);
        nodes.len() - 1
    }))
}

/// Kosaraju's algorithm, on explicit stacks because a chain of references can be any length.
fn components(edges: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut unfollowed: Vec<_> = edges.iter().map(|next| next.iter()).collect();
    let mut seen = vec![false; edges.len()];
    let mut finished = Vec::new();
    for start in 0..edges.len() {
        let mut path =
            Vec::from_iter((!std::mem::replace(&mut seen[start], true)).then_some(start));
        while let Some(&node) = path.last() {
            match unfollowed[node].next() {
                Some(&next) if !std::mem::replace(&mut seen[next], true) => path.push(next),
                Some(_) => {}
                None => finished.extend(path.pop()),
            }
        }
    }

    let mut sources = vec![Vec::new(); edges.len()];
    for (from, next) in edges.iter().enumerate() {
        next.iter().for_each(|&to| sources[to].push(from));
    }
    let mut component = vec![None; edges.len()];
    for leader in finished.into_iter().rev() {
        let mut pending = vec![leader];
        while let Some(node) = pending.pop() {
            if component[node].is_none() {
                component[node] = Some(leader);
                pending.extend(&sources[node]);
            }
        }
    }
    component
}
