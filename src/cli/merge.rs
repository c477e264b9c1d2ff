//! `schemaprobe merge`: the outputs of a whole run, from the journals of its shards.

use std::path::PathBuf;

use super::execute::notify;
use super::exit::{Exit, Stopped};
use super::output::Output;
use crate::input::own_files::JOURNAL;
use crate::pipeline::merge;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  schemaprobe merge shard-1 shard-2 shard-3 --out reports")]
pub struct Args {
    /// The output folder of each shard
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let (folder, header, record) = merge(&args.folders, &args.output.files(), notify)?;
    let merged = args.output.out.join(JOURNAL.name);
    // The file is read again under the lock, since a run may have ended while the shards were read.
    let committed = args.output.files().baseline(&header);
    (args.output).conclude(&folder, &merged, &header, record, committed)
}
