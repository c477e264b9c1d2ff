//! Wire protocols: a request to bytes, and bytes to a reply or a classified failure. No I/O.

mod body;
mod chat;
mod classify;
mod complaint;
mod endpoint;
mod envelope;
mod exchange;
mod hints;
mod hosts;
mod key;
mod ollama;
mod protocol;
#[cfg(test)]
mod recorded;
#[cfg(test)]
mod testing;

pub use chat::read_stub;
pub use endpoint::Endpoint;
pub use exchange::{ErrorClass, Failure, Finish, HttpResponse, Reply, Request};
pub use key::ApiKey;
