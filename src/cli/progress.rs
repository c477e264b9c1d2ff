//! Shows a run as it goes: a bar on a terminal, and a line now and then anywhere else.
//! A failure that many cases share is told once.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::print::{self, warn};
use crate::experiment::{CaseResult, Status};
use crate::report::{Detail, case_line};
use crate::runner::Event;

const MOST_TOLD: usize = 256;
/// Enough to stop a run early. The summary has the rest.
const MOST_LINES: usize = 3;
/// CI systems end a job that stays silent for long.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub struct Progress {
    bar: ProgressBar,
    detail: Detail,
    requests: Cell<u64>,
    lines: Cell<usize>,
    last_said: Cell<Instant>,
    /// The first case of each failure that many cases share.
    told: RefCell<Vec<CaseResult>>,
}

impl Progress {
    pub fn new(cases: usize, detail: Detail) -> Self {
        let in_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
        let bar = if in_ci {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(cases as u64)
        };
        bar.set_length(cases as u64);
        if let (false, Ok(style)) = (
            bar.is_hidden(),
            ProgressStyle::with_template(
                "{elapsed_precise} {bar:30} {pos}/{len} cases, {wide_msg}",
            ),
        ) {
            bar.set_style(style);
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        Self {
            bar,
            detail,
            requests: Cell::new(0),
            lines: Cell::new(0),
            last_said: Cell::new(Instant::now()),
            told: RefCell::default(),
        }
    }

    pub fn show(&self, event: &Event) {
        match event {
            Event::Exchanged(_) => {
                self.requests.update(|sent| sent + 1);
                let requests = || format!("{} requests", self.requests.get());
                if !self.bar.is_hidden() {
                    self.bar.set_message(requests());
                } else if self.last_said.get().elapsed() >= LONGEST_SILENCE {
                    let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
                    self.say(&format!("{done} of {all} cases, {}", requests()));
                }
            }
            Event::Finished(result) => {
                self.bar.inc(1);
                let mut told = self.told.borrow_mut();
                if told.iter().any(|first| result.repeats(first)) {
                    return;
                } else if result.is_shared_failure() && told.len() < MOST_TOLD {
                    told.push(CaseResult::clone(result));
                }
                let is_wrong = matches!(result.status(), Status::Failed(_) | Status::Error(_));
                if self.detail == Detail::Full || (is_wrong && self.lines.get() < MOST_LINES) {
                    self.lines.update(|said| said + 1);
                    self.say(&case_line(result));
                }
            }
            Event::Answered { .. }
            | Event::Learned { .. }
            | Event::Resumed {}
            | Event::Ended {} => {}
            Event::Warning { target, message } | Event::Stopped { target, message } => {
                self.bar.suspend(|| warn(format!("{target}: {message}")))
            }
        }
    }

    pub fn say(&self, line: &str) {
        self.last_said.set(Instant::now());
        self.bar.suspend(|| print::log(line));
    }

    pub fn finish(self) {
        self.bar.finish_and_clear();
    }
}
