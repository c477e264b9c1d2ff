//! Sends a team's own requests once each, through the same driver as a run.

use std::sync::Arc;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use schemaprobe_core::profile::Reception;
use schemaprobe_core::request::{Declarations, Mode};
use tokio_util::sync::CancellationToken;

use super::client::{Account, Run};
use super::driver::{Driver, TargetState};
use super::event::Event;
use super::plan::Plan;
use crate::experiment::{NotMeasured, ReceptionSearch};
use crate::spec::Budget;

pub struct OwnRequest {
    /// Its index in the plan.
    pub target: usize,
    pub name: String,
    pub mode: Mode,
    pub declared: Arc<Declarations>,
}

pub type Answered = Result<(Reception, String), NotMeasured>;

/// Hands each answer to `keep` as soon as it is known, with the position of its request. Answers that
/// arrive together are handed over together.
pub async fn send(
    plan: &Plan,
    requests: &[OwnRequest],
    emit: &dyn Fn(Event),
    interrupt: CancellationToken,
    keep: &dyn Fn(Vec<(usize, Answered)>),
) {
    let run = Run::new(plan.budget, plan.seed, emit, interrupt);
    let servers = plan.servers();
    let on_target = async |index: usize| {
        let target = &plan.targets[index];
        let shared = TargetState::new(target, &servers[&target.server], &run, &plan.resumed);
        let account = Account::of_spec("check", Budget::default(), None);
        let own = requests
            .iter()
            .enumerate()
            .filter(|(_, request)| request.target == index);
        let sent = own.map(async |(position, request): (usize, &OwnRequest)| {
            let id = target.case_id("check".into(), request.name.as_str().into(), request.mode);
            let search = ReceptionSearch::new(request.mode, Arc::clone(&request.declared));
            (
                position,
                Driver::new(&shared, id, position, &account)
                    .run(search)
                    .await,
            )
        });
        stream::iter(sent)
            .buffer_unordered(target.concurrency())
            .ready_chunks(target.concurrency())
            .for_each(async |answers| keep(answers))
            .await
    };
    join_all((0..plan.targets.len()).map(on_target)).await;
}
