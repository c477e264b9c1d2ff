//! `schemaprobe validate`

use std::collections::HashSet;
use std::path::PathBuf;

use schemaprobe_core::source::{Diagnostic, printable};

use super::exit::{Exit, Stopped, both};
use super::print;
use super::selection::load_beside;
use super::targets::{Chosen, ConfigArg, Keys};
use crate::spec::config::Config;

#[derive(clap::Args)]
pub struct Args {
    /// Spec files, folders, PACK or PACK:SPEC, such as `builtin:limits` [default: ./specs, else builtin, and the config's packs]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    #[command(flatten)]
    config: ConfigArg,
}

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let config = args.config.load();
    let mut specs = load_beside(&args.specs, &args.config, &config);
    if let (Ok(Some(file)), []) = (&config, &args.specs[..]) {
        for name in file.packs.keys() {
            let more = load_beside(&[name.into()], &args.config, &config);
            specs = both(specs, more).map(|(specs, more)| [specs, more].concat());
        }
    }
    let config = config.and_then(|config| config.map(with_sound_targets).transpose());
    let (mut specs, config) = both(specs, config).map_err(|mut mistakes| {
        Diagnostic::tidy(&mut mistakes);
        mistakes
    })?;
    // `builtin` can be both the default and a pack of the config.
    let mut files = HashSet::new();
    specs.retain(|spec| files.insert(spec.source.name().to_owned()));
    for spec in &specs {
        print::diagnostics(&spec.warnings);
        print::line(format!(
            "ok  {} (cases: {}) {}",
            printable(spec.source.name()),
            spec.cases.len(),
            printable(spec.description.as_deref().unwrap_or_default())
        ))?;
    }
    if let Some(config) = config {
        print::line(format!(
            "ok  {} (targets: {})",
            printable(config.source.name()),
            config.targets.len()
        ))?;
    }
    Ok(Exit::Passed)
}

fn with_sound_targets(file: Config) -> Result<Config, Vec<Diagnostic>> {
    let chosen = file.targets.iter().map(|(name, config)| Chosen {
        name: name.clone(),
        config: config.clone(),
        file: Some(&file),
    });
    let mistakes: Vec<_> = chosen
        .filter_map(|chosen| chosen.connect(Keys::Unused).err())
        .collect();
    if mistakes.is_empty() {
        Ok(file)
    } else {
        Err(mistakes)
    }
}
