//! Finds out whether a schema fails at all, and how: first with one token, then with whole replies.

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;

use super::symptom::{Candidate, Manner, Symptom, Trial};
use crate::probe::{Answer, Cause, Room, Sample, Seen, Stop, Trouble};
use crate::schema::Schema;
use crate::spec::Mode;

/// Whole replies that are drawn at the least. Several baits share them.
const REPLIES: usize = 6;

/// A candidate that was seen to fail.
#[derive(Clone, Debug)]
pub struct Witness {
    pub trial: Trial,
    pub sample: Sample,
}

pub struct Failing {
    pub witness: Witness,
    pub symptom: Symptom,
    pub room: Room,
    /// The same request got a sound reply before.
    pub is_fickle: bool,
}

pub enum Diagnosed {
    Fails(Box<Failing>),
    Passes { replies: u32 },
    Unmeasured(Trouble),
}

pub struct Diagnosis {
    trial: Trial,
    baits: VecDeque<Option<Value>>,
    room: Room,
    held: u32,
    last_held: Option<Option<Value>>,
}

impl Diagnosis {
    pub fn new(schema: Arc<Schema>, baits: Vec<Value>, mode: Mode) -> Self {
        let count = baits.len().max(REPLIES);
        let each = (0..count).map(|index| baits.get(index % baits.len().max(1)).cloned());
        let (candidate, room) = (Candidate { schema, bait: None }, Room::default());
        Self {
            trial: Trial::new(candidate, Manner::Greeting, mode, room),
            baits: each.collect(),
            room,
            held: 0,
            last_held: None,
        }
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
                is_fickle: self.last_held.as_ref() == Some(&trial.candidate.bait),
                witness: Witness { trial, sample },
                symptom,
                room: self.room,
            })));
        }
        match (answer, Seen::of(self.trial.ask(), answer, &sample)) {
            (Answer::Unmeasured(trouble), _) => {
                return Some(Diagnosed::Unmeasured(trouble.clone()));
            }
            (_, Seen::Held) if self.trial.manner == Manner::WholeReply => {
                self.held += 1;
                self.last_held = Some(self.trial.candidate.bait.clone());
            }
            (_, Seen::Unclear(Stop::Truncated)) => {
                let asked = self.trial.request.max_tokens;
                self.room.after_truncation(asked, answer, &sample);
            }
            _ => {}
        }

        let unjudged = |why: String| {
            let message = format!("the schema is accepted, but no reply could be judged: {why}");
            Some(Diagnosed::Unmeasured(Trouble::new(
                Cause::Undecidable,
                message,
            )))
        };
        let schema = self.trial.candidate.schema.clone();
        if let Err(error) = schema.compile() {
            return unjudged(format!("it is not valid JSON Schema: {error}"));
        }
        match self.baits.pop_front() {
            Some(bait) => {
                let (candidate, mode) = (Candidate { schema, bait }, self.trial.request.mode);
                self.trial = Trial::new(candidate, Manner::WholeReply, mode, self.room);
                None
            }
            None if self.held == 0 => unjudged(sample.to_string()),
            None => Some(Diagnosed::Passes { replies: self.held }),
        }
    }
}
