//! Runs the user's command, and passes on the signals that `capture` gets meanwhile.

use std::io;
use std::process::{Command, ExitStatus};

pub struct Ended {
    pub status: ExitStatus,
    /// The first signal that `capture` itself got.
    pub signal: Option<i32>,
}

impl Ended {
    /// As a shell gives it. A run that was cut short has failed, whatever the command says.
    pub fn code(&self) -> u8 {
        let signal = self.signal;
        #[cfg(unix)]
        let signal = signal.or(std::os::unix::process::ExitStatusExt::signal(&self.status));
        let code = signal.map(|number| 128 + number).or(self.status.code());
        code.and_then(|code| code.try_into().ok()).unwrap_or(1)
    }
}

#[cfg(unix)]
pub async fn run(command: Command) -> io::Result<Ended> {
    tokio::task::spawn_blocking(move || super::signals::supervise(command))
        .await?
        .map(|(status, signal)| Ended { status, signal })
}

/// The console sends Ctrl-C to the command too, so there is nothing to pass on.
#[cfg(not(unix))]
pub async fn run(mut command: Command) -> io::Result<Ended> {
    const SIGINT: i32 = 2;
    let interrupt = tokio::spawn(tokio::signal::ctrl_c());
    let status = tokio::task::spawn_blocking(move || command.status()).await??;
    let signal = interrupt.is_finished().then_some(SIGINT);
    Ok(Ended { status, signal })
}
