//! Sorts one target's results into the sentences of the digest.

use super::{Item, Line};
use crate::experiment::{
    CaseResult, ConstraintFinding, Finding, Passes, Status, Stop, SweepFinding, rate_not_ruled_out,
};
use crate::input::thousands;
use crate::report::record::TargetRecord;
use crate::report::severity::is_silent;
use crate::report::text::{count, route};
use crate::schema::Metric;
use crate::spec::{Effect, Outcome, Verdict};

/// In one line. Limits get more room, since nothing else gives their figures.
const MOST_NAMES: usize = 8;
const MOST_LIMITS: usize = 16;

/// One target's results, sorted into sentences.
pub struct Findings<'a>(pub &'a TargetRecord);

impl Findings<'_> {
    pub fn safe(&self) -> Vec<Option<Line>> {
        let lines = vec![
            self.sweeps("Proven to hold", |sweep| {
                sweep
                    .is_safe()
                    .then(|| format!("up to {}", thousands(sweep.honoured.up_to)))
            }),
            self.features(Verdict::Enforced, "proven to be enforced"),
            self.constraints(Verdict::Enforced, "proven to be enforced"),
        ];
        or_say(lines, "Nothing was shown to be safe.")
    }

    /// A few samples cannot show that an entry is safe, so this says what they do show.
    pub fn sampled(&self) -> Vec<Option<Line>> {
        let always = self
            .0
            .results
            .iter()
            .filter_map(|result| match &result.finding {
                Finding::Corpus(corpus)
                    if !corpus.stubbed
                        && corpus.expect == Outcome::Valid
                        && corpus.passes() == Some(Passes::Always) =>
                {
                    Some(corpus.passed)
                }
                _ => None,
            });
        let line = always.clone().min().map(|fewest| {
            Line::plain(format!(
                "{} passed every sample. With {}, an entry may still fail up to {:.0}% of the time.",
                corpus_entries(always.count()),
                count(fewest.into(), "sample"),
                (100.0 * rate_not_ruled_out(fewest)).ceil(),
            ))
        });
        vec![line]
    }

    pub fn silent(&self) -> Vec<Option<Line>> {
        let lines = vec![
            self.sweeps(
                "Requests succeed, and replies can break the schema",
                |sweep| {
                    let (held, taken) = (sweep.honoured.up_to, sweep.accepted.up_to);
                    (sweep.honoured.stopped_by == Stop::Unenforced).then(|| match held {
                        0 => "from the smallest size tried".to_owned(),
                        _ => format!(
                            "above {} (accepted up to {})",
                            thousands(held),
                            thousands(taken)
                        ),
                    })
                },
            ),
            self.qualified("Switches off the whole schema", |found| {
                found.effect == Some(Effect::WholeSchema)
            }),
            self.qualified("Makes replies that are not JSON", |found| {
                found.effect == Some(Effect::BrokenJson)
            }),
            self.features(Verdict::Unenforced, "accepted and ignored"),
            self.constraints(Verdict::Unenforced, "accepted and ignored"),
            self.qualified("Enforced only in part", |found| {
                found.effect == Some(Effect::Partial)
            }),
            self.qualified("Keeps out valid values", |found| !found.blocks.is_empty()),
            self.line(
                |cases| format!("{} broke a schema that was sent", corpus_entries(cases)),
                |result| {
                    (matches!(result.finding, Finding::Corpus(_)) && is_silent(result))
                        .then(|| result.id.name())
                },
            ),
        ];
        or_say(lines, "No probe found any.")
    }

    pub fn failed(&self) -> Vec<Option<Line>> {
        vec![
            self.cases("", |status| matches!(status, Status::Failed(_))),
            self.cases(" allowed to fail", |status| {
                matches!(status, Status::Tolerated(_))
            }),
        ]
    }

    pub fn refused(&self) -> Vec<Option<Line>> {
        let past = |stop| {
            move |sweep: &SweepFinding| {
                let mut edges = [&sweep.honoured, &sweep.accepted].into_iter();
                Some(match edges.find(|edge| edge.stopped_by == stop)?.up_to {
                    0 => "from the smallest size tried".to_owned(),
                    up_to => format!("above {}", thousands(up_to)),
                })
            }
        };
        vec![
            self.sweeps("Rejected", past(Stop::Rejected)),
            self.sweeps("Crashed the server", past(Stop::Crashed)),
            self.features(Verdict::Rejected, "rejected"),
            self.features(Verdict::Crashed, "crashed the server"),
            self.constraints(Verdict::Rejected, "in a schema that was rejected"),
            self.constraints(Verdict::Crashed, "in a schema that crashed the server"),
        ]
    }

    pub fn unknown(&self) -> Vec<Option<Line>> {
        vec![
            self.sweeps("Accepted, with no proof that it holds", |sweep| {
                let is_open = match sweep.honoured.up_to {
                    0 => !sweep.honoured.stopped_by.is_exact() && sweep.accepted.up_to > 0,
                    _ => !sweep.is_safe(),
                };
                let up_to = match sweep.honoured.stopped_by.is_exact() {
                    true => sweep.honoured.up_to,
                    false => sweep.accepted.up_to,
                };
                is_open.then(|| format!("up to {}", thousands(up_to)))
            }),
            self.features(Verdict::Unproven, "accepted, and unproven"),
            self.constraints(Verdict::Unproven, "accepted, and unproven"),
            self.cases(" could not be measured", |status| {
                matches!(status, Status::Error(_))
            }),
        ]
    }

    /// The cases with such a status, each with the way that it failed or the cause.
    fn cases(&self, fate: &str, is_meant: fn(&Status) -> bool) -> Option<Line> {
        let label = |result: &CaseResult| match Some(self.0.status(result)).filter(is_meant)? {
            Status::Failed(how) | Status::Tolerated(how) | Status::Error(how) => {
                Some(format!("{} ({how})", result.id.name()))
            }
            Status::Passed | Status::Skipped => None,
        };
        self.line(|cases| count(cases as u64, "case") + fate, label)
    }

    fn sweeps(&self, lead: &str, extent: impl Fn(&SweepFinding) -> Option<String>) -> Option<Line> {
        let label = |result: &CaseResult| {
            let Finding::Sweep(sweep) = &result.finding else {
                return None;
            };
            let extent = extent(sweep)?;
            Some(format!("{} {extent}", self.axis_name(result, sweep)))
        };
        self.line_of(MOST_LIMITS, |_| lead.to_owned(), label)
    }

    /// The metric, with the probe too where the metric alone would not say which.
    fn axis_name(&self, result: &CaseResult, sweep: &SweepFinding) -> String {
        let twins = self.0.results.iter().filter(
            |other| matches!(&other.finding, Finding::Sweep(other) if other.metric == sweep.metric),
        );
        let words = sweep.metric.replace('_', " ");
        let name = match (sweep.metric.parse::<Metric>(), twins.count()) {
            (Ok(_), 1) => words,
            _ => format!("{}: {words}", result.id.name()),
        };
        name + &route(result.id.mode, result.id.stream)
    }

    fn features(&self, verdict: Verdict, fate: &str) -> Option<Line> {
        let lead = |cases| format!("{} {fate}", count(cases as u64, "feature"));
        self.judged(lead, |found| {
            found.feature().is_some() && is_only(found, verdict)
        })
    }

    fn constraints(&self, verdict: Verdict, fate: &str) -> Option<Line> {
        let lead = |cases| format!("{} {fate}", count(cases as u64, "audited constraint"));
        self.judged(lead, |found| {
            found.feature().is_none() && is_only(found, verdict)
        })
    }

    fn qualified(&self, lead: &str, is_meant: fn(&ConstraintFinding) -> bool) -> Option<Line> {
        self.judged(|_| lead.to_owned(), is_meant)
    }

    fn judged(
        &self,
        lead: impl Fn(usize) -> String,
        is_meant: impl Fn(&ConstraintFinding) -> bool,
    ) -> Option<Line> {
        self.line(lead, |CaseResult { id, finding, .. }| {
            matches!(finding, Finding::Constraint(found) if is_meant(found))
                .then(|| id.name() + &route(id.mode, id.stream))
        })
    }

    fn line(
        &self,
        lead: impl Fn(usize) -> String,
        label: impl Fn(&CaseResult) -> Option<String>,
    ) -> Option<Line> {
        self.line_of(MOST_NAMES, lead, label)
    }

    /// The results that `label` names, under a lead that knows how many they are.
    fn line_of(
        &self,
        most: usize,
        lead: impl Fn(usize) -> String,
        label: impl Fn(&CaseResult) -> Option<String>,
    ) -> Option<Line> {
        let mut named = self.0.results.iter().filter_map(|result| {
            Some(Item {
                label: label(result)?,
                position: result.position,
            })
        });
        let items: Vec<_> = named.by_ref().take(most).collect();
        let more = named.count();
        (!items.is_empty()).then(|| Line {
            lead: lead(items.len() + more),
            items,
            more,
        })
    }
}

impl Line {
    fn plain(lead: String) -> Self {
        Self {
            lead,
            items: Vec::new(),
            more: 0,
        }
    }
}

/// An effect has a line of its own, and what keeps out valid values is not listed as safe.
fn is_only(found: &ConstraintFinding, verdict: Verdict) -> bool {
    found.verdict == verdict
        && found.effect.is_none()
        && (verdict != Verdict::Enforced || found.blocks.is_empty())
}

fn or_say(mut lines: Vec<Option<Line>>, nothing: &str) -> Vec<Option<Line>> {
    if lines.iter().all(Option::is_none) {
        lines.push(Some(Line::plain(nothing.to_owned())));
    }
    lines
}

fn corpus_entries(number: usize) -> String {
    let noun = if number == 1 { "entry" } else { "entries" };
    format!("{} corpus {noun}", thousands(number as u64))
}
