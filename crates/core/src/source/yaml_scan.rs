//! A first pass over YAML that builds no values: it finds their positions and checks the limits.

use std::collections::HashMap;
use std::ops::Range;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Tag};

use super::positions::{Content, Key, NodeId, Positions, Repeat};

/// serde_yaml's own limit.
const MAX_YAML_NESTING: usize = 128;
/// What all the aliases of a file may add to it.
const MAX_ALIASED_VALUES: usize = 250_000;
const MAX_ALIASED_BYTES: usize = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("this is not valid YAML: {0}")]
    Syntax(String),
    #[error("the YAML is nested more than {MAX_YAML_NESTING} levels deep")]
    TooDeep,
    #[error(
        "aliases expand to more than the limit of {MAX_ALIASED_VALUES} values or {} MiB",
        MAX_ALIASED_BYTES >> 20
    )]
    AliasesTooLarge,
    #[error("this alias stands inside the value that it names")]
    AliasCycle,
    #[error("a second YAML document starts here")]
    SecondDocument,
    #[error("the YAML tag `{0}` is not supported")]
    Tag(String),
}

#[derive(Default)]
pub struct Scan {
    pub positions: Positions,
    pub repeats: Vec<Repeat>,
    /// Why the scan stopped early, and where.
    pub refusal: Option<(Refusal, Range<usize>)>,
}

pub fn scan(text: &str, line_starts: &[usize]) -> Scan {
    let offsets = Offsets::new(text, line_starts);
    let mut scanner = Scanner::default();
    for event in Parser::new_from_str(text) {
        let (result, span) = match event {
            Ok((event, span)) => {
                let span = offsets.of(span.start)..offsets.of(span.end);
                (scanner.take(event, span.clone(), text), span)
            }
            Err(error) => {
                let at = offsets.of(*error.marker());
                let refusal = match error.info() {
                    "recursion limit exceeded" => Refusal::TooDeep,
                    other => Refusal::Syntax(other.to_owned()),
                };
                (Err(refusal), at..at)
            }
        };
        if let Err(refusal) = result {
            scanner.scan.refusal = Some((refusal, span));
            break;
        }
    }
    scanner.scan
}

/// The size of a value with its aliases written out.
#[derive(Clone, Copy, Default)]
struct Weight {
    values: usize,
    bytes: usize,
}

impl std::ops::AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.values += other.values;
        self.bytes += other.bytes;
    }
}

struct Anchored {
    node: NodeId,
    weight: Weight,
    /// The text of a scalar, which an alias can use as a key.
    text: Option<String>,
}

struct Container {
    anchor: usize,
    node: NodeId,
    bracketed: bool,
    weight: Weight,
}

#[derive(Default)]
struct Scanner {
    scan: Scan,
    open: Vec<Container>,
    anchors: HashMap<usize, Anchored>,
    aliased: Weight,
}

