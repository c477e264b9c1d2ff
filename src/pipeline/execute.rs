//! Runs a plan, with each event written to the journal before anyone else sees it.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::path::Path;

use schemaprobe_core::source::Diagnostic;
use tokio_util::sync::CancellationToken;

use super::journals::{Journals, Notice};
use crate::input::{Folder, Stopped};
use crate::record::Record;
use crate::runner::journal::{Header, Reader, Writer};
use crate::runner::{self, Event, Plan};

pub enum Ending {
    Finished,
    Interrupted,
    /// The run was stopped, since the answers that it paid for could no longer be kept.
    JournalFailed(io::Error),
}

/// What a run or an audit leaves behind.
pub struct Executed {
    pub folder: Folder,
    pub record: Record,
    pub ending: Ending,
}

/// A run that holds its folder and has its journal open, and has sent nothing yet.
pub struct Prepared {
    folder: Folder,
    record: Record,
    journal: Writer<File>,
}

impl Prepared {
    pub fn new(
        plan: &mut Plan,
        header: &Header,
        out: &Path,
        resume: bool,
        notify: fn(Notice),
    ) -> Result<Self, Stopped> {
        let folder = Folder::claim(out)?;
        let (record, journal) = open_journal(plan, header, &folder, resume, notify)?;
        Ok(Self {
            folder,
            record,
            journal,
        })
    }

    /// Runs the cases of `plan` that the journal lacks.
    pub async fn run(
        self,
        plan: &Plan,
        show: impl Fn(&Event),
        interrupt: CancellationToken,
    ) -> Executed {
        let record = RefCell::new(self.record);
        let take = |event: Event| {
            show(&event);
            record.borrow_mut().take(event);
        };
        let work = async |emit: &dyn Fn(Event), interrupt| runner::run(plan, emit, interrupt).await;
        let ((), ending) = journalled(self.journal, take, interrupt, work).await;
        Executed {
            folder: self.folder,
            record: record.into_inner(),
            ending,
        }
    }
}

/// Begins a journal, or picks up the run in one. Gives the results so far and the journal to write
/// on. On a resume, `plan` is given the answers that the journal holds.
pub fn open_journal(
    plan: &mut Plan,
    now: &Header,
    folder: &Folder,
    resume: bool,
    notify: fn(Notice),
) -> Result<(Record, Writer<File>), Diagnostic> {
    let journals = Journals::of(folder, notify);
    if !resume {
        return Ok((Record::new(now), journals.begin(now)?));
    }
    journals.bring_back(now)?;
    let mut journal = Reader::in_folder(folder.path())?;
    if let Some(why) = journal.header.obstacle_to_resuming(now) {
        return Err(Diagnostic::plain(format!(
            "this is not the run in the journal, nor one that was set aside: {why}"
        ))
        .help("give the same command as before, or leave out --resume to start afresh"));
    }
    plan.committed = journal.header.first_guesses.clone();
    let mut record = Record::new(&journal.header);
    journal.replay(|event| {
        plan.resumed.take(&event);
        record.take(event);
    })?;
    record.take(Event::Resumed {});
    for target in &mut record.targets {
        for position in target.settle() {
            plan.resumed.reopen(&target.info.name, position);
        }
    }
    Ok((record, journals.continue_after(journal.whole_bytes())?))
}

/// Runs `work`, whose events go to the journal and then to `show`.
pub async fn journalled<T>(
    journal: Writer<File>,
    show: impl Fn(Event),
    interrupt: CancellationToken,
    work: impl AsyncFnOnce(&dyn Fn(Event), CancellationToken) -> T,
) -> (T, Ending) {
    let journal = RefCell::new(Ok(journal));
    let emit = |event: Event| {
        let mut journal = journal.borrow_mut();
        if let Ok(Err(error)) = journal.as_mut().map(|writer| writer.append(&event)) {
            *journal = Err(error);
            interrupt.cancel();
        }
        show(event);
    };
    let done = work(&emit, interrupt.clone()).await;
    let ending = match journal.into_inner().and_then(|mut writer| writer.flush()) {
        Err(error) => Ending::JournalFailed(error),
        Ok(()) if interrupt.is_cancelled() => Ending::Interrupted,
        Ok(()) => Ending::Finished,
    };
    (done, ending)
}
