//! Lets a request go only when the limiter and the budgets of its run, pack and spec all allow it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{Courier, Errand};
use crate::probe::{Cause, Trouble};
use crate::provider::{ErrorClass, Failure, Reply, Request};
use crate::runner::budget::{Cost, Funds, Ledger};
use crate::runner::event::Event;
use crate::runner::limiter::Ticket;
use crate::source::thousands;
use crate::spec::Budget;
use crate::spec::packs::PackCap;

/// A guess, for a request whose real size is never reported.
const BYTES_PER_TOKEN: u64 = 3;

/// What all targets of a run share.
pub struct Run<'a> {
    pub seed: u64,
    pub emit: &'a dyn Fn(Event),
    pub interrupt: CancellationToken,
    account: Account,
    /// Rung when a request ends, since that can free tokens and money.
    settled: Notify,
}

impl<'a> Run<'a> {
    pub fn new(
        budget: Budget,
        seed: u64,
        emit: &'a dyn Fn(Event),
        interrupt: CancellationToken,
    ) -> Self {
        let account = Account::new(budget, "the run", "raise the --max-* flag");
        account.deadline();
        Self {
            seed,
            emit,
            interrupt,
            account,
            settled: Notify::new(),
        }
    }
}

/// One budget: the run's, or a pack's or a spec's on one target.
pub struct Account {
    owner: String,
    remedy: &'static str,
    ledger: RefCell<Ledger>,
    time: Option<Duration>,
    /// Set at the first request, so that a spec does not spend its time waiting for others.
    deadline: OnceCell<Option<Instant>>,
    /// For a spec, the account that it shares with the rest of its pack.
    pack: Option<Rc<Account>>,
}

impl Account {
    pub fn of_spec(name: &str, budget: Budget, pack: Option<Rc<Self>>) -> Self {
        let own = Self::new(budget, &format!("spec `{name}`"), "raise its `budget`");
        Self { pack, ..own }
    }

    pub fn of_pack(PackCap { pack, budget }: &PackCap) -> Self {
        let remedy = "raise its `cap` in schemaprobe.yaml";
        Self::new(*budget, &format!("pack `{pack}`"), remedy)
    }

    fn new(budget: Budget, owner: &str, remedy: &'static str) -> Self {
        Self {
            owner: owner.to_owned(),
            remedy,
            ledger: RefCell::new(Ledger::new(budget)),
            time: budget.time,
            deadline: OnceCell::new(),
            pack: None,
        }
    }

    fn deadline(&self) -> Option<Instant> {
        *self
            .deadline
            .get_or_init(|| Instant::now().checked_add(self.time?))
    }

    fn spent(&self, cap: &str) -> Trouble {
        let Self { owner, remedy, .. } = self;
        Trouble::new(
            Cause::Budget,
            format!("going on could pass the cap of {cap} for {owner}; {remedy} to measure this"),
        )
    }

    fn out_of_time(&self) -> Trouble {
        self.spent(&humantime::format_duration(self.time.unwrap_or_default()).to_string())
    }
}

pub struct Admission {
    most: Cost,
    likely: u64,
    ticket: Ticket,
}

