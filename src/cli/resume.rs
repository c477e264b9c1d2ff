//! Begins a journal, or picks up the run in one.

use std::fs::File;

use schemaprobe_core::source::Diagnostic;

use super::exit::Stopped;
use super::journals::Journals;
use crate::input::Folder;
use crate::report::Record;
use crate::runner::Plan;
use crate::runner::journal::{Header, Reader, Writer};

/// The results so far, and the journal to write on. On a resume, `plan` is given what the journal holds.
pub fn open_journal(
    plan: &mut Plan,
    now: &Header,
    folder: &Folder,
    resume: bool,
) -> Result<(Record, Writer<File>), Stopped> {
    let journals = Journals::of(folder);
    if !resume {
        return Ok((Record::new(now), journals.begin(now)?));
    }
    journals.bring_back(now)?;
    let mut journal = Reader::in_folder(folder.path())?;
    if let Some(why) = journal.header.obstacle_to_resuming(now) {
        return Err(Diagnostic::plain(format!(
            "this is not the run in the journal, nor one that was set aside: {why}"
        ))
        .help("give the same command as before, or leave out --resume to start afresh")
        .into());
    }
    plan.committed = journal.header.first_guesses.clone();
    let mut record = Record::new(&journal.header);
    journal.replay(|event| {
        plan.resumed.take(&event);
        record.take(event);
    })?;
    record.take(crate::runner::Event::Resumed {});
    for target in &mut record.targets {
        for position in target.settle() {
            plan.resumed.reopen(&target.info.name, position);
        }
    }
    Ok((record, journals.continue_after(journal.whole_bytes())?))
}
