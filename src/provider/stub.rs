//! Reads a spec's canned reply as if a server had sent it.

use std::sync::Arc;
use std::time::SystemTime;

use reqwest::header::HeaderMap;
use schemaprobe_core::request::protocol::Stream;
use schemaprobe_core::request::{Declarations, Mode};
use schemaprobe_sim::Stub;

use super::decode::Decoder;
use super::exchange::{HttpResponse, Reply, Request};
use super::failure::{ErrorClass, Failure};
use super::protocol::chat::Chat;

pub fn read_stub(stub: &Stub, declared: Option<Arc<Declarations>>) -> Result<Reply, Failure> {
    if stub.drop {
        let message = "the connection closed with no reply";
        return Err(Failure::new(ErrorClass::Dropped, message));
    }
    let (status, body) = stub.response();
    let call =
        (stub.body.as_ref()).and_then(|body| body.pointer("/choices/0/message/tool_calls/0"));
    let request = Request {
        mode: call.map_or(Mode::Text, |_| Mode::Tool),
        schema: None,
        messages: Vec::new(),
        max_tokens: u32::MAX,
        room_to_reason: false,
        declared,
    };
    let response = HttpResponse {
        status,
        headers: HeaderMap::new(),
        body: body.into(),
        received: SystemTime::UNIX_EPOCH,
    };
    let decoder = Decoder {
        stream: Stream::Events,
        protocol: &Chat,
        streamed: false,
        reasons_outside_cap: false,
    };
    decoder.decode(&request, &response)
}
