//! `schemaprobe report` and `schemaprobe merge`: outputs from journals, with no network.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use super::exit::{Exit, Stopped};
use super::folder::Folder;
use super::output::{DEFAULT_FOLDER, Output};
use crate::report::{Record, evidence};
use crate::runner::journal::{self, Header, Reader, Writer};
use crate::runner::{Event, Shard};
use crate::source::Diagnostic;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  schemaprobe report reports
  schemaprobe report --show limits/enum")]
pub struct ReportArgs {
    /// The folder that holds the journal [default: that of --out]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Where to write [default: DIR, else reports]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Fail on a regression against boundaries.json, and leave that file as it is
    #[arg(long)]
    frozen: bool,
    /// Write nothing; print each request and reply behind SPEC/PROBE or SPEC/PROBE/ENTRY, with a curl command
    #[arg(long, value_name = "GLOB")]
    show: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  schemaprobe merge shard-1 shard-2 shard-3 --out reports")]
pub struct MergeArgs {
    /// The output folder of each shard
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub fn report(args: ReportArgs) -> Result<Exit, Stopped> {
    let folder = args
        .folder
        .or(args.out.clone())
        .unwrap_or(DEFAULT_FOLDER.into());
    let mut journal = Reader::open(&folder)?;
    let output = Output {
        out: args.out.unwrap_or(folder.clone()),
        frozen: args.frozen || journal.header.frozen,
    };
    let mut record = Record::new(&journal.header);
    replay(&mut journal, |event| record.take(event))?;
    match args.show {
        Some(glob) => show(&folder, record, &glob),
        None => {
            let folder = Folder::claim(&output.out)?;
            output.conclude(&folder, record, Ok(output.baseline(&journal.header)?))
        }
    }
}

pub fn merge(mut args: MergeArgs) -> Result<Exit, Stopped> {
    let journals = args
        .folders
        .iter()
        .map(|folder| Ok((folder.as_path(), Reader::open(folder)?)));
    let mut journals = journals.collect::<Result<Vec<_>, Diagnostic>>()?;
    journals.sort_by_key(|(_, journal)| journal.header.shard.index);
    let header = joined(&Vec::from_iter(
        journals
            .iter()
            .map(|(folder, journal)| (*folder, &journal.header)),
    ))?;
    args.output.frozen |= header.frozen;
    let committed = args.output.baseline(&header)?;

    // Every shard is read whole before anything is written.
    let mut record = Record::new(&header);
    for (_, journal) in &mut journals {
        replay(journal, |event| record.take(event))?;
    }
    let folder = Folder::claim(&args.output.out)?;
    folder.replace(journal::FILE_NAME, |out| {
        let mut writer = Writer::begin(out, &header)?;
        for (shard, _) in &journals {
            let mut journal = Reader::open(shard).map_err(io::Error::other)?;
            while let Some(event) = journal.next_event().map_err(io::Error::other)? {
                writer.append(&event)?;
            }
        }
        writer.flush()
    })?;
    args.output.conclude(&folder, record, Ok(committed))
}

pub fn replay(journal: &mut Reader, mut take: impl FnMut(Event)) -> Result<(), Diagnostic> {
    while let Some(event) = journal.next_event()? {
        take(event);
    }
    Ok(())
}

/// The header of the whole run, from those of its shards in order.
fn joined(shards: &[(&Path, &Header)]) -> Result<Header, Vec<Diagnostic>> {
    let (first_folder, first) = shards[0];
    let count = first.shard.count;
    let mut mistakes = Vec::new();
    for pair in shards.windows(2) {
        let [(before_folder, before), (folder, header)] = [pair[0], pair[1]];
        let other_split = (header.shard.count != count)
            .then(|| format!("they are shards {} and {}", first.shard, header.shard));
        if let Some(why) = other_split.or(first.mismatch(header)) {
            mistakes.push(format!(
                "{} (shard {}) is not of the same run as {}: {why}",
                folder.display(),
                header.shard,
                first_folder.display()
            ));
        } else if before.shard == header.shard {
            mistakes.push(format!(
                "{} and {} are both shard {}",
                before_folder.display(),
                folder.display(),
                header.shard
            ));
        }
    }
    let missing = (1..=count).filter(|index| {
        shards
            .iter()
            .all(|(_, header)| header.shard.index != *index)
    });
    mistakes.extend(
        missing
            .take(20)
            .map(|index| format!("shard {} is missing", Shard { index, count })),
    );
    if !mistakes.is_empty() {
        return Err(mistakes.into_iter().map(Diagnostic::plain).collect());
    }
    let mut whole = first.clone();
    whole.shard = Shard::default();
    whole.cases = shards
        .iter()
        .fold(0, |cases, (_, header)| header.cases.saturating_add(cases));
    whole.frozen = shards.iter().any(|(_, header)| header.frozen);
    whole.started = shards
        .iter()
        .map(|(_, header)| header.started)
        .min()
        .unwrap_or(first.started);
    Ok(whole)
}

fn show(folder: &Path, mut record: Record, glob: &str) -> Result<Exit, Stopped> {
    record.close(&Default::default());
    let pattern = WildMatch::new(glob);
    let mut scripts = BTreeMap::new();
    for target in &record.targets {
        let named = target.results.iter().filter(|result| {
            [result.id.path(), result.id.probe_path(), result.id.name()]
                .iter()
                .any(|name| pattern.matches(name))
        });
        scripts.extend(named.map(|result| {
            (
                (target.info.name.clone(), result.position),
                (&target.info, evidence::heading(result)),
            )
        }));
    }
    if scripts.is_empty() {
        return Err(Stopped::usage(format!(
            "the journal in {} has no result for `{glob}`",
            folder.display()
        )));
    }
    replay(&mut Reader::open(folder)?, |event| {
        if let Event::Exchanged(exchange) = event
            && let Some((target, script)) =
                scripts.get_mut(&(exchange.target.to_string(), exchange.question.case))
        {
            *script += &evidence::exchange(target, &exchange);
        }
    })?;
    scripts
        .values()
        .for_each(|(_, script)| anstream::println!("{script}"));
    Ok(Exit::Passed)
}
