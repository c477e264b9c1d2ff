//! Decides what follows a failed request: a retry, a canary, a verdict or giving up.

use std::time::Duration;

use crate::provider::{ErrorClass, Failure};

/// Requests, canaries included, that one question may cost.
pub const MOST_SENDS: u32 = 40;
const MOST_RETRIES: u32 = 6;
/// For a server that may be restarting. The waits add up to between 16 and 32 seconds.
const PATIENT_RETRIES: u32 = 7;
/// For faults that may be paid for, and for a server that has never answered.
const FEW_RETRIES: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// A failure followed by a passing canary earns two. If the canary stumbled first, the server may
/// have been failing for reasons of its own, and it earns one, unless the server was gone
/// altogether: that is what a request that kills it looks like.
const STRIKES_FOR_A_CRASH: u32 = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum RetryAction {
    /// Send the request again after this wait.
    Retry(Duration),
    Canary(Duration),
    Rejected(Failure),
    Crashed(Failure),
    GiveUp(Failure, FailureScope),
}

/// What else is bound to fail in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureScope {
    Request,
    Mode,
    Target,
}

/// What was going on around a request.
#[derive(Clone, Copy, Debug)]
pub struct RetryContext {
    /// Other requests were on the same server meanwhile.
    pub crowded: bool,
    pub target_has_answered: bool,
    /// The server has taken a request in this run, whatever became of it.
    pub server_was_up: bool,
}

#[derive(Debug)]
pub struct RetryPolicy {
    /// From here on, nothing else may be in flight on the server.
    pub alone: bool,
    /// The failure that the canary is to explain.
    suspect: Option<Failure>,
    /// The last timeout may have been the doing of other requests.
    crowded: bool,
    timeouts: u32,
    retries: u32,
    /// In a row, so that two short outages do not pass for a lasting one.
    refused_connections: u32,
    canary_found_nobody: bool,
    server_errors: u32,
    canary_faults: u32,
    strikes: u32,
    sends: u32,
    jitter: fastrand::Rng,
}

impl RetryPolicy {
    pub fn new(seed: u64) -> Self {
        Self {
            alone: false,
            suspect: None,
            crowded: false,
            timeouts: 0,
            retries: 0,
            refused_connections: 0,
            canary_found_nobody: false,
            server_errors: 0,
            canary_faults: 0,
            strikes: 0,
            sends: 0,
            jitter: fastrand::Rng::with_seed(seed),
        }
    }

    /// Calls it a crash after one failure and a passing canary. For a guess that is confirmed later.
    pub fn screening(seed: u64) -> Self {
        Self {
            alone: true,
            strikes: STRIKES_FOR_A_CRASH - 2,
            ..Self::new(seed)
        }
    }

    /// Whether the canary is waiting for the server to finish a request that we gave up on.
    pub fn is_draining(&self) -> bool {
        self.suspect
            .as_ref()
            .is_some_and(|suspect| suspect.class == ErrorClass::Timeout)
    }

