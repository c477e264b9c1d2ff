//! Shows a run's cost and progress, and turns Ctrl-C into an interrupt.

use std::cell::{Cell, RefCell};
use std::path::Path;

use schemaprobe_core::source::{Diagnostic, printable};
use tokio_util::sync::CancellationToken;

use super::exit::{Exit, Stopped};
use super::print::{self, warn};
use super::progress::Progress;
use crate::pipeline::{Ending, Executed, Notice, Prepared};
use crate::report::Detail;
use crate::report::estimate::Forecast;
use crate::runner::journal::Header;
use crate::runner::{Cost, Event, Plan};

impl Ending {
    /// How the command ends. An interrupt or a failed journal takes precedence over `concluded`, the
    /// outcome of writing the results.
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

/// Claims `out`, says what the plan will cost, and runs it or what is left of it.
pub fn execute(
    mut plan: Plan,
    header: &Header,
    out: &Path,
    resume: bool,
    detail: Detail,
) -> Result<Executed, Stopped> {
    let estimates = Forecast::of(&plan)?.into_estimates();
    let prepared = Prepared::new(&mut plan, header, out, resume, notify)?;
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

    let progress = Progress::new(all.saturating_sub(done), detail);
    let show = |event: &Event| {
        progress.show(event);
        if let Event::Learned { target, learned } = event
            && let Some(tokens @ 1..) = learned.reasoning.and_then(|reasoning| reasoning.first)
            && let Some(correction) = forecast.borrow_mut().correct(target, tokens)
        {
            progress.say(&correction);
        }
    };
    let interrupt = CancellationToken::new();
    let executed = until_interrupted(&interrupt, prepared.run(&plan, show, interrupt.clone()))?;
    progress.finish();
    Ok(executed)
}

pub fn notify(notice: Notice) {
    match notice {
        Notice::SetAside(path) => print::log(format!(
            "The last run is unfinished, so its journal is kept as {}.",
            printable(&path.display().to_string())
        )),
        Notice::NotResumed => warn(
            "this run starts afresh, though an earlier attempt of it is unfinished; --resume would go on with that one",
        ),
    }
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
