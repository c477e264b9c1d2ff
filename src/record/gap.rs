//! Why a target's results cannot be a pass, although none of its cases failed.

use std::fmt;

use crate::experiment::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The run was killed before it came to some of its cases.
    Unfinished {
        left: usize,
        cases: usize,
    },
    NothingMeasured,
    /// The run is held to a boundaries file that has none of its results.
    NothingCompared,
}

impl Gap {
    /// The name of the case that stands for the gap in JUnit, and the type of its error.
    pub fn name_and_cause(self) -> (&'static str, String) {
        match self {
            Self::Unfinished { .. } => ("unfinished", Cause::Interrupted.to_string()),
            Self::NothingMeasured => ("nothing measured", "nothing_measured".into()),
            Self::NothingCompared => ("nothing compared", "nothing_compared".into()),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unfinished { left, cases } => write!(
                out,
                "the run ended with {left} of {cases} cases to go; continue it with --resume"
            ),
            Self::NothingMeasured => out.write_str(
                "nothing was measured on this target: every case that would send a request was skipped",
            ),
            Self::NothingCompared => out.write_str(
                "nothing was compared on this target: the boundaries file has no earlier result for these probes in this mode",
            ),
        }
    }
}
