//! Runs the samples of one corpus entry. They do not depend on each other, so they go as a stream.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use schemaprobe_core::schema::{Schema, walk};
use schemaprobe_core::source::excerpt;
use schemaprobe_sim::Stub;

use super::Job;
use crate::experiment::{
    Answer, Ask, Confirm, CorpusFinding, Finding, NotMeasured, assess, shows_shape, stub_answer,
};
use crate::provider::Request;
use crate::runner::event::Question;
use crate::runner::preview;
use crate::spec::Outcome;

const LONGEST_INPUT: usize = 1000;

pub async fn run(
    job: &Job<'_>,
    expect: Outcome,
    stub: Option<&Stub>,
) -> Result<Finding, NotMeasured> {
    let (case, scope) = (job.case, job.scope(0));
    let schema = case.schema(&scope)?;
    let root = schema.as_ref().and_then(|own| own.value().as_object());
    let is_array = root.is_some_and(walk::is_array);
    let mut finding = CorpusFinding::new(expect, case.pass_rate, stub.is_some(), is_array);
    finding.entry_pass_rate = Some(case.entry_pass_rate).filter(|share| *share < 1.0);
    if let Some(stub) = stub {
        let answer = stub_answer(stub, case.declared().cloned());
        finding.record(0, assess(case, &scope, &answer, schema.as_deref()), None);
        return Ok(Finding::Corpus(Box::new(finding)));
    }

    if let Some((unsent, why)) = draw(job, &schema, &mut finding, 0..case.samples).await? {
        finding.record_unsent(unsent, &why);
    }
    let client = &job.driver.shared.client;
    finding.changes = preview::changes(case, client.target, &scope, &client.learned())?;
    if finding.failed() > 0 {
        let messages = case.render(&scope, schema.as_deref())?.messages;
        finding.prompt_shows_shape = root.is_some_and(|root| shows_shape(&messages, root));
        let mut input = case.input_among(&messages);
        client.redact_reply(&mut input);
        finding.input = Some(excerpt(&input, LONGEST_INPUT).into());
    }
    Ok(Finding::Corpus(Box::new(finding)))
}

/// Draws more samples of an entry that failed, until they show whether that was chance. What the
/// spec asked for is measured already, so a sample that cannot be had only ends this.
pub async fn confirm(job: &Job<'_>, finding: &mut CorpusFinding) {
    let Ok(schema) = job.case.schema(&job.scope(0)) else {
        return;
    };
    finding.start_confirming();
    while let lacking @ 1.. = finding.lacking() {
        let first = finding.measured();
        let drawn = draw(job, &schema, finding, first..first + lacking).await;
        if finding.unmeasured.take().is_some() || drawn.is_err() {
            return;
        }
    }
}

/// Gives how many samples were never sent, and why, if something ended the case.
async fn draw(
    job: &Job<'_>,
    shared: &Option<Arc<Schema>>,
    finding: &mut CorpusFinding,
    indexes: Range<u32>,
) -> Result<Option<(u32, NotMeasured)>, NotMeasured> {
    let (case, driver, client) = (job.case, &job.driver, &job.driver.shared.client);
    let sample = async |index| {
        let scope = job.scope(index);
        let schema = match case.schema_varies() {
            true => case.schema(&scope)?,
            false => shared.clone(),
        };
        let rendered = case.render(&scope, schema.as_deref())?;
        let request = Request::new(case.mode, schema.clone(), rendered);
        let question = Question::new(driver.position, index, Ask::Sample(0));
        let answer = Box::pin(driver.ask(question, request, Confirm::Sparingly)).await;
        let mut sample = assess(case, &scope, &answer, schema.as_deref());
        sample.redact(|text| client.redact_reply(text));
        Ok::<_, NotMeasured>((index, sample, answer))
    };
    let (halted_by, mut unsent) = (RefCell::new(None), indexes.end - indexes.start);
    let wanted = indexes.take_while(|_| halted_by.borrow().is_none());
    let mut samples = stream::iter(wanted)
        .map(sample)
        .buffer_unordered(client.target.concurrency());
    while let Some((index, sample, answer)) = samples.try_next().await? {
        finding.record(
            index,
            sample,
            answer.reply().map(|reply| reply.text.as_str()),
        );
        unsent -= 1;
        if let Answer::Unmeasured(why) = answer
            && (why.cause.ends_the_case() || client.obstacle(case.mode).is_some())
        {
            halted_by.replace(Some(why));
        }
    }
    Ok(halted_by.take().map(|why| (unsent, why)))
}