impl Scanner {
    fn take(&mut self, event: Event, span: Range<usize>, text: &str) -> Result<(), Refusal> {
        let node = self.scan.positions.next_id();
        let span = past_properties(&event, span, text);
        let written = text.get(span.clone()).unwrap_or_default();
        match event {
            Event::DocumentStart(_) if node > 0 => return Err(Refusal::SecondDocument),
            Event::Scalar(value, style, anchor, tag) => {
                check_tag(tag.as_deref())?;
                let is_plain = style == ScalarStyle::Plain;
                let key = || match value.as_ref() {
                    "<<" if is_plain => Key::Merge,
                    other => Key::Text(other.to_owned().into()),
                };
                let span = span.start..span.start + scalar_length(written, &value, style);
                self.add(span, Content::Scalar, key);
                let weight = Weight {
                    values: 1,
                    bytes: value.len(),
                };
                self.finish(anchor, node, weight, Some(&value));
            }
            Event::Alias(anchor) => self.alias(anchor, span)?,
            Event::SequenceStart(anchor, tag) => {
                check_tag(tag.as_deref())?;
                self.begin(anchor, span, Content::List, written.starts_with('['))?;
            }
            Event::MappingStart(anchor, tag) => {
                check_tag(tag.as_deref())?;
                self.begin(anchor, span, Content::Map, written.starts_with('{'))?;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                if let Some(ended) = self.open.pop() {
                    let bracket_end = ended.bracketed.then_some(span.start + 1);
                    self.scan.positions.end(bracket_end);
                    self.finish(ended.anchor, ended.node, ended.weight, None);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add<'k>(&mut self, span: Range<usize>, content: Content, key: impl FnOnce() -> Key<'k>) {
        let repeat = self.scan.positions.add(span, content, key);
        self.scan.repeats.extend(repeat);
    }

    fn begin(
        &mut self,
        anchor: usize,
        span: Range<usize>,
        content: Content,
        bracketed: bool,
    ) -> Result<(), Refusal> {
        if self.open.len() == MAX_YAML_NESTING {
            return Err(Refusal::TooDeep);
        }
        self.open.push(Container {
            anchor,
            node: self.scan.positions.next_id(),
            bracketed,
            weight: Weight {
                values: 1,
                bytes: 0,
            },
        });
        let repeat = self.scan.positions.begin(span, content);
        self.scan.repeats.extend(repeat);
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<(), Refusal> {
        // The parser has refused unknown names, so this anchor's value has not ended yet.
        let anchored = self.anchors.get(&anchor).ok_or(Refusal::AliasCycle)?;
        let (node, weight) = (anchored.node, anchored.weight);
        self.aliased += weight;
        if self.aliased.values > MAX_ALIASED_VALUES || self.aliased.bytes > MAX_ALIASED_BYTES {
            return Err(Refusal::AliasesTooLarge);
        }
        let key = anchored
            .text
            .clone()
            .map_or(Key::Compound, |text| Key::Text(text.into()));
        self.add(span, Content::Alias(node), || key);
        self.finish(NO_ANCHOR, node, weight, None);
        Ok(())
    }

    fn finish(&mut self, anchor: usize, node: NodeId, weight: Weight, text: Option<&str>) {
        if let Some(parent) = self.open.last_mut() {
            parent.weight += weight;
        }
        if anchor != NO_ANCHOR {
            let text = text.map(str::to_owned);
            self.anchors.insert(anchor, Anchored { node, weight, text });
        }
    }
}

const NO_ANCHOR: usize = 0;

fn check_tag(tag: Option<&Tag>) -> Result<(), Refusal> {
    match tag {
        Some(tag) if !tag.is_yaml_core_schema() => Err(Refusal::Tag(tag.to_string())),
        _ => Ok(()),
    }
}

/// The span of a value without the `&anchor` and `!!tag` in front of it.
fn past_properties(event: &Event, span: Range<usize>, text: &str) -> Range<usize> {
    let (Event::Scalar(_, _, anchor, tag)
    | Event::SequenceStart(anchor, tag)
    | Event::MappingStart(anchor, tag)) = event
    else {
        return span;
    };
    let mut rest = text.get(span.clone()).unwrap_or_default();
    for _ in 0..usize::from(*anchor != NO_ANCHOR) + usize::from(tag.is_some()) {
        if rest.starts_with(['&', '!']) {
            rest = rest
                .trim_start_matches(|c: char| !c.is_whitespace())
                .trim_start();
        }
    }
    span.end - rest.len()..span.end
}

/// The parser gives a missing value the span of a neighbour, and a block its trailing blank lines.
fn scalar_length(written: &str, value: &str, style: ScalarStyle) -> usize {
    let is_missing = style == ScalarStyle::Plain && matches!(value, "" | "~") && written != value;
    if is_missing {
        0
    } else {
        written.trim_end().len()
    }
}

/// The parser counts characters, and spans count bytes.
struct Offsets<'a> {
    line_starts: &'a [usize],
    end: usize,
    /// Where each character starts. Empty for ASCII.
    characters: Vec<u32>,
}

impl<'a> Offsets<'a> {
    fn new(text: &str, line_starts: &'a [usize]) -> Self {
        let characters = match text.is_ascii() {
            true => Vec::new(),
            false => text.char_indices().map(|(at, _)| at as u32).collect(),
        };
        Self {
            line_starts,
            end: text.len(),
            characters,
        }
    }

    fn of(&self, marker: Marker) -> usize {
        let end = self.end;
        let line = marker.line().saturating_sub(1);
        let start = self.line_starts.get(line).copied().unwrap_or(end);
        if self.characters.is_empty() {
            return end.min(start + marker.col());
        }
        let first = self.characters.partition_point(|&at| (at as usize) < start);
        let character = self.characters.get(first + marker.col());
        character.map_or(end, |&at| at as usize)
    }
}
