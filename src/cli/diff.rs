//! `schemaprobe diff`

use std::path::{Path, PathBuf};

use schemaprobe_core::profile::boundaries::Boundaries;
use schemaprobe_core::source::Diagnostic;

use super::exit::{Exit, Stopped, both};
use super::print;
use crate::boundaries::diff::Drift;
use crate::pipeline::read_boundaries;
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
    Text,
    Markdown,
    Json,
}

const EXAMPLES: &str = "\
Exits 1 if anything that worked before now fails, and 2 if the files have no result in common.

Examples:
  schemaprobe diff old.json reports/boundaries.json
  schemaprobe diff old.json reports/boundaries.json --format markdown";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let (old, new) = both(load(&args.old), load(&args.new))?;
    let drift = Drift::between(&old, &new);
    let are_unrelated = old.targets().is_disjoint(&new.targets());
    if let Some(why) = drift::left_uncompared(&old, &new, &drift) {
        let mut why = Diagnostic::plain(why);
        if !drift.compared.is_empty() {
            why = why.warning();
        } else if are_unrelated && [&old, &new].iter().all(|it| !it.targets().is_empty()) {
            why = why.help(format!(
                "to see where two targets differ, run `schemaprobe compare {} {}`",
                args.old.display(),
                args.new.display()
            ));
        }
        print::diagnostics([&why]);
    }
    let shown = match args.format {
        Format::Text | Format::Markdown if are_unrelated => "No target is in both files.\n".into(),
        Format::Text => drift::text(&drift),
        Format::Markdown => markdown::of_drift(&drift),
        Format::Json => schemaprobe_core::source::json::for_terminal(&drift::json(&drift)) + "\n",
    };
    print::text(shown)?;
    Ok((&drift).into())
}

fn load(path: &Path) -> Result<Boundaries, Vec<Diagnostic>> {
    read_boundaries(path).map_err(|diagnostic| vec![diagnostic])
}
