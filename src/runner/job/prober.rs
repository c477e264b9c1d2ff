//! Drives a search: turns what it asks for into requests, and their answers into what it is told.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;

use super::Job;
use super::prepared::{Prepared, Renderer, audit_bait};
use crate::experiment::{
    Answer, Ask, NotMeasured, Observation, Point, Sample, Search, Step, Stop, TokenCap,
};
use crate::schema::{Metrics, Schema};

pub struct Prober<'a> {
    job: &'a Job<'a>,
    renderer: Arc<Renderer>,
    token_cap: TokenCap,
    asked: u32,
    /// The schema last used. Searches stay on one point for several requests.
    current: Option<(u64, Arc<Schema>)>,
    pub sizes: BTreeMap<u64, Metrics>,
    /// For each thing asked, the most telling answer that was not a plain pass.
    pub witnesses: BTreeMap<Ask, Sample>,
    pub points: BTreeMap<u64, Point>,
    pub halted_by: Option<Sample>,
    last_limit: Option<(u64, Option<u64>)>,
}

impl<'a> Prober<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            renderer: Arc::new(Renderer::new(job.case, job.client.target)),
            token_cap: TokenCap::default(),
            asked: 0,
            current: None,
            sizes: BTreeMap::new(),
            witnesses: BTreeMap::new(),
            points: BTreeMap::new(),
            halted_by: None,
            last_limit: None,
        }
    }

    pub async fn drive<S: Search>(&mut self, mut search: S) -> Result<S::Found, NotMeasured> {
        loop {
            let (ask, count) = match search.next() {
                Step::Ask(ask, count) => (ask, count),
                Step::Done(found) => return Ok(found),
            };
            let (mut questions, first) = (Vec::new(), self.asked);
            for _ in 0..count {
                questions.push(self.prepare(ask).await?);
            }
            let sent = (first..)
                .zip(&questions)
                .map(|(number, question)| self.job.ask(number, ask, question.request.clone()));
            let answers = join_all(sent).await;
            let token_cap = self.token_cap;
            for (question, answer) in questions.into_iter().zip(answers) {
                search.record(ask, self.observe(ask, question, answer, token_cap).await);
            }
        }
    }

    /// The largest `n` at which the swept metric is within `limit`.
    pub async fn n_within(&mut self, limit: u64) -> Option<u64> {
        if let Some((_, n)) = self.last_limit.filter(|(last, _)| *last == limit) {
            return n;
        }
        let (renderer, nonce) = (self.renderer.clone(), self.job.nonce(0));
        let n = offload(move || renderer.n_within(limit, nonce)).await;
        self.last_limit = Some((limit, n));
        n
    }

    async fn prepare(&mut self, ask: Ask) -> Result<Prepared, NotMeasured> {
        let n = match ask {
            Ask::Accept(n) | Ask::Sample(n) => n,
            Ask::Control { .. } => self.renderer.sweep().map_or(0, |sweep| sweep.from),
        };
        let reusable = self
            .current
            .take()
            .filter(|(at, _)| *at == n && !self.job.case.schema_varies());
        let (renderer, nonce, token_cap) = (
            self.renderer.clone(),
            self.job.nonce(self.asked),
            self.token_cap,
        );
        self.asked += 1;
        let question = offload(move || {
            renderer.prepare(ask, n, nonce, token_cap, reusable.map(|(_, schema)| schema))
        })
        .await?;
        self.sizes.insert(n, question.schema.metrics());
        self.current = Some((n, question.schema.clone()));
        Ok(question)
    }

    async fn observe(
        &mut self,
        ask: Ask,
        question: Prepared,
        answer: Answer,
        mut token_cap: TokenCap,
    ) -> Observation {
        let asked_cap = question.request.max_tokens;
        let (mut seen, sample, answer) = offload(move || {
            let (seen, sample) = question.read(ask, &answer);
            (seen, sample, answer)
        })
        .await;
        match (&mut seen, &answer) {
            (Observation::Unclear(Stop::Truncated), _) => {
                seen = token_cap.after_truncation(asked_cap, &answer, &sample);
                self.token_cap = token_cap;
            }
            (Observation::Rejected { hint, .. }, Answer::Rejected(failure)) => {
                if let (Ask::Accept(_), Some(limit)) = (ask, failure.limit_hint) {
                    *hint = self.n_within(limit).await;
                }
            }
            _ => {}
        }
        if let Ask::Accept(n) | Ask::Sample(n) = ask {
            self.points.entry(n).or_default().count(ask, seen, &answer);
        }
        match seen {
            Observation::Held => {}
            Observation::Halted(_) => self.halted_by = Some(sample),
            Observation::Broke if audit_bait(self.job.case).is_some() => {
                drop(self.witnesses.insert(ask, sample))
            }
            _ if self.witnesses.get(&ask).is_some_and(Sample::is_violation) => {}
            _ => drop(self.witnesses.insert(ask, sample)),
        }
        seen
    }
}

/// Keeps the thread that paces requests free while a large schema is built or checked.
async fn offload<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let finished = tokio::task::spawn_blocking(work).await;
    finished.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
