//! `schemaprobe spec-schema`

use super::exit::{Exit, Stopped};
use super::print;
use crate::spec::editor;

const EXAMPLES: &str = "\
Example:
  schemaprobe spec-schema > specs/spec.schema.json

Then start each spec in that folder with:
  # yaml-language-server: $schema=spec.schema.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The kind of file to describe
    #[arg(default_value = "spec")]
    kind: FileKind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FileKind {
    Spec,
    Config,
}

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let schema = match args.kind {
        FileKind::Spec => editor::spec_schema(),
        FileKind::Config => editor::config_schema(),
    };
    print::text(schema)?;
    Ok(Exit::Passed)
}
