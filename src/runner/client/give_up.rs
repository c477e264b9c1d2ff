//! Says why a question was not answered, and stops whatever else is bound to fail in the same way.

use schemaprobe_core::request::Mode;

use super::Client;
use super::retry::FailureScope;
use crate::experiment::{Cause, NotMeasured, quote};
use crate::provider::{ErrorClass, Failure};
use crate::runner::event::Event;

/// Questions in a row that ran out of retries before the target is given up.
const MOST_IN_VAIN: u32 = 3;

impl Client<'_> {
    pub(super) fn give_up(
        &self,
        mode: Mode,
        failure: &Failure,
        mut scope: FailureScope,
    ) -> NotMeasured {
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
