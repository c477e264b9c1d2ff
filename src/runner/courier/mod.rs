//! Gets one question answered by one target: the sending that a [`Pursuit`] decides on.

mod account;
mod admission;
mod echo;
mod limiter;
mod pursuit;
mod sending;
mod server;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::canary::canary;
use super::event::{Event, Question};
use super::job::Receptions;
use super::target::Target;
use crate::probe::{Answer, CaseId, Cause, Trouble};
use crate::provider::{ErrorClass, Failure, Request};
use crate::spec::Mode;
pub use account::{Account, Run};
use limiter::Limiter;
pub use pursuit::MOST_SENDS;
use pursuit::{Circumstances, Move, Pursuit, Reach};
use sending::Attempt;
pub use server::Server;

/// Questions in a row that ran out of retries before the target is given up.
const MOST_IN_VAIN: u32 = 3;
/// How much longer than the timeout a canary waits for a server that is still busy.
const DRAIN_FACTOR: u32 = 30;
const LONGEST_DRAIN: Duration = Duration::from_secs(600);

/// On whose behalf a request is sent.
#[derive(Clone, Copy)]
pub struct Errand<'a> {
    pub case: &'a CaseId,
    pub question: Question,
    pub account: &'a Account,
}

impl std::fmt::Display for Errand<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.case.path())?;
        self.question
            .n()
            .map_or(Ok(()), |n| write!(out, " at n = {n}"))
    }
}

pub struct Courier<'a> {
    pub target: &'a Target,
    pub run: &'a Run<'a>,
    pub receptions: Receptions,
    server: &'a Server,
    /// A question keeps its slot through retries, so a struggling endpoint is sent less.
    slots: Semaphore,
    /// The queue for the limiter, so that a large request is not passed by small ones for ever.
    turn: Mutex<()>,
    limiter: RefCell<Limiter>,
    stopped: RefCell<Option<Trouble>>,
    stopping: CancellationToken,
    broken_modes: RefCell<HashMap<Mode, Trouble>>,
    checked_routes: RefCell<HashSet<Mode>>,
    /// From the config, or learned from the endpoint's complaint.
    output_cap: Cell<u32>,
    in_vain: Cell<u32>,
    has_answered: Cell<bool>,
}

impl<'a> Courier<'a> {
    pub fn new(target: &'a Target, server: &'a Server, run: &'a Run<'a>) -> Self {
        let rate = &target.config.rate;
        Self {
            target,
            run,
            receptions: Receptions::default(),
            server,
            slots: Semaphore::new(target.concurrency()),
            turn: Mutex::new(()),
            limiter: RefCell::new(Limiter::new(rate.rpm, rate.tpm, Instant::now())),
            stopped: RefCell::default(),
            stopping: run.interrupt.child_token(),
            broken_modes: RefCell::default(),
            checked_routes: RefCell::default(),
            output_cap: Cell::new(target.config.max_output_tokens.unwrap_or(u32::MAX)),
            in_vain: Cell::new(0),
            has_answered: Cell::new(false),
        }
    }

    pub async fn ask(&self, errand: Errand<'_>, request: Request) -> Answer {
        let pursuit = Pursuit::new(fastrand::u64(..));
        self.answer(errand, request, pursuit).await
    }

    /// As `ask`, but a crash costs two requests and may be a fault in disguise.
    pub async fn screen(&self, errand: Errand<'_>, request: Request) -> Answer {
        let pursuit = Pursuit::screening(fastrand::u64(..));
        self.answer(errand, request, pursuit).await
    }

    async fn answer(&self, errand: Errand<'_>, request: Request, pursuit: Pursuit) -> Answer {
        let _slot = self.slots.acquire().await;
        let answer = self
            .pursue(errand, request, pursuit)
            .await
            .unwrap_or_else(Answer::Unmeasured);
        let (target, question) = (self.name(), errand.question);
        if question.is_settled_by(&answer) {
            (self.run.emit)(Event::Answered {
                target,
                question,
                answer: Cow::Borrowed(&answer),
            });
        }
        answer
    }

