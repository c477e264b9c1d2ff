//! What a run found out about one case on one target. Every output is made from these.

use arcstr::ArcStr;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::outcome::{Answer, NotMeasured, Sample};
use super::search::corpus::CorpusFinding;
use super::search::{Ask, Observation, Stop};
use crate::schema::{Feature, Metrics};
use crate::spec::{Mode, SIMULATED_MODEL, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CaseId {
    pub target: ArcStr,
    pub spec: ArcStr,
    pub probe: ArcStr,
    pub entry: Option<ArcStr>,
    pub mode: Mode,
    pub stream: bool,
}

impl CaseId {
    /// `SPEC/PROBE`, as the boundaries file and `--only` name a probe.
    pub fn probe_path(&self) -> String {
        format!("{}/{}", self.spec, self.probe)
    }

    /// `PROBE` or `PROBE/ENTRY`.
    pub fn name(&self) -> String {
        match &self.entry {
            Some(entry) => format!("{}/{entry}", self.probe),
            None => self.probe.to_string(),
        }
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.spec, self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub id: CaseId,
    /// The case's place in the plan, since cases finish in any order.
    pub position: usize,
    pub file: ArcStr,
    pub line: usize,
    /// The id that the endpoint reported.
    pub model: Option<ArcStr>,
    pub date: Date,
    pub elapsed_ms: u64,
    pub finding: Finding,
}

impl CaseResult {
    /// Whether running the case again could add nothing.
    pub fn is_complete(&self) -> bool {
        match &self.finding {
            Finding::Unmeasured(_) => false,
            Finding::Sweep(sweep) => !sweep.is_cut_short(),
            Finding::Corpus(corpus) => corpus.unmeasured.is_none(),
            Finding::Skipped(_) | Finding::Feature(_) | Finding::Constraint(_) => true,
        }
    }

    /// Keeps one copy of each name that `other` has too, as results of one corpus nearly always do.
    pub fn share_names_with(&mut self, other: &Self) {
        let names = [
            (&mut self.id.target, &other.id.target),
            (&mut self.id.spec, &other.id.spec),
            (&mut self.id.probe, &other.id.probe),
            (&mut self.file, &other.file),
        ];
        let models = self.model.as_mut().zip(other.model.as_ref());
        for (own, shared) in names.into_iter().chain(models) {
            if own == shared {
                own.clone_from(shared);
            }
        }
    }

    /// The simulator gives itself away by its model id, also when it is reached over HTTP.
    pub fn is_simulated(&self) -> bool {
        self.model.as_deref() == Some(SIMULATED_MODEL)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Skipped(String),
    Unmeasured(NotMeasured),
    Sweep(Box<SweepFinding>),
    Feature(Box<FeatureFinding>),
    Constraint(Box<ConstraintFinding>),
    Corpus(Box<CorpusFinding>),
}

impl Finding {
    /// Whether a run could have made these counts. Reports add them up without checking.
    pub fn is_plausible(&self) -> bool {
        const MOST: u64 = 100_000_000;
        let is_few =
            |counts: &[u32]| counts.iter().map(|count| u64::from(*count)).sum::<u64>() <= MOST;
        let is_sound = |evidence: Evidence| {
            evidence.taken <= evidence.controls
                && is_few(&[evidence.held, evidence.broke, evidence.controls])
        };
        match self {
            Self::Skipped(_) | Self::Unmeasured(_) => true,
            Self::Feature(feature) => is_sound(feature.evidence),
            Self::Constraint(constraint) => is_sound(constraint.evidence),
            Self::Sweep(sweep) => {
                let is_point = |at: &Point| {
                    is_few(&[
                        at.accepted,
                        at.rejected,
                        at.crashed,
                        at.held,
                        at.broke,
                        at.unclear,
                    ])
                };
                is_sound(sweep.evidence) && sweep.points.iter().all(is_point)
            }
            Self::Corpus(corpus) => {
                let others = corpus.failures.values().chain(&corpus.unmeasured);
                is_few(&Vec::from_iter(
                    others.map(|counted| counted.count).chain([corpus.passed]),
                ))
            }
        }
    }

    /// Of a feature probe, or of an audited constraint.
    pub fn verdict(&self) -> Option<Verdict> {
        match self {
            Self::Feature(feature) => Some(feature.verdict),
            Self::Constraint(constraint) => Some(constraint.verdict),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepFinding {
    pub metric: String,
    pub accepted: Boundary,
    pub honoured: Boundary,
    /// At the honoured boundary.
    pub evidence: Evidence,
    pub at_least: Option<u64>,
    /// Every size that was tried, smallest first.
    pub points: Vec<Point>,
}

/// What happened at one size of a sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub n: u64,
    /// The metric's value.
    pub size: u64,
    /// Requests with the smallest token cap that were taken.
    pub accepted: u32,
    pub rejected: u32,
    pub crashed: u32,
    /// Full samples that kept to the schema.
    pub held: u32,
    pub broke: u32,
    /// Requests that showed nothing, such as those that timed out.
    pub unclear: u32,
    /// Of the slowest full sample that got a reply.
    pub latency_ms: Option<u64>,
}

impl Point {
    pub fn count(&mut self, ask: Ask, observation: Observation, answer: &Answer) {
        *match observation {
            Observation::Held if matches!(ask, Ask::Accept(_)) => &mut self.accepted,
            Observation::Held => &mut self.held,
            Observation::Broke => &mut self.broke,
            Observation::Rejected { .. } => &mut self.rejected,
            Observation::Crashed => &mut self.crashed,
            Observation::Unclear(_) | Observation::Blocked(_) | Observation::Halted(_) => {
                &mut self.unclear
            }
        } += 1;
        if let (Ask::Sample(_), Answer::Replied { latency_ms, .. }) = (ask, answer) {
            self.latency_ms = self.latency_ms.max(Some(*latency_ms));
        }
    }
}

impl SweepFinding {
    /// A violation at the first point is proof too: of a boundary at 0.
    pub fn is_proven(&self) -> bool {
        self.evidence.proves_enforcement()
            || (self.honoured.last_passed.is_none() && self.honoured.stopped_by.is_exact())
    }

    /// Whether everything up to the honoured boundary can be relied on.
    pub fn is_safe(&self) -> bool {
        self.honoured.up_to > 0 && self.is_proven() && self.honoured.stopped_by != Stop::Unstable
    }

    /// Whether the search ended for want of budget or a working endpoint, or measured nothing.
    pub fn is_cut_short(&self) -> bool {
        let nothing = self.accepted.last_passed.is_none() && !self.accepted.stopped_by.is_exact();
        (nothing && self.accepted.stopped_by != Stop::Unstable)
            || self.accepted.stopped_by.is_cut_short()
            || self.honoured.stopped_by.is_cut_short()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boundary {
    /// The metric's value; 0 when nothing passed.
    pub up_to: u64,
    pub stopped_by: Stop,
    /// Every metric of the schemas on the two sides, to tell which of them met a limit.
    pub last_passed: Option<Metrics>,
    pub first_failed: Option<Metrics>,
    /// What happened on the far side.
    pub witness: Option<Sample>,
    /// The metric whose limit was met, when `stopped_by` is `other_limit`.
    pub explained_by: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FeatureFinding {
    pub feature: Feature,
    pub verdict: Verdict,
    pub evidence: Evidence,
    /// The sample that was not valid, if there was one.
    pub witness: Option<Sample>,
    pub expect: Option<Verdict>,
    /// What the provider's documentation would have it be.
    pub documented: Option<Verdict>,
}

/// A verdict on one keyword of one schema. It says nothing of other schemas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConstraintFinding {
    /// Of the subschema that holds the keyword.
    pub pointer: String,
    pub keyword: String,
    pub verdict: Verdict,
    pub evidence: Evidence,
    pub witness: Option<Sample>,
    pub expect: Option<Verdict>,
    /// Why nothing was sent for it.
    pub unbaited: Option<String>,
}
