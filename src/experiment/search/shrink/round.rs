//! One kind of step, tried on one schema for as long as it helps.
//!
//! A round is written as if it could wait for answers. It is played again from its start with the
//! answers so far, and stops at the first question that has none.

use super::minimize::{Left, least, minimize, spread};
use crate::mutation::edit::{self, Parts, SchemaWithBait};

/// A longer chain of only children is there for its length, and each link is like the next.
const MOST_HOISTS: usize = 8;
const MOST_NUMBERS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Members,
    Root,
    Keywords,
    Hoist,
    Numbers,
}

pub enum Turn {
    /// `None` if the step leads nowhere, which counts as not failing.
    Try(Option<SchemaWithBait>),
    Over(Left),
}

pub struct Round {
    pub pass: Pass,
    from: SchemaWithBait,
    /// Whether each candidate so far failed.
    pub answers: Vec<bool>,
}

struct Replay<'a>(std::slice::Iter<'a, bool>);

type Unanswered = Box<Option<SchemaWithBait>>;

impl Replay<'_> {
    fn fails(
        &mut self,
        build: impl FnOnce() -> Option<SchemaWithBait>,
    ) -> Result<bool, Unanswered> {
        self.0.next().copied().ok_or_else(|| Box::new(build()))
    }
}

impl Round {
    pub fn new(pass: Pass, from: SchemaWithBait) -> Self {
        Self {
            pass,
            from,
            answers: Vec::new(),
        }
    }

    pub fn turn(&self) -> Turn {
        let replay = &mut Replay(self.answers.iter());
        let played = match self.pass {
            Pass::Members => self.sift(&Parts::members(&self.from.schema), replay),
            Pass::Keywords => self.sift(&Parts::keywords(&self.from.schema), replay),
            Pass::Root => self.move_root(replay).map(|()| Left::Causes),
            Pass::Hoist => self.hoist_one(replay).map(|()| Left::Causes),
            Pass::Numbers => self.lower_numbers(replay).map(|()| Left::Causes),
        };
        played.map_or_else(|candidate| Turn::Try(*candidate), Turn::Over)
    }

    fn sift(&self, parts: &Parts, replay: &mut Replay) -> Result<Left, Unanswered> {
        minimize(&parts.all, &mut |kept| {
            replay.fails(|| Some(parts.keep(&self.from, kept)))
        })
    }

    fn move_root(&self, replay: &mut Replay) -> Result<(), Unanswered> {
        let mut roots = edit::roots(&self.from.schema);
        roots.reverse();
        let mut fails =
            |index: u64| replay.fails(|| self.if_shorter(roots[index as usize].apply(&self.from)?));
        // Most causes need nothing around them, so the innermost is tried first.
        if !roots.is_empty() && !fails(0)? {
            least(0, roots.len() as u64, fails)?;
        }
        Ok(())
    }

    fn hoist_one(&self, replay: &mut Replay) -> Result<(), Unanswered> {
        for hoist in spread(&edit::hoists(&self.from.schema), MOST_HOISTS) {
            if replay.fails(|| self.if_shorter(hoist.apply(&self.from)?))? {
                break;
            }
        }
        Ok(())
    }

    fn lower_numbers(&self, replay: &mut Replay) -> Result<(), Unanswered> {
        let (bounds, mut settled) = (edit::bounds(&self.from.schema), Vec::new());
        for bound in bounds.iter().take(MOST_NUMBERS) {
            let mut fails = |value| {
                let numbers = [&settled[..], &[(bound.pointer.as_str(), value)]].concat();
                replay.fails(|| Some(edit::lowered(&self.from, &numbers)))
            };
            let lowest = if fails(bound.floor)? {
                bound.floor
            } else if fails(bound.value - 1)? {
                least(bound.floor, bound.value - 1, fails)?
            } else {
                bound.value
            };
            settled.push((bound.pointer.as_str(), lowest));
        }
        Ok(())
    }

    /// Writing out a definition that is used twice, or uses itself, makes a schema longer.
    fn if_shorter(&self, candidate: SchemaWithBait) -> Option<SchemaWithBait> {
        let length = |subject: &SchemaWithBait| subject.schema.to_string().len();
        (length(&candidate) < length(&self.from)).then_some(candidate)
    }
}
