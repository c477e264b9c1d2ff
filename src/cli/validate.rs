//! `schemaprobe validate`

use std::path::PathBuf;

use super::exit::{Exit, Stopped, both, print_diagnostics};
use super::targets::{Chosen, ConfigArg, Keys};
use crate::pack::load_specs;
use crate::source::{Diagnostic, printable};
use crate::spec::config::Config;

#[derive(clap::Args)]
pub struct Args {
    /// Spec files, folders, `builtin` or `builtin:NAME` [default: ./specs, else builtin]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    #[command(flatten)]
    config: ConfigArg,
}

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let config = args
        .config
        .load()
        .and_then(|config| config.map(with_sound_targets).transpose());
    let (specs, config) = both(load_specs(&args.specs), config)?;
    for spec in &specs {
        print_diagnostics(&spec.warnings);
        anstream::println!(
            "ok  {} (cases: {})",
            printable(spec.source.name()),
            spec.cases.len()
        );
    }
    if let Some(config) = config {
        anstream::println!(
            "ok  {} (targets: {})",
            printable(config.source.name()),
            config.targets.len()
        );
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
