//! Runs every case on every target, as many at once as each target allows.

use std::collections::HashMap;
use std::rc::Rc;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio_util::sync::CancellationToken;

use super::client::{Account, Client, Run, Server};
use super::event::Event;
use super::job::Job;
use super::journal::ResumeState;
use super::shard::Shard;
use super::target::Target;
use crate::boundaries::Boundaries;
use crate::spec::{Budget, Spec};

#[derive(Default)]
pub struct Plan {
    /// With only the selected cases left in them.
    pub specs: Vec<Spec>,
    pub targets: Vec<Target>,
    /// For the whole run.
    pub budget: Budget,
    pub seed: u64,
    /// The committed sweeps, which new ones start from.
    pub committed: Boundaries,
    /// Which part of the whole run `specs` is.
    pub shard: Shard,
    pub resumed: ResumeState,
}

impl Plan {
    pub fn cases_per_target(&self) -> usize {
        self.specs.iter().map(|spec| spec.cases.len()).sum()
    }
}

/// Emits one [`Event::Finished`] for each case and target that is not done already, also after an interrupt.
pub async fn run(plan: &Plan, emit: &dyn Fn(Event), interrupt: CancellationToken) {
    let run = Run::new(plan.budget, plan.seed, emit, interrupt);
    let servers: HashMap<_, _> = plan
        .targets
        .iter()
        .map(|target| (&target.server, Server::default()))
        .collect();
    let lanes: Vec<_> = plan
        .targets
        .iter()
        .map(|target| Lane {
            plan,
            client: Client::new(target, &servers[&target.server], &run),
            accounts: accounts(&plan.specs),
        })
        .collect();

    join_all(
        lanes
            .iter()
            .map(|lane| lane.work(false, lane.client.target.concurrency())),
    )
    .await;
    // One at a time, so that a dead server has one suspect and takes no other result with it.
    for lane in &lanes {
        lane.work(true, 1).await;
    }
}

/// One for each spec, on one target.
fn accounts(specs: &[Spec]) -> Vec<Account> {
    let mut packs = HashMap::new();
    let account = |spec: &Spec| {
        let pack = spec.cap.as_ref().map(|cap| {
            let shared = packs.entry(cap.pack.clone());
            Rc::clone(shared.or_insert_with(|| Rc::new(Account::of_pack(cap))))
        });
        Account::of_spec(&spec.name, spec.budget, pack)
    };
    specs.iter().map(account).collect()
}

/// The work of one target.
struct Lane<'a> {
    plan: &'a Plan,
    client: Client<'a>,
    accounts: Vec<Account>,
}

impl Lane<'_> {
    /// Opens only `width` cases at a time: if the budget ends, finished cases are worth more than
    /// many half-done ones.
    async fn work(&self, destructive: bool, width: usize) {
        let specs = self.plan.specs.iter().zip(&self.accounts);
        let cases =
            specs.flat_map(|(spec, account)| spec.cases.iter().map(move |case| (case, account)));
        let (resumed, target) = (&self.plan.resumed, &self.client.target.name);
        let placed = self.plan.shard.positions().zip(cases);
        let chosen = placed.filter(|(position, (case, _))| {
            if resumed.checked_route(target, *position) {
                self.client.claim_route_check(case.mode);
            }
            case.is_destructive() == destructive && !resumed.is_complete(target, *position)
        });
        let jobs = chosen.map(|(position, (case, account))| {
            Job::new(case, position, &self.client, account, resumed).run(&self.plan.committed)
        });
        let mut results = stream::iter(jobs).buffer_unordered(width);
        while let Some(result) = results.next().await {
            (self.client.run.emit)(Event::Finished(Box::new(result)));
        }
    }
}
