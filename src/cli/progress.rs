//! Shows a run as it goes: a bar on a terminal, and a plain line for each case anywhere else.
//! A failure that many cases share is told once.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::exit::warn;
use crate::experiment::{CaseResult, Status};
use crate::report::case_line;
use crate::runner::Event;

const MOST_TOLD: usize = 256;

pub struct Progress {
    bar: ProgressBar,
    requests: Cell<u64>,
    /// The first case of each failure that many cases share.
    told: RefCell<Vec<CaseResult>>,
}

impl Progress {
    pub fn new(cases: usize) -> Self {
        let in_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
        let bar = if in_ci {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(cases as u64)
        };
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
            requests: Cell::new(0),
            told: RefCell::default(),
        }
    }

    pub fn show(&self, event: &Event) {
        match event {
            Event::Exchanged(_) if self.bar.is_hidden() => {}
            Event::Exchanged(_) => {
                self.requests.update(|sent| sent + 1);
                self.bar
                    .set_message(format!("{} requests", self.requests.get()));
            }
            Event::Finished(result) => {
                self.bar.inc(1);
                let mut told = self.told.borrow_mut();
                if told.iter().any(|first| result.repeats(first)) {
                    return;
                } else if result.is_shared_failure() && told.len() < MOST_TOLD {
                    told.push(CaseResult::clone(result));
                }
                if self.bar.is_hidden() || matches!(result.status(), Status::Failed(_)) {
                    self.say(&case_line(result));
                }
            }
            Event::Answered { .. } | Event::Learned { .. } | Event::Resumed {} => {}
            Event::Warning { target, message } | Event::Stopped { target, message } => {
                self.bar.suspend(|| warn(format!("{target}: {message}")))
            }
        }
    }

    pub fn say(&self, line: &str) {
        self.bar.suspend(|| anstream::eprintln!("{line}"));
    }

    pub fn finish(self) {
        self.bar.finish_and_clear();
    }
}
