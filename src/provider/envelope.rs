//! What a 2xx body holds, whichever protocol wrote it. The content is never changed.

pub enum Envelope {
    Decoded(Decoded),
    /// An error in spite of the status: the body, or the event that holds it.
    Error(String),
    /// JSON that holds no message.
    Nothing,
    /// A stream with no end marker.
    Unfinished,
}

impl Envelope {
    pub fn error(json: &str) -> Self {
        Self::Error(json.to_owned())
    }
}

#[derive(Default)]
pub struct Decoded {
    pub text: String,
    /// The arguments of each tool call, as the text that they came in.
    pub calls: Vec<String>,
    pub refusal: Option<String>,
    pub reasoned: bool,
    pub stop_reason: Option<String>,
    /// The server says that it gave up before the model had finished.
    pub abandoned: bool,
    /// The server is one that may shorten a prompt and say nothing.
    pub may_cut_prompt: bool,
    pub model: Option<String>,
    pub input_tokens: Option<u64>,
    /// Reasoning included.
    pub output_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
}

impl Decoded {
    /// Adds to the words of a refusal. No words are no refusal.
    pub fn refuse(&mut self, words: &str) {
        if !words.is_empty() {
            *self.refusal.get_or_insert_default() += words;
        }
    }

    /// A gateway may close a broken stream with the usual marker, so one that names no stop
    /// reason is trusted no more than one that names an unknown reason.
    pub fn expect_stop_reason(&mut self) {
        self.stop_reason.get_or_insert_with(|| "none given".into());
    }
}
