//! Joins the journals of a run's shards into one.

use std::io;
use std::path::{Path, PathBuf};

use schemaprobe_core::source::Diagnostic;

use super::journals::{Journals, Notice};
use super::outputs::Outputs;
use crate::input::{Folder, Stopped, own_files};
use crate::record::Record;
use crate::runner::Shard;
use crate::runner::journal::{Header, Reader, Writer};

/// Writes the journal of the whole run to the output folder, which stays locked. `shards` are the
/// folders that the shards wrote to.
pub fn merge(
    shards: &[PathBuf],
    outputs: &Outputs,
    notify: fn(Notice),
) -> Result<(Folder, Header, Record), Stopped> {
    let journals = shards
        .iter()
        .map(|folder| Ok((folder.as_path(), Reader::in_folder(folder)?)));
    let mut journals = journals.collect::<Result<Vec<_>, Diagnostic>>()?;
    journals.sort_by_key(|(_, journal)| journal.header.shard.index);
    let header = joined(&Vec::from_iter(
        journals
            .iter()
            .map(|(folder, journal)| (*folder, &journal.header)),
    ))?;
    outputs.check_folder()?;
    outputs.baseline(&header)?;

    // Every shard is read whole before anything is written.
    let mut record = Record::new(&header);
    for (_, journal) in &mut journals {
        journal.replay(|event| record.take(event))?;
    }
    own_files::check(outputs.folder, &own_files::JOURNALS)?;
    let folder = Folder::claim(outputs.folder)?;
    let written = Journals::of(&folder, notify).replace(|file| {
        let mut writer = Writer::begin(&file, &header)?;
        for (shard, _) in &journals {
            let mut journal = Reader::in_folder(shard).map_err(io::Error::other)?;
            while let Some(event) = journal.next_event().map_err(io::Error::other)? {
                writer.append(&event)?;
            }
        }
        writer.flush()?;
        file.sync_all()
    });
    written.map_err(Stopped::System)?;
    Ok((folder, header, record))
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
    whole.drift_policy = (shards.iter()).fold(first.drift_policy, |all, (_, header)| {
        all.or(header.drift_policy)
    });
    whole.started = shards
        .iter()
        .map(|(_, header)| header.started)
        .min()
        .unwrap_or(first.started);
    Ok(whole)
}
