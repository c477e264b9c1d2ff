//! `--live`: sends what has no fresh record, and stores each answer as it arrives.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use schemaprobe_core::check::{Gate, Policy};
use schemaprobe_core::profile::live::{Record, Unit};
use schemaprobe_core::profile::{Profile, Reception, shipped};
use schemaprobe_core::request::document::Document;
use schemaprobe_core::request::{Declarations, Declared, Mode, ToolUse};
use schemaprobe_core::schema::Metrics;
use schemaprobe_core::schema::graph::Graph;
use schemaprobe_core::source::excerpt;
use tokio_util::sync::CancellationToken;

use super::groups::Group;
use super::live::LiveFile;
use super::recipient::{Recipient, destination};
use crate::cli::execute::{adding_up, until_interrupted};
use crate::cli::exit::{Exit, Stopped};
use crate::cli::print::{self, warn};
use crate::report::{count, spending};
use crate::runner::live::{Answered, OwnRequest, send};
use crate::runner::{Cost, Plan, Target};
use crate::spec::Budget;

/// The cap when none is given. A crash takes about eight requests to confirm.
const REQUESTS_EACH: u64 = 12;
const LEAST_CAP: u64 = 50;
const LONGEST_MESSAGE: usize = 300;

/// Ollama is known by its protocol, so what kills it is known without a profile.
pub fn beware_of_known_crashes(profiles: &mut [Profile], targets: &[Target], group: &Group) {
    for recipient in targets.iter().map(Recipient::from) {
        let described = profiles
            .iter_mut()
            .find(|profile| recipient.is_described_by(profile, group));
        if let Some((profile, known)) = described.zip(shipped::named(recipient.provider)) {
            profile.beware_of(Profile::shipped(known));
        }
    }
}

/// The requests that one group needs, and the records that their answers will fill in.
#[derive(Default)]
pub struct Outbox {
    requests: Vec<OwnRequest>,
    /// For each request, a record for every place that has its schema.
    waiting: Vec<Vec<Record>>,
    /// The records that have their answer, from this command or an earlier one.
    answered: Vec<Record>,
    has_unsendable: bool,
}

impl Outbox {
    /// `guards` say what must not be sent.
    pub fn of(
        targets: &[Target],
        documents: &[&Document],
        (group, file): (&Group, &LiveFile),
        guards: &[Profile],
        policy: Policy,
    ) -> Self {
        let mut outbox = Self::default();
        for (index, target) in targets.iter().enumerate() {
            let (recipient, sent_to) = (Recipient::from(target), Some(destination(target)));
            let guards = guards.iter();
            let guards = guards.filter(|profile| recipient.is_described_by(profile, group));
            let guards = Vec::from_iter(guards.map(|profile| Gate::new(profile.clone(), policy)));
            let is_its_own =
                |old: &&Record| Recipient::from(*old) == recipient && old.sent_to == sent_to;
            let fresh =
                (file.all().iter().filter(is_its_own)).filter(|old| old.is_fresh(policy.today));
            let fresh = HashMap::<_, _>::from_iter(fresh.map(|old| (&old.digest, old)));
            let mut positions: HashMap<String, usize> = HashMap::new();
            for document in documents {
                for unit in group.sending.units(document) {
                    let record = Record {
                        target: target.name.clone(),
                        provider: target.endpoint.provider.clone(),
                        model: target.endpoint.model.clone(),
                        sent_to: sent_to.clone(),
                        simulated: recipient.is_simulated,
                        mode: unit.mode,
                        date: policy.today,
                        file: file.name_of(document.source.name()),
                        name: unit.name.to_owned(),
                        digest: unit.digest(),
                        result: Reception::Accepted,
                        message: String::new(),
                    };
                    let place = format!("{} in {}", unit.name, document.source.name());
                    if let Some(&old) = fresh.get(&record.digest) {
                        outbox.answered.push(Record {
                            file: record.file,
                            name: record.name,
                            ..old.clone()
                        });
                    } else if let Some(&position) = positions.get(&record.digest) {
                        outbox.waiting[position].push(record);
                    } else if guards.iter().any(|gate| kills_the_server(gate, &unit)) {
                        warn(format!(
                            "{place} was not sent, since it is known to kill {}; --send-destructive sends it",
                            target.name
                        ));
                    } else {
                        match declared(&unit, target) {
                            Ok(declared) => {
                                positions.insert(record.digest.clone(), outbox.requests.len());
                                outbox.waiting.push(vec![record]);
                                outbox.requests.push(OwnRequest {
                                    target: index,
                                    name: unit.name.to_owned(),
                                    mode: unit.mode,
                                    declared,
                                });
                            }
                            Err(why) => {
                                warn(format!("{place} was not sent to {}: {why}", target.name));
                                outbox.has_unsendable = true;
                            }
                        }
                    }
                }
            }
        }
        outbox
    }

