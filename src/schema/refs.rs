//! Resolves `$ref` inside one document. It never fetches.

use std::cell::OnceCell;
use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::walk::{Keywords, walk};

pub struct Refs<'a> {
    root: &'a Value,
    /// Pointers by `$id` and by `#anchor`. Few documents need them.
    named: OnceCell<HashMap<String, String>>,
}

impl<'a> Refs<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self {
            root,
            named: OnceCell::new(),
        }
    }

    /// The pointer and the subschema that `reference` leads to.
    pub fn resolve(&self, reference: &str) -> Option<(String, &'a Value)> {
        let (base, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let pointer = if !fragment.is_empty() && !fragment.starts_with('/') {
            self.named().get(&format!("#{fragment}"))?.clone()
        } else if base.is_empty() {
            fragment.into_owned()
        } else {
            format!("{}{fragment}", self.named().get(base)?)
        };
        let schema = self.root.pointer(&pointer)?;
        Some((pointer, schema))
    }

    /// Where the `$ref` among `keywords` leads, if there is one and it resolves.
    pub fn follow(&self, keywords: &Keywords) -> Option<(String, &'a Value)> {
        self.resolve(keywords.get("$ref")?.as_str()?)
    }

    fn named(&self) -> &HashMap<String, String> {
        self.named.get_or_init(|| {
            let mut named = HashMap::new();
            walk(self.root, &mut |pointer, keywords| {
                let text = |keyword| keywords.get(keyword).and_then(Value::as_str);
                if let Some(id) = text("$id").or(text("id")) {
                    named.insert(id.trim_end_matches('#').to_owned(), pointer.to_owned());
                }
                if let Some(anchor) = text("$anchor").or(text("$dynamicAnchor")) {
                    named.insert(format!("#{anchor}"), pointer.to_owned());
                }
            });
            named
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn pointers_anchors_and_ids_resolve() {
        let root = json!({"$id": "urn:x", "$defs": {"a b": {"$anchor": "here"}}});
        let refs = Refs::new(&root);
        let pointer = |reference| refs.resolve(reference).map(|(pointer, _)| pointer);
        assert_eq!(pointer("#").as_deref(), Some(""));
        for reference in ["#/$defs/a%20b", "#here", "urn:x#/$defs/a b"] {
            assert_eq!(pointer(reference).as_deref(), Some("/$defs/a b"));
        }
        assert_eq!(pointer("other.json#/$defs/a b"), None);
    }
}
