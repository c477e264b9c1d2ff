//! What the streams of all protocols share.

use serde_json::Value;

use crate::exchange::BYTES_PER_TOKEN;

/// A long text comes in larger pieces, so that its envelopes cannot outgrow a client's size limit.
const MOST_PIECES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// Server-sent events with no name.
    Data,
    /// The same, and `[DONE]` at the end.
    DataThenDone,
    /// Server-sent events, each named after its `type`.
    Named,
    /// One object a line.
    Lines,
}

impl Framing {
    pub fn content_type(self) -> &'static str {
        match self {
            Self::Lines => "application/x-ndjson",
            _ => "text/event-stream",
        }
    }

    pub fn join(self, events: &[Value], write: impl Fn(&Value) -> String) -> String {
        let frame = |event: &Value| match (self, write(event)) {
            (Self::Data | Self::DataThenDone, text) => format!("data: {text}\n\n"),
            (Self::Named, text) => {
                let name = event["type"].as_str().unwrap_or("error");
                format!("event: {name}\ndata: {text}\n\n")
            }
            (Self::Lines, text) => text + "\n",
        };
        let end = (self == Self::DataThenDone).then(|| "data: [DONE]\n\n".to_owned());
        events.iter().map(frame).chain(end).collect()
    }
}

/// A string of a reply as a stream brings it: a token at a time, cut between characters.
pub fn pieces(text: &Value) -> impl Iterator<Item = &str> {
    let mut rest = text.as_str().unwrap_or_default();
    let size = rest.len().div_ceil(MOST_PIECES).max(BYTES_PER_TOKEN);
    std::iter::from_fn(move || {
        let piece;
        (piece, rest) = rest.split_at(rest.ceil_char_boundary(size));
        (!piece.is_empty()).then_some(piece)
    })
}
