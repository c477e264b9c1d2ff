//! `schemaprobe diff`

use std::path::{Path, PathBuf};

use super::exit::{Exit, Stopped, both};
use super::output::read_boundaries;
use super::print;
use crate::boundaries::Boundaries;
use crate::boundaries::diff::Drift;
use crate::input::Diagnostic;
use crate::report::{drift, markdown};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The earlier boundaries file
    old: PathBuf,
    /// The later boundaries file
    new: PathBuf,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Markdown,
    Json,
}

const EXAMPLES: &str = "\
Exits 1 if anything that worked before now fails.

Examples:
  schemaprobe diff old.json reports/boundaries.json
  schemaprobe diff old.json reports/boundaries.json --format markdown";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let (old, new) = both(load(&args.old), load(&args.new))?;
    let drift = Drift::between(&old, &new);
    let unrelated = drift::unrelated(&old, &new);
    if let Some(why) = &unrelated {
        let help = format!(
            "to see where two targets differ, run `schemaprobe compare {} {}`",
            args.old.display(),
            args.new.display()
        );
        print::diagnostics([&Diagnostic::plain(why).help(help).warning()]);
    }
    let shown = match args.format {
        Format::Text | Format::Markdown if unrelated.is_some() => {
            "No target is in both files.\n".into()
        }
        Format::Text => drift::text(&drift),
        Format::Markdown => markdown::of_drift(&drift),
        Format::Json => crate::input::json::for_terminal(&drift::json(&drift)) + "\n",
    };
    print::text(shown)?;
    Ok(match drift.regressions().count() {
        0 => Exit::Passed,
        _ => Exit::Failed,
    })
}

fn load(path: &Path) -> Result<Boundaries, Vec<Diagnostic>> {
    read_boundaries(path).map_err(|diagnostic| vec![diagnostic])
}
