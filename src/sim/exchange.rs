//! A request and its result, in terms that no protocol owns.

use serde_json::Value;

pub const BYTES_PER_TOKEN: usize = 4;

pub struct SimRequest<'a> {
    pub messages: Vec<Message<'a>>,
    pub format: Format<'a>,
    /// The function to call. The reply is then its arguments.
    pub tool: Option<&'a str>,
    pub max_tokens: Option<u64>,
    /// Whether a cap above the model's own is an error, or is lowered in silence.
    pub checks_cap: bool,
}

pub struct Message<'a> {
    pub role: &'a str,
    pub text: String,
}

#[derive(Clone, Copy)]
pub enum Format<'a> {
    Schema(&'a Value),
    /// A tool that is not strict: the model reads the schema, and no decoder holds it to that.
    Hint(&'a Value),
    Json,
    /// None was asked for.
    Free,
    /// Whatever was asked for, a gateway dropped it.
    Prose,
}

pub struct Completion {
    pub text: String,
    pub is_truncated: bool,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Completion {
    /// As much of `text` as `cap` tokens hold.
    pub fn cut(mut text: String, input_tokens: u64, cap: u64) -> Self {
        let needed = text.len().div_ceil(BYTES_PER_TOKEN) as u64;
        if needed > cap {
            text.truncate(text.floor_char_boundary(cap as usize * BYTES_PER_TOKEN));
        }
        Self {
            text,
            is_truncated: needed > cap,
            input_tokens,
            output_tokens: needed.min(cap),
        }
    }

    /// What a decoder with no way forward does: whitespace up to the cap.
    pub fn runaway(input_tokens: u64, cap: u64) -> Self {
        Self {
            text: " ".repeat(cap as usize * BYTES_PER_TOKEN),
            is_truncated: true,
            input_tokens,
            output_tokens: cap,
        }
    }
}

#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    /// OpenAI's name for the cause.
    pub code: Option<&'static str>,
    pub message: String,
}

impl Refusal {
    pub fn invalid(code: Option<&'static str>, message: impl Into<String>) -> Self {
        Self {
            status: 400,
            code,
            message: message.into(),
        }
    }

    pub fn no_route() -> Self {
        Self {
            status: 404,
            ..Self::invalid(Some("unknown_url"), "Unknown request URL.")
        }
    }

    /// A failure that does not say whether the request was to blame.
    pub fn fault(status: u16) -> Self {
        let (code, message) = match status {
            429 => (
                Some("rate_limit_exceeded"),
                "Rate limit reached for requests.",
            ),
            503 | 529 => (None, "The server is overloaded. Please try again later."),
            _ => (
                None,
                "The server had an error while processing your request.",
            ),
        };
        Self {
            status,
            ..Self::invalid(code, message)
        }
    }
}
