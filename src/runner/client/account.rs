//! The budgets that pay for a request: its run's, its pack's and its spec's.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::experiment::{Cause, NotMeasured};
use crate::runner::client::budget::Ledger;
use crate::runner::event::Event;
use crate::spec::Budget;
use crate::spec::config::packs::PackCap;

/// What all targets of a run share.
pub struct Run<'a> {
    pub seed: u64,
    pub emit: &'a dyn Fn(Event),
    pub interrupt: CancellationToken,
    pub(super) account: Account,
    /// Rung when a request ends, since that can free tokens and money.
    pub(super) settled: Notify,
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

    pub fn requests_left(&self) -> u64 {
        self.account.ledger.borrow().requests_left()
    }

    pub fn overtime(&self) -> Option<NotMeasured> {
        (self.account.deadline()? <= Instant::now()).then(|| self.account.out_of_time())
    }
}

/// One budget: the run's, or a pack's or a spec's on one target.
pub struct Account {
    owner: String,
    remedy: &'static str,
    pub(super) ledger: RefCell<Ledger>,
    time: Option<Duration>,
    /// The clock starts at the first request and stands still while no case is open, so that a
    /// spec does not spend its time waiting for others.
    started: Cell<Option<Instant>>,
    open_cases: Cell<usize>,
    idle_since: Cell<Option<Instant>>,
    /// For a spec, the account that it shares with the rest of its pack.
    pub(super) pack: Option<Rc<Account>>,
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
            started: Cell::default(),
            open_cases: Cell::default(),
            idle_since: Cell::default(),
            pack: None,
        }
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        let time = self.time?;
        self.started
            .update(|started| started.or(Some(Instant::now())));
        self.started.get()?.checked_add(time)
    }

    /// Lets the clocks of this account and of its pack run for as long as `case` does.
    pub async fn while_open<T>(&self, case: impl Future<Output = T>) -> T {
        let accounts = || [self].into_iter().chain(self.pack.as_deref());
        for account in accounts() {
            account.open_cases.update(|open| open + 1);
            if let Some(since) = account.idle_since.take() {
                account
                    .started
                    .update(|started| Some(started? + since.elapsed()));
            }
        }
        let done = case.await;
        for account in accounts() {
            account.open_cases.update(|open| open - 1);
            account
                .idle_since
                .set((account.open_cases.get() == 0).then(Instant::now));
        }
        done
    }

    pub(super) fn spent(&self, cap: &str) -> NotMeasured {
        let Self { owner, remedy, .. } = self;
        NotMeasured::new(
            Cause::Budget,
            format!("going on could pass the cap of {cap} for {owner}; {remedy} to measure this"),
        )
    }

    pub(super) fn out_of_time(&self) -> NotMeasured {
        self.spent(&humantime::format_duration(self.time.unwrap_or_default()).to_string())
    }
}
