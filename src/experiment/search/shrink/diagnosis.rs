//! Finds out whether a schema fails at all, and how: first with one token, then with whole replies.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use schemaprobe_core::profile::Stop;
use schemaprobe_core::request::Mode;
use schemaprobe_core::schema::Schema;
use serde_json::Value;

use super::symptom::{Candidate, GREETING, Symptom, WHOLE_REPLY, Witness};
use crate::experiment::observe::{Observation, Observed};
use crate::experiment::outcome::{Answer, Cause, NotMeasured, Sample};
use crate::experiment::plain;
use crate::experiment::search::replies::{Ending, Replies};
use crate::experiment::search::{Context, Experiment, Next};
use crate::experiment::token_cap::TokenCap;
use crate::experiment::trial::{Ask, Step, Trial};
use crate::mutation::bait;

const REPLIES_TO_OWN_BAIT: usize = 6;
const REPLIES_WITH_NO_BAIT: usize = 3;
const MOST_DERIVED_BAITS: usize = 24;
/// Past this, deriving baits takes too long.
const MOST_CONSTRAINTS: usize = 2000;
/// A derived bait may be this much longer than its schema, so that its cost is known beforehand.
const SPARE_BAIT_BYTES: usize = 512;

pub struct Failing {
    pub witness: Witness,
    pub symptom: Symptom,
    pub token_cap: TokenCap,
    /// The same request got a sound reply before.
    pub is_flaky: bool,
}

pub enum Diagnosed {
    Fails(Box<Failing>),
    Passes { replies: u32 },
    Unmeasured(NotMeasured),
}

pub struct Diagnosis {
    mode: Mode,
    own_bait: Option<Value>,
    /// What is being tried, how, and what has come of it.
    candidate: Candidate,
    ask: Ask,
    replies: Replies,
    suspect: Option<(Symptom, Witness)>,
    is_settled: bool,
    /// One for each whole reply that is still to be drawn.
    baits: VecDeque<Option<Value>>,
    token_cap: TokenCap,
    held: u32,
    last_held: Option<Option<Value>>,
    last_sample: Sample,
    halted_by: Option<NotMeasured>,
}

impl Diagnosis {
    pub fn new(schema: Arc<Schema>, own_bait: Option<Value>, mode: Mode) -> Self {
        Self {
            mode,
            own_bait,
            candidate: Candidate { schema, bait: None },
            ask: GREETING,
            replies: Replies::default(),
            suspect: None,
            is_settled: false,
            baits: VecDeque::new(),
            token_cap: TokenCap::default(),
            held: 0,
            last_held: None,
            last_sample: Sample::default(),
            halted_by: None,
        }
    }

    /// Trials that no real one outgrows, in the prompt or in the reply.
    pub fn largest_trials(&self) -> [Trial; 2] {
        let schema = &self.candidate.schema;
        let longest = || Value::from("x".repeat(most_bait_bytes(schema)));
        let bait = self.own_bait.clone().unwrap_or_else(longest);
        [self.own_bait.clone(), Some(bait)].map(|bait| {
            let schema = schema.clone();
            Candidate { schema, bait }.trial(WHOLE_REPLY, self.mode, TokenCap::WIDEST)
        })
    }

    /// The candidate again, or what tells whether its schema is to blame.
    fn trial(&self) -> Trial {
        let trial = self.candidate.trial(self.ask, self.mode, self.token_cap);
        match (self.replies.question::<()>(0), trial.bait.clone()) {
            (Some(Step::Ask(Ask::Plain(_), _)), _) => plain::same_prompt(0, trial.request),
            (Some(Step::Ask(ask, _)), Some(bait)) => Trial::new(
                ask,
                plain::without_bait(trial.request, &bait, &self.candidate.schema),
            ),
            _ => trial,
        }
    }

    /// Moves on to the next bait. Gives the diagnosis if there is none.
    fn advance(&mut self) -> Option<Diagnosed> {
        let schema = &self.candidate.schema;
        if let Err(error) = schema.compile() {
            return Some(unjudged(format!("it is not valid JSON Schema: {error}")));
        }
        if self.ask == GREETING {
            self.baits = match &self.own_bait {
                Some(bait) => vec![Some(bait.clone()); REPLIES_TO_OWN_BAIT].into(),
                None => std::iter::repeat_n(None, REPLIES_WITH_NO_BAIT)
                    .chain(derived_baits(schema).into_iter().map(Some))
                    .collect(),
            };
        }
        match self.baits.pop_front() {
            Some(bait) => {
                (self.candidate.bait, self.ask) = (bait, WHOLE_REPLY);
                (self.replies, self.suspect, self.is_settled) = (Replies::default(), None, false);
                None
            }
            None if self.held == 0 => Some(unjudged(&self.last_sample)),
            None => Some(Diagnosed::Passes { replies: self.held }),
        }
    }
}

