//! Whether a case passed, failed, could not be measured or did not run, and the sentence for it.

use super::advice::advise;
use super::corpus::CorpusFinding;
use super::evidence::Evidence;
use super::outcome::{Cause, Sample};
use super::result::{Boundary, CaseResult, ConstraintFinding, Finding, SweepFinding};
use super::search::Stop;
use crate::source::thousands;
use crate::spec::{Mode, Outcome, Verdict};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    /// The target failed, in the way named.
    Failed(String),
    /// It could not be measured, for the cause named.
    Error(String),
    Skipped,
}

impl CaseResult {
    pub fn status(&self) -> Status {
        match &self.finding {
            Finding::Skipped(_) => Status::Skipped,
            Finding::Unmeasured(trouble) => Status::Error(trouble.cause.to_string()),
            Finding::Sweep(sweep) => sweep_status(sweep),
            Finding::Feature(feature)
                if feature
                    .expect
                    .is_some_and(|expect| expect != feature.verdict) =>
            {
                Status::Failed(feature.verdict.to_string())
            }
            Finding::Feature(_) => Status::Passed,
            Finding::Constraint(found) => constraint_status(found),
            Finding::Corpus(corpus) => match (corpus.decisive_failure(), &corpus.unmeasured) {
                (Some(failure), _) => Status::Failed(failure.outcome.to_string()),
                (None, Some(unmeasured)) => error(Some(&unmeasured.example), Stop::Error),
                (None, None) => Status::Passed,
            },
        }
    }

    /// The finding in one line. It holds the model's text as it came.
    pub fn message(&self) -> String {
        match &self.finding {
            Finding::Skipped(reason) => reason.clone(),
            Finding::Unmeasured(trouble) => format!("{}: {}", trouble.cause, trouble.message),
            Finding::Sweep(sweep) => sweep_message(sweep),
            Finding::Feature(found) => verdict_message(
                found.verdict,
                found.expect,
                found.evidence,
                found.witness.as_ref(),
            ),
            Finding::Constraint(found) => match &found.unbaited {
                Some(why) => format!("{}: {why}", found.verdict),
                None => verdict_message(
                    found.verdict,
                    found.expect,
                    found.evidence,
                    found.witness.as_ref(),
                ),
            },
            Finding::Corpus(corpus) => corpus_message(corpus, self.id.mode),
        }
    }

    pub fn advice(&self) -> Option<String> {
        match &self.finding {
            Finding::Corpus(corpus) => advise(corpus, self.id.mode),
            Finding::Constraint(found)
                if matches!(found.verdict, Verdict::Rejected | Verdict::Crashed) =>
            {
                Some("The whole schema fails; `schemaprobe shrink` finds the part at fault.".into())
            }
            _ => None,
        }
    }
}

fn error(witness: Option<&Sample>, stop: Stop) -> Status {
    Status::Error(match witness {
        Some(Sample {
            outcome: Outcome::Error,
            cause: Some(cause),
            ..
        }) => cause.to_string(),
        _ if stop == Stop::Error => Cause::Undecidable.to_string(),
        _ => stop.to_string(),
    })
}

/// A team's own schema has to be accepted, whether or not a verdict is expected.
fn constraint_status(found: &ConstraintFinding) -> Status {
    match (found.expect, found.verdict) {
        _ if found.unbaited.is_some() => Status::Skipped,
        (Some(expect), verdict) if expect != verdict => Status::Failed(verdict.to_string()),
        (None, Verdict::Rejected | Verdict::Crashed) => Status::Failed(found.verdict.to_string()),
        _ => Status::Passed,
    }
}

fn sweep_status(sweep: &SweepFinding) -> Status {
    let Boundary {
        up_to,
        stopped_by,
        ref witness,
        ..
    } = sweep.honoured;
    let falls_short = sweep.at_least.is_some_and(|wanted| up_to < wanted);
    let ours = stopped_by.is_cut_short()
        || matches!(
            stopped_by,
            Stop::Timeout | Stop::Truncated | Stop::ContextOverflow
        );
    let accepts_too_little =
        sweep.accepted.stopped_by.is_exact() && Some(sweep.accepted.up_to) < sweep.at_least;
    if accepts_too_little && ours {
        Status::Failed(sweep.accepted.stopped_by.to_string())
    } else if falls_short && !ours {
        Status::Failed(stopped_by.to_string())
    } else if falls_short || sweep.is_cut_short() {
        error(witness.as_ref(), stopped_by)
    } else {
        Status::Passed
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

fn verdict_message(
    verdict: Verdict,
    expect: Option<Verdict>,
    evidence: Evidence,
    witness: Option<&Sample>,
) -> String {
    let mut message = verdict.to_string();
    if let Some(expect) = expect.filter(|expect| *expect != verdict) {
        message += &format!(", expected {expect}");
    }
    if matches!(
        verdict,
        Verdict::Enforced | Verdict::Unenforced | Verdict::Unproven
    ) {
        message += &format!(": {evidence}");
    }
    match witness {
        Some(witness) if witness.outcome.to_string() == message => witness.to_string(),
        Some(witness) if verdict != Verdict::Enforced => format!("{message}; {witness}"),
        _ => message,
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn status(up_to: u64, stopped_by: Stop, at_least: Option<u64>) -> Status {
        let honoured = Boundary {
            up_to,
            stopped_by,
            last_passed: (up_to > 0).then(Default::default),
            first_failed: None,
            witness: None,
            explained_by: None,
        };
        let accepted = honoured.clone();
        sweep_status(&SweepFinding {
            metric: "n".into(),
            accepted,
            honoured,
            evidence: Evidence::default(),
            points: Vec::new(),
            at_least,
        })
    }

    #[test]
    fn only_at_least_fails_a_sweep_and_only_on_what_the_endpoint_did() {
        assert_eq!(status(0, Stop::Rejected, None), Status::Passed);
        assert_eq!(status(64, Stop::Timeout, None), Status::Passed);
        assert_eq!(status(500, Stop::Unenforced, Some(500)), Status::Passed);
        assert_eq!(
            status(499, Stop::Unenforced, Some(500)),
            Status::Failed("unenforced".into())
        );
        assert_eq!(
            status(64, Stop::Timeout, Some(500)),
            Status::Error("timeout".into())
        );
        assert_eq!(
            status(64, Stop::Budget, None),
            Status::Error("budget".into())
        );
        assert_eq!(
            status(0, Stop::Timeout, None),
            Status::Error("timeout".into())
        );
    }
}
