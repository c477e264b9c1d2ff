//! Why the simulator answers with an error, and its words unless the profile has others.

use serde::Deserialize;

/// The names that may stand in braces in a message.
pub const PLACEHOLDERS: [&str; 6] = ["name", "limit", "actual", "input", "cap", "output"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// As a key under `errors`, it stands for every error.
    Default,
    SchemaLimit,
    SchemaFeature,
    AnySchema,
    Crash,
    RequestBytes,
    FailedCheck,
    Field,
    CapField,
    CapTooSmall,
    CapTooLarge,
    CapNeedsStream,
    Context,
    JsonWord,
    BlankMessage,
    ToolChoice,
    Quota,
    Cut,
    ReasoningFilledCap,
}

const SERVER_ERROR: &str = "The server had an error while processing your request.";

impl Cause {
    /// The status, OpenAI's name for the cause, and the message.
    #[rustfmt::skip]
    fn wording(self) -> (u16, Option<&'static str>, &'static str) {
        match self {
            Self::Default => (400, None, "Request contains an invalid argument."),
            Self::SchemaLimit => (400, Some("invalid_json_schema"), "Invalid schema: {actual} {name} exceeds limit of {limit}."),
            Self::SchemaFeature => (400, Some("invalid_json_schema"), "Invalid schema: '{name}' is not permitted."),
            Self::AnySchema => (400, None, "Failed to compile json grammar"),
            Self::Crash => (500, None, SERVER_ERROR),
            Self::RequestBytes => (413, None, "Request Entity Too Large"),
            Self::FailedCheck => (400, None, "The output did not pass validation."),
            Self::Field => (400, Some("unsupported_parameter"), "Unsupported parameter: '{name}' is not supported with this model."),
            Self::CapField => (400, Some("unsupported_parameter"), "Unsupported parameter: '{actual}' is not supported with this model. Use '{name}' instead."),
            Self::CapTooSmall => (400, Some("integer_below_min_value"), "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= {limit}, but got {cap} instead."),
            Self::CapTooLarge => (400, Some("invalid_value"), "max_tokens is too large: {cap}. This model supports at most {limit} completion tokens, whereas you provided {cap}."),
            Self::CapNeedsStream => (400, None, "Requests with max_tokens > {limit} must have stream=true"),
            Self::Context => (400, Some("context_length_exceeded"), "This model's maximum context length is {limit} tokens. However, you requested {actual} tokens."),
            Self::JsonWord => (400, None, "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'."),
            Self::BlankMessage => (400, None, "messages: text content blocks must contain non-whitespace text"),
            Self::ToolChoice => (400, None, "tool_choice: type \"tool\" and \"any\" are not supported for this model."),
            Self::Quota => (429, Some("insufficient_quota"), "You exceeded your current quota, please check your plan and billing details."),
            Self::Cut => (400, None, "Token limit reached"),
            Self::ReasoningFilledCap => (400, None, "Could not finish the message because max_tokens or model output limit was reached. Please try again with higher max_tokens."),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub cause: Cause,
    pub status: u16,
    /// OpenAI's name for the cause.
    pub code: Option<String>,
    /// It may still hold placeholders.
    pub message: String,
    /// The value of each placeholder.
    pub facts: Vec<(&'static str, String)>,
    /// What a profile's `when` can pick this refusal by, the widest first.
    pub tags: Vec<String>,
}

impl Refusal {
    pub fn of(cause: Cause) -> Self {
        let (status, code, message) = cause.wording();
        Self {
            cause,
            status,
            ..Self::invalid(code, message)
        }
    }

    pub fn invalid(code: Option<&str>, message: impl Into<String>) -> Self {
        Self {
            cause: Cause::Default,
            status: 400,
            code: code.map(str::to_owned),
            message: message.into(),
            facts: Vec::new(),
            tags: Vec::new(),
        }
    }

    pub fn with(mut self, placeholder: &'static str, value: impl ToString) -> Self {
        self.facts.push((placeholder, value.to_string()));
        self
    }

    pub fn tagged(mut self, tag: impl ToString) -> Self {
        self.tags.push(tag.to_string());
        self
    }

    /// The same refusal, in words that do not say why.
    pub fn unexplained(self) -> Self {
        let Self { code, message, .. } = Self::of(Cause::Default);
        Self {
            code,
            message,
            ..self
        }
    }

    /// The field of the request that is to blame.
    pub fn param(&self) -> Option<&str> {
        match self.cause {
            Cause::Field => self.fact("name"),
            Cause::CapField => self.fact("actual"),
            _ => None,
        }
    }

    pub fn fact(&self, placeholder: &str) -> Option<&str> {
        let (_, value) = self.facts.iter().find(|(name, _)| *name == placeholder)?;
        Some(value)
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
            _ => (None, SERVER_ERROR),
        };
        Self {
            status,
            ..Self::invalid(code, message)
        }
    }
}