impl Experiment for Diagnosis {
    type Found = Diagnosed;

    fn next(&mut self, _: &Context) -> Next<Diagnosed> {
        if let Some(not_measured) = self.halted_by.take() {
            return Next::Done(Diagnosed::Unmeasured(not_measured));
        }
        let ending = self.replies.ending();
        let is_shown = ending.is_some_and(|ending| !matches!(ending, Ending::Unclear(_)));
        if let Some((symptom, witness)) = self.suspect.take_if(|_| is_shown) {
            return Next::Done(Diagnosed::Fails(Box::new(Failing {
                is_flaky: self.last_held.as_ref() == Some(&witness.candidate.bait),
                witness,
                symptom,
                token_cap: self.token_cap,
            })));
        }
        if self.ask == WHOLE_REPLY && self.replies.is_always_malformed() {
            return Next::Done(unjudged(&self.last_sample));
        }
        let is_over = self.is_settled || ending.is_some();
        match is_over.then(|| self.advance()).flatten() {
            Some(diagnosed) => Next::Done(diagnosed),
            None => Next::Send(vec![self.trial()]),
        }
    }

    fn record(&mut self, trial: Trial, mut observed: Observed) {
        let symptom = Symptom::all(&trial, &mut observed).into_iter().next();
        let is_own = trial.ask == self.ask;
        let observation = match (&symptom, observed.observation) {
            // Any constraint will do, since none is under test yet.
            (Some(Symptom::Broke(_)), _) if !matches!(trial.ask, Ask::Plain(_)) => {
                Observation::Broke
            }
            // One token that is not prose is all that a greeting asks for.
            (None, Observation::Unclear(Stop::Truncated)) if self.ask == GREETING => {
                Observation::Held
            }
            (Some(Symptom::NotJson), _) => Observation::Malformed,
            (Some(Symptom::Malformed), _) if trial.bait.is_none() => Observation::Malformed,
            // It is confirmed at the end of the shrink.
            (Some(Symptom::Rejected(_)), _) => Observation::Rejected {
                sure: true,
                hint: None,
            },
            (_, observation) => observation,
        };
        self.replies
            .record(trial.ask, observation, trial.bait.is_some());
        match (&observed.answer, observation) {
            (Answer::Unmeasured(not_measured), _) => self.halted_by = Some(not_measured.clone()),
            (_, Observation::Held)
                if self.ask == WHOLE_REPLY && !matches!(trial.ask, Ask::Plain(_)) =>
            {
                self.held += 1;
                self.last_held = Some(self.candidate.bait.clone());
            }
            (answer, Observation::Unclear(Stop::Truncated)) => {
                let asked = trial.request.max_tokens;
                self.token_cap
                    .after_truncation(asked, answer, &observed.sample);
            }
            _ => {}
        }
        if matches!(trial.ask, Ask::Plain(_)) {
            return;
        }
        self.last_sample = observed.sample.clone();
        self.is_settled = symptom.is_none();
        if let Some(symptom) = symptom.filter(|_| is_own || observation == Observation::Broke) {
            let witness = Witness {
                candidate: self.candidate.clone(),
                trial: self.candidate.trial(self.ask, self.mode, self.token_cap),
                sample: observed.sample,
            };
            self.suspect = Some((symptom, witness));
        }
    }
}

fn unjudged(why: impl std::fmt::Display) -> Diagnosed {
    let message = format!("the schema is accepted, but no reply could be judged: {why}");
    Diagnosed::Unmeasured(NotMeasured::new(Cause::Undecidable, message))
}

fn most_bait_bytes(schema: &Schema) -> usize {
    schema.text().get().len() + SPARE_BAIT_BYTES
}

/// For each keyword on each type, a bait for its last use and then one for its first. Enforcement
/// that runs out with size is lost at the far end.
fn derived_baits(schema: &Schema) -> Vec<Value> {
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for constraint in bait::constraints(schema, None, MOST_CONSTRAINTS).unwrap_or_default() {
        let holder = schema.value().pointer(&constraint.pointer);
        let of_type = holder
            .and_then(|holder| holder.get("type"))
            .map(Value::to_string);
        if let Ok(bait) = constraint.bait
            && bait.value.bytes() <= most_bait_bytes(schema)
        {
            // A grammar that holds anything holds `type`, so those come last.
            let kind = (constraint.keyword == "type", constraint.keyword, of_type);
            kinds.entry(kind).or_default().push(bait.value);
        }
    }
    let lasts = kinds.values().filter_map(|baits| baits.last());
    let firsts = kinds.values().filter_map(|baits| baits.first());
    lasts
        .chain(firsts)
        .take(MOST_DERIVED_BAITS)
        .map(bait::Variation::get)
        .collect()
}
