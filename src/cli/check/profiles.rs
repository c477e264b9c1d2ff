//! Chooses what `check` checks against, and refuses measurements of another model.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;

use crate::boundaries::gate::Profile;
use crate::boundaries::{self, Boundaries, documented};
use crate::cli::exit::warn;
use crate::cli::selection::mode_parser;
use crate::input::Diagnostic;
use crate::input::read_source_within;
use crate::spec::Mode;
use crate::spec::config::Config;

#[derive(clap::Args)]
#[command(next_help_heading = "What to check against")]
pub struct Against {
    /// The file that `run` wrote
    #[arg(long, value_name = "FILE", default_value = "reports/boundaries.json")]
    pub boundaries: PathBuf,
    /// A provider's documented limits, in place of measured ones (repeatable)
    #[arg(long, value_name = "PROVIDER", conflicts_with_all = ["boundaries", "targets"], value_parser = PossibleValuesParser::new(documented::names()))]
    documented: Vec<String>,
    /// A target of the boundaries file (repeatable) [default: each]
    #[arg(long = "target", value_name = "TARGET")]
    targets: Vec<String>,
    /// The mode in which the schemas are sent
    #[arg(long, value_parser = mode_parser(), default_value_t)]
    mode: Mode,
    /// Use what was measured with streaming
    #[arg(long)]
    stream: bool,
}

impl Against {
    pub fn profiles(&self, config: Option<&Config>) -> Result<Vec<Profile>, Diagnostic> {
        if !self.documented.is_empty() {
            let named = self
                .documented
                .iter()
                .filter_map(|name| documented::profile(name));
            return Ok(named
                .map(|documented| Profile::documented(&documented, self.mode))
                .collect());
        }
        let measure = "measure a target with `schemaprobe run`, or use `--documented PROVIDER`";
        let source = read_source_within(boundaries::MAX_BYTES, &self.boundaries)
            .map_err(|mistake| mistake.help(measure))?;
        let file = Boundaries::load(&source)?;
        let routes = file.schema_routes();
        let nothing_for = |targets: &str| {
            let held: Vec<_> = routes
                .iter()
                .map(|(target, mode, stream)| {
                    format!(
                        "{target} in {mode} mode{}",
                        if *stream { " with --stream" } else { "" }
                    )
                })
                .collect();
            let help = if held.is_empty() {
                measure.to_owned()
            } else {
                format!("it has them for {}", held.join(", "))
            };
            Diagnostic::plain(format!(
                "{} has no limits or verdicts for {targets} in {} mode",
                source.name(),
                self.mode
            ))
            .help(help)
        };

        let is_chosen = !self.targets.is_empty();
        let targets: BTreeSet<&str> = match is_chosen {
            true => self.targets.iter().map(String::as_str).collect(),
            false => routes
                .iter()
                .map(|(target, ..)| *target)
                .chain(
                    config
                        .iter()
                        .flat_map(|config| config.targets.keys().map(String::as_str)),
                )
                .collect(),
        };
        let (mut profiles, mut unmeasured) = (Vec::new(), Vec::new());
        for target in targets {
            let configured = config.and_then(|config| config.targets.get(target));
            let route = (
                target,
                self.mode,
                self.stream || configured.is_some_and(|target| target.stream),
            );
            let profile = Profile::measured(&file, target, route.1, route.2);
            if profile.is_empty() {
                unmeasured.push(target);
                continue;
            }
            if let Some(wanted) = configured.and_then(|target| target.model.as_deref())
                && let Some((pointer, measured)) = file.other_model(route, wanted)
            {
                let message = format!(
                    "{target} was measured with the model {measured}, and the config now names {wanted}"
                );
                return Err(Diagnostic::at(&source, &pointer, message)
                    .help(format!("measure again with `schemaprobe run --target {target}`, and delete any entry that this leaves behind")));
            }
            let provider = configured
                .map_or(target.split(':').next().unwrap_or(target), |target| {
                    &target.provider
                });
            profiles.push(match documented::for_provider(provider) {
                Some(documented) => profile.with_request_caps(&documented),
                None => profile,
            });
        }
        match (unmeasured.join(", "), profiles.is_empty()) {
            (names, true) if names.is_empty() => Err(nothing_for("any target")),
            (names, empty) if empty || (is_chosen && !names.is_empty()) => Err(nothing_for(&names)),
            (names, _) => {
                if !names.is_empty() {
                    warn(format!(
                        "not checked against {names}, since nothing was measured there in {} mode",
                        self.mode
                    ));
                }
                Ok(profiles)
            }
        }
    }
}
