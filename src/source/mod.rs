//! Text to values, within limits, and values back to places in the text. No I/O.

pub mod json;
mod text;

pub use text::{excerpt, printable};

/// The stack that parsing, validating and dropping the deepest allowed input needs.
pub const STACK_BYTES: usize = 64 << 20;

/// Runs `work` on a thread with a stack of [`STACK_BYTES`].
pub fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .expect("the system refused to start a thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