impl Courier<'_> {
    /// Every account that pays for a request.
    fn accounts<'s>(&'s self, errand: Errand<'s>) -> impl Iterator<Item = &'s Account> {
        let pack = errand.account.pack.as_deref();
        [&self.run.account, errand.account].into_iter().chain(pack)
    }

    pub(super) async fn admit(
        &self,
        errand: Errand<'_>,
        request: &Request,
        body_bytes: u64,
    ) -> Result<Admission, Trouble> {
        let cap = u64::from(request.max_tokens);
        let most = Cost::at_most(body_bytes, cap, self.target.config.price.as_ref());
        let likely = body_bytes / BYTES_PER_TOKEN + cap;
        // The limiter too sets aside the most, but refuses only what is unlikely to fit a minute.
        let tpm = self.target.config.rate.tpm.unwrap_or(u64::MAX);
        let held = most.tokens().min(tpm).max(likely);
        let _turn = self.turn.lock().await;
        loop {
            if let Some(trouble) = self.obstacle(request.mode) {
                return Err(trouble);
            }
            let now = Instant::now();
            let mut pending = false;
            for account in self.accounts(errand) {
                if account.deadline().is_some_and(|deadline| deadline <= now) {
                    return Err(account.out_of_time());
                }
                match account.ledger.borrow().funds(most) {
                    Funds::Spent(cap) => return Err(account.spent(&cap)),
                    Funds::Pending => pending = true,
                    Funds::Enough => {}
                }
            }
            let ready = self
                .limiter
                .borrow()
                .ready_at(held)
                .ok_or_else(|| over_a_minute(likely))?;
            if ready <= now && !pending {
                self.accounts(errand)
                    .for_each(|account| account.ledger.borrow_mut().reserve(most));
                return Ok(Admission {
                    most,
                    likely,
                    ticket: self.limiter.borrow_mut().admit(now, held),
                });
            }
            tokio::select! {
                () = sleep_until(ready), if !pending => {}
                () = self.run.settled.notified() => {}
                () = self.stopping.cancelled() => {}
                _ = self.cut_off(errand) => {}
            }
        }
    }

    /// A request that was turned away costs no tokens. One whose end we did not see may have cost all.
    pub(super) fn settle(
        &self,
        errand: Errand,
        Admission {
            most,
            likely,
            ticket,
        }: Admission,
        result: Option<&Result<Reply, Failure>>,
    ) -> Cost {
        use ErrorClass::{Dropped, Timeout, Unreadable};
        let cost = match result {
            Some(Ok(Reply {
                usage: Some(usage), ..
            })) => Cost::reported(*usage, self.target.config.price.as_ref()),
            Some(Err(failure)) if !matches!(failure.class, Timeout | Dropped | Unreadable) => {
                Cost::of(0, 0, None)
            }
            _ => most,
        };
        for account in self.accounts(errand) {
            account.ledger.borrow_mut().settle(most, cost);
        }
        // A request that was turned away is free, and may still count towards the minute.
        let counted = match cost.tokens() {
            0 => likely,
            used => used,
        };
        self.limiter.borrow_mut().settle(ticket, counted);
        self.run.settled.notify_waiters();
        cost
    }

    /// Waits, but not past the moment when there is nothing left to wait for.
    pub(super) async fn rest(&self, errand: Errand<'_>, wait: Duration) {
        if !wait.is_zero() {
            tokio::select! {
                () = tokio::time::sleep(wait) => {}
                () = self.stopping.cancelled() => {}
                _ = self.cut_off(errand) => {}
            }
        }
    }

    /// Ends when even a request in flight must be let go: on an interrupt, or when time is up.
    pub(super) async fn cut_off(&self, errand: Errand<'_>) -> Trouble {
        let timed = self
            .accounts(errand)
            .filter_map(|account| Some((account.deadline()?, account)));
        let interrupt = self.run.interrupt.cancelled();
        match timed.min_by_key(|(deadline, _)| *deadline) {
            Some((deadline, account)) => {
                if tokio::time::timeout_at(deadline, interrupt).await.is_err() {
                    return account.out_of_time();
                }
            }
            None => interrupt.await,
        }
        interrupted()
    }
}

pub fn interrupted() -> Trouble {
    Trouble::new(
        Cause::Interrupted,
        "the run was stopped before this was finished",
    )
}

fn over_a_minute(tokens: u64) -> Trouble {
    let message = format!(
        "the request needs about {} tokens, more than the target's tpm allows in a minute",
        thousands(tokens)
    );
    Trouble {
        too_large: true,
        ..Trouble::new(Cause::RateLimit, message)
    }
}
