//! Wire protocols: a request to bytes, and bytes to a reply or a classified failure. No I/O.

mod exchange;

pub use exchange::{ErrorClass, Failure, Finish, HttpResponse, Reply, Request};
