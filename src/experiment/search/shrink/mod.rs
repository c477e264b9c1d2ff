//! Searches for a smallest schema that fails as a given one does: answers in, the next trial out.
//!
//! Candidates are screened cheaply. Where a fault could pass for the failure, the last one is then
//! confirmed in full, and if it does not hold up the search starts over and trusts nothing once.

mod diagnosis;
mod minimize;
mod round;
mod symptom;
mod wording;

use std::collections::HashMap;
use std::sync::Arc;

use schemaprobe_core::profile::Stop;
use schemaprobe_core::schema::{Metric, Metrics, Schema};

use super::{Context, Experiment, Next};
use crate::experiment::observe::{Observation, Observed};
use crate::experiment::outcome::{Answer, Cause, NotMeasured};
use crate::experiment::token_cap::TokenCap;
use crate::experiment::trial::{Confirm, Trial};
use crate::mutation::edit::SchemaWithBait;
use crate::provider::ErrorClass;
use minimize::Left;
use round::{Pass, Round, Turn};
use symptom::{Candidate, Witness};
use wording::Wording;

pub use diagnosis::{Diagnosed, Diagnosis, Failing};
pub use symptom::{GREETING, Symptom};

/// Sound replies before a candidate is let go; twice as many once the model is seen to vary.
const REPLIES: u32 = 3;
/// One more screening and a full verdict, with their canaries.
const REQUESTS_TO_END_ON_A_CRASH: u64 = 12;
const REQUESTS_TO_END_ON_A_REJECTION: u64 = 4;
/// Below this, any small schema is one step larger than another.
const SMALLEST_LIMIT: u64 = 3;

pub struct Shrunk {
    pub symptom: Symptom,
    pub best: Witness,
    pub original: Metrics,
    pub original_bytes: usize,
    /// False if a fault may have passed for the failure.
    pub is_confirmed: bool,
    pub cut_short: Option<NotMeasured>,
    /// The sizes in which the result exceeds every candidate that passed, with the largest of those.
    pub limits: Vec<(Metric, u64)>,
    /// Many parts are left, and only some were tried.
    pub is_crowd: bool,
    /// Candidates that timed out or got no reply that could be judged.
    pub unclear: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Searching,
    Confirming,
    Done,
    /// The schema that was given did not fail a second time.
    Refuted,
}

/// A candidate that is not yet settled.
struct Open {
    candidate: Candidate,
    tries: u32,
    held: u32,
}

pub struct Shrink {
    symptom: Symptom,
    wording: Wording,
    original: Witness,
    best: Witness,
    is_confirmed: bool,
    /// Screening has been wrong once.
    is_wary: bool,
    stage: Stage,
    round: Round,
    /// Since the last round of members began.
    has_shrunk: bool,
    is_crowd: bool,
    open: Option<Open>,
    /// The candidates that were sent, by their text, with a witness if they failed.
    known: HashMap<blake3::Hash, Option<Witness>>,
    largest_passed: Metrics,
    replies: u32,
    token_cap: TokenCap,
    unclear: u32,
    cut_short: Option<NotMeasured>,
}

impl Shrink {
    pub fn new(failing: Failing) -> Self {
        let Failing {
            witness,
            symptom,
            token_cap,
            is_flaky,
        } = failing;
        let candidate = &witness.candidate;
        Self {
            wording: Wording::of(candidate.schema.value()),
            round: Round::new(Pass::Members, subject(candidate)),
            known: HashMap::from([(identity(candidate), Some(witness.clone()))]),
            is_confirmed: is_certain_at_first(&symptom),
            symptom,
            original: witness.clone(),
            best: witness,
            is_wary: false,
            stage: Stage::Searching,
            has_shrunk: false,
            is_crowd: false,
            open: None,
            largest_passed: Metrics::default(),
            replies: if is_flaky { 2 * REPLIES } else { REPLIES },
            token_cap,
            unclear: 0,
            cut_short: None,
        }
    }

    pub fn best(&self) -> &Schema {
        &self.best.candidate.schema
    }

    /// Stops searching while there are still enough requests to confirm the best so far.
    fn mind_budget(&mut self, requests_left: u64) {
        let reserve = match &self.symptom {
            Symptom::Crashed => REQUESTS_TO_END_ON_A_CRASH,
            other if other.needs_confirming() => REQUESTS_TO_END_ON_A_REJECTION,
            _ => 0,
        };
        if self.open.is_some() && self.stage == Stage::Searching && requests_left < reserve {
            let message =
                "the last requests were kept for confirming; raise --max-requests to go further";
            self.cut_short = Some(NotMeasured::new(Cause::Budget, message));
            self.end_search();
        }
    }

