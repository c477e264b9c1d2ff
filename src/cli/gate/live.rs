//! `--live`: sends what has no fresh record, and keeps `live.json`.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::groups::{Group, named_from};
use super::profiles::Recipient;
use crate::boundaries::gate::{Gate, Policy, Profile};
use crate::boundaries::live::{Record, Records, Unit};
use crate::boundaries::shipped;
use crate::cli::execute::{adding_up, until_interrupted};
use crate::cli::exit::{Exit, Stopped};
use crate::cli::folder::{make_folder_of, replace_file};
use crate::cli::print::{self, warn};
use crate::experiment::Reception;
use crate::input::{Diagnostic, excerpt, printable, read_source};
use crate::report::{count, spending};
use crate::runner::live::{OwnRequest, send};
use crate::runner::{Cost, Plan, Target};
use crate::schema::Metrics;
use crate::schema::file::Document;
use crate::spec::config::Config;
use crate::spec::{Budget, Declarations, Declared, Mode, ToolUse};

/// The cap when none is given. A crash takes about eight requests to confirm.
const REQUESTS_EACH: u64 = 12;
const LEAST_CAP: u64 = 50;
const LONGEST_MESSAGE: usize = 300;

pub struct LiveFile {
    path: PathBuf,
    stored: Records,
    /// False if what is sent is in no file, so that its records would be of no use.
    pub is_kept: bool,
}

impl<'a> From<&'a Target> for Recipient<'a> {
    fn from(target: &'a Target) -> Self {
        Self {
            target: &target.name,
            provider: &target.endpoint.provider,
            model: &target.endpoint.model,
        }
    }
}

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

impl LiveFile {
    pub fn open(path: PathBuf) -> Result<Self, Diagnostic> {
        let stored = path.exists().then(|| Records::load(&read_source(&path)?));
        Ok(Self {
            stored: stored.transpose()?.unwrap_or_default(),
            path,
            is_kept: true,
        })
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub fn name_of(&self, file: &str) -> String {
        named_from(self.folder(), file)
    }

    pub fn recipients(&self) -> BTreeSet<Recipient<'_>> {
        self.stored.records.iter().map(Recipient::from).collect()
    }

    /// Those of a model that the config no longer names say nothing.
    pub fn records_for(
        &self,
        profile: &Profile,
        group: &Group,
        config: Option<&Config>,
    ) -> Vec<Record> {
        let is_current = |record: &&Record| {
            let named =
                config.and_then(|config| config.targets.get(&record.target)?.model.as_ref());
            named.is_none_or(|model| *model == record.model)
        };
        let own = self
            .stored
            .records
            .iter()
            .filter(|record| Recipient::from(*record).is_described_by(profile, group));
        own.filter(is_current).cloned().collect()
    }

    /// Gives how the command ends if the schemas pass. `guards` say what must not be sent.
    pub fn refresh(
        &mut self,
        mut plan: Plan,
        budget: &mut Budget,
        documents: &[&Document],
        group: &Group,
        guards: &[Profile],
        policy: Policy,
    ) -> Result<Exit, Stopped> {
        let (mut requests, mut sent, mut wanted) = (Vec::new(), HashMap::new(), Vec::new());
        let mut exit = Exit::Passed;
        for (index, target) in plan.targets.iter().enumerate() {
            let recipient = Recipient::from(target);
            let guards = guards
                .iter()
                .filter(|profile| recipient.is_described_by(profile, group));
            let guards = Vec::from_iter(guards.map(|profile| Gate::new(profile, policy)));
            let fresh = (self.stored.records.iter())
                .filter(|old| Recipient::from(*old) == recipient && old.is_fresh(policy.today));
            let fresh = HashMap::<_, _>::from_iter(fresh.map(|old| (old.digest.clone(), old)));
            for (document, unit) in documents.iter().flat_map(|it| {
                group
                    .sending
                    .units(it)
                    .into_iter()
                    .map(move |unit| (it, unit))
            }) {
                let record = self.blank(target, document, &unit, policy);
                let place =
                    printable(&format!("{} in {}", unit.name, document.source.name())).into_owned();
                if let Some(old) = fresh.get(&record.digest) {
                    wanted.push((
                        Record {
                            file: record.file,
                            name: record.name,
                            ..Record::clone(old)
                        },
                        None,
                    ));
                } else if let Some(why) = target.endpoint.unsupported(unit.mode) {
                    warn(format!("{} was not sent to {}: {why}", place, target.name));
                    exit = Exit::Incomplete;
                } else if guards.iter().any(|gate| kills_the_server(gate, &unit)) {
                    warn(format!(
                        "{} was not sent, since it is known to kill {}; --send-destructive sends it",
                        place, target.name
                    ));
                } else {
                    let position = *sent
                        .entry((index, record.digest.clone()))
                        .or_insert(requests.len());
                    if position == requests.len() {
                        requests.push(OwnRequest {
                            target: index,
                            name: unit.name.to_owned(),
                            mode: unit.mode,
                            declared: declared(&unit)?,
                        });
                    }
                    wanted.push((record, Some(position)));
                }
            }
        }

        // Found out before anything is paid for.
        self.write()?;
        print::log(format!(
            "To send: {}.",
            count(requests.len() as u64, "request")
        ));
        plan.budget = *budget;
        let started = Instant::now();
        plan.budget
            .requests
            .get_or_insert((REQUESTS_EACH * requests.len() as u64).max(LEAST_CAP));
        let (spent, interrupt) = (Cell::new(Cost::default()), CancellationToken::new());
        let show = adding_up(&spent);
        let answers =
            until_interrupted(&interrupt, send(&plan, &requests, &show, interrupt.clone()))?;
        let (spent, is_priced) = (
            spent.get(),
            plan.targets
                .iter()
                .all(|target| target.config.price.is_some()),
        );
        print::log(format!(
            "Spent {}.",
            spending(
                spent.requests,
                spent.tokens(),
                is_priced.then_some(spent.usd)
            )
        ));

        // The caps are on the whole command.
        *budget = Budget {
            requests: budget
                .requests
                .map(|cap| cap.saturating_sub(spent.requests)),
            tokens: budget.tokens.map(|cap| cap.saturating_sub(spent.tokens())),
            usd: budget.usd.map(|cap| (cap - spent.usd).max(0.0)),
            time: budget.time.map(|cap| cap.saturating_sub(started.elapsed())),
        };

        let mut reasons = HashSet::new();
        for (request, why) in requests
            .iter()
            .zip(&answers)
            .filter_map(|(request, answer)| Some((request, answer.as_ref().err()?)))
        {
            exit = Exit::Incomplete;
            if reasons.insert((request.target, why.cause.to_string())) {
                warn(format!(
                    "{} has no answer from {} ({}): {}",
                    request.name, plan.targets[request.target].name, why.cause, why.message
                ));
            }
        }
        let answered = wanted.into_iter().filter_map(|(record, position)| {
            match position.map(|position| &answers[position]) {
                None => Some(record),
                Some(Ok((result, message))) => Some(Record {
                    result: *result,
                    message: excerpt(message, LONGEST_MESSAGE),
                    ..record
                }),
                Some(Err(_)) => None,
            }
        });
        self.stored.put(answered.collect());
        self.write()?;
        Ok(if interrupt.is_cancelled() {
            Exit::Interrupted
        } else {
            exit
        })
    }

