//! An API key, which can go into a header and be taken out of text, and cannot be printed.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::HeaderValue;

pub const REDACTED: &str = "[redacted]";
/// This much of either end of a key is an echo wherever it stands.
const LONG_ECHO: usize = 12;
/// This much is an echo if it touches a mask, as in `sk-ab***wxyz`.
const MASKED_ECHO: usize = 4;
const MASKS: [&str; 4] = ["*", "..", "…", "•"];
/// A shorter key is a placeholder such as `x`, to be removed only where it is a whole word.
const SHORTEST_REAL_KEY: usize = 8;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

#[derive(Clone)]
pub struct ApiKey {
    secret: String,
    /// The key as it is, and as JSON and URLs escape it. All are ASCII.
    spellings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    #[error("the key is empty")]
    Empty,
    #[error("the key holds a space, a line break or a character outside ASCII; give the key alone")]
    NotAToken,
}

impl ApiKey {
    pub fn new(key: String) -> Result<Self, KeyError> {
        let secret = key.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if secret.is_empty() {
            return Err(KeyError::Empty);
        }
        if !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(KeyError::NotAToken);
        }
        let in_json = secret.replace('\\', r"\\").replace('"', "\\\"");
        let mut spellings = vec![
            secret.to_owned(),
            in_json.replace('/', r"\/"),
            in_json,
            utf8_percent_encode(secret, ESCAPED_IN_URLS).to_string(),
        ];
        spellings.sort();
        spellings.dedup();
        Ok(Self {
            secret: secret.to_owned(),
            spellings,
        })
    }

    pub(super) fn header_value(&self, scheme: &str) -> HeaderValue {
        let mut value = HeaderValue::try_from(format!("{scheme}{}", self.secret))
            .expect("a key is visible ASCII");
        value.set_sensitive(true);
        value
    }

    /// Whether it is too short to tell from the words and numbers of a reply.
    pub fn is_placeholder(&self) -> bool {
        self.secret.len() < SHORTEST_REAL_KEY
    }

    /// Whether a machine made it up, so that it cannot be a word or a phrase of the user's own.
    pub fn looks_generated(&self) -> bool {
        let has_digit = self.secret.contains(|c: char| c.is_ascii_digit());
        self.secret.len() >= if has_digit { 16 } else { 24 }
    }

    /// `text` with `other` wherever it has the whole key.
    pub fn replaced(&self, text: &str, other: &str) -> String {
        text.replace(&self.secret, other)
    }

    /// Removes the key, and the parts of it that providers echo in their errors.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match without(text, 0, &self.find(text)) {
            Some(clean) => Cow::Owned(clean),
            None => Cow::Borrowed(text),
        }
    }

    /// The same for a text that came in pieces, which may cut the key anywhere. Gives the new text
    /// of each piece that changes.
    pub fn redact_pieces(&self, pieces: &[String]) -> Vec<Option<String>> {
        let found = self.find(&pieces.concat());
        let mut offset = 0;
        let clean = pieces.iter().map(|piece| {
            offset += piece.len();
            without(piece, offset - piece.len(), &found)
        });
        clean.collect()
    }

    /// Where the echoes are: in order, and none overlapping.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        // Every echo has one end of the key, and nearly every text has neither.
        let has_an_end = |key: &&String| {
            let length = MASKED_ECHO.min(key.len());
            text.contains(&key[..length]) || text.contains(&key[key.len() - length..])
        };
        let spellings = self.spellings.iter().filter(has_an_end);
        let mut found = Vec::from_iter(spellings.flat_map(|key| echoes(key, text)));
        found.sort_by_key(|echo| echo.start);
        found.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        found
    }
}

/// A piece that starts at `offset` of a text, less its share of that text's echoes, if it has any.
fn without(piece: &str, offset: usize, found: &[Range<usize>]) -> Option<String> {
    let mut within = found[found.partition_point(|echo| echo.end <= offset)..]
        .iter()
        .take_while(|echo| echo.start < offset + piece.len())
        .peekable();
    within.peek()?;
    let (mut clean, mut done) = (String::new(), 0);
    for echo in within {
        if let Some(start) = echo.start.checked_sub(offset) {
            clean += &piece[done..start];
            clean += REDACTED;
        }
        done = piece.len().min(echo.end - offset);
    }
    Some(clean + &piece[done..])
}

fn echoes(key: &str, text: &str) -> Vec<Range<usize>> {
    let whole = text.match_indices(key).map(|(at, _)| at..at + key.len());
    if key.len() < SHORTEST_REAL_KEY {
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let stands_alone = |echo: &Range<usize>| {
            !text[..echo.start].ends_with(in_word) && !text[echo.end..].starts_with(in_word)
        };
        return whole.filter(stands_alone).collect();
    }
    let heads = text
        .match_indices(&key[..MASKED_ECHO])
        .filter_map(|(start, _)| {
            let end = start + shared(text[start..].bytes(), key.bytes());
            let masked = MASKS.iter().any(|mask| text[end..].starts_with(mask));
            (masked || end - start >= LONG_ECHO).then_some(start..end)
        });
    let tails = text
        .rmatch_indices(&key[key.len() - MASKED_ECHO..])
        .filter_map(|(at, _)| {
            let end = at + MASKED_ECHO;
            let start = end - shared(text[..end].bytes().rev(), key.bytes().rev());
            let masked = MASKS.iter().any(|mask| text[..start].ends_with(mask));
            (masked || end - start >= LONG_ECHO).then_some(start..end)
        });
    whole.chain(heads).chain(tails).collect()
}

fn shared(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(REDACTED)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(text: &str) -> ApiKey {
        ApiKey::new(text.into()).unwrap()
    }

    #[test]
    fn a_key_is_trimmed_checked_and_never_shown() {
        let key = key("\u{feff} dummy-key\r\n");
        let header = key.header_value("Bearer ");
        assert_eq!(header, "Bearer dummy-key");
        assert!(!format!("{key:?} {header:?}").contains("dummy"));
        assert_eq!(ApiKey::new(" \n".into()).unwrap_err(), KeyError::Empty);
        for bad in ["a\nb", "Bearer abc", "clé"] {
            assert_eq!(ApiKey::new(bad.into()).unwrap_err(), KeyError::NotAToken);
        }
    }

    #[test]
    fn whole_escaped_and_partial_echoes_are_removed() {
        let key = key(r#"dummy-0123/456"789+abcdefwxyz"#);
        for (text, clean) in [
            (r#"é dummy-0123/456"789+abcdefwxyz é"#, "é # é"),
            (r#"dummy-0123/456\"789+abcdefwxyz"#, "#"),
            (r#"dummy-0123\/456\"789+abcdefwxyz"#, "#"),
            ("?k=dummy-0123%2F456%22789%2Babcdefwxyz&", "?k=#&"),
            (
                "starts dummy-0123/456, ends 789+abcdefwxyz.",
                "starts #, ends #.",
            ),
            ("dummy-01*****wxyz", "#*****#"),
            ("cut at dummy-0…", "cut at #…"),
            ("a dummy and wxyz", "a dummy and wxyz"),
        ] {
            assert_eq!(key.redact(text), clean.replace('#', REDACTED));
        }
    }

    #[test]
    fn a_placeholder_key_spares_ordinary_words() {
        assert_eq!(
            key("x").redact("key x exceeds max"),
            "key [redacted] exceeds max"
        );
        let untouched = "'required' is missing";
        assert_eq!(key("sk-no-key-required").redact(untouched), untouched);
    }
}
