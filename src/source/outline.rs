//! Where each value of a document stands in its text. Built once per file; holds no values.

use std::collections::HashMap;
use std::ops::Range;

use super::json;

type NodeId = usize;

#[derive(Default)]
pub struct Outline {
    nodes: Vec<Node>,
    /// The lists and maps that have begun and not ended, outermost first.
    open: Vec<Open>,
}

struct Node {
    span: Range<usize>,
    /// The key that it stands under, if its parent is a map.
    key: Option<Range<usize>>,
    content: Content,
}

pub enum Content {
    Scalar,
    List(Vec<NodeId>),
    Map(Box<Entries>),
    Alias(NodeId),
}

#[derive(Default)]
pub struct Entries {
    by_key: HashMap<String, NodeId>,
    /// The value of YAML's `<<`.
    merged: Option<NodeId>,
    /// Whether some key is itself a list or a map, which is how YAML reads `{{ n }}`.
    has_compound_key: bool,
}

struct Open {
    node: NodeId,
    /// The key whose value comes next.
    key: Option<(Key, Range<usize>)>,
}

/// What a node means if it turns out to be a key.
pub enum Key {
    Text(String),
    Merge,
    Compound,
}

/// A key that its map already has.
pub struct Repeat {
    pub first: Range<usize>,
    pub second: Range<usize>,
}

impl Outline {
    /// Follows the brackets and strings of JSON. On broken JSON it gives what it can.
    pub fn of_json(text: &str) -> Self {
        Self::default().with_json(text)
    }

    /// The values of JSON Lines, as the items of one list.
    pub fn of_json_lines(text: &str) -> Self {
        let mut outline = Self::default();
        outline.begin(0..0, Content::List(Vec::new()));
        outline.with_json(text)
    }

    fn with_json(self, text: &str) -> Self {
        let mut outline = self;
        let bytes = text.as_bytes();
        let mut start = 0;
        while let Some(&first) = bytes.get(start) {
            let span = start..token_end(bytes, start);
            start = span.end;
            match first {
                b'{' => _ = outline.begin(span, Content::Map(Box::default())),
                b'[' => _ = outline.begin(span, Content::List(Vec::new())),
                b'}' | b']' => outline.end(Some(span.end)),
                b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
                _ => {
                    let token = text.get(span.clone()).unwrap_or_default();
                    let key = || Key::Text(serde_json::from_str(token).unwrap_or_default());
                    outline.add(span, Content::Scalar, key);
                }
            }
        }
        outline
    }

    /// The id that the next node will get.
    pub fn next_id(&self) -> NodeId {
        self.nodes.len()
    }

    pub fn begin(&mut self, span: Range<usize>, content: Content) -> Option<Repeat> {
        let node = self.next_id();
        let repeat = self.add(span, content, || Key::Compound);
        self.open.push(Open { node, key: None });
        repeat
    }

    /// Ends the innermost list or map: at its closing bracket, or else with its last value.
    pub fn end(&mut self, bracket_end: Option<usize>) {
        let Some(Open { node, .. }) = self.open.pop() else {
            return;
        };
        let span = &mut self.nodes[node].span;
        span.end = span.end.max(bracket_end.unwrap_or(0));
        let end = span.end;
        if let Some(parent) = self.open.last() {
            self.nodes[parent.node].span.end = end;
        }
    }

    /// Adds the next item of a list, or the next key or value of a map.
    pub fn add(
        &mut self,
        span: Range<usize>,
        content: Content,
        as_key: impl FnOnce() -> Key,
    ) -> Option<Repeat> {
        let id = self.next_id();
        self.nodes.push(Node {
            span: span.clone(),
            key: None,
            content,
        });
        let open = self.open.last_mut()?;
        let parent = &mut self.nodes[open.node];
        parent.span.end = parent.span.end.max(span.end);
        let entries = match &mut parent.content {
            Content::Map(entries) => entries,
            Content::List(items) => {
                items.push(id);
                return None;
            }
            Content::Scalar | Content::Alias(_) => return None,
        };
        let Some((key, key_span)) = open.key.take() else {
            open.key = Some((as_key(), span));
            return None;
        };
        let earlier = match key {
            Key::Text(text) => entries.by_key.insert(text, id),
            Key::Merge => entries.merged.replace(id),
            Key::Compound => {
                entries.has_compound_key = true;
                None
            }
        };
        self.nodes[id].key = Some(key_span.clone());
        Some(Repeat {
            first: self.nodes[earlier?].key.clone()?,
            second: key_span,
        })
    }

    pub fn root(&self) -> Option<Cursor<'_>> {
        let node = self.nodes.first()?;
        Some(Cursor {
            outline: self,
            node,
        })
    }
}

fn token_end(bytes: &[u8], start: usize) -> usize {
    let is_separator = |byte: &u8| b"{}[],: \t\r\n".contains(byte);
    let mut end = start + 1;
    if bytes[start] == b'"' {
        while let Some(&byte) = bytes.get(end) {
            end += if byte == b'\\' { 2 } else { 1 };
            if byte == b'"' {
                break;
            }
        }
    } else if !is_separator(&bytes[start]) {
        end += bytes[end..].iter().take_while(|b| !is_separator(b)).count();
    }
    end.min(bytes.len())
}

/// One value in an outline.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    outline: &'a Outline,
    node: &'a Node,
}

impl<'a> Cursor<'a> {
    /// All of the value. For an alias, that is the anchored value.
    pub fn span(self) -> Range<usize> {
        self.resolved().node.span.clone()
    }

    pub fn key(self) -> Option<Range<usize>> {
        self.node.key.clone()
    }

    /// What to underline for this value: a scalar itself, and anything larger or absent by its key.
    pub fn label(self) -> Range<usize> {
        let is_large = matches!(self.node.content, Content::List(_) | Content::Map(_));
        match self.key() {
            Some(key) if is_large || self.node.span.is_empty() => key,
            _ => self.node.span.clone(),
        }
    }

    /// The value at `pointer`, or the last one on the way there.
    pub fn nearest(self, pointer: &str) -> Self {
        let mut here = self;
        for step in json::steps(pointer) {
            let item = || here.item(step.parse().ok()?);
            match here.entry(&step).or_else(item) {
                Some(next) => here = next,
                None => break,
            }
        }
        here
    }

    pub fn item(self, index: usize) -> Option<Self> {
        match &self.resolved().node.content {
            Content::List(items) => Some(self.to(*items.get(index)?)),
            _ => None,
        }
    }

    /// The value under `key`, in this map or in one that is merged into it.
    pub fn entry(self, key: &str) -> Option<Self> {
        if let Some(&id) = self.entries()?.by_key.get(key) {
            return Some(self.to(id));
        }
        let merged = self.merged()?;
        let mut listed = (0..).map_while(|index| merged.item(index));
        merged
            .entry(key)
            .or_else(|| listed.find_map(|map| map.entry(key)))
    }

    pub fn merged(self) -> Option<Self> {
        Some(self.to(self.entries()?.merged?))
    }

    pub fn has_compound_key(self) -> bool {
        self.entries().is_some_and(|map| map.has_compound_key)
    }

    fn entries(self) -> Option<&'a Entries> {
        match &self.resolved().node.content {
            Content::Map(entries) => Some(entries),
            _ => None,
        }
    }

    fn resolved(self) -> Self {
        match self.node.content {
            Content::Alias(anchored) => self.to(anchored),
            _ => self,
        }
    }

    fn to(self, id: NodeId) -> Self {
        Self {
            node: &self.outline.nodes[id],
            ..self
        }
    }
}
