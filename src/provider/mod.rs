//! Wire protocols: a request to bytes, and bytes to a reply or a classified failure. No I/O.

mod body;
mod decode;
mod endpoint;
mod envelope;
mod exchange;
mod failure;
mod form;
mod hosts;
mod key;
mod lenient;
mod protocol;
mod replay;
mod stream;
mod stub;
#[cfg(test)]
mod tests;

pub use endpoint::{Endpoint, KEY_HEADERS};
pub use exchange::{Call, Finish, HttpResponse, Reply, Request};
pub use failure::{ErrorClass, Failure};
pub use form::{FormChange, RequestForm, ToolChoice};
pub use hosts::key_variables;
pub use key::{ApiKey, REDACTED};
pub use stream::EndWatch;
pub use stub::read_stub;
