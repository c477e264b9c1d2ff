//! Tells a route that drops every schema from one that ignores a part of one.

use super::Job;
use crate::experiment::{Answer, Ask, Cause, judge};
use crate::runner::canary::route_check;
use crate::runner::event::Question;

/// After the first sign of a loose schema, asks once whether this route heeds schemas at all.
pub async fn check_route(job: &Job<'_>) {
    let mode = job.case.mode;
    if !job.client.claim_route_check(mode) {
        return;
    }
    let request = route_check(mode);
    let schema = request.schema.clone();
    let answer = job
        .ask(Question::ROUTE_CHECK, Ask::Sample(0), request)
        .await;
    let rambles = match &answer {
        Answer::Replied { reply, .. } => reply.text.trim_start().starts_with(char::is_alphabetic),
        _ => false,
    };
    let (sample, _) = judge(&answer, schema.as_deref());
    if sample.is_violation() || (rambles && sample.cause == Some(Cause::Length)) {
        job.client.warn(format!(
            "this route ignores schemas altogether in {mode} mode: even a one-value enum was broken ({sample}). \
             A gateway may be dropping the format; try the provider's own endpoint"
        ));
    }
}
