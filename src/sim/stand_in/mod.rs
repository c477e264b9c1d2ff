//! Stands in for the providers while an application runs. It takes any request, keeps it, and
//! answers so that the application can go on. It forwards nothing.

mod reply;
mod value;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::exchange::{Completion, ReasoningUsage, Stop, Usage, tokens};
use super::refusal::Refusal;
use super::response::{Responder, SimResponse};
use super::{MODEL, Profile, parse, wire};
use crate::spec::ProtocolName;
use crate::spec::recorded::{Reader, only_schemas, without_secrets};

#[derive(Default)]
pub struct StandIn {
    is_schemas_only: bool,
    reader: Reader,
    pub captured: Captured,
}

#[derive(Default)]
pub struct Captured {
    /// Each distinct request, as the line of JSON to write.
    pub lines: BTreeSet<(ProtocolName, String)>,
    /// How many requests for a reply came.
    pub requests: u64,
    /// Why requests were turned down.
    pub refusals: BTreeSet<String>,
}

impl StandIn {
    pub fn new(is_schemas_only: bool) -> Self {
        Self {
            is_schemas_only,
            ..Self::default()
        }
    }

    pub fn answer(&mut self, path: &str, body: &[u8]) -> SimResponse {
        // Some SDKs take Anthropic's base URL to end in `/v1`, and others add that.
        let protocol = wire::protocol(&path.replace("/anthropic/messages", "/v1/messages"));
        let responder = Responder {
            protocol: protocol.unwrap_or(&wire::CHAT),
            profile: &Profile::default(),
        };
        let answer = match protocol {
            Some(_) => self.respond(responder, path, body),
            None => {
                let route = path.rsplit(['/', ':']).next().unwrap_or_default();
                let message = format!("`{route}` is not a route that schemaprobe capture answers");
                Err(Refusal {
                    message,
                    ..Refusal::no_route()
                })
            }
        };
        answer.unwrap_or_else(|refusal| {
            self.captured.refusals.insert(refusal.message.clone());
            responder.refuse(refusal)
        })
    }

    fn respond(
        &mut self,
        responder: Responder,
        path: &str,
        body: &[u8],
    ) -> Result<SimResponse, Refusal> {
        let (request, protocol) = (parse(body)?, responder.protocol.name);
        if request.is_object() {
            self.keep(protocol, &request);
        }
        let cannot = |why| {
            Refusal::invalid(
                None,
                format!("schemaprobe capture cannot answer a request: {why}"),
            )
        };
        let declared = self
            .reader
            .read(protocol, request.clone())
            .map_err(cannot)?;
        let (call, text) = reply::to(&declared).map_err(cannot)?;
        let completion = Completion {
            model: request["model"].as_str().unwrap_or(MODEL),
            usage: Usage {
                input: tokens(body.len()),
                visible: tokens(text.len()),
                reasoning: 0,
                style: ReasoningUsage::Shown,
            },
            text,
            call,
            turn: (declared.recorded.as_ref()).map_or(0, |own| own.messages.len()),
            thoughts: None,
            thoughts_field: "",
            stop: Stop::Finished,
        };
        let is_streamed = (responder.protocol.is_streamed)(path, &request);
        Ok(responder.reply(&request, is_streamed, &completion, None))
    }

    fn keep(&mut self, protocol: ProtocolName, request: &Value) {
        self.captured.requests += 1;
        let body = match self.is_schemas_only {
            true => only_schemas(request),
            false => Some(request.clone()),
        };
        let line = |body| json!({"protocol": protocol, "body": without_secrets(body)});
        (self.captured.lines).extend(body.map(|body| (protocol, line(body).to_string())));
    }
}
