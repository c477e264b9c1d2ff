//! Builds one request of a search, and reads its answer. Both may run on another thread.

use std::sync::Arc;

use super::template_failure;
use crate::experiment::{
    Answer, Ask, Cause, NotMeasured, Observation, Sample, Stop, TokenCap, judge, largest_within,
    loose_value, takes_bait,
};
use crate::input::Diagnostic;
use crate::provider::Request;
use crate::runner::Target;
use crate::schema::bait::Bait;
use crate::schema::{Metric, Schema, Validity, Violation, control};
use crate::spec::{Case, Kind, Message, Mode, Outcome, Scope, Sweep, prompt};

pub struct Prepared {
    pub request: Request,
    /// The real schema, also when the request carries a control.
    pub schema: Arc<Schema>,
    /// How the bait breaks it.
    baited: Vec<Violation>,
    case: Arc<Case>,
}

impl Prepared {
    pub fn read(&self, ask: Ask, answer: &Answer) -> (Observation, Sample) {
        let schema = matches!(ask, Ask::Sample(_)).then_some(&*self.schema);
        let (sample, _) = judge(answer, schema);
        let seen = Observation::of(ask, answer, &sample);
        if let (Some(bait), Answer::Replied { reply, .. }) = (audit_bait(&self.case), answer) {
            return (
                self.of_constraint(bait, ask, seen, &reply.text, &sample),
                sample,
            );
        }
        let seen = match (seen, ask, answer) {
            (
                Observation::Held | Observation::Broke,
                Ask::Control { .. },
                Answer::Replied { reply, .. },
            ) => {
                if takes_bait(&reply.text, &self.schema, &self.baited) {
                    Observation::Broke
                } else {
                    Observation::Held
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
        seen: Observation,
        text: &str,
        sample: &Sample,
    ) -> Observation {
        let is_taken =
            || loose_value(text).is_some_and(|reply| bait.is_taken_by(&reply, &self.schema));
        let is_plainly_other =
            sample.outcome == Outcome::Invalid && sample.cause.is_none() && !bait.is_in_union();
        match (ask, seen) {
            (Ask::Control { .. }, Observation::Held | Observation::Broke)
            | (Ask::Sample(_), Observation::Broke)
                if is_taken() =>
            {
                Observation::Broke
            }
            (Ask::Sample(_), Observation::Broke) if !is_plainly_other => {
                Observation::Unclear(Stop::Error)
            }
            (_, Observation::Broke) => Observation::Held,
            _ => seen,
        }
    }
}

pub fn audit_bait(case: &Case) -> Option<&Bait> {
    match &case.kind {
        Kind::Constraint { constraint, .. } => constraint.bait.as_ref().ok(),
        _ => None,
    }
}

/// A case and its target's names, in a form that another thread can take.
pub struct Renderer {
    case: Arc<Case>,
    provider: String,
    model: String,
    target: String,
}

impl Renderer {
    pub fn new(case: &Arc<Case>, target: &Target) -> Self {
        Self {
            case: Arc::clone(case),
            provider: target.endpoint.provider.clone(),
            model: target.endpoint.model.clone(),
            target: target.name.clone(),
        }
    }

    pub fn sweep(&self) -> Option<&Sweep> {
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

    pub fn n_within(&self, limit: u64, nonce: u32) -> Option<u64> {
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

    pub fn prepare(
        &self,
        ask: Ask,
        n: u64,
        nonce: u32,
        token_cap: TokenCap,
        known: Option<Arc<Schema>>,
    ) -> Result<Prepared, NotMeasured> {
        let scope = self.scope(n, nonce);
        let mistake = |what: &str| {
            let at = scope.n.map(|n| format!(" at n = {n}")).unwrap_or_default();
            template_failure(Diagnostic::plain(format!("{what}{at}")))
        };
        let schema = match known {
            Some(schema) => schema,
            None => self
                .case
                .schema(&scope)
                .map_err(template_failure)?
                .ok_or_else(|| mistake("there is no schema"))?,
        };
        let rendered = self
            .case
            .render(&scope, Some(&schema))
            .map_err(template_failure)?;
        let mut request = Request {
            mode: self.case.mode,
            schema: Some(schema.clone()),
            messages: rendered.messages,
            max_tokens: token_cap.cap(rendered.max_tokens),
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
            NotMeasured::new(Cause::Template, format!("the schema is invalid: {error}"))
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
