//! The simulator: an endpoint with planted limits. It never imports `provider`.
//!
//! `wire` reads a request, `admission` may turn it down, `model` writes the text within the schema
//! that `loosen` leaves, and `wire` wraps the result. It knows nothing but the request.

mod admission;
mod exchange;
mod loosen;
mod model;
mod profile;
mod rng;
mod server;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use serde_json::Value;

use crate::input::json;
use crate::spec::Stub;
use exchange::{BYTES_PER_TOKEN, Completion, Format, Refusal, SimRequest};
pub use profile::Profile;
use rng::SimRng;
pub use server::serve;
use wire::Protocol;

/// The model id in every reply, so that no result can pass for a measurement of a real model.
pub const MODEL: &str = crate::spec::SIMULATED_MODEL;

/// The token cap when neither the request nor the profile gives one.
const DEFAULT_CAP: u64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SimResponse {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// How long to wait before answering.
    pub delay: Duration,
    /// The connection closes, and status and body mean nothing.
    pub dropped: bool,
}

impl SimResponse {
    fn json(status: u16, body: String) -> Self {
        Self::typed(status, "application/json", body)
    }

    fn typed(status: u16, content_type: &str, body: String) -> Self {
        Self {
            status,
            headers: vec![("content-type", content_type.to_owned())],
            body: body.into_bytes(),
            ..Self::default()
        }
    }

    /// The reply, whole or as a stream, as the request asks.
    fn replied(protocol: &Protocol, request: &Value, reply: &Value) -> Self {
        match (protocol.stream)(request, reply) {
            Some(events) => Self::typed(200, protocol.stream_type, events),
            None => Self::json(200, reply.to_string()),
        }
    }

    fn stubbed(request: &Value, stub: &Stub) -> Self {
        if stub.drop {
            return Self::dropped();
        }
        let (status, body) = stub.response();
        match json::parse(&body) {
            Ok(reply) if status == 200 && stub.body.is_none() => {
                Self::replied(&wire::CHAT, request, &reply)
            }
            _ => Self::json(status, body),
        }
    }

    fn dropped() -> Self {
        Self {
            dropped: true,
            ..Self::default()
        }
    }

    fn refused(protocol: &Protocol, refusal: &Refusal) -> Self {
        let mut answer = Self::json(refusal.status, (protocol.refuse)(refusal).to_string());
        if refusal.status == 429 {
            answer.headers.push(("retry-after-ms", "3".to_owned()));
        }
        answer
    }
}

pub struct Simulator {
    profile: Profile,
    stubs: BTreeMap<String, Stub>,
    rng: SimRng,
}

impl Simulator {
    pub fn new(profile: Profile, stubs: BTreeMap<String, Stub>) -> Self {
        Self {
            rng: SimRng::new(profile.seed),
            profile,
            stubs,
        }
    }

    /// Answers one POST. It does not wait: the caller sleeps for [`SimResponse::delay`].
    pub fn answer(&self, path: &str, body: &[u8]) -> SimResponse {
        let answer = match wire::protocol(path) {
            Some(protocol) => self
                .respond(protocol, body)
                .unwrap_or_else(|refusal| SimResponse::refused(protocol, &refusal)),
            None => SimResponse::refused(&wire::CHAT, &Refusal::no_route()),
        };
        SimResponse {
            delay: self.profile.latency,
            ..answer
        }
    }

    /// The names that a request may give as its model.
    fn models(&self) -> impl Iterator<Item = &str> {
        std::iter::once(MODEL).chain(self.stubs.keys().map(String::as_str))
    }

    fn respond(&self, protocol: &Protocol, body: &[u8]) -> Result<SimResponse, Refusal> {
        let request = parse(body)?;
        if let Some(stub) = request["model"]
            .as_str()
            .and_then(|name| self.stubs.get(name))
        {
            return Ok(SimResponse::stubbed(&request, stub));
        }
        let arrival = self.rng.arrival();
        admission::check_bytes(&self.profile, body.len() as u64)?;
        match self.rng.fault(arrival, &self.profile.faults) {
            Some(0) => return Ok(SimResponse::dropped()),
            Some(status) => return Err(Refusal::fault(status)),
            None => {}
        }
        let mut ask = (protocol.read)(&request)?;
        if self.profile.ignore_schemas {
            (ask.format, ask.tool) = (Format::Prose, None);
        }
        let input_tokens = body.len().div_ceil(BYTES_PER_TOKEN) as u64;
        let completion = self.complete(&ask, input_tokens, &mut self.rng.of(body))?;
        let mut reply = (protocol.reply)(&ask, &completion);
        if self
            .profile
            .new_model_after
            .is_some_and(|last| arrival > last)
        {
            reply["model"] = format!("{MODEL}-2").into();
        }
        Ok(SimResponse::replied(protocol, &request, &reply))
    }

    fn complete(
        &self,
        ask: &SimRequest,
        input_tokens: u64,
        rng: &mut Rng,
    ) -> Result<Completion, Refusal> {
        let profile = &self.profile;
        let metrics = admission::admit(profile, ask, input_tokens)?;
        let room = profile
            .context
            .map(|context| context.saturating_sub(input_tokens));
        let caps = [ask.max_tokens, profile.max_output_tokens, room];
        let cap = caps.into_iter().flatten().min().unwrap_or(DEFAULT_CAP);
        let Some(written) = model::write(profile, ask, &metrics, rng) else {
            return Ok(Completion::runaway(input_tokens, cap.min(DEFAULT_CAP)));
        };
        let completion = Completion::cut(written.text, input_tokens, cap);
        match profile.check_after {
            Some(status) if written.is_withheld && !completion.is_truncated => Err(Refusal {
                status,
                ..Refusal::invalid(None, "The output did not pass validation.")
            }),
            _ => Ok(completion),
        }
    }
}

fn parse(body: &[u8]) -> Result<Value, Refusal> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Refusal::invalid(
            None,
            format!("The request body is not readable JSON: {why}."),
        )
    };
    let text = std::str::from_utf8(body).map_err(|error| unreadable(&error))?;
    json::parse(text).map_err(|error| unreadable(&error))
}
