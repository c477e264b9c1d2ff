//! Turns the bytes of a user's file into text.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Diagnostic, Source};

/// The largest file of a user's that is read. Callers need read no more than one byte past it.
pub const MAX_FILE_BYTES: usize = 16 << 20;

impl Source {
    /// Reads UTF-8, or UTF-16 with a byte-order mark. `name` is what diagnostics call the file.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Self>, Diagnostic> {
        Self::decode_within(MAX_FILE_BYTES, name, bytes.to_vec())
    }

    pub fn decode_within(
        limit: usize,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<Arc<Self>, Diagnostic> {
        if bytes.len() > limit {
            let limit = match limit % (1 << 20) {
                0 => format!("{} MiB", limit >> 20),
                _ => format!("{limit} bytes"),
            };
            let message = format!("{name} is larger than the limit of {limit}");
            return Err(Diagnostic::plain(message).help("split it into smaller files"));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = match text {
            // A boundaries file can take megabytes, which a copy would double.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes).expect("the decoder borrows only UTF-8")
            }
            changed => changed.into_owned(),
        };
        let source = Self::new(name, text, Vec::new());
        let flaw = if malformed { '\u{fffd}' } else { '\0' };
        match source.text().find(flaw) {
            // No source line is shown: nothing has yet looked for secrets in it.
            Some(offset) => {
                let (line, column) = source.position(offset);
                let message = format!("{name}:{line}:{column}: the file is not UTF-8 text");
                Err(Diagnostic::plain(message).help("save it as UTF-8"))
            }
            None => Ok(source),
        }
    }
}
