//! Passes a signal on to the command and to every process that it started.
//!
//! `sh -c` and npm do not pass signals on reliably, so signalling the command alone would leave
//! the application running. A process group of its own would take the terminal from the command,
//! and with it debuggers and prompts. So the command stays in our group, and its processes are looked up.

use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, RefreshKind, Signal, System, UpdateKind};

use crate::cli::print::warn;

/// The time to clean up. Docker and CI systems kill `capture` itself after about ten seconds.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);
/// Marks the command's processes, so that one is still found after its parent has ended.
const MARK: &str = "SCHEMAPROBE_CAPTURE_ID";

/// Waits for the command. Gives its status, and the first signal that came.
pub fn supervise(mut command: Command) -> io::Result<(ExitStatus, Option<i32>)> {
    let hangup = (!is_hangup_ignored()).then_some(SIGHUP);
    let mut signals =
        SignalsInfo::<WithOrigin>::new([SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hangup))?;
    let id = format!("{:016x}", fastrand::u64(..));
    let mut child = command.env(MARK, &id).spawn()?;
    let mut family = Family::of(&child, format!("{MARK}={id}").into());
    let (mut first, mut deadline) = (None, None);
    loop {
        let status = child.try_wait()?;
        for origin in signals.pending() {
            first.get_or_insert(origin.signal);
            let signal = match origin.signal {
                // The terminal has sent this to the command too. A second one would cut its
                // clean-up short, and a program may take Ctrl-C and go on.
                SIGINT | SIGQUIT if origin.process.is_none() => continue,
                SIGINT => Signal::Interrupt,
                SIGQUIT => Signal::Quit,
                SIGHUP => Signal::Hangup,
                _ => Signal::Term,
            };
            family.send(Some(signal))?;
            deadline.get_or_insert(Instant::now() + GRACE);
        }
        if let Some(status) = status {
            // A shell's background jobs ignore Ctrl-C, and are told to end here.
            if first.is_none() || family.send(deadline.is_none().then_some(Signal::Term))? == 0 {
                return Ok((status, first));
            }
            deadline.get_or_insert(Instant::now() + GRACE);
        }
        if deadline.is_some_and(|end| Instant::now() >= end) {
            warn(format!(
                "the command was killed, since it still ran {} s after the signal",
                GRACE.as_secs()
            ));
            family.send(Some(Signal::Kill))?;
            child.kill()?;
            return Ok((child.wait()?, first));
        }
        std::thread::sleep(POLL);
    }
}

/// `nohup` has SIGHUP ignored, and a handler would undo that for the command too. Safe Rust cannot
/// ask how a signal is treated, so a shell, which inherits that, sends it to itself.
fn is_hangup_ignored() -> bool {
    let probe = Command::new("/bin/sh")
        .args(["-c", "kill -s HUP $$"])
        .output();
    probe.is_ok_and(|ended| ended.status.success())
}

/// The command, and the processes that it started.
struct Family {
    command: Pid,
    mark: OsString,
    /// Those that were found before, with their start times, since a process id is used again.
    known: Vec<(Pid, u64)>,
}

impl Family {
    fn of(child: &Child, mark: OsString) -> Self {
        Self {
            command: Pid::from_u32(child.id()),
            mark,
            known: Vec::new(),
        }
    }

    /// Sends `signal`, if any, to those that still run, and counts them.
    fn send(&mut self, signal: Option<Signal>) -> io::Result<usize> {
        let wanted = ProcessRefreshKind::nothing()
            .without_tasks()
            .with_environ(UpdateKind::Always);
        let system = System::new_with_specifics(RefreshKind::nothing().with_processes(wanted))
            .map_err(|error| io::Error::other(error.to_string()))?;
        let all = system.processes().values();
        let running = all.filter(|own| own.status() != ProcessStatus::Zombie);
        let capture = Pid::from_u32(std::process::id());
        let (mut members, mut others): (Vec<_>, Vec<_>) = running.partition(|own| {
            (own.pid() == self.command && own.parent() == Some(capture))
                || own.environ().contains(&self.mark)
                || self.known.contains(&(own.pid(), own.start_time()))
        });
        let mut next = 0;
        while let Some(parent) = members.get(next).map(|own| own.pid()) {
            members.extend(others.extract_if(.., |own| own.parent() == Some(parent)));
            next += 1;
        }
        // A shell gets the signal before its child does, or it could start its next command.
        members.sort_by_key(|own| (own.start_time(), own.pid()));
        self.known = Vec::from_iter(members.iter().map(|own| (own.pid(), own.start_time())));
        if let Some(signal) = signal {
            members.iter().for_each(|own| _ = own.kill_with(signal));
        }
        Ok(members.len())
    }
}