    fn trial(&self) -> Option<Trial> {
        let Trial { ask, request, .. } = &self.original.trial;
        let mut trial = (self.open.as_ref()?.candidate).trial(*ask, request.mode, self.token_cap);
        if self.is_screening() && !self.symptom.is_in_reply() {
            trial.confirm = Confirm::Screening;
        }
        Some(trial)
    }

    fn finish(&self) -> Result<Shrunk, NotMeasured> {
        if self.stage == Stage::Refuted {
            let message = format!(
                "the schema failed once and then did not ({})",
                self.original.sample
            );
            return Err(NotMeasured::new(Cause::Undecidable, message));
        }
        let original = &self.original.candidate.schema;
        Ok(Shrunk {
            limits: self.limits(),
            original: original.metrics(),
            original_bytes: original.text().get().len(),
            symptom: self.symptom.clone(),
            best: self.best.clone(),
            is_confirmed: self.is_confirmed,
            cut_short: self.cut_short.clone(),
            is_crowd: self.is_crowd,
            unclear: self.unclear,
        })
    }

    fn is_screening(&self) -> bool {
        self.stage == Stage::Searching && !self.is_wary
    }

    /// One step towards a candidate that has to be sent. There can be very many that need not be.
    fn find_candidate(&mut self) {
        if self.stage == Stage::Searching && self.open.is_none() {
            match self.round.turn() {
                Turn::Over(left) => self.next_round(left),
                Turn::Try(subject) => {
                    match subject.and_then(|subject| self.worth_sending(subject)) {
                        None => self.round.answers.push(false),
                        Some(candidate) => match self.known.get(&identity(&candidate)) {
                            Some(witness) => self.answer_round(witness.clone()),
                            None => self.open(candidate),
                        },
                    }
                }
            }
        }
    }

    fn open(&mut self, candidate: Candidate) {
        self.open = Some(Open {
            candidate,
            tries: 0,
            held: 0,
        });
    }

    /// A schema that was invalid from the start may be failing for just that, and may stay so.
    fn worth_sending(&self, SchemaWithBait { schema, bait }: SchemaWithBait) -> Option<Candidate> {
        let schema = Arc::new(Schema::lenient(schema).ok()?);
        let (candidate, best) = (Candidate { schema, bait }, &self.best.candidate);
        let became_invalid = best.schema.compile().is_ok() && candidate.schema.compile().is_err();
        let lost_its_bait = matches!(&self.symptom, Symptom::Broke(keyword)
            if best.is_baited_for(keyword) && !candidate.is_baited_for(keyword));
        (!became_invalid && !lost_its_bait).then_some(candidate)
    }

    fn settle(&mut self, candidate: &Candidate, witness: Option<Witness>) {
        self.known.insert(identity(candidate), witness.clone());
        match (self.stage, witness) {
            (Stage::Confirming, Some(_)) => (self.stage, self.is_confirmed) = (Stage::Done, true),
            (Stage::Confirming, None) => self.start_over(),
            (_, witness) => self.answer_round(witness),
        }
    }

    fn answer_round(&mut self, witness: Option<Witness>) {
        self.round.answers.push(witness.is_some());
        let best = identity(&self.best.candidate);
        if let Some(witness) = witness.filter(|witness| identity(&witness.candidate) != best) {
            self.best = witness;
            self.has_shrunk = true;
            self.is_confirmed = self.is_wary || !self.symptom.needs_confirming();
        }
    }

    fn next_round(&mut self, left: Left) {
        self.is_crowd |= left == Left::Crowd;
        let pass = match self.round.pass {
            // Hoisting would only take from the count.
            Pass::Members if self.is_crowd => Pass::Keywords,
            Pass::Keywords if self.is_crowd => Pass::Numbers,
            Pass::Members => Pass::Root,
            Pass::Root => Pass::Keywords,
            Pass::Keywords => Pass::Hoist,
            Pass::Hoist if self.round.answers.contains(&true) => Pass::Hoist,
            Pass::Hoist => Pass::Numbers,
            Pass::Numbers if self.is_crowd || !self.has_shrunk => return self.end_search(),
            Pass::Numbers => Pass::Members,
        };
        self.begin(pass);
    }

    fn begin(&mut self, pass: Pass) {
        self.has_shrunk &= pass != Pass::Members;
        self.round = Round::new(pass, subject(&self.best.candidate));
    }

    fn end_search(&mut self) {
        (self.stage, self.open) = (Stage::Done, None);
        if !self.is_confirmed {
            self.stage = Stage::Confirming;
            self.open(self.best.candidate.clone());
        }
    }

