//! Where each value of a document stands in its text. Built once per file; holds no values.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;

use super::json;

pub type NodeId = u32;

/// A corpus has tens of thousands of small maps, so all of them share one table.
#[derive(Default)]
pub struct Positions {
    nodes: Vec<Node>,
    children: HashMap<(NodeId, Step), NodeId>,
    /// The lists and maps that have begun and not ended, outermost first.
    open: Vec<Open>,
}

struct Node {
    span: Span,
    /// The key that it stands under, if its parent is a map.
    key: Option<Span>,
    content: Content,
}

/// Half the size of a range, and enough for the largest file that is read.
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn of(bytes: &Range<usize>) -> Self {
        Self {
            start: bytes.start as u32,
            end: bytes.end as u32,
        }
    }

    fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub enum Content {
    Scalar,
    List,
    Map,
    Alias(NodeId),
}

/// The way from a list or a map to one of its values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Item(u32),
    /// A key, by its hash. The hash is seeded at random, so two keys do not collide in practice.
    Name(u64),
    /// YAML's `<<`.
    Merge,
    /// A key that is itself a list or a map, which is how YAML reads `{{ n }}`.
    Compound,
}

struct Open {
    node: NodeId,
    items: u32,
    /// The key whose value comes next.
    key: Option<(Step, Range<usize>)>,
}

/// What a node means if it turns out to be a key.
pub enum Key<'a> {
    Text(Cow<'a, str>),
    Merge,
    Compound,
}

/// A key that its map already has.
pub struct Repeat {
    pub first: Range<usize>,
    pub second: Range<usize>,
}

impl Positions {
    /// Follows the brackets and strings of JSON. On broken JSON it gives what it can.
    pub fn of_json(text: &str) -> Self {
        Self::default().with_json(text)
    }

    /// The values of JSON Lines, as the items of one list.
    pub fn of_json_lines(text: &str) -> Self {
        let mut positions = Self::default();
        positions.begin(0..0, Content::List);
        positions.with_json(text)
    }

    fn with_json(self, text: &str) -> Self {
        let mut positions = self;
        let bytes = text.as_bytes();
        let keys = memchr::memchr_iter(b':', bytes).count();
        positions.children.reserve(keys + keys / 4);
        positions.nodes.reserve(3 * keys);
        let mut start = 0;
        while let Some(&first) = bytes.get(start) {
            if matches!(first, b',' | b':' | b' ' | b'\t' | b'\r' | b'\n') {
                start += 1;
                continue;
            }
            let span = start..token_end(bytes, start);
            start = span.end;
            match first {
                b'{' => _ = positions.begin(span, Content::Map),
                b'[' => _ = positions.begin(span, Content::List),
                b'}' | b']' => positions.end(Some(span.end)),
                _ => {
                    let token = text.get(span.clone()).unwrap_or_default();
                    let key = || match token.contains('\\') {
                        true => Key::Text(serde_json::from_str(token).unwrap_or_default()),
                        false => Key::Text(token.trim_matches('"').into()),
                    };
                    positions.add(span, Content::Scalar, key);
                }
            }
        }
        positions
    }

