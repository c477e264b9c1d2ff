//! What `check`, `fix` and `compare` share: which files go through which gates, and what is known
//! of each target.

pub mod accepted;
mod groups;
mod live;
pub mod profiles;
mod recipient;
mod send;

use schemaprobe_core::profile::Profile;
use schemaprobe_core::request::document::Document;
use schemaprobe_core::source::Diagnostic;
use schemaprobe_core::{Checker, Limits, Policy};

use super::exit::{Exit, Stopped};
use super::targets::{Keys, Live};
use crate::input::schemas::{NotRead, SchemaFile};
use crate::runner::Plan;
use crate::spec::Budget;
use crate::spec::config::Config;
pub use groups::{Against, Group, exists_in, named_from, policy};
use live::LiveFile;
pub use live::lock_records;
use recipient::{Recipient, Setup};
use send::Outbox;

/// A group with all that is known of its targets.
pub struct Ready {
    pub group: Group,
    profiles: Vec<Profile>,
    pub records: LiveFile,
    /// What is to be sent.
    pub documents: Vec<Result<Document, NotRead>>,
    /// How the command ends if the schemas pass.
    pub exit: Exit,
}

impl Ready {
    /// With the plan for its requests, if any are to be sent.
    pub fn new(
        group: Group,
        config: Option<&Config>,
        live: &Live,
        is_live: bool,
    ) -> Result<(Self, Option<Plan>), Diagnostic> {
        // In a project, some paths may have only profiles.
        let names_none = |config: &Config| {
            config
                .check
                .gates
                .iter()
                .all(|gate| gate.targets.is_empty())
        };
        let sends = is_live && (!group.targets.is_empty() || config.is_none_or(names_none));
        let targets = sends.then(|| live.connect_to(&group.targets, config, Keys::Needed));
        let targets = targets.transpose()?.unwrap_or_default();
        let records = LiveFile::open(group.live_file())?;
        let mut recipients = records.recipients();
        recipients.extend(targets.iter().map(Recipient::from));
        let mut profiles = profiles::load(&group, &recipients, config, live.stream)?;
        send::beware_of_known_crashes(&mut profiles, &targets, &group);
        let plan = sends.then(|| Plan {
            targets,
            seed: live.seed,
            ..Plan::default()
        });
        let ready = Self {
            group,
            profiles,
            records,
            documents: Vec::new(),
            exit: Exit::Passed,
        };
        Ok((ready, plan))
    }

    pub fn checker(&self, policy: Policy) -> Checker {
        Checker::new(self.profiles.clone(), policy).with_limits(Limits::for_large_stacks())
    }

    /// Reads one of the group's files.
    pub fn read(&self, file: &SchemaFile) -> Result<Document, NotRead> {
        let mut document = file.read()?;
        if !self.records.all().is_empty() {
            document.recorded_as = self.records.name_of(document.source.name());
        }
        Ok(document)
    }

    /// An earlier group may have written to the same file.
    pub fn reopen_records(&mut self) -> Result<(), Diagnostic> {
        self.records = LiveFile::open(self.group.live_file())?;
        Ok(())
    }

    pub fn send(
        &mut self,
        plan: Plan,
        budget: &mut Budget,
        policy: Policy,
        even_if_destructive: bool,
    ) -> Result<(), Stopped> {
        let documents = Vec::from_iter(self.documents.iter().flatten());
        let guards = if even_if_destructive {
            &[][..]
        } else {
            &self.profiles
        };
        let place = (&self.group, &self.records);
        let outbox = Outbox::of(&plan.targets, &documents, place, guards, policy);
        self.exit = outbox.send(plan, budget, &mut self.records)?;
        Ok(())
    }

    pub fn use_records(&mut self, config: Option<&Config>, live: &Live) {
        let setup = |target: &str| {
            let is_configured = config.is_some_and(|it| it.targets.contains_key(target));
            Setup::of(&live.choose(target, config).config, is_configured)
        };
        (self.records).hand_out(&mut self.profiles, &self.group, setup);
    }
}
