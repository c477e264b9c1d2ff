//! Keeps the ends of a few requests and replies of one target, in memory that does not grow with the run.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::experiment::{Answer, Ask, CaseResult, Finding, Point, Sample, SweepFinding};
use crate::report::evidence::purpose_of;
use crate::report::severity::Severity;
use crate::runner::{Exchange, Question};

/// Bytes kept from the start and from the end. The end matters: bait breaks a schema at its far end.
const REQUEST_ENDS: (usize, usize) = (140, 160);
const REPLY_ENDS: (usize, usize) = (160, 60);
/// Which exchange was the telling one is known only when the case ends, so a few wait until then.
const MOST_PER_ASK: usize = 5;
const MOST_WAITING: usize = 2000;
const MOST_CASES: usize = 400;

#[derive(Default)]
pub struct Excerpts {
    /// By the position of a case that has not ended.
    waiting: HashMap<usize, Vec<Excerpt>>,
    waiting_count: usize,
    kept: BTreeMap<Rank, Vec<Excerpt>>,
}

/// Sweeps have no concern here, which puts them first. Theirs can change when the run is closed.
type Rank = (Option<Severity>, usize);

pub struct Excerpt {
    question: Question,
    status: Option<u16>,
    latency_ms: u64,
    request: String,
    reply: String,
}

#[derive(Serialize)]
pub struct Shown<'a> {
    title: String,
    request: &'a str,
    reply: &'a str,
}

impl Excerpts {
    pub fn exchanged(&mut self, exchange: &Exchange) {
        let question = exchange.question;
        let is_aside =
            exchange.canary || !matches!(question.purpose(), Ask::Accept(_) | Ask::Sample(_));
        if is_aside || self.waiting_count >= MOST_WAITING {
            return;
        }
        let excerpt = Excerpt {
            question,
            status: exchange.status,
            latency_ms: exchange.latency_ms,
            request: ends(&exchange.request, REQUEST_ENDS),
            reply: ends(exchange.response.as_deref().unwrap_or_default(), REPLY_ENDS),
        };
        let waiting = self.waiting.entry(question.case).or_default();
        let retried = waiting.iter().position(|old| old.question == question);
        let mut alike = (0..waiting.len()).filter(|&at| waiting[at].question.ask == question.ask);
        match retried.or(alike.nth(MOST_PER_ASK - 1)) {
            Some(at) => waiting[at] = excerpt,
            None => {
                waiting.push(excerpt);
                self.waiting_count += 1;
            }
        }
    }

    /// The model's own text says more than the envelope that it came in.
    pub fn answered(&mut self, question: Question, answer: &Answer) {
        if let Answer::Replied { reply, .. } = answer
            && let Some(waiting) = self.waiting.get_mut(&question.case)
            && let Some(excerpt) = waiting.iter_mut().find(|old| old.question == question)
        {
            excerpt.reply = ends(&reply.text, REPLY_ENDS);
        }
    }

    pub fn finished(&mut self, result: &CaseResult) {
        let Some(mut waiting) = self.waiting.remove(&result.position) else {
            return;
        };
        self.waiting_count -= waiting.len();
        let points = match &result.finding {
            Finding::Sweep(sweep) => edges(sweep).into_iter().map(Some).collect(),
            _ => vec![None],
        };
        let witnesses = witnesses(result);
        let chosen = points.into_iter().filter_map(|n| {
            let at_point =
                (0..waiting.len()).filter(|&at| n.is_none() || waiting[at].question.n() == n);
            let best = at_point.max_by_key(|&at| waiting[at].tellingness(&witnesses))?;
            Some(waiting.remove(best))
        });
        self.kept.insert(rank(result), chosen.collect());
        if self.kept.len() > MOST_CASES {
            self.kept.pop_last();
        }
    }

    pub fn of(&self, result: &CaseResult) -> &[Excerpt] {
        self.kept.get(&rank(result)).map_or(&[], Vec::as_slice)
    }
}

impl Excerpt {
    pub fn bytes(&self) -> usize {
        self.request.len() + self.reply.len()
    }

    pub fn shown(&self) -> Shown<'_> {
        let status = (self.status).map_or("no reply".into(), |status| format!("HTTP {status}"));
        let purpose = purpose_of(self.question.ask);
        Shown {
            title: format!(
                "{purpose}: {status} after {}",
                super::text::duration(self.latency_ms)
            ),
            request: &self.request,
            reply: &self.reply,
        }
    }

    fn tellingness(&self, witnesses: &[&Sample]) -> (bool, bool, bool) {
        let is_witness = witnesses
            .iter()
            .any(|witness| match witness.excerpt.as_deref() {
                None => self.status != Some(200),
                Some("") => self.reply.is_empty(),
                Some(start) => self.reply.starts_with(start.trim_end_matches('…')),
            });
        let is_sample = matches!(self.question.ask, Ask::Sample(_));
        (is_witness, is_sample, self.status.is_some())
    }
}

