//! The parts of a schema that its root leads to, as a decoder meets them.

use foldhash::HashSet;
use serde_json::Value;

use super::refs::Refs;
use super::walk::{self, Child};

/// Visits each subschema that the root holds or refers to, once. A definition is met only through a
/// reference. `is_read` says whether a decoder looks under a keyword, and `visit` whether it looks
/// at anything but the `$ref` of a subschema.
pub fn walk_used<'a>(
    root: &'a Value,
    is_read: impl Fn(&str) -> bool,
    visit: &mut impl FnMut(&str, Child<'a>) -> bool,
) {
    let (refs, mut seen) = (Refs::new(root), HashSet::default());
    // A queue, because a chain of references can be any length.
    let mut pending = std::collections::VecDeque::from([(String::new(), root)]);
    while let Some((mut pointer, start)) = pending.pop_front() {
        walk::descend(
            Child::at(&pointer, start),
            &mut pointer,
            &mut |pointer, node| {
                let is_met = std::ptr::eq(node.schema, start)
                    || (!node.is_definition() && is_read(node.keyword));
                if !is_met || !seen.insert(std::ptr::from_ref(node.schema)) {
                    return false;
                }
                pending.extend(refs.follow(node.keywords()));
                visit(pointer, node)
            },
        );
    }
}

/// The definitions of which no part is ever met, by pointer and address. None lies inside another.
pub fn unused_definitions(root: &Value) -> Vec<(String, *const Value)> {
    let mut used = HashSet::default();
    walk_used(root, |_| true, &mut |_, node| {
        used.insert(std::ptr::from_ref(node.schema))
    });
    let mut unused = Vec::new();
    walk::descend(
        Child::root(root),
        &mut String::new(),
        &mut |pointer, node| {
            let mut is_needed =
                !node.is_definition() || used.contains(&std::ptr::from_ref(node.schema));
            if !is_needed {
                walk::walk_all(node.schema, &mut |_, part| {
                    is_needed |= used.contains(&std::ptr::from_ref(part.schema))
                });
            }
            unused.extend(
                (!is_needed).then(|| (pointer.to_owned(), std::ptr::from_ref(node.schema))),
            );
            is_needed
        },
    );
    unused
}

/// `root` with each unused definition emptied. `None` if it has none.
pub fn without_unused(root: &Value) -> Option<Value> {
    let unused = Some(unused_definitions(root)).filter(|unused| !unused.is_empty())?;
    let mut root = root.clone();
    for (pointer, _) in unused {
        *root.pointer_mut(&pointer)? = true.into();
    }
    Some(root)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_definition_is_unused_unless_the_root_leads_into_it() {
        let to = |pointer: &str| json!({"$ref": format!("#/$defs/{pointer}")});
        let schema = json!({
            "properties": {"a": to("first"), "b": to("host/properties/part")},
            "$defs": {
                "first": {"items": to("second")},
                "second": true,
                "host": {"properties": {"part": {}}},
                "ping": to("pong"),
                "pong": to("ping"),
            },
        });
        let unused = unused_definitions(&schema)
            .into_iter()
            .map(|(pointer, _)| pointer);
        assert_eq!(Vec::from_iter(unused), ["/$defs/ping", "/$defs/pong"]);
    }
}
