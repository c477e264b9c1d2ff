//! What changed between two boundaries files, and which changes could break what worked before.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::Serialize;
use strum::Display;

use super::file::{Audited, Axis, Boundaries, Capability, Entry, Rate};
use crate::probe::{CaseId, Stop};
use crate::spec::{Mode, SIMULATED_MODEL, Verdict};

#[derive(Debug, Default, PartialEq)]
pub struct Drift {
    /// Regressions first.
    pub changes: Vec<Change>,
    pub models: Vec<ModelChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub change: Direction,
    pub target: String,
    pub mode: Mode,
    pub stream: bool,
    pub probe: String,
    pub entry: Option<String>,
    pub aspect: Aspect,
    pub old: Option<Side>,
    pub new: Option<Side>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    /// Something that worked now fails, loudly or silently. These are the regressions.
    Tightened,
    Loosened,
    /// The record differs, but does not show that the endpoint does.
    Changed,
    Appeared,
    Disappeared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Aspect {
    Accepted,
    Honoured,
    Verdict,
    Passes,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Side {
    pub model: String,
    pub date: Date,
    pub simulated: bool,
    #[serde(flatten)]
    pub state: State,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum State {
    Edge(Edge),
    Capability(Capability),
    Constraint(Audited),
    Rate(Rate),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edge {
    pub metric: String,
    pub up_to: u64,
    pub stopped_by: Stop,
    /// Only of an honoured boundary.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proven: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ModelChange {
    pub target: String,
    pub old: String,
    pub new: String,
    /// On either side.
    pub simulated: bool,
}

impl Change {
    pub fn is_regression(&self) -> bool {
        self.change == Direction::Tightened
    }

    /// On either side.
    pub fn is_simulated(&self) -> bool {
        self.old.iter().chain(&self.new).any(|side| side.simulated)
    }

    pub fn is_about(&self, case: &CaseId) -> bool {
        (&self.target, self.mode, self.stream) == (&case.target, case.mode, case.stream)
            && self.entry == case.entry
            && self.probe == case.probe_path()
    }
}

impl Drift {
    pub fn between(old: &Boundaries, new: &Boundaries) -> Self {
        let mut pairs: BTreeMap<Place, (Option<Side>, Option<Side>)> = BTreeMap::new();
        for (place, side) in sides(old) {
            pairs.entry(place).or_default().0 = Some(side);
        }
        for (place, side) in sides(new) {
            pairs.entry(place).or_default().1 = Some(side);
        }

        let (mut changes, mut models) = (Vec::new(), BTreeSet::new());
        for (((target, mode, stream, probe, entry), aspect), (old, new)) in pairs {
            let direction = match (&old, &new) {
                (Some(old), Some(new)) => {
                    if old.model != new.model {
                        models.insert(ModelChange {
                            target: target.to_owned(),
                            old: old.model.clone(),
                            new: new.model.clone(),
                            simulated: old.simulated || new.simulated,
                        });
                    }
                    direction(&old.state, &new.state)
                }
                (None, _) => Some(Direction::Appeared),
                (_, None) => Some(Direction::Disappeared),
            };
            changes.extend(direction.map(|change| Change {
                change,
                target: target.to_owned(),
                mode,
                stream,
                probe: probe.to_owned(),
                entry: entry.map(str::to_owned),
                aspect,
                old,
                new,
            }));
        }
        changes.sort_by_key(|change| change.change);
        Self {
            changes,
            models: Vec::from_iter(models),
        }
    }

    pub fn regressions(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.is_regression())
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.models.is_empty()
    }
}

impl Boundaries {
    pub fn targets(&self) -> BTreeSet<&str> {
        sides(self).map(|(((target, ..), _), _)| target).collect()
    }
}

type Place<'a> = (super::file::Key<'a>, Aspect);

/// Every value in a file that can change by itself.
fn sides(file: &Boundaries) -> impl Iterator<Item = (Place<'_>, Side)> {
    let edges = file.boundaries.iter().flat_map(|entry| {
        let Axis {
            metric,
            accepted,
            honoured,
        } = &entry.found;
        [
            (Aspect::Accepted, accepted.up_to, accepted.stopped_by, None),
            (
                Aspect::Honoured,
                honoured.up_to,
                honoured.stopped_by,
                Some(honoured.proven),
            ),
        ]
        .map(|(aspect, up_to, stopped_by, proven)| {
            let metric = metric.clone();
            side(
                entry,
                aspect,
                State::Edge(Edge {
                    metric,
                    up_to,
                    stopped_by,
                    proven,
                }),
            )
        })
    });
    let verdicts = (file.capabilities.iter()).map(|entry| {
        side(
            entry,
            Aspect::Verdict,
            State::Capability(entry.found.clone()),
        )
    });
    let rates =
        (file.corpus.iter()).map(|entry| side(entry, Aspect::Passes, State::Rate(entry.found)));
    let audited = (file.constraints.iter()).map(|entry| {
        side(
            entry,
            Aspect::Verdict,
            State::Constraint(entry.found.clone()),
        )
    });
    edges.chain(verdicts).chain(audited).chain(rates)
}

fn side<T>(entry: &Entry<T>, aspect: Aspect, state: State) -> (Place<'_>, Side) {
    let side = Side {
        model: entry.model.clone(),
        date: entry.date,
        simulated: entry.simulated || entry.model == SIMULATED_MODEL,
        state,
    };
    ((entry.key(), aspect), side)
}

fn direction(old: &State, new: &State) -> Option<Direction> {
    Some(match (old, new) {
        _ if old == new => return None,
        (State::Edge(old), State::Edge(new)) if old.metric == new.metric => of_edge(old, new),
        (State::Capability(old), State::Capability(new)) if old.feature == new.feature => {
            of_verdict(old.verdict, new.verdict)
        }
        (State::Constraint(old), State::Constraint(new)) => of_verdict(old.verdict, new.verdict),
        (State::Rate(old), State::Rate(new)) if new.passes < old.passes => Direction::Tightened,
        (State::Rate(_), State::Rate(_)) => Direction::Loosened,
        // The probe now asks another question, so its two answers cannot be compared.
        _ => Direction::Changed,
    })
}

/// Every kind of boundary says that `up_to` passed. Only some say that the next step failed.
fn of_edge(old: &Edge, new: &Edge) -> Direction {
    let is_steady = |edge: &Edge| edge.stopped_by != Stop::Unstable;
    match new.up_to.cmp(&old.up_to) {
        Ordering::Less if new.stopped_by.is_exact() => Direction::Tightened,
        Ordering::Less if is_steady(old) && !is_steady(new) => Direction::Tightened,
        Ordering::Greater if old.stopped_by.is_exact() => Direction::Loosened,
        _ => Direction::Changed,
    }
}

/// `unproven` promised nothing and disproves nothing, so only a refusal moves from or to it.
fn of_verdict(old: Verdict, new: Verdict) -> Direction {
    use Verdict::{Crashed, Enforced, Rejected, Unenforced};
    match (old, new) {
        (Rejected | Crashed, Rejected | Crashed) => Direction::Changed,
        (_, Rejected | Crashed) | (Enforced, Unenforced) => Direction::Tightened,
        (Rejected | Crashed, _) | (Unenforced, Enforced) => Direction::Loosened,
        _ => Direction::Changed,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Direction::*;
    use super::*;

    fn file(section: &str, found: Value) -> Boundaries {
        let mut entry = json!({"target": "t", "model": "m", "mode": "json_schema", "date": "2026-01-01", "probe": "a/b"});
        let found = found.as_object().unwrap().clone();
        entry.as_object_mut().unwrap().extend(found);
        serde_json::from_value(json!({"format": 1, section: [entry]})).unwrap()
    }

    fn axis(metric: &str, (up_to, stop): (u64, &str)) -> Boundaries {
        let edge = json!({"up_to": up_to, "stopped_by": stop});
        file(
            "boundaries",
            json!({"metric": metric, "accepted": edge, "honoured": edge}),
        )
    }

    fn capability(keyword: &str, verdict: &str) -> Boundaries {
        file(
            "capabilities",
            json!({"feature": {"keyword": keyword}, "verdict": verdict}),
        )
    }

    fn directions(old: &Boundaries, new: &Boundaries) -> Vec<Direction> {
        let changes = Drift::between(old, new).changes;
        changes.iter().map(|change| change.change).collect()
    }

    #[test]
    fn a_boundary_regresses_when_a_size_that_passed_is_seen_to_fail() {
        for (old, new, direction) in [
            ((10, "rejected"), (9, "rejected"), Tightened),
            ((10, "ceiling"), (9, "crashed"), Tightened),
            ((10, "other_limit"), (0, "unenforced"), Tightened),
            ((10, "unstable"), (9, "rejected"), Tightened),
            ((10, "rejected"), (9, "unstable"), Tightened),
            ((10, "unstable"), (9, "unstable"), Changed),
            ((10, "rejected"), (10, "unstable"), Changed),
            ((10, "rejected"), (9, "timeout"), Changed),
            ((10, "ceiling"), (9, "ceiling"), Changed),
            ((10, "rejected"), (9, "other_limit"), Changed),
            ((10, "ceiling"), (10, "rejected"), Changed),
            ((10, "rejected"), (10, "crashed"), Changed),
            ((10, "budget"), (11, "rejected"), Changed),
            ((10, "rejected"), (11, "rejected"), Loosened),
            ((10, "unenforced"), (11, "ceiling"), Loosened),
        ] {
            let found = directions(&axis("depth", old), &axis("depth", new));
            assert_eq!(found, [direction; 2], "{old:?} to {new:?}");
        }
    }

    #[test]
    fn the_two_edges_of_a_sweep_move_apart() {
        let old = axis("depth", (10, "rejected"));
        let mut new = old.clone();
        new.boundaries[0].found.honoured.proven = true;
        assert_eq!(directions(&old, &new), [Changed]);

        let found = &mut new.boundaries[0].found;
        (found.accepted.up_to, found.honoured.up_to) = (20, 5);
        found.honoured.stopped_by = Stop::Unenforced;
        let changes = Drift::between(&old, &new).changes;
        assert_eq!(
            Vec::from_iter(changes.iter().map(|change| (change.aspect, change.change))),
            [(Aspect::Honoured, Tightened), (Aspect::Accepted, Loosened)]
        );
    }

    #[test]
    fn every_pair_of_verdicts() {
        let verdicts = [
            "enforced",
            "unproven",
            "accepted",
            "unenforced",
            "rejected",
            "crashed",
        ];
        // A row for each old verdict: tightened, loosened, changed or the same.
        let table = ["=~~---", "~=~~--", "~~=~--", "+~~=--", "++++=~", "++++~="];
        for (old, row) in verdicts.iter().zip(table) {
            let sign = |new: &&str| match directions(&capability("k", old), &capability("k", new))[..]
            {
                [] => '=',
                [Tightened] => '-',
                [Loosened] => '+',
                [Changed] => '~',
                _ => '?',
            };
            assert_eq!(String::from_iter(verdicts.iter().map(sign)), row, "{old}");
        }
    }

    #[test]
    fn a_corpus_entry_regresses_when_it_passes_less_often() {
        let rising = ["never", "sometimes", "always"]
            .map(|passes| file("corpus", json!({"passes": passes})));
        for (worse, better) in [(0, 1), (1, 2), (0, 2)] {
            assert_eq!(directions(&rising[better], &rising[worse]), [Tightened]);
            assert_eq!(directions(&rising[worse], &rising[better]), [Loosened]);
        }
    }

    #[test]
    fn answers_to_different_questions_are_not_compared() {
        let (old, new) = (
            axis("depth", (9, "rejected")),
            axis("properties", (1, "rejected")),
        );
        assert_eq!(directions(&old, &new), [Changed; 2]);
        let (old, mut new) = (capability("a", "enforced"), capability("b", "rejected"));
        assert_eq!(directions(&old, &new), [Changed]);
        new.capabilities[0].stream = true;
        assert_eq!(directions(&old, &new), [Appeared, Disappeared]);
    }

    #[test]
    fn a_date_is_no_change_and_a_model_is_one_for_the_whole_target() {
        let old = axis("depth", (10, "rejected"));
        let mut new = old.clone();
        new.boundaries[0].date = jiff::civil::date(2027, 1, 1);
        assert!(Drift::between(&old, &new).is_empty());
        new.boundaries[0].model = "n".into();
        let drift = Drift::between(&old, &new);
        assert_eq!((drift.models.len(), drift.changes.len()), (1, 0));
    }
}
