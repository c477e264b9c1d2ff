//! Runs a plan with progress, the journal and Ctrl-C.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io;
use std::path::Path;

use schemaprobe_core::source::Diagnostic;
use tokio_util::sync::CancellationToken;

use super::exit::{Exit, Stopped};
use super::print::{self, warn};
use super::progress::Progress;
use super::resume::open_journal;
use crate::input::Folder;
use crate::report::estimate::Forecast;
use crate::report::{Detail, Record};
use crate::runner::journal::{Header, Writer};
use crate::runner::{self, Cost, Event, Plan};

pub enum Ending {
    Finished,
    Interrupted,
    /// The run was stopped, since what it paid for could no longer be kept.
    JournalFailed(io::Error),
}

impl Ending {
    /// How the command ends, given what came of writing its results.
    pub fn outranking(self, concluded: Result<Exit, Stopped>) -> Result<Exit, Stopped> {
        match self {
            Self::Finished => concluded,
            Self::Interrupted => {
                print::log("Interrupted. Give the same command with --resume to go on.");
                concluded.map(|_| Exit::Interrupted)
            }
            Self::JournalFailed(error) => {
                concluded.err().map(print::stopped);
                let stopped = Diagnostic::plain(format!(
                    "the run was stopped, because its journal cannot be written: {error}"
                ));
                Err(Stopped::System(stopped.help(
                    "make room, then give the same command with --resume",
                )))
            }
        }
    }
}

/// What a run or an audit leaves behind.
pub struct Executed {
    pub folder: Folder,
    pub record: Record,
    pub ending: Ending,
}

/// Claims `out`, says what the plan will cost, and runs it or what is left of it.
pub fn execute(
    mut plan: Plan,
    header: &Header,
    out: &Path,
    resume: bool,
    detail: Detail,
) -> Result<Executed, Stopped> {
    let estimates = Forecast::of(&plan)?.into_estimates();
    let folder = Folder::claim(out)?;
    let (record, journal) = open_journal(&mut plan, header, &folder, resume)?;
    let (all, done) = (
        plan.cases_per_target() * plan.targets.len(),
        plan.resumed.complete_cases(),
    );
    if resume {
        print::log(format!(
            "Resuming: {done} of {all} cases are done. Budgets start afresh."
        ));
    }
    let forecast = RefCell::new(Forecast::with(&plan, estimates));
    print::log(forecast.borrow().headline());
    forecast.borrow().warnings().iter().for_each(warn);

    let (progress, record) = (
        Progress::new(all.saturating_sub(done), detail),
        RefCell::new(record),
    );
    let show = |event: Event| {
        progress.show(&event);
        if let Event::Learned { target, learned } = &event
            && let Some(tokens @ 1..) = learned.reasoning.and_then(|reasoning| reasoning.first)
            && let Some(correction) = forecast.borrow_mut().correct(target, tokens)
        {
            progress.say(&correction);
        }
        record.borrow_mut().take(event);
    };
    let run = async |emit: &dyn Fn(Event), interrupt| runner::run(&plan, emit, interrupt).await;
    let ((), ending) = journalled(journal, show, run)?;
    progress.finish();
    Ok(Executed {
        folder,
        record: record.into_inner(),
        ending,
    })
}

/// For a command that shows no progress: adds what each request cost to `spent`, and prints warnings.
pub fn adding_up(spent: &Cell<Cost>) -> impl Fn(Event) {
    |event| match event {
        Event::Exchanged(exchange) => spent.update(|mut total| {
            total += exchange.cost;
            total
        }),
        Event::Warning { message, .. } => warn(message),
        _ => {}
    }
}

/// Runs `work`, whose events go to the journal and then to `show`.
pub fn journalled<T>(
    journal: Writer<File>,
    show: impl Fn(Event),
    work: impl AsyncFnOnce(&dyn Fn(Event), CancellationToken) -> T,
) -> Result<(T, Ending), Stopped> {
    let (interrupt, journal) = (CancellationToken::new(), RefCell::new(Ok(journal)));
    let emit = |event: Event| {
        let mut journal = journal.borrow_mut();
        if let Ok(Err(error)) = journal.as_mut().map(|writer| writer.append(&event)) {
            *journal = Err(error);
            interrupt.cancel();
        }
        show(event);
    };
    let done = until_interrupted(&interrupt, work(&emit, interrupt.clone()))?;
    let ending = match journal.into_inner().and_then(|mut writer| writer.flush()) {
        Err(error) => Ending::JournalFailed(error),
        Ok(()) if interrupt.is_cancelled() => Ending::Interrupted,
        Ok(()) => Ending::Finished,
    };
    Ok((done, ending))
}

/// Runs `work` to its end. A signal only cancels `interrupt`, so that `work` can wind down.
pub fn until_interrupted<T>(
    interrupt: &CancellationToken,
    work: impl Future<Output = T>,
) -> Result<T, Stopped> {
    let runtime = super::runtime()?;
    let done = runtime.block_on(async {
        cancel_on_signal(interrupt).map_err(|error| Stopped::system("listen for Ctrl-C", error))?;
        Ok(work.await)
    });
    // A name lookup that hangs must not hold the results back.
    runtime.shutdown_background();
    done
}

/// CI systems cancel a job with SIGTERM. SIGHUP is left alone, since a handler would undo `nohup`.
#[cfg(unix)]
fn cancel_on_signal(interrupt: &CancellationToken) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, interrupt) = (signal(kind)?, interrupt.clone());
        tokio::spawn(async move { signal.recv().await.map(|()| interrupt.cancel()) });
    }
    Ok(())
}

#[cfg(not(unix))]
fn cancel_on_signal(interrupt: &CancellationToken) -> std::io::Result<()> {
    let interrupt = interrupt.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| interrupt.cancel()) });
    Ok(())
}
