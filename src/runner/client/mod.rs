//! Gets one question answered by one target: the sending that a [`RetryPolicy`] decides on.

mod account;
mod admission;
mod budget;
mod limiter;
mod redact;
mod retry;
mod sending;
mod server;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::event::{Event, Question};
use super::target::Target;
use crate::experiment::{Answer, CaseId, Cause, Confirm, NotMeasured, canary, quote};
use crate::provider::{ErrorClass, Failure, Request};
use crate::spec::Mode;
pub use account::{Account, Run};
use limiter::Limiter;
pub use retry::MOST_SENDS;
use retry::{FailureScope, RetryAction, RetryContext, RetryPolicy};
use sending::SendResult;
pub use server::Server;

/// Questions in a row that ran out of retries before the target is given up.
const MOST_IN_VAIN: u32 = 3;
/// How much longer than the timeout a canary waits for a server that is still busy.
const DRAIN_FACTOR: u32 = 30;
const LONGEST_DRAIN: Duration = Duration::from_secs(600);

/// On whose behalf a request is sent.
#[derive(Clone, Copy)]
pub struct RequestContext<'a> {
    pub case: &'a CaseId,
    pub question: Question,
    pub account: &'a Account,
}

impl std::fmt::Display for RequestContext<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.case.path())?;
        self.question
            .n()
            .map_or(Ok(()), |n| write!(out, " at n = {n}"))
    }
}

pub struct Client<'a> {
    pub target: &'a Target,
    pub run: &'a Run<'a>,
    server: &'a Server,
    /// A question keeps its slot through retries, so a struggling endpoint is sent less.
    slots: Semaphore,
    /// The queue for the limiter, so that a large request is not passed by small ones for ever.
    turn: Mutex<()>,
    limiter: RefCell<Limiter>,
    stopped: RefCell<Option<NotMeasured>>,
    stopping: CancellationToken,
    broken_modes: RefCell<HashMap<Mode, NotMeasured>>,
    /// From the config, or learned from the endpoint's complaint.
    output_cap: Cell<u32>,
    in_vain: Cell<u32>,
    /// Requests that got a reply, and server errors that a retry showed to be stray.
    replies: Cell<u32>,
    stray_faults: Cell<u32>,
    confirmed_status: Cell<Option<u16>>,
    /// For each mode that has had a reply, the failures since its last one.
    failures_in_a_row: RefCell<HashMap<Mode, u32>>,
}

impl<'a> Client<'a> {
    pub fn new(target: &'a Target, server: &'a Server, run: &'a Run<'a>) -> Self {
        let rate = &target.config.rate;
        Self {
            target,
            run,
            server,
            slots: Semaphore::new(target.concurrency()),
            turn: Mutex::new(()),
            limiter: RefCell::new(Limiter::new(rate.rpm, rate.tpm, Instant::now())),
            stopped: RefCell::default(),
            stopping: run.interrupt.child_token(),
            broken_modes: RefCell::default(),
            output_cap: Cell::new(target.config.max_output_tokens.unwrap_or(u32::MAX)),
            in_vain: Cell::new(0),
            replies: Cell::new(0),
            stray_faults: Cell::new(0),
            confirmed_status: Cell::new(None),
            failures_in_a_row: RefCell::default(),
        }
    }

    /// The answer is given as it came, and journalled without the key.
    pub async fn ask(
        &self,
        context: RequestContext<'_>,
        request: Request,
        confirm: Confirm,
    ) -> Answer {
        let _slot = self.slots.acquire().await;
        let policy = RetryPolicy::new(fastrand::u64(..), confirm);
        let answer = self
            .send_with_retries(context, request, policy)
            .await
            .unwrap_or_else(Answer::Unmeasured);
        let (target, question) = (self.name(), context.question);
        if question.is_settled_by(&answer) {
            (self.run.emit)(Event::Answered {
                target,
                question,
                answer: self.without_key(&answer),
            });
        }
        answer
    }

    fn has_answered(&self) -> bool {
        !self.failures_in_a_row.borrow().is_empty()
    }

