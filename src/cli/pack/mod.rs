//! `schemaprobe pack`

mod add;
mod list;
mod update;

use std::path::{Path, PathBuf};

use schemaprobe_core::source::printable;

use super::exit::{Exit, Stopped};
use super::targets::ConfigArg;
use crate::cli::print;
use crate::input::{lock, replace_file};
use crate::pack::{Project, folder};
use add::{Wanted, add};
use list::list;
use update::update;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe pack add https://git.example/search/probes.git --rev v1 --name team
  schemaprobe run team:shop --target sim
  schemaprobe pack update team
  schemaprobe pack copy builtin specs/copy";

#[derive(clap::Subcommand)]
enum Action {
    /// Record a pack in schemaprobe.yaml, and pin it in schemaprobe.lock
    Add {
        #[command(flatten)]
        wanted: Wanted,
        #[command(flatten)]
        config: ConfigArg,
    },
    /// Move pins to what the sources hold now, and show what changed
    Update {
        /// [default: every pack]
        name: Option<String>,
        /// Show what changed, and leave the pins as they are
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        config: ConfigArg,
    },
    /// Show each pack with its pin, cap, specs and variables; fetches nothing
    List(ConfigArg),
    /// Copy a pack's files to a folder to edit them; overwrites nothing
    Copy {
        /// `builtin`, or a pack that was added
        name: String,
        /// The folder to write to
        dir: PathBuf,
        #[command(flatten)]
        config: ConfigArg,
    },
}

pub fn run(Args { action }: Args) -> Result<Exit, Stopped> {
    let (Action::Add { config: arg, .. }
    | Action::Update { config: arg, .. }
    | Action::List(arg)
    | Action::Copy { config: arg, .. }) = &action;
    // Two commands at once would each write the config and the lock file without the other's work.
    let _turn = lock(&[arg.path().parent().unwrap_or(Path::new(""))])?;
    let config = match action {
        Action::Add { .. } if !arg.path().exists() => None,
        _ => arg.load()?,
    };
    let project = Project {
        file: arg.path(),
        config: config.as_ref(),
    };
    match &action {
        Action::Add { wanted, .. } => add(project, wanted),
        Action::Update { name, dry_run, .. } => update(project, name.as_deref(), *dry_run),
        Action::List(_) => list(project),
        Action::Copy { name, dir, .. } => copy(project, name, dir),
    }?;
    Ok(Exit::Passed)
}

fn copy(project: Project, name: &str, dir: &Path) -> Result<(), Stopped> {
    let contents = project.contents(name)?;
    folder::write(&contents, dir)?;
    say(format!(
        "Copied {} files to {}. Run by their path they are your own specs, with no pin, overrides or pack cap.",
        contents.paths().count(),
        dir.display()
    ))
}

fn replace(path: &Path, bytes: &[u8]) -> Result<(), Stopped> {
    replace_file(path, |out| out.write_all(bytes))
}

/// A pack's names and commit subjects are a stranger's text.
fn say(line: String) -> Result<(), Stopped> {
    print::line(printable(&line))
}
