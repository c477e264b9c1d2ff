//! `schemaprobe restore`

use std::io;
use std::path::PathBuf;

use schemaprobe_core::source::MAX_FILE_BYTES;
use schemaprobe_core::{Checker, Diagnostic, Limits, Map, RestoreError, restore};

use super::exit::{Exit, Stopped};
use super::print;
use crate::input::{read_from, read_source_within};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file that `fix --map` wrote
    #[arg(long, value_name = "FILE")]
    map: PathBuf,
    /// The schema or tool that the reply is for, in a map that holds several
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Go the other way: from the original shape to the one that the model writes
    #[arg(long)]
    reverse: bool,
}

const EXAMPLES: &str = "\
The value is read from standard input.

Examples:
  schemaprobe restore --map map.json --name Invoice < reply.json
  schemaprobe restore --map map.json --name Invoice --reverse < example.json";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let map = Map::load(&read_source_within(restore::MAX_BYTES, &args.map)?)?;
    // A wrong name is reported before standard input is waited for.
    let name = args.name.as_deref();
    map.find(name)?;
    let source = read_from(MAX_FILE_BYTES, "<stdin>", Ok(io::stdin()))?;
    let checker = Checker::default().with_limits(Limits::for_large_stacks());
    let converted = match args.reverse {
        true => checker.reverse(&map, name, source.text()),
        false => checker.restore(&map, name, source.text()),
    };
    match converted {
        Ok(text) => print::bytes(|out| writeln!(out, "{text}")).map(|()| Exit::Passed),
        Err(RestoreError::Map(why)) => Err(why.into()),
        Err(RestoreError::Value(faults)) => {
            print::diagnostics(&Vec::from_iter(faults.into_iter().map(Diagnostic::plain)));
            Ok(Exit::Failed)
        }
    }
}