    fn name(&self) -> Cow<'_, str> {
        Cow::Borrowed(&self.target.name)
    }

    /// Why nothing more can be sent in this mode, if that is so.
    pub fn obstacle(&self, mode: Mode) -> Option<NotMeasured> {
        if self.run.interrupt.is_cancelled() {
            return Some(admission::interrupted());
        }
        self.stopped
            .borrow()
            .clone()
            .or_else(|| self.broken_modes.borrow().get(&mode).cloned())
    }

    pub fn warn(&self, message: String) {
        (self.run.emit)(Event::Warning {
            target: self.name(),
            message,
        });
    }

    async fn send_with_retries(
        &self,
        context: RequestContext<'_>,
        mut request: Request,
        mut policy: RetryPolicy,
    ) -> Result<Answer, NotMeasured> {
        let smallest = self.target.endpoint.form.smallest_cap;
        let mut exclusive = None;
        let mut next = RetryAction::Retry(Duration::ZERO);
        loop {
            let (wait, is_canary) = match next {
                RetryAction::Retry(wait) => (wait, false),
                RetryAction::Canary(wait) => (wait, true),
                RetryAction::Rejected(failure) => return Ok(Answer::Rejected(failure)),
                RetryAction::Crashed(failure) => {
                    self.confirmed_status.set(failure.status);
                    return Ok(Answer::Crashed(failure));
                }
                RetryAction::GiveUp(failure, scope) => {
                    return Err(self.give_up(request.mode, &failure, scope));
                }
            };
            if policy.alone && exclusive.is_none() {
                exclusive = Some(self.server.gate.write().await);
            }
            self.rest(context, wait).await;
            let _shared = match exclusive {
                Some(_) => None,
                None => Some(self.server.gate.read().await),
            };

            let timeout = self.target.timeout();
            if is_canary {
                let drain = timeout
                    .saturating_mul(DRAIN_FACTOR)
                    .min(timeout.saturating_add(LONGEST_DRAIN));
                let timeout = if policy.is_draining() { drain } else { timeout };
                next = match self
                    .send(context, &canary(request.mode, smallest), timeout, true)
                    .await?
                    .result
                {
                    Ok(_) => policy.canary_passed(),
                    Err(failure) => policy.canary_failed(failure, self.around(request.mode, false)),
                };
                continue;
            }

            request.max_tokens = request.max_tokens.min(self.output_cap.get()).max(smallest);
            let SendResult {
                result,
                latency,
                crowded,
            } = self.send(context, &request, timeout, false).await?;
            self.server.note(context, result.as_ref().err());
            let failure = match result.or_else(Failure::into_refusal) {
                Ok(reply) => {
                    self.replies.update(|count| count.saturating_add(1));
                    self.stray_faults
                        .update(|count| count.saturating_add(policy.stray_errors));
                    let latency_ms = latency.as_millis() as u64;
                    return Ok(Answer::Replied {
                        reply,
                        max_tokens: request.max_tokens,
                        latency_ms,
                    });
                }
                Err(failure) => failure,
            };
            let around = self.around(request.mode, crowded);
            next = match self.learn_output_cap(&failure, request.max_tokens) {
                true => RetryAction::Retry(Duration::ZERO),
                false => policy.request_failed(failure, around),
            };
        }
    }

    fn around(&self, mode: Mode, crowded: bool) -> RetryContext {
        let [stray, replies] =
            [&self.stray_faults, &self.replies].map(|count| f64::from(count.get()));
        RetryContext {
            crowded,
            target_has_answered: self.has_answered(),
            server_was_up: self.server.last_taken().is_some(),
            confirmed_status: self.confirmed_status.get(),
            fault_rate: stray / (stray + replies + 1.0),
            failures_in_a_row: self.failures_in_a_row.borrow().get(&mode).copied(),
        }
    }

    fn learn_output_cap(&self, failure: &Failure, sent: u32) -> bool {
        let smallest = self.target.endpoint.form.smallest_cap;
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

    fn give_up(&self, mode: Mode, failure: &Failure, mut scope: FailureScope) -> NotMeasured {
        use ErrorClass::*;
        let mut not_measured = NotMeasured::from(failure);
        if matches!(
            failure.class,
            RateLimit | Overloaded | Unreadable | WrongRoute
        ) {
            self.in_vain.set(self.in_vain.get() + 1);
            if self.in_vain.get() >= MOST_IN_VAIN {
                scope = FailureScope::Target;
            }
        }
        not_measured.too_large &= scope == FailureScope::Request;
        match scope {
            FailureScope::Request => {}
            FailureScope::Mode => {
                if failure.class == SchemaRejected {
                    not_measured.message = format!(
                        "{}; no schema is to blame, so look at the server's log",
                        quote(failure)
                    );
                }
                not_measured.message = format!(
                    "even the smallest {mode} request fails: {}",
                    not_measured.message
                );
                self.broken_modes
                    .borrow_mut()
                    .entry(mode)
                    .or_insert(not_measured.clone());
            }
            FailureScope::Target => {
                let went_down = match failure.class {
                    Unreachable => true,
                    Dropped | ServerError | Timeout => self.has_answered(),
                    _ => false,
                };
                if let Some(last) = self.server.last_taken().filter(|_| went_down) {
                    let fate = match failure.class {
                        Timeout => "is down or still busy",
                        _ => "went down and stayed down",
                    };
                    not_measured = NotMeasured::new(
                        Cause::Network,
                        format!(
                            "the server {fate}; it last took {last}. {}",
                            not_measured.message
                        ),
                    );
                } else if not_measured.cause == Cause::Timeout {
                    not_measured.message = format!(
                        "even the smallest request times out: {}",
                        not_measured.message
                    );
                }
                if self.stopped.borrow().is_none() {
                    let message =
                        format!("stopped ({}): {}", not_measured.cause, not_measured.message);
                    (self.run.emit)(Event::Stopped {
                        target: self.name(),
                        message,
                    });
                    self.stopped.replace(Some(not_measured.clone()));
                    self.stopping.cancel();
                }
            }
        }
        not_measured
    }
}
