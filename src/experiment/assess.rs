//! The outcome of one sample of a corpus entry: its reply or its calls, and then its assertions.

use std::sync::Arc;

use schemaprobe_core::request::recorded::allowed_tools;
use schemaprobe_core::request::{Declarations, Mode, ToolUse};
use schemaprobe_core::schema::Schema;
use schemaprobe_core::source::{excerpt, json};
use schemaprobe_sim::Stub;
use serde_json::Value;

use super::judge::{Judged, judge, judge_text};
use super::outcome::{Answer, Cause, NotMeasured, Sample};
use crate::provider::{self, Call, ErrorClass, Failure, Finish, Reply};
use crate::spec::{Case, Kind, Observed, Outcome, Scope};

pub fn assess(case: &Case, scope: &Scope, answer: &Answer, schema: Option<&Schema>) -> Sample {
    let (judged, calls) = match (answer.reply(), case.declared()) {
        (Some(reply), Some(declared)) if !reply.calls.is_empty() => of_calls(declared, reply),
        (Some(reply), Some(declared)) => (of_text(case.mode, declared, reply, schema), Vec::new()),
        _ => (judge(answer, schema), Vec::new()),
    };
    let sample = judged.sample;
    let asserted = match case.kind {
        Kind::Corpus { expect, .. } if expect != Outcome::Assertion => expect,
        _ => Outcome::Valid,
    };
    if sample.outcome != asserted || sample.cause.is_some_and(Cause::is_ours) {
        return sample;
    }
    let (text, usage, latency_ms) = match answer {
        Answer::Replied {
            reply, latency_ms, ..
        } => (&reply.text, reply.usage, *latency_ms),
        Answer::Rejected(failure) | Answer::Crashed(failure) => (&failure.message, None, 0),
        Answer::Unmeasured(why) => (&why.message, None, 0),
    };
    // A reply that counts as cut off or refused may still be JSON.
    let value = judged
        .value
        .or_else(|| json::parse(&answer.reply()?.text).ok());
    let observed = Observed {
        value: &value.unwrap_or_default(),
        text,
        usage: usage.unwrap_or_default(),
        latency_ms,
        calls: case.declared().map(|_| &calls[..]),
    };
    let Some(failed) = case.failed_assertion(scope, &observed) else {
        return sample;
    };
    let mut detail = format!(
        "`{}` ({}:{}): {}",
        failed.expression, failed.file, failed.line, failed.detail
    );
    let (outcome, cause) = match failed.is_undecided {
        true => {
            detail += &format!("; correct {}:{}", case.origin.file, case.origin.line);
            (Outcome::Error, Some(Cause::Template))
        }
        false => (Outcome::Assertion, None),
    };
    Sample {
        outcome,
        cause,
        detail,
        ..sample
    }
}

/// A request that asks for no JSON is content with prose.
fn of_text(mode: Mode, declared: &Declarations, reply: &Reply, schema: Option<&Schema>) -> Judged {
    let schema = (declared.format.as_ref()).map_or(schema, |format| Some(&format.schema));
    let mut judged = judge_text(reply, schema);
    let wants_json = schema.is_some() || mode == Mode::JsonObject;
    if !wants_json && judged.sample.outcome == Outcome::NotJson && reply.finish == Finish::Stop {
        let excerpt = judged.sample.excerpt;
        judged.sample = Sample {
            excerpt,
            ..Sample::default()
        };
        judged.value = Some(Value::Null);
    }
    judged
}

/// The first call that is wrong, or else the first of all, with the arguments of each.
fn of_calls<'a>(declared: &Declarations, reply: &'a Reply) -> (Judged, Vec<(&'a str, Value)>) {
    let each = reply
        .calls
        .iter()
        .map(|call| of_call(declared, reply, call));
    let mut each = Vec::from_iter(each);
    let values = each
        .iter()
        .map(|judged| judged.value.clone().unwrap_or_default());
    let calls = Vec::from_iter((reply.calls.iter().map(|call| call.name.as_str())).zip(values));
    let wrong = each
        .iter()
        .position(|own| own.sample.outcome != Outcome::Valid);
    (each.swap_remove(wrong.unwrap_or(0)), calls)
}

fn of_call(declared: &Declarations, reply: &Reply, call: &Call) -> Judged {
    let (tool, name) = (declared.tool(&call.name), excerpt(&call.name, 80));
    // Some servers write nothing for a call that has no arguments.
    let is_bare = call.arguments.is_empty() && reply.finish == Finish::Stop;
    let alone = Reply {
        text: if is_bare { "{}" } else { &call.arguments }.to_owned(),
        calls: Vec::new(),
        model: None,
        ..*reply
    };
    let mut judged = judge_text(&alone, tool.map(|tool| &*tool.schema));
    let has_other_tools =
        (declared.recorded.as_ref()).is_some_and(|own| !own.provider_tools.is_empty());
    let allowed = (declared.recorded.as_ref()).and_then(|own| allowed_tools(&own.body));
    let misuse = match &declared.tool_use {
        _ if reply.finish != Finish::Stop => None,
        ToolUse::None => Some("although no call was allowed".to_owned()),
        ToolUse::Named(wanted) if *wanted != call.name => Some(format!("and not `{wanted}`")),
        _ if allowed.is_some_and(|names| !names.contains(&&*call.name)) => {
            Some("which is not among the allowed tools".to_owned())
        }
        _ if tool.is_none() && !has_other_tools => Some("which is not among the tools".to_owned()),
        _ => None,
    };
    let sample = &mut judged.sample;
    if let Some(misuse) = misuse {
        (sample.outcome, sample.cause) = (Outcome::Invalid, None);
        sample.detail = format!("the model called `{name}`, {misuse}");
    } else if sample.outcome != Outcome::Valid {
        let detail = [
            format!("in the call of `{name}`"),
            std::mem::take(&mut sample.detail),
        ];
        sample.detail = detail.join(" ").trim_end().to_owned();
    }
    judged
}

/// A stub answers the same every time, so one answer says it all, and a canary would pass.
pub fn stub_answer(stub: &Stub, declared: Option<Arc<Declarations>>) -> Answer {
    use ErrorClass::*;
    match provider::read_stub(stub, declared).or_else(Failure::into_refusal) {
        Ok(reply) => Answer::Replied {
            reply,
            max_tokens: u32::MAX,
            latency_ms: 0,
        },
        Err(failure) => match failure.class {
            SchemaRejected | JsonWordMissing | BadRequest | TooLarge => Answer::Rejected(failure),
            ServerError | Dropped => Answer::Crashed(failure),
            _ => Answer::Unmeasured(NotMeasured::from(&failure)),
        },
    }
}
