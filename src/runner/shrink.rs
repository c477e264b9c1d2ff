//! Runs a shrink: a diagnosis and then the search, through the same driver as a run.

use std::sync::Arc;

use schemaprobe_core::request::Mode;
use schemaprobe_core::schema::Schema;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::client::{Account, Run, Server};
use super::cost::Cost;
use super::driver::{Driver, TargetState};
use super::event::Event;
use super::learned::Learned;
use super::plan::Plan;
use super::target::Target;
use crate::experiment::shrink::{Diagnosed, Diagnosis, Shrink, Shrunk, Symptom};
use crate::experiment::{MOST_ROOM, NotMeasured, ReasoningAllowance, Sample, Trial};
use crate::spec::Budget;

pub struct Task {
    pub name: String,
    pub schema: Arc<Schema>,
    pub bait: Option<Value>,
    pub mode: Mode,
    /// With one target, and no specs.
    pub plan: Plan,
}

pub enum Progress<'a> {
    Fails(&'a Symptom, &'a Sample),
    Smaller(&'a Schema),
}

pub enum Ending {
    /// With the body of the request that shows it.
    Shrunk(Box<Shrunk>, String),
    Passes {
        replies: u32,
    },
    Unmeasured(NotMeasured),
}

impl Task {
    pub fn target(&self) -> &Target {
        &self.plan.targets[0]
    }

    /// What tells the journal of this shrink from that of another.
    pub fn digest(&self) -> String {
        let given = json!([self.schema.value(), self.bait, self.mode]);
        blake3::hash(given.to_string().as_bytes()).to_string()
    }

    /// What the dearest request can cost. No candidate is larger than the schema that was given.
    pub fn dearest_request(&self) -> Cost {
        let price = self.target().config.price.as_ref();
        let learned = self.target().presumed();
        let cost = |trial: Trial| {
            let cap = learned.cap(trial.request.max_tokens.saturating_add(MOST_ROOM));
            Cost::at_most(self.body(&trial, &learned).len() as u64, cap.into(), price)
        };
        let [one, other] = self.diagnosis().largest_trials().map(cost);
        let input = one.input_tokens.max(other.input_tokens);
        let output = one.output_tokens.max(other.output_tokens);
        Cost::of(input, output, price)
    }

    fn diagnosis(&self) -> Diagnosis {
        Diagnosis::new(self.schema.clone(), self.bait.clone(), self.mode)
    }

    /// The request of `trial`, as the target needs it.
    fn body(&self, trial: &Trial, learned: &Learned) -> String {
        let mut request = trial.request.clone();
        request.max_tokens =
            learned.cap(ReasoningAllowance::new(&request, learned.reasoning).cap());
        let body = self.target().endpoint.encode_as(&learned.form, &request);
        String::from_utf8_lossy(&body).into_owned()
    }

    pub async fn run(
        &self,
        emit: &dyn Fn(Event),
        tell: &dyn Fn(Progress),
        interrupt: CancellationToken,
    ) -> Ending {
        let (plan, target, server) = (&self.plan, self.target(), Server::default());
        let run = Run::new(plan.budget, plan.seed, emit, interrupt);
        let shared = TargetState::new(target, &server, &run, &plan.resumed);
        let id = target.case_id("shrink".into(), self.name.as_str().into(), self.mode);
        let account = Account::of_spec(&id.spec, Budget::default(), None);
        let driver = Driver::new(&shared, id, 0, &account);

        let failing = match driver.run(self.diagnosis()).await {
            Diagnosed::Fails(failing) => failing,
            Diagnosed::Passes { replies } => return Ending::Passes { replies },
            Diagnosed::Unmeasured(not_measured) => return Ending::Unmeasured(not_measured),
        };
        tell(Progress::Fails(&failing.symptom, &failing.witness.sample));
        let mut last = self.schema.text().get().len();
        let watch = |shrink: &Shrink| {
            let bytes = shrink.best().text().get().len();
            if bytes < std::mem::replace(&mut last, bytes) {
                tell(Progress::Smaller(shrink.best()));
            }
        };
        let finished = driver.run_watched(Shrink::new(*failing), watch).await;
        finished.map_or_else(Ending::Unmeasured, |shrunk| {
            let body = self.body(&shrunk.best.trial, &shared.client.learned());
            Ending::Shrunk(Box::new(shrunk), body)
        })
    }
}