    pub fn request_failed(&mut self, failure: Failure, around: RetryContext) -> RetryAction {
        use ErrorClass::*;
        self.sends += 1;
        self.refused_connections = match failure.class {
            Unreachable => self.refused_connections + 1,
            _ => 0,
        };
        match failure.class {
            SchemaRejected | JsonWordMissing => RetryAction::Rejected(failure),
            Auth | Quota | UnknownModel => RetryAction::GiveUp(failure, FailureScope::Target),
            WrongRoute if !around.target_has_answered => {
                RetryAction::GiveUp(failure, FailureScope::Target)
            }
            ContextOverflow | OverRateLimit | OutputCap | ContentFilter => {
                RetryAction::GiveUp(failure, FailureScope::Request)
            }
            _ if self.sends >= MOST_SENDS => RetryAction::GiveUp(failure, FailureScope::Request),
            BadRequest | UnsupportedParameter => self.ask_canary(failure),
            ServerError | Dropped if self.alone => self.ask_canary(failure),
            ServerError | Dropped => {
                self.server_errors += 1;
                self.alone = self.server_errors > 1;
                let wait = self.wait(self.server_errors, &failure);
                wait.map_or(
                    RetryAction::GiveUp(failure, FailureScope::Target),
                    RetryAction::Retry,
                )
            }
            // A local server goes on working after we hang up, and makes the next request late too.
            Timeout => {
                self.crowded = around.crowded;
                self.timeouts += 1;
                self.alone = true;
                self.ask_canary(failure)
            }
            Unreachable => {
                // The server died with this request on it, and may do so again under others.
                self.alone |= self.server_errors > 0;
                let most = match around.server_was_up {
                    true => PATIENT_RETRIES,
                    false => FEW_RETRIES,
                };
                let wait = self
                    .wait(self.refused_connections, &failure)
                    .filter(|_| self.refused_connections <= most);
                wait.map_or(
                    RetryAction::GiveUp(failure, FailureScope::Target),
                    RetryAction::Retry,
                )
            }
            RateLimit | Overloaded | Unreadable | WrongRoute => {
                self.retries += 1;
                let most = match failure.class {
                    Unreadable | WrongRoute => FEW_RETRIES,
                    _ => MOST_RETRIES,
                };
                match self.wait(self.retries, &failure) {
                    None => RetryAction::GiveUp(failure, FailureScope::Target),
                    Some(_) if self.retries > most => {
                        RetryAction::GiveUp(failure, FailureScope::Request)
                    }
                    Some(wait) => RetryAction::Retry(wait),
                }
            }
        }
    }

    pub fn canary_passed(&mut self) -> RetryAction {
        self.sends += 1;
        let Some(suspect) = self.suspect.take() else {
            return RetryAction::Retry(Duration::ZERO);
        };
        let again = match suspect.class {
            ErrorClass::BadRequest => return RetryAction::Rejected(suspect),
            ErrorClass::ServerError | ErrorClass::Dropped => {
                let is_clear = self.canary_faults == 0 || self.canary_found_nobody;
                self.strikes += if is_clear { 2 } else { 1 };
                if self.strikes >= STRIKES_FOR_A_CRASH {
                    return RetryAction::Crashed(suspect);
                }
                true
            }
            ErrorClass::Timeout => self.timeouts == 1 && (self.crowded || self.canary_faults > 0),
            _ => false,
        };
        match again && self.sends < MOST_SENDS {
            true => RetryAction::Retry(Duration::ZERO),
            false => RetryAction::GiveUp(suspect, FailureScope::Request),
        }
    }

    pub fn canary_failed(&mut self, failure: Failure) -> RetryAction {
        use ErrorClass::*;
        self.sends += 1;
        self.canary_faults += 1;
        self.canary_found_nobody |= failure.class == Unreachable;
        match failure.class {
            Auth | Quota | UnknownModel => RetryAction::GiveUp(failure, FailureScope::Target),
            // Our own timeout has been waited out already; a gateway's 504 may be gone in a moment.
            Timeout if failure.status.is_none() => {
                RetryAction::GiveUp(failure, FailureScope::Target)
            }
            BadRequest | UnsupportedParameter | SchemaRejected | JsonWordMissing
            | ContentFilter | ContextOverflow | OverRateLimit | OutputCap => {
                RetryAction::GiveUp(failure, FailureScope::Mode)
            }
            _ if self.sends >= MOST_SENDS => RetryAction::GiveUp(failure, FailureScope::Request),
            RateLimit | Overloaded | ServerError | Dropped | Unreachable | Unreadable
            | WrongRoute | Timeout => {
                let wait = self
                    .wait(self.canary_faults, &failure)
                    .filter(|_| self.canary_faults <= PATIENT_RETRIES);
                wait.map_or(
                    RetryAction::GiveUp(failure, FailureScope::Target),
                    RetryAction::Canary,
                )
            }
        }
    }

