//! `schemaprobe init`

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use schemaprobe_core::source::printable;

use super::exit::{Exit, Stopped};
use super::print;
use crate::input::add_lines;
use crate::spec::editor;

const IGNORED: [&str; 2] = ["journal*.jsonl", ".schemaprobe/"];

const NEXT_STEPS: &str = "\
Next, with no key and no network:
  schemaprobe run --target sim
  schemaprobe check schemas";

#[derive(clap::Args)]
#[command(after_help = format!("Files that exist are left as they are.\n\n{NEXT_STEPS}"))]
pub struct Args {
    /// The project's folder, which is made if need be
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let files = [
        ("schemaprobe.yaml", include_str!("starter/schemaprobe.yaml")),
        ("specs/starter.yaml", include_str!("starter/starter.yaml")),
        ("specs/spec.schema.json", &editor::spec_schema()),
        ("specs/config.schema.json", &editor::config_schema()),
        ("schemas/ticket.json", include_str!("starter/ticket.json")),
    ];
    for (name, text) in files {
        step(&args.folder.join(name), |path| create(path, text))?;
    }
    step(&args.folder.join(".gitignore"), ignore)?;
    print::line(format!("\n{NEXT_STEPS}"))?;
    Ok(Exit::Passed)
}

/// Does the work on one file, and prints the verb that it returns.
fn step(path: &Path, work: impl Fn(&Path) -> io::Result<&'static str>) -> Result<(), Stopped> {
    let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
    let done =
        work(path).map_err(|error| Stopped::usage(format!("cannot write {name}: {error}")))?;
    print::line(format!("{done:<8} {}", printable(&name)))?;
    Ok(())
}

fn create(path: &Path, text: &str) -> io::Result<&'static str> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    match File::create_new(path) {
        // Half a file would be kept by the next `init`, as if it were the user's.
        Ok(mut file) => (file.write_all(text.as_bytes()).map(|()| "created"))
            .inspect_err(|_| _ = fs::remove_file(path)),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok("kept"),
        Err(error) => Err(error),
    }
}

fn ignore(path: &Path) -> io::Result<&'static str> {
    Ok(match (path.exists(), add_lines(path, &IGNORED)?) {
        (false, _) => "created",
        (true, true) => "added to",
        (true, false) => "kept",
    })
}