    fn blank(&self, target: &Target, document: &Document, unit: &Unit, policy: Policy) -> Record {
        Record {
            target: target.name.clone(),
            provider: target.endpoint.provider.clone(),
            model: target.endpoint.model.clone(),
            simulated: target.config.sim.is_some(),
            mode: unit.mode,
            date: policy.today,
            file: self.name_of(document.source.name()),
            name: unit.name.to_owned(),
            digest: unit.digest(),
            result: Reception::Accepted,
            message: String::new(),
        }
    }

    /// Drops the records of files that are gone, and of schemas that `documents` no longer hold.
    pub fn prune(&mut self, documents: &[&Document], group: &Group) -> Result<(), Stopped> {
        let names = |document: &Document| {
            HashSet::<_>::from_iter(
                group
                    .sending
                    .units(document)
                    .iter()
                    .map(|unit| unit.name.to_owned()),
            )
        };
        let held = HashMap::<_, _>::from_iter(
            documents
                .iter()
                .map(|it| (self.name_of(it.source.name()), names(it))),
        );
        let (folder, before) = (self.folder().to_owned(), self.stored.records.len());
        self.stored
            .records
            .retain(|record| match held.get(&record.file) {
                Some(names) => names.contains(&record.name),
                None => {
                    folder.join(&record.file).exists()
                        || super::groups::exported_from(&folder, &record.file).is_some()
                }
            });
        let pruned = before - self.stored.records.len();
        print::log(format!("Pruned {}.", count(pruned as u64, "record")));
        if pruned > 0 { self.write() } else { Ok(()) }
    }

    fn write(&self) -> Result<(), Stopped> {
        if !self.is_kept {
            return Ok(());
        }
        make_folder_of(&self.path)?;
        replace_file(&self.path, |out| self.stored.write(out))
    }
}

fn kills_the_server(gate: &Gate, unit: &Unit) -> bool {
    let mut findings = unit
        .schemas
        .iter()
        .flat_map(|(_, found, _)| gate.check(found, Metrics::default()));
    findings.any(|finding| finding.kills_the_server)
}

fn declared(unit: &Unit) -> Result<Arc<Declarations>, Diagnostic> {
    let each = (unit.schemas.iter()).map(|(_, found, strict)| Declared::of(found, *strict));
    let mut tools = each.collect::<Result<Vec<_>, _>>()?;
    let format = tools.pop_if(|_| unit.mode != Mode::Tool).map(Arc::new);
    // Every server takes a free choice among tools, and looks at all of them then.
    let tool_use = match &tools[..] {
        [only] if only.strict == Some(true) => ToolUse::Named(only.name.clone()),
        _ => ToolUse::Auto,
    };
    Ok(Arc::new(Declarations {
        format,
        tools: tools.into(),
        tool_use,
        recorded: None,
    }))
}
