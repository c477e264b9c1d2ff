//! How far the run in a journal got, which decides whether a newer run may replace that journal.

use std::collections::HashMap;
use std::io::BufRead;

use super::Reader;
use crate::experiment::{CaseResult, Cause, Finding};
use crate::runner::event::Event;

/// Who gave the answers in a journal. The variants are in the order of what losing them would cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    NoAnswers,
    Simulated,
    Paid,
}

/// One attempt of a run, as its journal shows it.
pub struct Attempt {
    /// See [`super::Header::run_id`].
    pub run_id: String,
    pub worth: Worth,
    answers: u64,
    is_finished: bool,
}

impl Attempt {
    /// A damaged journal counts as far as it can be read.
    pub fn of(mut journal: Reader<impl BufRead>) -> Self {
        let (mut is_done, mut has_ended) = (HashMap::new(), false);
        while let Some(event) = journal.next_outcome() {
            match event {
                Event::Finished(result) => {
                    let case = (result.id.target.clone(), result.position);
                    is_done.insert(case, !can_be_resumed(&result));
                }
                Event::Ended {} => has_ended = true,
                _ => {}
            }
        }
        let (header, answers) = (&journal.header, journal.answers_skipped);
        let cases = header.cases.saturating_mul(header.targets.len());
        let are_all_done = is_done.len() >= cases && is_done.values().all(|done| *done);
        Self {
            run_id: header.run_id(),
            worth: match answers {
                0 => Worth::NoAnswers,
                _ if header.targets.iter().all(|target| target.simulated) => Worth::Simulated,
                _ => Worth::Paid,
            },
            answers,
            is_finished: has_ended || (cases > 0 && are_all_done),
        }
    }

    /// Whether `--resume` would save some requests, and has others left to send.
    pub fn is_worth_resuming(&self) -> bool {
        self.answers > 0 && !self.is_finished
    }

    /// Whether this attempt of a run makes an earlier one needless. Two attempts that stop at the
    /// same point differ by a few answers, and the fresher one is then the better.
    pub fn supersedes(&self, earlier: &Self) -> bool {
        self.is_finished || self.answers >= earlier.answers - earlier.answers / 10
    }
}

/// Some cases fail in the same way however often they are sent.
fn can_be_resumed(result: &CaseResult) -> bool {
    use Cause::{ContextOverflow, RequestTooLarge, Template, Undecidable};
    let cause = match &result.finding {
        Finding::Unmeasured(why) => Some(why.cause),
        Finding::Corpus(corpus) => (corpus.unmeasured.as_ref()).and_then(|it| it.example.cause),
        _ => None,
    };
    let is_lasting = matches!(
        cause,
        Some(ContextOverflow | RequestTooLarge | Template | Undecidable)
    );
    (!result.is_complete() || result.is_unconfirmed()) && !is_lasting
}
