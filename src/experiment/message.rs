//! A finding in one line, and the advice that goes with it.

use super::advice::advise;
use super::outcome::Stop;
use super::result::{
    Boundary, CaseResult, ConstraintFinding, Finding, OtherViolation, SweepFinding,
};
use super::search::corpus::CorpusFinding;
use crate::input::{some_values, thousands};
use crate::spec::{Effect, Mode, Outcome, Verdict};

const CHECKED_AFTER: &str = " (checked after generation)";

impl CaseResult {
    /// The finding in one line. It holds the model's text as it came.
    pub fn message(&self) -> String {
        match &self.finding {
            Finding::Skipped(reason) | Finding::Confounded(reason) => reason.clone(),
            Finding::Unmeasured(not_measured) => {
                format!("{}: {}", not_measured.cause, not_measured.message)
            }
            Finding::Sweep(sweep) => sweep_message(sweep),
            Finding::Constraint(found) => verdict_message(found),
            Finding::Corpus(corpus) => corpus_message(corpus, self.id.mode),
        }
    }

    /// What a corpus entry that failed had asked.
    pub fn input(&self) -> Option<String> {
        let Finding::Corpus(corpus) = &self.finding else {
            return None;
        };
        Some(format!("Input: {}", corpus.input.as_ref()?))
    }

    pub fn advice(&self) -> Option<String> {
        match &self.finding {
            Finding::Corpus(corpus) => {
                let own = self
                    .about
                    .as_ref()
                    .and_then(|about| about.advice.as_deref());
                advise(corpus, self.id.mode, own)
            }
            Finding::Constraint(found)
                if found.feature().is_none()
                    && matches!(found.verdict, Verdict::Rejected | Verdict::Crashed) =>
            {
                Some("The whole schema fails; `schemaprobe shrink` finds the part at fault.".into())
            }
            Finding::Constraint(found)
                if (!matches!(found.verdict, Verdict::Enforced | Verdict::Accepted)
                    || !found.blocks.is_empty())
                    && let Some(advice) =
                        self.about.as_ref().and_then(|about| about.advice.clone()) =>
            {
                Some(advice)
            }
            Finding::Constraint(found) if found.checked.is_some() => {
                Some("A bad reply is withheld, not prevented: expect errors, and retry.".into())
            }
            _ => None,
        }
    }
}

fn sweep_message(sweep: &SweepFinding) -> String {
    let mut message = format!(
        "{}: accepted {}; honoured {}",
        sweep.metric, sweep.accepted, sweep.honoured
    );
    if sweep.evidence.held + sweep.evidence.broke > 0 {
        let proof = if sweep.is_proven() {
            "proven"
        } else {
            "unproven"
        };
        message += &format!("; {proof}: {}", sweep.evidence);
    }
    if sweep.checked.is_some() {
        message += CHECKED_AFTER;
    }
    if let Some(bytes) = sweep.request_bytes {
        message += &format!("; a request may have {} bytes", thousands(bytes));
    }
    if let Some(wanted) = sweep
        .at_least
        .filter(|wanted| sweep.honoured.up_to < *wanted)
    {
        message = format!("needs at least {}; {message}", thousands(wanted));
    }
    if let Some(witness) = &sweep.honoured.witness {
        message += &format!("; stopped by {witness}");
    }
    message
}

impl std::fmt::Display for Boundary {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let up_to = thousands(self.up_to);
        let why = match self.stopped_by {
            Stop::Rejected => return write!(out, "up to {up_to}, then rejected"),
            Stop::Crashed => return write!(out, "up to {up_to}, then crashed"),
            Stop::Unenforced => return write!(out, "up to {up_to}, then silently unenforced"),
            Stop::Unstable => return write!(out, "{up_to}, but unstable"),
            Stop::OtherLimit => &format!(
                "met the {} limit",
                self.explained_by.as_deref().unwrap_or("other")
            ),
            Stop::Ceiling => "no limit met",
            Stop::Truncated => "too long to measure",
            Stop::Timeout => "timed out",
            Stop::ContextOverflow => "context full",
            Stop::Budget => "budget spent",
            Stop::Error => "error",
        };
        match self.last_passed {
            Some(_) => write!(out, "at least {up_to} ({why})"),
            None => write!(out, "not measured ({why})"),
        }
    }
}

impl ConstraintFinding {
    /// The verdict and what qualifies it, short enough for a table's cell.
    pub fn standing(&self) -> String {
        let effect = self.effect.map(|effect| match effect {
            Effect::Partial => " in part",
            Effect::WholeSchema => ", with the whole schema",
            Effect::BrokenJson => ", breaks the JSON",
        });
        let blocks = (!self.blocks.is_empty()).then_some(", keeps out valid values");
        format!(
            "{}{}{}",
            self.verdict,
            effect.unwrap_or_default(),
            blocks.unwrap_or_default()
        )
    }
}

fn verdict_message(found: &ConstraintFinding) -> String {
    let verdict = found.verdict;
    if let Some(why) = &found.unbaited {
        return format!("{verdict}: {why}");
    }
    let mut message = verdict.to_string();
    if found.checked.is_some() {
        message += CHECKED_AFTER;
    }
    if let Some(effect) = found.effect {
        message += &format!(" (it {})", effect.in_words());
    }
    if let Some(expect) = found.expect.filter(|expect| *expect != verdict) {
        message += &format!(", expected {expect}");
    }
    if matches!(
        verdict,
        Verdict::Enforced | Verdict::Unenforced | Verdict::Unproven
    ) {
        message += &format!(": {}", found.evidence);
    }
    match &found.witness {
        Some(witness) if witness.outcome.to_string() == message => message = witness.to_string(),
        Some(witness) if verdict != Verdict::Enforced => message += &format!("; {witness}"),
        _ => {}
    }
    if !found.blocks.is_empty() {
        message += &format!("; cannot produce {}", some_values(&found.blocks));
    }
    // In an audit, each other constraint has a line of its own.
    let others = found.aside.iter().flat_map(|aside| &aside.others);
    let mut others = others.filter(|_| found.feature().is_some() && verdict != Verdict::Unenforced);
    if let Some(OtherViolation { broken, witness }) = others.next() {
        message += &format!(
            "; but `{}` is not enforced here ({witness})",
            broken.keyword
        );
    }
    message
}

fn corpus_message(corpus: &CorpusFinding, mode: Mode) -> String {
    let measured = corpus.measured();
    let mut message = format!("{}/{measured} passed", corpus.passed);
    if corpus.expect != Outcome::Valid {
        message += &format!(" (expected {})", corpus.expect);
    } else if !mode.sends_schema() && measured > 0 {
        let (parsed, shaped) = corpus.syntax_and_shape();
        message += &format!(" (syntax {parsed}/{measured}, shape {shaped}/{measured})");
    }
    if let Some(failure) = corpus.commonest_failure() {
        message += &format!("; {failure}");
    }
    if let Some(unmeasured) = &corpus.unmeasured {
        message += &format!(
            "; {} not measured, {}",
            unmeasured.count, unmeasured.example
        );
    }
    message
}
