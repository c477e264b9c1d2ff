//! Wire protocols: a request to bytes, and bytes to a reply or a classified failure. No I/O.

mod anthropic;
mod azure;
mod body;
mod chat;
mod classify;
mod complaint;
mod endpoint;
mod envelope;
mod exchange;
mod gemini;
mod hints;
mod hosts;
mod key;
mod ollama;
mod protocol;
#[cfg(test)]
mod recorded;
mod responses;
mod stream;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

pub use chat::read_stub;
pub use endpoint::Endpoint;
pub use exchange::{ErrorClass, Failure, Finish, HttpResponse, Reply, Request};
pub use key::ApiKey;
pub use stream::EndWatch;