fn rank(result: &CaseResult) -> Rank {
    let is_sweep = matches!(result.finding, Finding::Sweep(_));
    let severity = (!is_sweep).then(|| Severity::of(result, &result.status()));
    (severity, result.position)
}

/// The samples that a finding itself holds up as its reasons.
pub fn witnesses(result: &CaseResult) -> Vec<&Sample> {
    let mut samples: Vec<_> = match &result.finding {
        Finding::Sweep(sweep) => (sweep.honoured.witness.iter())
            .chain(&sweep.accepted.witness)
            .collect(),
        Finding::Constraint(constraint) => constraint.witness.iter().collect(),
        Finding::Corpus(corpus) => (corpus.failures.values())
            .chain(&corpus.unmeasured)
            .map(|alike| &alike.example)
            .collect(),
        _ => Vec::new(),
    };
    samples.dedup();
    samples
}

/// The `n` of the last point that held, and of the first trouble past each boundary.
fn edges(sweep: &SweepFinding) -> Vec<u64> {
    let troubled =
        |point: &Point| [point.broke, point.rejected, point.crashed, point.unclear] != [0; 4];
    let past = |up_to| (sweep.points.iter()).find(|point| point.size > up_to && troubled(point));
    let held = (sweep.points.iter()).rfind(|point| point.size <= sweep.honoured.up_to);
    let points = [held, past(sweep.honoured.up_to), past(sweep.accepted.up_to)];
    let mut edges: Vec<_> = points.into_iter().flatten().map(|point| point.n).collect();
    edges.dedup();
    edges
}

fn ends(text: &str, (head, tail): (usize, usize)) -> String {
    if text.len() <= head + tail {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(head)];
    let tail = &text[text.ceil_char_boundary(text.len() - tail)..];
    [head, " […] ", tail].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::CorpusFinding;
    use crate::spec::Outcome;

    fn send(excerpts: &mut Excerpts, case: usize, number: u32, reply: &str) {
        excerpts.exchanged(&Exchange {
            target: "t".into(),
            question: Question {
                digest: None,
                case,
                number,
                ask: Ask::Sample(0),
            },
            canary: false,
            request: "r".repeat(1000).into(),
            status: Some(200),
            response: Some(reply.into()),
            failure: None,
            latency_ms: 1,
            cost: Default::default(),
        });
    }

    fn result(position: usize, outcome: Outcome, reply: &str) -> CaseResult {
        let mut corpus = CorpusFinding::new(Outcome::Valid, 1.0, false, false);
        let sample = Sample {
            outcome,
            excerpt: Some(reply.into()),
            ..Sample::default()
        };
        corpus.record(0, sample, None);
        CaseResult {
            about: None,
            id: Default::default(),
            position,
            file: Default::default(),
            line: 1,
            model: None,
            date: jiff::civil::date(2026, 1, 1),
            elapsed_ms: 0,
            finding: Finding::Corpus(Box::new(corpus)),
        }
    }

    #[test]
    fn of_many_samples_few_wait_and_the_witness_is_kept() {
        let mut excerpts = Excerpts::default();
        for number in 0..1000 {
            send(
                &mut excerpts,
                0,
                number,
                if number == 2 { "no" } else { "{}" },
            );
        }
        assert_eq!(excerpts.waiting_count, MOST_PER_ASK);
        let failed = result(0, Outcome::NotJson, "no");
        excerpts.finished(&failed);
        let replies = Vec::from_iter(excerpts.of(&failed).iter().map(|kept| &*kept.reply));
        assert_eq!((replies, excerpts.waiting_count), (vec!["no"], 0));
    }

    #[test]
    fn a_late_failure_displaces_an_early_pass() {
        let mut excerpts = Excerpts::default();
        let failed = result(MOST_CASES * 2, Outcome::NotJson, "no");
        let passes = (0..MOST_CASES * 2).map(|position| result(position, Outcome::Valid, "{}"));
        for result in passes.chain([failed.clone()]) {
            send(&mut excerpts, result.position, 0, "no");
            excerpts.finished(&result);
        }
        assert_eq!(excerpts.kept.len(), MOST_CASES);
        assert_eq!(excerpts.of(&failed).len(), 1);
    }

    #[test]
    fn cases_that_never_end_hold_a_bounded_amount() {
        let mut excerpts = Excerpts::default();
        (0..MOST_WAITING * 2).for_each(|case| send(&mut excerpts, case, 0, "{}"));
        assert_eq!(excerpts.waiting.len(), MOST_WAITING);
    }

    #[test]
    fn ends_are_cut_between_characters() {
        assert_eq!(ends("日本語です", (4, 4)), "日 […] す");
        assert_eq!(ends("日本", (4, 4)), "日本");
    }
}
