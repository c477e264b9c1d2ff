//! Runs the samples of one corpus entry. They do not depend on each other, so they go as a stream.

use std::cell::RefCell;

use futures_util::{StreamExt, TryStreamExt, stream};

use super::Job;
use crate::experiment::{
    Answer, Ask, Confirm, CorpusFinding, Finding, NotMeasured, assess, stub_answer,
};
use crate::provider::Request;
use crate::runner::event::Question;
use crate::schema::walk;
use crate::spec::{Outcome, Stub};

pub async fn run(
    job: &Job<'_>,
    expect: Outcome,
    stub: Option<&Stub>,
) -> Result<Finding, NotMeasured> {
    let (case, driver, client) = (job.case, &job.driver, &job.driver.lane.client);
    let shared = case.schema(&job.scope(0))?;
    let root = shared
        .as_ref()
        .and_then(|schema| schema.value().as_object());
    let is_array = root.is_some_and(walk::is_array);
    let mut finding = Box::new(CorpusFinding::new(
        expect,
        case.pass_rate,
        stub.is_some(),
        is_array,
    ));
    if let Some(stub) = stub {
        let sample = assess(case, &job.scope(0), &stub_answer(stub), shared.as_deref());
        finding.record(0, sample, None);
        return Ok(Finding::Corpus(finding));
    }

    let sample = async |index| {
        let scope = job.scope(index);
        let schema = match case.schema_varies() {
            true => case.schema(&scope)?,
            false => shared.clone(),
        };
        let rendered = case.render(&scope, schema.as_deref())?;
        let request = Request {
            mode: case.mode,
            schema: schema.clone(),
            messages: rendered.messages,
            max_tokens: rendered.max_tokens,
            room_to_reason: rendered.room_to_reason,
            declared: None,
        };
        let question = Question::new(driver.position(), index, Ask::Sample(0));
        let answer = driver.ask(question, request, Confirm::Sparingly).await;
        let mut sample = assess(case, &scope, &answer, schema.as_deref());
        sample.redact(|text| client.redact_reply(text));
        Ok::<_, NotMeasured>((index, sample, answer))
    };
    let (halted_by, mut recorded) = (RefCell::new(None), 0);
    let wanted = (0..case.samples).take_while(|_| halted_by.borrow().is_none());
    let mut samples = stream::iter(wanted)
        .map(sample)
        .buffer_unordered(client.target.concurrency());
    while let Some((index, sample, answer)) = samples.try_next().await? {
        finding.record(
            index,
            sample,
            answer.reply().map(|reply| reply.text.as_str()),
        );
        recorded += 1;
        if let Answer::Unmeasured(why) = answer
            && (why.cause.ends_the_case() || client.obstacle(case.mode).is_some())
        {
            halted_by.replace(Some(why));
        }
    }
    if let Some(why) = halted_by.take() {
        finding.record_unsent(case.samples - recorded, &why);
    }
    Ok(Finding::Corpus(finding))
}
