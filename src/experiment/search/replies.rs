//! What the samples of one schema add up to, and what must be asked before they can be read.

use schemaprobe_core::profile::Stop;

use crate::experiment::observe::Observation;
use crate::experiment::trial::{Ask, Step};

/// Replies that show nothing before a schema is given up.
const MOST_UNCLEAR: u32 = 3;
/// Fewer may be stray errors.
const FEWEST_WITHHELD: u32 = 3;
/// Malformed replies before the schema is suspected. Each sound one adds two.
const FEWEST_MALFORMED: u32 = 6;
const SOUND_PLAIN: u32 = 3;
const FLAWED_PLAIN: u32 = 2;
/// Samples sent together. One violation makes the rest of them a waste.
const BATCH: u32 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Replies {
    valid: u32,
    pub broke: u32,
    pub malformed: u32,
    /// Samples that held after the first one that broke.
    pub held_since: u32,
    unclear: u32,
    last_unclear: Option<Stop>,
    /// Baited samples that ended in an error or a stop reason.
    refused: u32,
    works_unbaited: bool,
    /// A rejection that names the schema counts twice; any other must be seen again.
    rejections: u32,
    names_the_schema: bool,
    crashed: bool,
    sound_plain: u32,
    flawed_plain: u32,
}

/// Why samples of a schema are of no further use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Broken,
    /// Replies are malformed, and those to a plain schema are not.
    Garbled,
    Rejected {
        sure: bool,
    },
    Crashed,
    Unclear(Stop),
}

impl Replies {
    /// `baited` if the bait may be what an error is about.
    pub fn record(&mut self, ask: Ask, observation: Observation, baited: bool) {
        use Observation::*;
        let is_baited = baited && matches!(ask, Ask::Sample(_));
        match (ask, observation) {
            (_, Halted(_) | Blocked(_) | TooLarge | Taken | Left) => {}
            // Any JSON will do: it is the format that is in question.
            (Ask::Plain(_), Held | Broke) => self.sound_plain += 1,
            (Ask::Plain(_), _) => self.flawed_plain += 1,
            (Ask::Unbaited(_), Held) => self.works_unbaited = true,
            (_, Held) => {
                self.valid += 1;
                self.held_since += u32::from(self.broke > 0);
            }
            (_, Broke) => self.broke += 1,
            (_, Malformed) => self.malformed += 1,
            (_, Withheld | Rejected { .. } | Crashed { hung_up: false }) if is_baited => {
                self.refused += 1;
                self.held_since += u32::from(self.broke > 0);
            }
            (_, Rejected { sure, .. }) => {
                self.rejections += 1 + u32::from(sure);
                self.names_the_schema |= sure;
            }
            (_, Crashed { .. }) => self.crashed = true,
            (_, Withheld) => self.note_unclear(Stop::Error),
            (_, Unclear(stop)) => self.note_unclear(stop),
        }
    }

    pub fn note_unclear(&mut self, stop: Stop) {
        (self.unclear, self.last_unclear) = (self.unclear + 1, Some(stop));
    }

    /// Whether the endpoint lets the model write the bait, and then withholds the reply.
    pub fn is_checked_after(self) -> bool {
        self.works_unbaited && self.refused >= FEWEST_WITHHELD.max(self.valid / 3)
    }

    /// Samples in which the caller was not given a bad value. Beside a violation every error
    /// counts, since an endpoint that withholds some bad replies and not others may have a leak.
    pub fn held(self) -> u32 {
        self.valid + self.refused * u32::from(self.is_checked_after() || self.broke > 0)
    }

    pub fn was_answered(self) -> bool {
        self.valid + self.broke + self.malformed + self.unclear > 0 || self.works_unbaited
    }

    fn is_often_malformed(self) -> bool {
        self.malformed >= FEWEST_MALFORMED + 2 * self.valid
    }

    /// Whether replies to a plain schema are malformed too.
    pub fn is_always_malformed(self) -> bool {
        self.is_often_malformed() && self.flawed_plain >= FLAWED_PLAIN
    }

    pub fn ending(self) -> Option<Ending> {
        Some(if self.broke > 0 {
            Ending::Broken
        } else if self.crashed {
            Ending::Crashed
        } else if self.rejections >= 2 {
            Ending::Rejected {
                sure: self.names_the_schema,
            }
        } else if self.is_often_malformed() && self.sound_plain >= SOUND_PLAIN {
            Ending::Garbled
        } else if self.is_always_malformed() {
            Ending::Unclear(Stop::Error)
        } else if self.unclear >= MOST_UNCLEAR + self.valid {
            Ending::Unclear(self.last_unclear?)
        } else {
            return None;
        })
    }

    /// What tells whether the schema at `n` is to blame for an error or a malformed reply.
    pub fn question<T>(self, n: u64) -> Option<Step<T>> {
        let ask = match self.ending() {
            None if self.is_often_malformed() => Ask::Plain(n),
            None if self.refused > 0 && !self.works_unbaited => Ask::Unbaited(n),
            _ => return None,
        };
        Some(Step::Ask(ask, 1))
    }

    /// Asks for samples until `wanted` have held. The first goes alone: it often settles it.
    pub fn samples<T>(self, n: u64, wanted: u32) -> Option<Step<T>> {
        let missing = wanted
            .checked_sub(self.held())
            .filter(|missing| *missing > 0)?;
        let count = if self.held() == 0 {
            1
        } else {
            missing.min(BATCH)
        };
        Some(Step::Ask(Ask::Sample(n), count))
    }
}