    /// Gives how the command ends if the schemas pass. What is spent is taken off `budget`, since
    /// the caps are on the whole command.
    pub fn send(
        self,
        mut plan: Plan,
        budget: &mut Budget,
        file: &mut LiveFile,
    ) -> Result<Exit, Stopped> {
        // A file that cannot be written is found out before anything is paid for.
        file.store(self.answered.clone())?;
        let requests = self.requests.len() as u64;
        print::log(format!("To send: {}.", count(requests, "request")));
        plan.budget = *budget;
        (plan.budget.requests).get_or_insert((REQUESTS_EACH * requests).max(LEAST_CAP));

        let (started, interrupt) = (Instant::now(), CancellationToken::new());
        let (spent, unanswered) = (Cell::new(Cost::default()), RefCell::new(Vec::new()));
        let store = RefCell::new((file, self.answered, Ok(())));
        let keep = |answers: Vec<(usize, Answered)>| {
            let (file, answered, written) = &mut *store.borrow_mut();
            let before = answered.len();
            for (position, answer) in answers {
                match answer {
                    Ok((result, message)) => {
                        let target = &plan.targets[self.requests[position].target];
                        let message = without_path(message, target);
                        answered.extend(self.waiting[position].iter().map(|record| Record {
                            result,
                            message: excerpt(&message, LONGEST_MESSAGE),
                            ..record.clone()
                        }));
                    }
                    Err(why) => unanswered.borrow_mut().push((position, why)),
                }
            }
            if answered.len() > before
                && let Err(failure) = file.store(answered.clone())
            {
                // Further answers would be paid for and lost.
                *written = Err(failure);
                interrupt.cancel();
            }
        };
        let show = adding_up(&spent);
        let sending = send(&plan, &self.requests, &show, interrupt.clone(), &keep);
        until_interrupted(&interrupt, sending)?;

        let spent = spent.get();
        let is_priced = plan.targets.iter().all(|it| it.config.price.is_some());
        let usd = is_priced.then_some(spent.usd);
        print::log(format!(
            "Spent {}.",
            spending(spent.requests, spent.tokens(), usd)
        ));
        *budget = left_of(*budget, spent, started.elapsed());
        store.into_inner().2?;

        let (mut unanswered, mut reasons) = (unanswered.into_inner(), HashSet::new());
        unanswered.sort_by_key(|(position, _)| *position);
        for (position, why) in &unanswered {
            let request = &self.requests[*position];
            if reasons.insert((request.target, why.cause.to_string())) {
                warn(format!(
                    "{} has no answer from {} ({}): {}",
                    request.name, plan.targets[request.target].name, why.cause, why.message
                ));
            }
        }
        Ok(if interrupt.is_cancelled() {
            Exit::Interrupted
        } else if self.has_unsendable || !unanswered.is_empty() {
            Exit::Incomplete
        } else {
            Exit::Passed
        })
    }
}

/// `live.json` is committed, and a server may quote an address that has a token in its path.
fn without_path(message: String, target: &Target) -> String {
    const SHORTEST_TOKEN: usize = 16;
    let steps = target.endpoint.url().path().split('/');
    let tokens =
        steps.filter(|step| step.len() >= SHORTEST_TOKEN && !step.contains(&target.endpoint.model));
    tokens.fold(message, |message, token| message.replace(token, "***"))
}

fn left_of(budget: Budget, spent: Cost, elapsed: Duration) -> Budget {
    Budget {
        requests: (budget.requests).map(|cap| cap.saturating_sub(spent.requests)),
        tokens: budget.tokens.map(|cap| cap.saturating_sub(spent.tokens())),
        usd: budget.usd.map(|cap| (cap - spent.usd).max(0.0)),
        time: budget.time.map(|cap| cap.saturating_sub(elapsed)),
    }
}

fn kills_the_server(gate: &Gate, unit: &Unit) -> bool {
    let mut findings = unit.schemas.iter().flat_map(|(_, found, _)| {
        gate.check(
            &Graph::new(&found.value),
            Metrics::default(),
            gate.way(found),
            false,
        )
    });
    findings.any(|finding| finding.kills_the_server())
}

/// What the request for `unit` declares, or why `target` cannot be sent one.
fn declared(unit: &Unit, target: &Target) -> Result<Arc<Declarations>, String> {
    if let Some(why) = target.endpoint.unsupported(unit.mode) {
        return Err(why);
    }
    let each = (unit.schemas.iter()).map(|(_, found, strict)| Declared::of(found, *strict));
    let mut tools = (each.collect::<Result<Vec<_>, _>>()).map_err(|why| why.to_string())?;
    let format = tools.pop_if(|_| unit.mode != Mode::Tool).map(Arc::new);
    // Every server takes a free choice among tools, and looks at all of them then.
    let tool_use = match &tools[..] {
        [only] if only.strict == Some(true) => ToolUse::Forced,
        _ => ToolUse::Auto,
    };
    Ok(Arc::new(Declarations {
        format,
        tools: tools.into(),
        tool_use,
        recorded: None,
    }))
}
