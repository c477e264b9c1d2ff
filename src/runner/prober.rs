//! Drives a search: turns what it asks for into requests, and their answers into what it is told.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::future::join_all;

use super::job::{Job, template_trouble};
use crate::probe::{Answer, Ask, Cause, Point, Room, Sample, Search, Seen, Step, Stop, Trouble};
use crate::probe::{judge, largest_within, loose_value, takes_bait};
use crate::provider::Request;
use crate::schema::baits::Bait;
use crate::schema::{Metric, Metrics, Schema, Validity, Violation, control};
use crate::source::Diagnostic;
use crate::spec::prompt;
use crate::spec::{Case, Kind, Message, Mode, Outcome, Scope, Sweep};

pub struct Prober<'a> {
    job: &'a Job<'a>,
    renderer: Arc<Renderer>,
    room: Room,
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
        let target = job.courier.target;
        let renderer = Renderer {
            case: job.case.clone(),
            provider: target.endpoint.provider.clone(),
            model: target.endpoint.model.clone(),
            target: target.name.clone(),
        };
        Self {
            job,
            renderer: Arc::new(renderer),
            room: Room::default(),
            asked: 0,
            current: None,
            sizes: BTreeMap::new(),
            witnesses: BTreeMap::new(),
            points: BTreeMap::new(),
            halted_by: None,
            last_limit: None,
        }
    }

    pub async fn drive<S: Search>(&mut self, mut search: S) -> Result<S::Found, Trouble> {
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
            let room = self.room;
            for (question, answer) in questions.into_iter().zip(answers) {
                search.record(ask, self.observe(ask, question, answer, room).await);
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

    async fn prepare(&mut self, ask: Ask) -> Result<Prepared, Trouble> {
        let n = match ask {
            Ask::Accept(n) | Ask::Sample(n) => n,
            Ask::Control { .. } => self.renderer.sweep().map_or(0, |sweep| sweep.from),
        };
        let reusable = self
            .current
            .take()
            .filter(|(at, _)| *at == n && !self.job.case.schema_varies());
        let (renderer, nonce, room) =
            (self.renderer.clone(), self.job.nonce(self.asked), self.room);
        self.asked += 1;
        let question = offload(move || {
            renderer.prepare(ask, n, nonce, room, reusable.map(|(_, schema)| schema))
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
        mut room: Room,
    ) -> Seen {
        let asked_cap = question.request.max_tokens;
        let (mut seen, sample, answer) = offload(move || {
            let (seen, sample) = question.read(ask, &answer);
            (seen, sample, answer)
        })
        .await;
        match (&mut seen, &answer) {
            (Seen::Unclear(Stop::Truncated), _) => {
                seen = room.after_truncation(asked_cap, &answer, &sample);
                self.room = room;
            }
            (Seen::Rejected { hint, .. }, Answer::Rejected(failure)) => {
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
            Seen::Held => {}
            Seen::Halted(_) => self.halted_by = Some(sample),
            Seen::Broke if audit_bait(self.job.case).is_some() => {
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

struct Prepared {
    request: Request,
    /// The real schema, also when the request carries a control.
    schema: Arc<Schema>,
    /// How the bait breaks it.
    baited: Vec<Violation>,
    case: Arc<Case>,
}

impl Prepared {
    fn read(&self, ask: Ask, answer: &Answer) -> (Seen, Sample) {
        let schema = matches!(ask, Ask::Sample(_)).then_some(&*self.schema);
        let (sample, _) = judge(answer, schema);
        let seen = Seen::of(ask, answer, &sample);
        if let (Some(bait), Answer::Replied { reply, .. }) = (audit_bait(&self.case), answer) {
            return (
                self.of_constraint(bait, ask, seen, &reply.text, &sample),
                sample,
            );
        }
        let seen = match (seen, ask, answer) {
            (Seen::Held | Seen::Broke, Ask::Control { .. }, Answer::Replied { reply, .. }) => {
                if takes_bait(&reply.text, &self.schema, &self.baited) {
                    Seen::Broke
                } else {
                    Seen::Held
                }
            }
            (seen, ..) => seen,
        };
        (seen, sample)
    }

    /// A real schema has many constraints, and a reply that breaks another says nothing against
    /// this one.
    fn of_constraint(
        &self,
        bait: &Bait,
        ask: Ask,
        seen: Seen,
        text: &str,
        sample: &Sample,
    ) -> Seen {
        let is_taken =
            || loose_value(text).is_some_and(|reply| bait.is_taken_by(&reply, &self.schema));
        let is_plainly_other =
            sample.outcome == Outcome::Invalid && sample.cause.is_none() && !bait.is_in_union();
        match (ask, seen) {
            (Ask::Control { .. }, Seen::Held | Seen::Broke) | (Ask::Sample(_), Seen::Broke)
                if is_taken() =>
            {
                Seen::Broke
            }
            (Ask::Sample(_), Seen::Broke) if !is_plainly_other => Seen::Unclear(Stop::Error),
            (_, Seen::Broke) => Seen::Held,
            _ => seen,
        }
    }
}

fn audit_bait(case: &Case) -> Option<&Bait> {
    match &case.kind {
        Kind::Constraint { constraint, .. } => constraint.bait.as_ref().ok(),
        _ => None,
    }
}

/// A case and its target's names, in a form that another thread can take.
struct Renderer {
    case: Arc<Case>,
    provider: String,
    model: String,
    target: String,
}

impl Renderer {
    fn sweep(&self) -> Option<&Sweep> {
        match &self.case.kind {
            Kind::Sweep(sweep) => Some(sweep),
            _ => None,
        }
    }

    fn scope(&self, n: u64, nonce: u32) -> Scope<'_> {
        Scope {
            provider: &self.provider,
            model: &self.model,
            target: &self.target,
            n: self.sweep().map(|_| n),
            nonce,
        }
    }

    fn n_within(&self, limit: u64, nonce: u32) -> Option<u64> {
        let sweep = self.sweep()?;
        let metric = sweep.measures.parse::<Metric>().ok();
        largest_within(sweep.from, sweep.to, limit, |n| match metric {
            Some(metric) => Some(
                self.case
                    .schema(&self.scope(n, nonce))
                    .ok()??
                    .metrics()
                    .get(metric),
            ),
            None => Some(n),
        })
    }

    fn prepare(
        &self,
        ask: Ask,
        n: u64,
        nonce: u32,
        room: Room,
        known: Option<Arc<Schema>>,
    ) -> Result<Prepared, Trouble> {
        let scope = self.scope(n, nonce);
        let mistake = |what: &str| {
            let at = scope.n.map(|n| format!(" at n = {n}")).unwrap_or_default();
            template_trouble(Diagnostic::plain(format!("{what}{at}")))
        };
        let schema = match known {
            Some(schema) => schema,
            None => self
                .case
                .schema(&scope)
                .map_err(template_trouble)?
                .ok_or_else(|| mistake("there is no schema"))?,
        };
        let rendered = self
            .case
            .render(&scope, Some(&schema))
            .map_err(template_trouble)?;
        let mut request = Request {
            mode: self.case.mode,
            schema: Some(schema.clone()),
            messages: rendered.messages,
            max_tokens: room.cap(rendered.max_tokens),
        };
        if let Ask::Accept(_) = ask {
            request.max_tokens = 1;
            if !rendered.own_prompt {
                request.messages = vec![Message::user(prompt::GREETING)];
            }
            return Ok(Prepared {
                request,
                schema,
                baited: Vec::new(),
                case: self.case.clone(),
            });
        }

        schema.compile().map_err(|error| {
            Trouble::new(Cause::Template, format!("the schema is invalid: {error}"))
        })?;
        let baited = match rendered.bait.as_ref().map(|bait| schema.validate(bait)) {
            Some(Validity::Invalid(violations)) => violations,
            Some(_) => return Err(mistake("the bait does not break the schema")),
            None => Vec::new(),
        };
        if let Ask::Control { bare } = ask {
            let derived = || match audit_bait(&self.case) {
                Some(bait) => bait.control(&schema).map(Arc::new),
                None => control(&schema, rendered.bait.as_ref()?).map(Arc::new),
            };
            request.schema = if bare {
                None
            } else {
                rendered.control.or_else(derived)
            };
            if request.schema.is_none() {
                request.mode = Mode::Text;
            }
        }
        Ok(Prepared {
            request,
            schema,
            baited,
            case: self.case.clone(),
        })
    }
}
