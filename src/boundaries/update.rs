//! Folds a run's results into the file, replacing only what the run measured.

use std::collections::{HashMap, HashSet};

use super::file::{Accepted, Audited, Axis, Boundaries, Capability, Entry, Honoured, Key, Rate};
use crate::probe::{CaseId, CaseResult, Finding, KnownLimit};

/// A result, with what the file says about its target.
pub struct Measured<'a> {
    pub result: &'a CaseResult,
    /// `None` if no reply of the run named one.
    pub model: Option<&'a str>,
    pub requested_model: &'a str,
    pub simulated: bool,
}

type Section<'a, T> = HashMap<Key<'a>, &'a Entry<T>>;

fn by_key<T>(entries: &[Entry<T>]) -> Section<'_, T> {
    entries.iter().map(|entry| (entry.key(), entry)).collect()
}

impl Measured<'_> {
    /// The entry that is to take the place of its like in `section`.
    fn entry<T>(&self, found: T, section: &Section<T>) -> Entry<T> {
        let id = &self.result.id;
        let mut entry = Entry {
            target: id.target.clone(),
            model: self.model.unwrap_or(self.requested_model).to_owned(),
            requested_model: Some(self.requested_model.to_owned()),
            simulated: self.simulated,
            mode: id.mode,
            stream: id.stream,
            date: self.result.date,
            probe: id.probe_path(),
            entry: id.entry.clone(),
            found,
            extra: Default::default(),
        };
        if let Some(old) = section.get(&entry.key()).copied() {
            entry.extra.clone_from(&old.extra);
            if self.model.is_none() && old.requested_model == entry.requested_model {
                entry.model.clone_from(&old.model);
                entry.simulated |= old.simulated;
            }
        }
        entry
    }
}

impl Boundaries {
    pub fn update<'a>(&mut self, run: impl IntoIterator<Item = Measured<'a>>) {
        let finished = |entry: &&Entry<Axis>| {
            !entry.found.honoured.stopped_by.is_cut_short()
                && !entry.found.accepted.stopped_by.is_cut_short()
        };
        let finished: HashSet<_> = self
            .boundaries
            .iter()
            .filter(finished)
            .map(Entry::key)
            .collect();
        let old_axes = by_key(&self.boundaries);
        let (old_capabilities, old_rates) = (by_key(&self.capabilities), by_key(&self.corpus));
        let (mut axes, mut capabilities, mut rates) = (Vec::new(), Vec::new(), Vec::new());
        let (old_constraints, mut constraints) = (by_key(&self.constraints), Vec::new());
        for measured in run {
            match &measured.result.finding {
                Finding::Sweep(sweep) => {
                    let (accepted, honoured) = (&sweep.accepted, &sweep.honoured);
                    let axis = Axis {
                        metric: sweep.metric.clone(),
                        accepted: Accepted {
                            up_to: accepted.up_to,
                            stopped_by: accepted.stopped_by,
                        },
                        honoured: Honoured {
                            up_to: honoured.up_to,
                            stopped_by: honoured.stopped_by,
                            proven: sweep.is_proven(),
                        },
                    };
                    let entry = measured.entry(axis, &old_axes);
                    let worth_keeping =
                        accepted.last_passed.is_some() && !finished.contains(&entry.key());
                    if !sweep.is_cut_short() || worth_keeping {
                        axes.push(entry);
                    }
                }
                Finding::Feature(found) => {
                    let capability = Capability {
                        feature: found.feature.clone(),
                        verdict: found.verdict,
                    };
                    capabilities.push(measured.entry(capability, &old_capabilities));
                }
                Finding::Constraint(found) => {
                    let audited = Audited {
                        pointer: found.pointer.clone(),
                        keyword: found.keyword.clone(),
                        verdict: found.verdict,
                    };
                    constraints.push(measured.entry(audited, &old_constraints));
                }
                Finding::Corpus(corpus) if !corpus.stubbed => {
                    rates.extend(
                        corpus
                            .passes()
                            .map(|passes| measured.entry(Rate { passes }, &old_rates)),
                    );
                }
                Finding::Corpus(_) | Finding::Skipped(_) | Finding::Unmeasured(_) => {}
            }
        }
        replace(&mut self.boundaries, axes);
        replace(&mut self.capabilities, capabilities);
        replace(&mut self.constraints, constraints);
        replace(&mut self.corpus, rates);
    }

    /// The exact limits on the route of `case`, but for those of the probes in `remeasured`.
    pub fn known_limits(&self, case: &CaseId, remeasured: &[String]) -> Vec<KnownLimit> {
        let others = self
            .boundaries
            .iter()
            .filter(|entry| entry.shares_route(case) && !remeasured.contains(&entry.probe));
        let edges = others.flat_map(|Entry { found, .. }| {
            [
                (found.accepted.up_to, found.accepted.stopped_by),
                (found.honoured.up_to, found.honoured.stopped_by),
            ]
            .map(|(passes, stop)| {
                let metric = found.metric.parse().ok().filter(|_| stop.is_exact())?;
                Some(KnownLimit {
                    metric,
                    passes,
                    fails: passes.saturating_add(1),
                    stop,
                })
            })
        });
        edges.flatten().collect()
    }
}

fn replace<T>(entries: &mut Vec<Entry<T>>, mut newer: Vec<Entry<T>>) {
    // Outputs can be rebuilt from an old journal.
    let old = by_key(entries);
    newer.retain(|entry| {
        old.get(&entry.key())
            .is_none_or(|old| old.date <= entry.date)
    });
    let replaced: HashSet<_> = newer.iter().map(Entry::key).collect();
    entries.retain(|old| !replaced.contains(&old.key()));
    entries.append(&mut newer);
    entries.sort_by(|a, b| a.key().cmp(&b.key()));
}
