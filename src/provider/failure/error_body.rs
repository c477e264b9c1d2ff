//! The words and codes of an error body, whichever of the many shapes it has.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use schemaprobe_core::source::excerpt;
use schemaprobe_core::source::json::plain_text;
use serde_json::Value;

/// A message may echo a whole schema; the cause comes first.
const MOST_CHARS: usize = 4000;
/// Gateways wrap the error of the server behind them, but only so many times.
const MOST_WRAPPERS: u8 = 4;
/// A quotation longer than this is a quoted message, not a name.
const LONGEST_NAME: usize = 80;

/// Only these fields are entered, since others echo the request.
const MESSAGE_FIELDS: [&str; 5] = ["message", "Message", "msg", "detail", "error"];
const DETAIL_FIELDS: [&str; 6] = [
    "choices",
    "metadata",
    "raw",
    "details",
    "violations",
    "innererror",
];
const CODE_FIELDS: [&str; 7] = [
    "code",
    "type",
    "status",
    "reason",
    "quotaId",
    "error_code",
    "error_type",
];

#[derive(Debug, Default)]
pub struct ErrorBody {
    /// What the endpoint wrote for people. May be empty.
    pub message: String,
    /// What it wrote for programs, one to a line.
    pub codes: String,
    /// An HTTP status given inside the body.
    pub status: Option<u16>,
    /// Google's `retryDelay`.
    pub retry_delay: Option<String>,
    /// The output that the endpoint found fault with.
    pub failed_generation: Option<String>,
    /// It comes with the end of a reply that the token cap cut off.
    pub follows_a_cut: bool,
}

impl ErrorBody {
    pub fn read(body: &[u8]) -> Self {
        let body = String::from_utf8_lossy(body);
        let body = body.trim_start_matches('\u{feff}').trim();
        let mut error = Self::default();
        match serde_json::from_str(body) {
            Ok(json) => error.gather(&json, MOST_WRAPPERS),
            Err(_) if body.starts_with('<') => error.say(page_title(body)),
            Err(_) => error.gather_text(body, MOST_WRAPPERS),
        }
        error
    }

    /// The message with each quoted name blanked, so that a property which a user called
    /// `rate limit exceeded` cannot be taken for the endpoint's own words.
    pub fn prose(&self) -> String {
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""(?:[^"\\]|\\.)*"|`[^`]*`|(?-u:\B)'[^']*'|‘[^’]*’|“[^”]*”"#)
                .expect("a valid pattern")
        });
        let blank = |found: &Captures| {
            let inner = found[0].trim_matches(['"', '`', '\'']);
            let is_name = inner.len() <= LONGEST_NAME && inner.parse::<u64>().is_err();
            if is_name { "_" } else { inner }.to_owned()
        };
        QUOTED.replace_all(&self.message, blank).into_owned()
    }

    fn gather(&mut self, json: &Value, wrappers: u8) {
        let fields = match json {
            Value::String(text) => return self.gather_text(text, wrappers),
            Value::Array(items) => {
                return items
                    .iter()
                    .take(16)
                    .for_each(|item| self.gather(item, wrappers));
            }
            Value::Object(fields) => fields,
            _ => return,
        };
        let text = |name| fields.get(name).and_then(Value::as_str).map(str::to_owned);
        self.retry_delay = self.retry_delay.take().or_else(|| text("retryDelay"));
        self.failed_generation = self
            .failed_generation
            .take()
            .or_else(|| text("failed_generation"));
        self.follows_a_cut |= text("finish_reason").as_deref() == Some("length");
        for code in CODE_FIELDS.iter().filter_map(|name| fields.get(*name)) {
            let code = plain_text(code);
            match code.parse() {
                Ok(status @ 400..600) => self.status = self.status.or(Some(status)),
                _ => self.codes += &format!("{}\n", excerpt(&code, 200)),
            }
        }
        // Pydantic gives the place of a fault apart from its description.
        if let Some(Value::Array(steps)) = fields.get("loc") {
            let steps: Vec<_> = steps.iter().filter_map(Value::as_str).collect();
            self.say(&format!("{}:", steps.join(".")));
        }
        // Beside `finish_reason`, `message` is the model's and not the endpoint's.
        let is_choice = fields.contains_key("finish_reason") || fields.contains_key("index");
        for name in MESSAGE_FIELDS.iter().chain(&DETAIL_FIELDS) {
            if let Some(inner) = fields.get(*name).filter(|_| !is_choice || *name == "error") {
                self.gather(inner, wrappers);
            }
        }
    }

    fn gather_text(&mut self, text: &str, wrappers: u8) {
        if let Some(start) = text.find('{').filter(|_| wrappers > 0)
            && let (before, rest) = text.split_at(start)
            && let Some(Ok(inner)) = serde_json::Deserializer::from_str(rest)
                .into_iter::<Value>()
                .next()
            && MESSAGE_FIELDS.iter().any(|name| inner.get(name).is_some())
        {
            self.say(before);
            self.gather(&inner, wrappers - 1);
        } else {
            self.say(text);
        }
    }

    fn say(&mut self, words: &str) {
        let (words, room) = (words.trim(), MOST_CHARS.saturating_sub(self.message.len()));
        if words.is_empty() || room == 0 {
            return;
        }
        if !self.message.is_empty() {
            self.message.push(' ');
        }
        self.message += &excerpt(words, room);
    }
}

fn page_title(html: &str) -> &str {
    html.split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"))
        .map_or("a web page", |(title, _)| title)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_is_found_in_every_shape() {
        for (body, message) in [
            (r#"{"error":{"message":"No."}}"#, "No."),
            (r#"[{"error":{"message":"No."}}]"#, "No."),
            (r#"{"code":"Denied","error":"No."}"#, "No."),
            (r#"{"Message":"No."}"#, "No."),
            (
                r#"{"message":{"detail":[{"loc":["body","x"],"msg":"No.","input":"y"}]}}"#,
                "body.x: No.",
            ),
            (
                r#"{"error":{"message":"Upstream:","metadata":{"raw":"{\"error\":\"No.\"}"}}}"#,
                "Upstream: No.",
            ),
            (
                r#"{"error":"Cannot use {\"type\":1}"}"#,
                r#"Cannot use {"type":1}"#,
            ),
            ("<html><title>Bad Gateway</title><p>...", "Bad Gateway"),
            ("No.\n", "No."),
        ] {
            assert_eq!(ErrorBody::read(body.as_bytes()).message, message);
        }
    }

    #[test]
    fn prose_has_no_names_but_keeps_apostrophes_and_numbers() {
        let error = ErrorBody::read(br#"The model's 'a b' and "c" aren't under `8`"#);
        assert_eq!(error.prose(), "The model's _ and _ aren't under 8");
    }
}
