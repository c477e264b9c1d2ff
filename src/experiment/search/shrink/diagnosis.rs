//! Finds out whether a schema fails at all, and how: first with one token, then with whole replies.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use super::symptom::{Candidate, RequestKind, Symptom, Trial};
use crate::experiment::{Answer, Cause, NotMeasured, Observation, Sample, Stop, TokenCap};
use crate::schema::{Schema, bait};
use crate::spec::Mode;

const REPLIES_TO_OWN_BAIT: usize = 6;
const REPLIES_WITH_NO_BAIT: usize = 3;
const MOST_DERIVED_BAITS: usize = 24;
/// Past this, deriving baits takes too long.
const MOST_CONSTRAINTS: usize = 2000;
/// A derived bait may be this much longer than its schema, so that its cost is known beforehand.
const SPARE_BAIT_BYTES: usize = 512;

/// A candidate that was seen to fail.
#[derive(Clone, Debug)]
pub struct Witness {
    pub trial: Trial,
    pub sample: Sample,
}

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
    trial: Trial,
    own_bait: Option<Value>,
    /// One for each whole reply that is still to be drawn.
    baits: VecDeque<Option<Value>>,
    token_cap: TokenCap,
    held: u32,
    last_held: Option<Option<Value>>,
}

impl Diagnosis {
    pub fn new(schema: Arc<Schema>, own_bait: Option<Value>, mode: Mode) -> Self {
        let (candidate, token_cap) = (Candidate { schema, bait: None }, TokenCap::default());
        Self {
            trial: Trial::new(candidate, RequestKind::Greeting, mode, token_cap),
            own_bait,
            baits: VecDeque::new(),
            token_cap,
            held: 0,
            last_held: None,
        }
    }

    /// Trials that no real one outgrows, in the prompt or in the reply.
    pub fn largest_trials(&self) -> [Trial; 2] {
        let schema = &self.trial.candidate.schema;
        let longest = || Value::from("x".repeat(most_bait_bytes(schema)));
        let bait = self.own_bait.clone().unwrap_or_else(longest);
        [self.own_bait.clone(), Some(bait)].map(|bait| {
            let candidate = Candidate {
                schema: schema.clone(),
                bait,
            };
            Trial::new(
                candidate,
                RequestKind::WholeReply,
                self.trial.request.mode,
                TokenCap::WIDEST,
            )
        })
    }

    pub fn trial(&self) -> &Trial {
        &self.trial
    }

    /// `None` while there is another trial to send.
    pub fn record(&mut self, answer: &Answer) -> Option<Diagnosed> {
        let (sample, symptoms) = self.trial.read(answer);
        if let Some(symptom) = symptoms.into_iter().next() {
            let trial = self.trial.clone();
            return Some(Diagnosed::Fails(Box::new(Failing {
                is_flaky: self.last_held.as_ref() == Some(&trial.candidate.bait),
                witness: Witness { trial, sample },
                symptom,
                token_cap: self.token_cap,
            })));
        }
        match (answer, Observation::of(self.trial.ask(), answer, &sample)) {
            (Answer::Unmeasured(not_measured), _) => {
                return Some(Diagnosed::Unmeasured(not_measured.clone()));
            }
            (_, Observation::Held) if self.trial.kind == RequestKind::WholeReply => {
                self.held += 1;
                self.last_held = Some(self.trial.candidate.bait.clone());
            }
            (_, Observation::Unclear(Stop::Truncated)) => {
                let asked = self.trial.request.max_tokens;
                self.token_cap.after_truncation(asked, answer, &sample);
            }
            _ => {}
        }

        let unjudged = |why: String| {
            let message = format!("the schema is accepted, but no reply could be judged: {why}");
            Some(Diagnosed::Unmeasured(NotMeasured::new(
                Cause::Undecidable,
                message,
            )))
        };
        let schema = self.trial.candidate.schema.clone();
        if let Err(error) = schema.compile() {
            return unjudged(format!("it is not valid JSON Schema: {error}"));
        }
        if self.trial.kind == RequestKind::Greeting {
            self.baits = match &self.own_bait {
                Some(bait) => vec![Some(bait.clone()); REPLIES_TO_OWN_BAIT].into(),
                None => {
                    let derived = derived_baits(&schema).into_iter().map(Some);
                    std::iter::repeat_n(None, REPLIES_WITH_NO_BAIT)
                        .chain(derived)
                        .collect()
                }
            };
        }
        match self.baits.pop_front() {
            Some(bait) => {
                let (candidate, mode) = (Candidate { schema, bait }, self.trial.request.mode);
                self.trial = Trial::new(candidate, RequestKind::WholeReply, mode, self.token_cap);
                None
            }
            None if self.held == 0 => unjudged(sample.to_string()),
            None => Some(Diagnosed::Passes { replies: self.held }),
        }
    }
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
            && bait.value.to_string().len() <= most_bait_bytes(schema)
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
        .cloned()
        .collect()
}
