//! Sends what a shrink asks for, one request at a time, under the same rate and budget as a run.

use std::cell::Cell;
use std::sync::Arc;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::client::budget::Cost;
use super::client::{Account, Client, RequestContext, Run, Server};
use super::event::{Event, Question};
use super::target::Target;
use crate::experiment::shrink::{Diagnosed, Diagnosis, Shrink, Shrunk, Symptom, Trial};
use crate::experiment::{CaseId, NotMeasured, Sample};
use crate::schema::Schema;
use crate::spec::{Budget, Mode};

pub struct Task {
    pub name: String,
    pub schema: Arc<Schema>,
    pub bait: Option<Value>,
    pub mode: Mode,
    pub target: Target,
    pub budget: Budget,
}

pub enum Progress<'a> {
    Fails(&'a Symptom, &'a Sample),
    Smaller(&'a Schema),
}

pub enum Ending {
    Shrunk(Box<Shrunk>),
    Passes { replies: u32 },
    Unmeasured(NotMeasured),
}

impl Task {
    /// What the dearest request can cost. No candidate is larger than the schema that was given.
    pub fn dearest_request(&self) -> Cost {
        let cost = |trial: Trial| {
            let (bytes, cap) = (
                self.body(&trial).len(),
                self.target.cap(trial.request.max_tokens),
            );
            Cost::at_most(bytes as u64, cap.into(), self.target.config.price.as_ref())
        };
        let [one, other] = self.diagnosis().largest_trials().map(cost);
        let input = one.input_tokens.max(other.input_tokens);
        let output = one.output_tokens.max(other.output_tokens);
        Cost::of(input, output, self.target.config.price.as_ref())
    }

    fn diagnosis(&self) -> Diagnosis {
        Diagnosis::new(self.schema.clone(), self.bait.clone(), self.mode)
    }

    /// The request of `trial`, as it was sent.
    pub fn body(&self, trial: &Trial) -> String {
        let mut request = trial.request.clone();
        request.max_tokens = self.target.cap(request.max_tokens);
        String::from_utf8_lossy(&self.target.endpoint.encode(&request)).into_owned()
    }

    pub async fn run(
        &self,
        emit: &dyn Fn(Event),
        tell: &dyn Fn(Progress),
        interrupt: CancellationToken,
    ) -> Ending {
        let requests_left = Cell::new(self.budget.requests.unwrap_or(u64::MAX));
        let count = |event: Event| {
            if matches!(event, Event::Exchanged(_)) {
                requests_left.update(|left| left.saturating_sub(1));
            }
            emit(event);
        };
        let (run, server) = (
            Run::new(self.budget, 0, &count, interrupt),
            Server::default(),
        );
        let client = Client::new(&self.target, &server, &run);
        let (case, asked) = (self.case(), Cell::new(0));
        let account = Account::of_spec(&case.spec, Budget::default(), None);
        let send = async |trial: &Trial| {
            let question = Question {
                case: 0,
                number: asked.replace(asked.get() + 1),
                ask: trial.ask(),
            };
            let context = RequestContext {
                case: &case,
                question,
                account: &account,
            };
            match trial.is_screening {
                true => client.screen(context, trial.request.clone()).await,
                false => client.ask(context, trial.request.clone()).await,
            }
        };

        let mut diagnosis = self.diagnosis();
        let failing = loop {
            let answer = send(diagnosis.trial()).await;
            match diagnosis.record(&answer) {
                None => {}
                Some(Diagnosed::Fails(failing)) => break failing,
                Some(Diagnosed::Passes { replies }) => return Ending::Passes { replies },
                Some(Diagnosed::Unmeasured(not_measured)) => {
                    return Ending::Unmeasured(not_measured);
                }
            }
        };
        tell(Progress::Fails(&failing.symptom, &failing.witness.sample));

        let mut shrink = Shrink::new(*failing);
        loop {
            shrink.mind_budget(requests_left.get());
            let Some(trial) = shrink.trial() else { break };
            let (answer, before) = (send(&trial).await, shrink.best().text().get().len());
            shrink.record(trial, &answer);
            if shrink.best().text().get().len() < before {
                tell(Progress::Smaller(shrink.best()));
            }
        }
        let finished = shrink.finish();
        finished.map_or_else(Ending::Unmeasured, |shrunk| {
            Ending::Shrunk(Box::new(shrunk))
        })
    }

    fn case(&self) -> CaseId {
        CaseId {
            target: self.target.name.as_str().into(),
            spec: "shrink".into(),
            probe: self.name.as_str().into(),
            entry: None,
            mode: self.mode,
            stream: self.target.endpoint.stream,
        }
    }
}
