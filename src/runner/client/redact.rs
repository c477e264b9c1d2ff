//! Takes a key out of a reply's body, also where a stream spreads it over several events.
//!
//! Every protocol streams a text as a run of JSON strings under one field name. Joining strings by
//! name therefore needs no protocol, and also covers reasoning and streams that end in an error.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::provider::ApiKey;

static STRING_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""[A-Za-z_]+"\s*:\s*"(?:[^"\\\n]|\\.)*""#).expect("the pattern is tested")
});

/// Only the strings that hold some of the key are rewritten, so the body remains evidence.
pub fn redact_body<'a>(key: &ApiKey, body: &'a str) -> Cow<'a, str> {
    let mut edits = edits(key, body);
    if edits.is_empty() {
        return key.redact(body);
    }
    edits.sort_by_key(|(place, _)| place.start);
    let (mut clean, mut done) = (String::new(), 0);
    for (place, text) in edits {
        clean += &body[done..place.start];
        clean += &Value::String(text).to_string();
        done = place.end;
    }
    Cow::Owned(key.redact(&(clean + &body[done..])).into_owned())
}

/// The place and the new text of each string that must change.
fn edits(key: &ApiKey, body: &str) -> Vec<(Range<usize>, String)> {
    // Asking the regex for its groups would cost several times as much.
    let fields = STRING_FIELD.find_iter(body).filter_map(|field| {
        let (name, rest) = field.as_str().split_once(':')?;
        Some((
            name.trim_end(),
            field.end() - rest.trim_start().len()..field.end(),
        ))
    });
    let mut fields = Vec::from_iter(fields);
    fields.sort_by_key(|(name, _)| *name);
    let mut edits = Vec::new();
    for alike in fields.chunk_by(|one, other| one.0 == other.0) {
        // It reads the same in the body, which is searched as well.
        if matches!(alike, [(_, only)] if !body[only.clone()].contains('\\')) {
            continue;
        }
        let read = |(_, place): &(_, Range<usize>)| {
            Some((
                place.clone(),
                serde_json::from_str(&body[place.clone()]).ok()?,
            ))
        };
        let (places, pieces): (Vec<_>, Vec<String>) = alike.iter().filter_map(read).unzip();
        let changed = places.into_iter().zip(key.redact_pieces(&pieces));
        edits.extend(changed.filter_map(|(place, text)| Some((place, text?))));
    }
    edits
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const KEY: &str = "dummy-0123456789/abcdefghij\"klmnopqrstuvwxyz";

    fn redacted(body: &str) -> String {
        redact_body(&ApiKey::new(KEY.into()).unwrap(), body).into_owned()
    }

    #[test]
    fn a_key_is_removed_wherever_the_stream_cuts_it() {
        let text = Vec::from_iter(format!("é {KEY}, {KEY}é").chars());
        for size in 1..=text.len() {
            let line = |piece: &[char]| json!({"id": "a", "text": String::from_iter(piece)});
            let lines = text.chunks(size).map(|piece| line(piece).to_string());
            let clean = redacted(&Vec::from_iter(lines).join("\n"));
            let piece = |line| serde_json::from_str::<Value>(line).unwrap()["text"].take();
            let pieces = Vec::from_iter(clean.lines().map(piece));
            let joined = String::from_iter(pieces.iter().filter_map(Value::as_str));
            assert_eq!(joined, "é [redacted], [redacted]é", "{size}");
        }
    }

    #[test]
    fn escapes_hide_no_key_and_all_else_is_left_as_it_came() {
        let body = r#"{"a" : "\u00e9", "b": "\u0064ummy-012345678", "c": "\ud800", "d": "cut"#;
        assert_eq!(
            redacted(body),
            body.replace(r"\u0064ummy-012345678", "[redacted]")
        );
    }
}