    /// The id that the next node will get.
    pub fn next_id(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    pub fn begin(&mut self, span: Range<usize>, content: Content) -> Option<Repeat> {
        let node = self.next_id();
        let repeat = self.add(span, content, || Key::Compound);
        self.open.push(Open {
            node,
            items: 0,
            key: None,
        });
        repeat
    }

    /// Ends the innermost list or map: at its closing bracket, or else with its last value.
    pub fn end(&mut self, bracket_end: Option<usize>) {
        let Some(Open { node, .. }) = self.open.pop() else {
            return;
        };
        let span = &mut self.nodes[node as usize].span;
        span.end = span.end.max(bracket_end.unwrap_or(0) as u32);
        let end = span.end;
        if let Some(parent) = self.open.last() {
            self.nodes[parent.node as usize].span.end = end;
        }
    }

    /// Adds the next item of a list, or the next key or value of a map.
    pub fn add<'a>(
        &mut self,
        span: Range<usize>,
        content: Content,
        as_key: impl FnOnce() -> Key<'a>,
    ) -> Option<Repeat> {
        let id = self.next_id();
        self.nodes.push(Node {
            span: Span::of(&span),
            key: None,
            content,
        });
        let open = self.open.last_mut()?;
        let parent = &mut self.nodes[open.node as usize];
        parent.span.end = parent.span.end.max(span.end as u32);
        if let Content::List = parent.content {
            self.children
                .insert((open.node, Step::Item(open.items)), id);
            open.items += 1;
            return None;
        }
        let Some((step, key_span)) = open.key.take() else {
            let step = match as_key() {
                Key::Text(text) => Step::Name(self.children.hasher().hash_one(&*text)),
                Key::Merge => Step::Merge,
                Key::Compound => Step::Compound,
            };
            open.key = Some((step, span));
            return None;
        };
        self.nodes[id as usize].key = Some(Span::of(&key_span));
        let earlier = self.children.insert((open.node, step), id);
        let earlier = earlier.filter(|_| step != Step::Compound)?;
        Some(Repeat {
            first: self.nodes[earlier as usize].key?.bytes(),
            second: key_span,
        })
    }

    pub fn root(&self) -> Option<Cursor<'_>> {
        (!self.nodes.is_empty()).then_some(Cursor {
            positions: self,
            id: 0,
        })
    }
}

fn token_end(bytes: &[u8], start: usize) -> usize {
    let is_separator = |byte: &u8| b"{}[],: \t\r\n".contains(byte);
    let mut end = start + 1;
    if bytes[start] == b'"' {
        while let Some(rest) = bytes.get(end..) {
            end += memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len()) + 1;
            match bytes.get(end - 1) {
                Some(b'\\') => end += 1,
                _ => break,
            }
        }
    } else if !is_separator(&bytes[start]) {
        end += bytes[end..].iter().take_while(|b| !is_separator(b)).count();
    }
    end.min(bytes.len())
}

/// One value among the [`Positions`].
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    positions: &'a Positions,
    id: NodeId,
}

impl<'a> Cursor<'a> {
    /// All of the value. For an alias, that is the anchored value.
    pub fn span(self) -> Range<usize> {
        self.resolved().node().span.bytes()
    }

    pub fn key(self) -> Option<Range<usize>> {
        self.node().key.map(Span::bytes)
    }

    /// What to underline for this value: a scalar itself, and anything larger or absent by its key.
    pub fn label(self) -> Range<usize> {
        let span = self.node().span.bytes();
        let is_large = matches!(self.node().content, Content::List | Content::Map);
        self.key()
            .filter(|_| is_large || span.is_empty())
            .unwrap_or(span)
    }

    /// The value at `pointer`, or the last one on the way there.
    pub fn nearest(self, pointer: &str) -> Self {
        let mut here = self;
        for step in json::borrowed_steps(pointer) {
            let item = || here.item(step.parse().ok()?);
            match here.entry(&step).or_else(item) {
                Some(next) => here = next,
                None => break,
            }
        }
        here
    }

    pub fn item(self, index: usize) -> Option<Self> {
        self.child(Step::Item(index.try_into().ok()?))
    }

    /// The value under `key`, in this map or in one that is merged into it.
    pub fn entry(self, key: &str) -> Option<Self> {
        let name = Step::Name(self.positions.children.hasher().hash_one(key));
        self.child(name).or_else(|| {
            let merged = self.merged()?;
            let mut listed = (0..).map_while(|index| merged.item(index));
            merged
                .entry(key)
                .or_else(|| listed.find_map(|map| map.entry(key)))
        })
    }

    pub fn merged(self) -> Option<Self> {
        self.child(Step::Merge)
    }

    pub fn has_compound_key(self) -> bool {
        self.child(Step::Compound).is_some()
    }

    fn child(self, step: Step) -> Option<Self> {
        let id = *self.positions.children.get(&(self.resolved().id, step))?;
        Some(Self { id, ..self })
    }

    fn resolved(self) -> Self {
        match self.node().content {
            Content::Alias(id) => Self { id, ..self },
            _ => self,
        }
    }

    fn node(self) -> &'a Node {
        &self.positions.nodes[self.id as usize]
    }
}