    /// What passed did pass. What failed may have been a fault, from some point on.
    fn start_over(&mut self) {
        let original = identity(&self.original.candidate);
        if identity(&self.best.candidate) == original {
            self.stage = Stage::Refuted;
            return;
        }
        self.known
            .retain(|text, witness| witness.is_none() || *text == original);
        self.best = self.original.clone();
        self.is_confirmed = is_certain_at_first(&self.symptom);
        (self.stage, self.is_wary, self.is_crowd) = (Stage::Searching, true, false);
        self.begin(Pass::Members);
    }

    fn halt(&mut self, not_measured: &NotMeasured) {
        self.stage = Stage::Done;
        self.cut_short = Some(not_measured.clone());
    }

    fn note_pass(&mut self, passed: Metrics) {
        for (metric, size) in passed.iter() {
            let largest = size.max(self.largest_passed.get(metric));
            self.largest_passed.set(metric, largest);
        }
    }

    fn limits(&self) -> Vec<(Metric, u64)> {
        let sizes = self.best().metrics();
        let exceeded = self.largest_passed.iter();
        let exceeded: Vec<_> = exceeded
            .filter(|(metric, _)| *metric != Metric::RequestBytes)
            .filter(|(metric, passed)| (SMALLEST_LIMIT..sizes.get(*metric)).contains(passed))
            .collect();
        let is_count = |metric| !matches!(metric, Metric::NameChars | Metric::LargeEnumChars);
        let mut exact = exceeded.clone();
        exact.retain(|(metric, passed)| is_count(*metric) && sizes.get(*metric) == passed + 1);
        match self.is_crowd && exact.is_empty() {
            true => exceeded,
            false => exact,
        }
    }
}

impl Experiment for Shrink {
    type Found = Result<Shrunk, NotMeasured>;

    fn next(&mut self, context: &Context) -> Next<Self::Found> {
        self.find_candidate();
        self.mind_budget(context.requests_left);
        // A candidate may have its answer in the journal, so only the steps between are cut short.
        if let (Stage::Searching, None, Some(why)) = (self.stage, &self.open, &context.halted) {
            self.halt(why);
        }
        match self.stage {
            Stage::Done | Stage::Refuted => Next::Done(self.finish()),
            Stage::Searching | Stage::Confirming => Next::Send(Vec::from_iter(self.trial())),
        }
    }

    fn record(&mut self, trial: Trial, mut observed: Observed) {
        let Some(mut open) = self.open.take() else {
            return;
        };
        let symptoms = Symptom::all(&trial, &mut observed);
        let (observation, answer, sample) =
            (observed.observation, &observed.answer, observed.sample);
        open.tries += 1;
        if symptoms
            .iter()
            .any(|found| self.symptom.is_same(found, &self.wording))
        {
            let is_first_sight = open.tries == 1 && !is_certain_at_first(&self.symptom);
            if is_first_sight && self.is_wary && self.stage == Stage::Searching {
                self.open = Some(open);
                return;
            }
            if open.held > 0 {
                self.replies = 2 * REPLIES;
            }
            let witness = Witness {
                candidate: open.candidate.clone(),
                trial,
                sample,
            };
            return self.settle(&open.candidate, Some(witness));
        }
        match (observation, answer) {
            (Observation::Halted(_), Answer::Unmeasured(not_measured)) => {
                return self.halt(not_measured);
            }
            (_, Answer::Unmeasured(not_measured)) if self.stage == Stage::Confirming => {
                return self.halt(not_measured);
            }
            (Observation::Unclear(Stop::Truncated), _) => {
                self.token_cap
                    .after_truncation(trial.request.max_tokens, answer, &sample);
            }
            (Observation::Held, _) => open.held += 1,
            _ => {}
        }
        let may_yet_show = self.symptom.is_in_reply() && matches!(answer, Answer::Replied { .. });
        if may_yet_show && open.tries < self.replies {
            self.open = Some(open);
            return;
        }
        if open.held > 0 {
            self.note_pass(open.candidate.schema.metrics());
        } else if matches!(
            observation,
            Observation::Blocked(_) | Observation::Unclear(_)
        ) {
            self.unclear += 1;
        }
        self.settle(&open.candidate, None);
    }
}

/// Whether one sighting will do when it is not screened. A rejection with no reason may be a
/// stray one, and so may a malformed reply.
fn is_certain_at_first(symptom: &Symptom) -> bool {
    match symptom {
        Symptom::Rejected(failure) => failure.class != ErrorClass::BadRequest,
        Symptom::Crashed | Symptom::Broke(_) => true,
        Symptom::NotJson | Symptom::Malformed => false,
    }
}

fn identity(candidate: &Candidate) -> blake3::Hash {
    blake3::hash(candidate.schema.text().get().as_bytes())
}

fn subject(candidate: &Candidate) -> SchemaWithBait {
    SchemaWithBait {
        schema: candidate.schema.value().clone(),
        bait: candidate.bait.clone(),
    }
}
