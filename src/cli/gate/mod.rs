//! What `check` and `fix` share: the flags that choose profiles, and asking the targets.

mod profile_args;
mod send;

use schemaprobe_core::{Diagnostic, Policy};

use super::print::warn;
use super::targets::{Keys, Live};
use crate::gate::{Group, PreparedGate, Setup};
use crate::runner::Plan;
use crate::spec::config::Config;
pub use profile_args::ProfileArgs;
pub use send::send_all;

/// Loads what is known of a group's targets, with the plan for its requests if any are to be sent.
pub fn prepare(
    group: Group,
    policy: Policy,
    config: Option<&Config>,
    live: &Live,
    is_live: bool,
) -> Result<(PreparedGate, Option<Plan>), Diagnostic> {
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
    let (gate, warning) = PreparedGate::new(group, policy, &targets, config, live.stream)?;
    warning.iter().for_each(warn);
    Ok((
        gate,
        sends.then(|| Plan {
            targets,
            seed: live.seed,
            ..Plan::default()
        }),
    ))
}

pub fn use_records(gate: &mut PreparedGate, config: Option<&Config>, live: &Live) {
    let setup = |target: &str| {
        let is_configured = config.is_some_and(|it| it.targets.contains_key(target));
        Setup::of(&live.choose(target, config).config, is_configured)
    };
    gate.use_records(setup).iter().for_each(warn);
}
