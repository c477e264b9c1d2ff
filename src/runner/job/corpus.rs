//! Runs the samples of one corpus entry.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::{Job, template_failure};
use crate::experiment::{Answer, Ask, CorpusFinding, Finding, NotMeasured, Sample, judge};
use crate::provider::{self, ErrorClass, Request};
use crate::schema::{Schema, walk};
use crate::spec::{Observed, Outcome, Scope, Stub};

pub async fn live(job: &Job<'_>, expect: Outcome) -> Result<Finding, NotMeasured> {
    let (case, target) = (job.case, job.client.target);
    let shared = case
        .schema(&target.scope(None, job.nonce(0)))
        .map_err(template_failure)?;
    let sample = async |index| {
        let scope = target.scope(None, job.nonce(index));
        let schema = if case.schema_varies() {
            case.schema(&scope)?
        } else {
            shared.clone()
        };
        let rendered = case.render(&scope, schema.as_deref())?;
        let request = Request {
            mode: case.mode,
            schema: schema.clone(),
            messages: rendered.messages,
            max_tokens: rendered.max_tokens,
        };
        let answer = job.ask(index, Ask::Sample(0), request).await;
        Ok((
            index,
            assess(job, &scope, &answer, schema.as_deref()),
            answer,
        ))
    };

    let mut finding = new_finding(job, expect, false, shared.as_ref());
    let mut samples = stream::iter(0..case.samples)
        .map(sample)
        .buffer_unordered(target.concurrency());
    while let Some((index, sample, answer)) = samples.try_next().await.map_err(template_failure)? {
        let text = match &answer {
            Answer::Replied { reply, .. } => Some(reply.text.as_str()),
            _ => None,
        };
        finding.record(index, sample, text);
    }
    Ok(Finding::Corpus(finding))
}

/// A stub answers the same every time, so one sample says it all, and a canary would pass.
pub fn stubbed(job: &Job, expect: Outcome, stub: &Stub) -> Result<Finding, NotMeasured> {
    use ErrorClass::*;
    let scope = job.client.target.scope(None, job.nonce(0));
    let schema = job.case.schema(&scope).map_err(template_failure)?;
    let answer = match provider::read_stub(stub).or_else(provider::Failure::into_refusal) {
        Ok(reply) => Answer::Replied {
            reply,
            max_tokens: u32::MAX,
            latency_ms: 0,
        },
        Err(failure) => match failure.class {
            SchemaRejected | JsonWordMissing | BadRequest => Answer::Rejected(failure),
            ServerError | Dropped => Answer::Crashed(failure),
            _ => Answer::Unmeasured(NotMeasured::from(&failure)),
        },
    };
    let mut finding = new_finding(job, expect, true, schema.as_ref());
    finding.record(0, assess(job, &scope, &answer, schema.as_deref()), None);
    Ok(Finding::Corpus(finding))
}

fn new_finding(
    job: &Job,
    expect: Outcome,
    stubbed: bool,
    schema: Option<&Arc<Schema>>,
) -> Box<CorpusFinding> {
    let is_array = schema
        .and_then(|schema| schema.value().as_object())
        .is_some_and(walk::is_array);
    Box::new(CorpusFinding::new(
        expect,
        job.case.pass_rate,
        stubbed,
        is_array,
    ))
}

fn assess(job: &Job, scope: &Scope, answer: &Answer, schema: Option<&Schema>) -> Sample {
    let (mut sample, value) = judge(answer, schema);
    if let (
        Some(value),
        Answer::Replied {
            reply, latency_ms, ..
        },
    ) = (&value, answer)
    {
        let observed = Observed {
            value,
            text: &reply.text,
            usage: reply.usage.unwrap_or_default(),
            latency_ms: *latency_ms,
        };
        if let Some(failed) = job.case.failed_assertion(scope, &observed) {
            sample.outcome = Outcome::Assertion;
            sample.detail = format!(
                "`{}` ({}:{}): {}",
                failed.expression, failed.file, failed.line, failed.detail
            );
        }
    }
    sample
}
