//! One feature, or one constraint of an audit: is it rejected, enforced or silently ignored?

use schemaprobe_core::profile::{Stop, Verdict};

use super::Search;
use super::controls::Controls;
use super::replies::{Ending, Replies};
use crate::experiment::evidence::Evidence;
use crate::experiment::observe::Observation;
use crate::experiment::route::RouteEvidence;
use crate::experiment::trial::{Ask, Step};

/// There is one schema, which stands where a sweep has `n`.
const ONLY: u64 = 0;
const MOST_RETRIES: u32 = 8;

#[derive(Clone, Debug, Default)]
pub struct ConstraintSearch {
    least_samples: u32,
    /// `None` when there is nothing to violate.
    controls: Option<Controls>,
    replies: Replies,
    /// The samples since the first violation, and whether there is to be another.
    retries: u32,
    may_retry: bool,
    /// Requests that were too large to measure.
    too_large: u32,
    halted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// `None` if it could not be measured.
    pub verdict: Option<Verdict>,
    pub evidence: Evidence,
    pub is_checked_after: bool,
    /// The malformed replies are this schema's doing.
    pub is_garbled: bool,
}

impl ConstraintSearch {
    pub fn new(least_samples: u32, baited: bool) -> Self {
        Self {
            least_samples,
            controls: baited.then(Controls::default),
            ..Self::default()
        }
    }

    fn unhalted(&self) -> Step<Option<Verdict>> {
        let (replies, done) = (self.replies, |verdict| Step::Done(Some(verdict)));
        match replies.ending() {
            // An ignored constraint breaks again. One that slipped through a leak does not.
            Some(Ending::Broken) if self.may_retry && !self.halted => {
                return Step::Ask(Ask::Sample(ONLY), 1);
            }
            Some(Ending::Broken | Ending::Garbled) => return done(Verdict::Unenforced),
            Some(Ending::Crashed) => return done(Verdict::Crashed),
            Some(Ending::Rejected { .. }) if !replies.was_answered() => {
                return done(Verdict::Rejected);
            }
            Some(Ending::Rejected { .. } | Ending::Unclear(_)) => return done(Verdict::Unproven),
            None if self.too_large >= 2 => return Step::Done(None),
            None => {}
        }
        let Some(controls) = self.controls else {
            return match replies.was_answered() {
                true => done(Verdict::Accepted),
                false => Step::Ask(Ask::Accept(ONLY), 1),
            };
        };
        let verdict = |evidence: Evidence| match evidence.proves_enforcement() {
            true => done(Verdict::Enforced),
            false => done(Verdict::Unproven),
        };
        (replies.question(ONLY))
            .or(replies.samples(ONLY, self.least_samples))
            .unwrap_or_else(|| controls.prove(ONLY, replies.held()).then(verdict))
    }
}

impl Search for ConstraintSearch {
    type Found = Decision;

    fn learn(&mut self, route: &RouteEvidence, kind: Option<&str>) {
        let (held, broke) = (self.replies.held(), self.replies.broke);
        self.may_retry = broke == 1
            && self.retries < MOST_RETRIES
            && route.may_retry(held > 0)
            && (self.retries == 0 || !route.is_suspicious(held, broke));
        self.controls
            .iter_mut()
            .for_each(|own| own.learn(route, kind));
    }

    fn next(&self) -> Step<Decision> {
        let replies = self.replies;
        let is_garbled = replies.ending() == Some(Ending::Garbled);
        let decide = |verdict| {
            Step::Done(Decision {
                verdict,
                evidence: Evidence {
                    broke: replies.broke + replies.malformed * u32::from(is_garbled),
                    ..self.controls.unwrap_or_default().evidence(replies.held())
                },
                is_checked_after: verdict == Some(Verdict::Enforced) && replies.is_checked_after(),
                is_garbled,
            })
        };
        match self.unhalted() {
            Step::Ask(..) if self.halted => decide(None),
            step => step.then(decide),
        }
    }

    fn record(&mut self, ask: Ask, observation: Observation) {
        self.retries += u32::from(self.may_retry);
        match (ask, observation, &mut self.controls) {
            (_, Observation::Halted(_), _) => self.halted = true,
            (Ask::Control { .. } | Ask::Check(_), _, Some(controls)) => {
                controls.record(ask, observation)
            }
            (_, Observation::Blocked(Stop::Truncated), _) => {
                self.replies.note_unclear(Stop::Truncated)
            }
            (_, Observation::Blocked(_) | Observation::TooLarge, _) => self.too_large += 1,
            (_, _, controls) => self.replies.record(ask, observation, controls.is_some()),
        }
    }

    fn controls(&mut self) -> Option<&mut Controls> {
        self.controls.as_mut()
    }
}
