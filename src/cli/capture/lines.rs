//! The lines of a capture: how a request becomes one, and which of them a file keeps.

use std::collections::BTreeSet;

use schemaprobe_core::request::ProtocolName;
use schemaprobe_core::request::recorded::{with_texts, without_prompts, without_secrets};
use schemaprobe_core::source::{json, numbers};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::provider::{ApiKey, REDACTED};

/// How every line that `capture` writes begins.
const OPENING: &str = r#"{"protocol":""#;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    protocol: ProtocolName,
    pub text: String,
    /// The text that `capture` wrote, if the user has since added keys such as `name` or `assert`.
    original: Option<String>,
}

impl Line {
    fn new(protocol: ProtocolName, body: &Value) -> Self {
        Self {
            protocol,
            text: numbers::in_json(&json!({"protocol": protocol, "body": body}).to_string()),
            original: None,
        }
    }

    fn read(text: &str) -> Option<Self> {
        let row = numbers::parse(text).ok()?;
        let protocol = ProtocolName::deserialize(row.get("protocol")?).ok()?;
        let body = row.get("body").filter(|body| body.is_object())?;
        Some(Self {
            protocol,
            text: text.to_owned(),
            original: (row.as_object()?.len() > 2).then(|| Self::new(protocol, body).text),
        })
    }

    fn body(&self) -> Value {
        numbers::parse(&self.text).map_or(Value::Null, |mut row| row["body"].take())
    }

    /// Whether it has keys of the user's beside a prompt, so that `--schemas-only` can neither keep nor cut it.
    pub fn is_edited_with_prompt(&self) -> bool {
        self.original.is_some() && without_prompts(&self.body()) != Some(self.body())
    }
}

/// Fails with the number of the first line that is no captured request.
pub fn parse(text: &str) -> Result<Vec<Line>, usize> {
    let numbered = text.split_inclusive('\n').zip(1..);
    let filled = numbered.filter(|(line, _)| !line.trim().is_empty());
    let read = filled.filter_map(|(line, number)| match Line::read(line.trim()) {
        None if is_torn(line) && number > 1 => None,
        read => Some(read.ok_or(number)),
    });
    read.collect()
}

/// Whether a kill or a full disk cut the line short. The first line of a file is written in one step.
fn is_torn(line: &str) -> bool {
    let begins_alike = line.starts_with(OPENING) || OPENING.starts_with(line);
    begins_alike && !line.ends_with('\n') && json::parse(line).is_err()
}

/// Takes out of a request what the file must not hold.
pub struct Scrubber {
    pub is_schemas_only: bool,
    pub keys: Vec<ApiKey>,
}

impl Scrubber {
    /// `None` if nothing of the request is to be kept.
    pub fn line(&self, protocol: ProtocolName, request: &[u8]) -> Option<Line> {
        let request = numbers::parse(str::from_utf8(request).ok()?).ok()?;
        self.again(&Line::new(protocol, &without_secrets(request)))
    }

    /// A line may come from a run with other flags, or from before a key was seen in a header.
    fn again(&self, line: &Line) -> Option<Line> {
        let has_key = self.text(&line.text, false) != line.text;
        if line.original.is_some() || !(has_key || self.is_schemas_only) {
            return Some(line.clone());
        }
        let body = match self.is_schemas_only {
            true => without_prompts(&line.body())?,
            false => line.body(),
        };
        let body = with_texts(body, &|text, in_schema| self.text(text, in_schema));
        Some(Line::new(line.protocol, &body))
    }

    /// `text` without the keys. A schema loses only a whole key that cannot be one of its own words,
    /// since tests and local servers use keys such as `password`.
    pub fn text(&self, text: &str, in_schema: bool) -> String {
        (self.keys.iter()).fold(text.to_owned(), |text, key| match in_schema {
            false => key.redact(&text).into_owned(),
            true if key.looks_generated() => key.replaced(&text, REDACTED),
            true => text,
        })
    }

    /// What a file is to hold: the lines that it `has` but for the `outdated` ones, and this run's `own`.
    /// A line that the user has edited always stays, and stands for its request.
    pub fn merged(&self, has: &[Line], outdated: &[Line], own: &BTreeSet<Line>) -> BTreeSet<Line> {
        let again = |line| self.again(line);
        let outdated = BTreeSet::from_iter(outdated.iter().filter_map(again));
        let edited = BTreeSet::from_iter(has.iter().filter_map(|line| line.original.as_ref()));
        let kept = (has.iter().filter_map(again))
            .filter(|line| line.original.is_some() || !outdated.contains(line));
        let all = kept.chain(own.iter().filter_map(again));
        all.filter(|line| !edited.contains(&line.text)).collect()
    }
}
