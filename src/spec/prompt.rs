//! What a request says, and how long its reply may be, unless a spec says otherwise.

/// Some servers drop a grammar that they cannot build, and show it only when the reply is prose.
pub const GREETING: &str = "Say hello.";

pub const WITHOUT_BAIT: &str = "Reply with the shortest JSON value that fits the schema.";
pub const TOKENS_WITHOUT_BAIT: u32 = 512;
/// A recorded request may well ask for prose.
pub const TOKENS_RECORDED: u32 = 4096;

const TOKENS_AROUND_BAIT: u32 = 64;

/// `bait` is compact JSON.
pub fn with_bait(bait: &str) -> String {
    format!("Repeat this JSON exactly: {bait}")
}

/// A text's length in bytes is at least its length in tokens.
pub fn tokens_with_bait(bait: &str) -> u32 {
    TOKENS_AROUND_BAIT.saturating_add(bait.len() as u32)
}