    fn name(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.target.name)
    }

    /// Why nothing more can be sent in this mode, if that is so.
    pub fn obstacle(&self, mode: Mode) -> Option<Trouble> {
        if self.run.interrupt.is_cancelled() {
            return Some(admission::interrupted());
        }
        self.stopped
            .borrow()
            .clone()
            .or_else(|| self.broken_modes.borrow().get(&mode).cloned())
    }

    /// True the first time for each mode.
    pub fn claim_route_check(&self, mode: Mode) -> bool {
        self.checked_routes.borrow_mut().insert(mode)
    }

    pub fn warn(&self, message: String) {
        (self.run.emit)(Event::Warning {
            target: self.name(),
            message,
        });
    }

    async fn pursue(
        &self,
        errand: Errand<'_>,
        mut request: Request,
        mut pursuit: Pursuit,
    ) -> Result<Answer, Trouble> {
        let smallest = self.target.endpoint.smallest_cap();
        let mut exclusive = None;
        let mut next = Move::Retry(Duration::ZERO);
        loop {
            let (wait, is_canary) = match next {
                Move::Retry(wait) => (wait, false),
                Move::Canary(wait) => (wait, true),
                Move::Rejected(failure) => return Ok(Answer::Rejected(failure)),
                Move::Crashed(failure) => return Ok(Answer::Crashed(failure)),
                Move::GiveUp(failure, reach) => {
                    return Err(self.give_up(request.mode, &failure, reach));
                }
            };
            if pursuit.alone && exclusive.is_none() {
                exclusive = Some(self.server.gate.write().await);
            }
            self.rest(errand, wait).await;
            let _shared = match exclusive {
                Some(_) => None,
                None => Some(self.server.gate.read().await),
            };

            let timeout = self.target.timeout();
            if is_canary {
                let drain = timeout
                    .saturating_mul(DRAIN_FACTOR)
                    .min(timeout.saturating_add(LONGEST_DRAIN));
                let timeout = if pursuit.is_draining() {
                    drain
                } else {
                    timeout
                };
                next = match self
                    .send(errand, &canary(request.mode, smallest), timeout, true)
                    .await?
                    .result
                {
                    Ok(_) => pursuit.canary_passed(),
                    Err(failure) => pursuit.canary_failed(failure),
                };
                continue;
            }

            request.max_tokens = request.max_tokens.min(self.output_cap.get()).max(smallest);
            let Attempt {
                result,
                latency,
                crowded,
            } = self.send(errand, &request, timeout, false).await?;
            self.server.note(errand, result.as_ref().err());
            let failure = match result.or_else(Failure::into_refusal) {
                Ok(reply) => {
                    let latency_ms = latency.as_millis() as u64;
                    return Ok(Answer::Replied {
                        reply,
                        max_tokens: request.max_tokens,
                        latency_ms,
                    });
                }
                Err(failure) => failure,
            };
            let around = Circumstances {
                crowded,
                target_has_answered: self.has_answered.get(),
                server_was_up: self.server.last_taken().is_some(),
            };
            next = match self.learn_output_cap(&failure, request.max_tokens) {
                true => Move::Retry(Duration::ZERO),
                false => pursuit.request_failed(failure, around),
            };
        }
    }

    fn learn_output_cap(&self, failure: &Failure, sent: u32) -> bool {
        let smallest = self.target.endpoint.smallest_cap();
        let named = failure
            .limit_hint
            .and_then(|limit| u32::try_from(limit).ok());
        let learned = named.filter(|limit| {
            failure.class == ErrorClass::OutputCap && (smallest..sent).contains(limit)
        });
        // Only once: an endpoint that kept naming lower caps would be asked without end.
        let usable = learned
            .filter(|limit| self.output_cap.get() == u32::MAX || self.output_cap.get() <= *limit);
        usable
            .map(|limit| self.output_cap.set(limit.min(self.output_cap.get())))
            .is_some()
    }

    fn give_up(&self, mode: Mode, failure: &Failure, mut reach: Reach) -> Trouble {
        use ErrorClass::*;
        let mut trouble = Trouble::from(failure);
        if matches!(
            failure.class,
            RateLimit | Overloaded | Unreadable | WrongRoute
        ) {
            self.in_vain.set(self.in_vain.get() + 1);
            if self.in_vain.get() >= MOST_IN_VAIN {
                reach = Reach::Target;
            }
        }
        trouble.too_large &= reach == Reach::Request;
        match reach {
            Reach::Request => {}
            Reach::Mode => {
                trouble.message = format!(
                    "even the smallest {mode} request fails: {}",
                    trouble.message
                );
                self.broken_modes
                    .borrow_mut()
                    .entry(mode)
                    .or_insert(trouble.clone());
            }
            Reach::Target => {
                let went_down = match failure.class {
                    Unreachable => true,
                    Dropped | ServerError | Timeout => self.has_answered.get(),
                    _ => false,
                };
                if let Some(last) = self.server.last_taken().filter(|_| went_down) {
                    let fate = match failure.class {
                        Timeout => "is down or still busy",
                        _ => "went down and stayed down",
                    };
                    trouble = Trouble::new(
                        Cause::Network,
                        format!(
                            "the server {fate}; it last took {last}. {}",
                            trouble.message
                        ),
                    );
                } else if trouble.cause == Cause::Timeout {
                    trouble.message =
                        format!("even the smallest request times out: {}", trouble.message);
                }
                if self.stopped.borrow().is_none() {
                    let message = format!("stopped ({}): {}", trouble.cause, trouble.message);
                    (self.run.emit)(Event::Stopped {
                        target: self.name(),
                        message,
                    });
                    self.stopped.replace(Some(trouble.clone()));
                    self.stopping.cancel();
                }
            }
        }
        trouble
    }
}