    fn ask_canary(&mut self, suspect: Failure) -> RetryAction {
        self.suspect = Some(suspect);
        self.canary_faults = 0;
        self.canary_found_nobody = false;
        RetryAction::Canary(Duration::ZERO)
    }

    /// Never less than the endpoint asked for; `None` if that is too long to wait.
    fn wait(&mut self, attempt: u32, failure: &Failure) -> Option<Duration> {
        let backoff = FIRST_WAIT * (1 << attempt.saturating_sub(1).min(MOST_RETRIES));
        let jitter = backoff.mul_f64(self.jitter.f64() / 2.0);
        match failure.wait {
            Some(asked) if asked > LONGEST_WAIT => None,
            Some(asked) => Some(asked + jitter),
            None => Some(backoff - jitter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ErrorClass::*;

    /// The last move and the requests that it took, when the request always fails with `request`.
    fn send_with_retries(
        request: ErrorClass,
        mut canary: impl FnMut() -> Option<ErrorClass>,
    ) -> (RetryAction, u32) {
        let around = RetryContext {
            crowded: false,
            target_has_answered: true,
            server_was_up: true,
        };
        let mut policy = RetryPolicy::new(0);
        let mut next = RetryAction::Retry(Duration::ZERO);
        loop {
            next = match next {
                RetryAction::Retry(_) => policy.request_failed(failure(request), around),
                RetryAction::Canary(_) => match canary() {
                    Some(class) => policy.canary_failed(failure(class)),
                    None => policy.canary_passed(),
                },
                last => return (last, policy.sends),
            }
        }
    }

    fn failure(class: ErrorClass) -> Failure {
        Failure::new(class, "")
    }

    #[test]
    fn the_canary_tells_the_request_from_the_endpoint() {
        assert_eq!(
            send_with_retries(BadRequest, || None),
            (RetryAction::Rejected(failure(BadRequest)), 2)
        );
        assert_eq!(
            send_with_retries(BadRequest, || Some(BadRequest)),
            (
                RetryAction::GiveUp(failure(BadRequest), FailureScope::Mode),
                2
            )
        );
        assert_eq!(
            send_with_retries(ServerError, || None),
            (RetryAction::Crashed(failure(ServerError)), 8)
        );
        assert_eq!(
            send_with_retries(Dropped, || Some(Unreachable)).0,
            RetryAction::GiveUp(failure(Unreachable), FailureScope::Target)
        );
    }

    #[test]
    fn a_server_that_restarts_each_time_is_still_crashed() {
        let mut down = false;
        let restarting = || {
            down = !down;
            down.then_some(Unreachable)
        };
        assert_eq!(
            send_with_retries(Dropped, restarting).0,
            RetryAction::Crashed(failure(Dropped))
        );
    }

    #[test]
    fn no_fault_becomes_a_verdict() {
        for class in [
            RateLimit,
            Overloaded,
            Unreachable,
            Unreadable,
            Timeout,
            OverRateLimit,
            UnsupportedParameter,
        ] {
            assert!(
                matches!(send_with_retries(class, || None).0, RetryAction::GiveUp(..)),
                "{class}"
            );
        }
        for class in [Auth, Quota, UnknownModel] {
            assert_eq!(
                send_with_retries(class, || None),
                (RetryAction::GiveUp(failure(class), FailureScope::Target), 1)
            );
        }
    }

    #[test]
    fn a_wait_hint_is_kept_unless_it_is_absurd() {
        let asking = |seconds| Failure {
            wait: Some(Duration::from_secs(seconds)),
            ..failure(RateLimit)
        };
        let wait = RetryPolicy::new(0).wait(1, &asking(7)).unwrap();
        assert!((Duration::from_secs(7)..Duration::from_secs(8)).contains(&wait));
        assert_eq!(RetryPolicy::new(0).wait(1, &asking(86_400)), None);
    }
}
