//! One case on one target, from start to result.

mod audit;
mod corpus;
mod feature;
mod prepared;
mod prober;
mod route;
mod sweep;

use std::cell::RefCell;
use std::sync::Arc;

use tokio::time::Instant;

use super::client::{Account, Client, RequestContext};
use super::event::Question;
use super::journal::ResumeState;
use crate::boundaries::Boundaries;
use crate::experiment::{Answer, Ask, CaseId, CaseResult, Cause, Finding, NotMeasured};
use crate::input::Diagnostic;
use crate::provider::Request;
use crate::spec::{Case, Kind};
pub use audit::AcceptanceCache;

pub struct Job<'a> {
    pub case: &'a Arc<Case>,
    pub id: CaseId,
    pub client: &'a Client<'a>,
    position: usize,
    account: &'a Account,
    resumed: &'a ResumeState,
    /// As the endpoint last reported it.
    model: RefCell<Option<String>>,
}

impl<'a> Job<'a> {
    pub fn new(
        case: &'a Arc<Case>,
        position: usize,
        client: &'a Client<'a>,
        account: &'a Account,
        resumed: &'a ResumeState,
    ) -> Self {
        let id = CaseId {
            target: client.target.name.as_str().into(),
            spec: case.spec.clone(),
            probe: case.probe.clone(),
            entry: case.entry.clone(),
            mode: case.mode,
            stream: client.target.endpoint.stream,
        };
        Self {
            case,
            id,
            client,
            position,
            account,
            resumed,
            model: RefCell::default(),
        }
    }

    pub async fn run(self, committed: &Boundaries) -> CaseResult {
        let started = Instant::now();
        let finding = self
            .find(committed)
            .await
            .unwrap_or_else(Finding::Unmeasured);
        CaseResult {
            id: self.id,
            position: self.position,
            file: self.case.origin.file.clone(),
            line: self.case.origin.line,
            model: self.model.into_inner().map(Into::into),
            date: today(),
            elapsed_ms: started.elapsed().as_millis() as u64,
            finding,
        }
    }

    async fn find(&self, committed: &Boundaries) -> Result<Finding, NotMeasured> {
        if let Some(reason) = self
            .client
            .target
            .skips(self.case)
            .map_err(template_failure)?
        {
            return Ok(Finding::Skipped(reason));
        }
        if let Kind::Corpus {
            expect,
            stub: Some(stub),
        } = &self.case.kind
        {
            return corpus::stubbed(self, *expect, stub);
        }
        if let Some(not_measured) = self.client.obstacle(self.case.mode) {
            return Err(not_measured);
        }
        match &self.case.kind {
            Kind::Corpus { expect, .. } => corpus::live(self, *expect).await,
            Kind::Constraint { constraint, expect } => {
                audit::constraint(self, constraint, *expect).await
            }
            Kind::Sweep(sweep) => sweep::run(self, sweep, committed).await,
            Kind::Feature { feature, expect } => feature::run(self, feature, *expect).await,
        }
    }

    /// `number` counts this case's questions.
    pub async fn ask(&self, number: u32, ask: Ask, request: Request) -> Answer {
        let question = Question {
            case: self.position,
            number,
            ask,
        };
        let answer = match self.resumed.answer(&self.id.target, question) {
            Some(paid_for) => paid_for.clone(),
            None => {
                self.client
                    .ask(
                        RequestContext {
                            case: &self.id,
                            question,
                            account: self.account,
                        },
                        request,
                    )
                    .await
            }
        };
        if let Answer::Replied { reply, .. } = &answer
            && reply.model.is_some()
        {
            self.model.borrow_mut().clone_from(&reply.model);
        }
        answer
    }

    pub fn nonce(&self, sample: u32) -> u32 {
        nonce(self.client.run.seed, self.case, sample)
    }
}

/// In UTC, so that a file does not depend on who measured it.
pub fn today() -> jiff::civil::Date {
    jiff::tz::TimeZone::UTC
        .to_datetime(jiff::Timestamp::now())
        .date()
}

/// Four digits that depend on the seed and the case, and never repeat within 9,000 samples.
pub fn nonce(seed: u64, case: &Case, sample: u32) -> u32 {
    const STRIDE: u64 = 7919;
    let mut hasher = blake3::Hasher::new();
    hasher.update(&seed.to_le_bytes());
    for name in [
        &case.spec,
        &case.probe,
        case.entry.as_deref().unwrap_or_default(),
    ] {
        hasher.update(name.as_bytes()).update(b"/");
    }
    let [a, b, c, d, ..] = *hasher.finalize().as_bytes();
    let start = u64::from(u32::from_le_bytes([a, b, c, d]));
    1000 + ((start + u64::from(sample) * STRIDE) % 9000) as u32
}

pub fn template_failure(diagnostic: Diagnostic) -> NotMeasured {
    NotMeasured::new(Cause::Template, diagnostic.to_string())
}
