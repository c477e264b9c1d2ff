//! Tests that go through [`Endpoint`](super::Endpoint), as the runner does.

mod chat;
mod endpoint;
mod hosts;
mod recorded;
mod replay;
mod replies;
pub mod support;
