//! Names what became of one sample: the first of finished, parses and validates that fails.

use serde_json::Value;

use super::outcome::{Answer, Cause, Sample, quote};
use crate::input::excerpt;
use crate::input::json::{self, JsonError};
use crate::provider::{Finish, Reply};
use crate::schema::{Schema, Validity, Violation};
use crate::spec::Outcome;

const EXCERPT_CHARS: usize = 80;
/// More trailing blanks than any indentation explains.
const RUNAWAY_BLANKS: usize = 48;

/// The sample's outcome before assertions, and its value if it is valid.
pub fn judge(answer: &Answer, schema: Option<&Schema>) -> (Sample, Option<Value>) {
    let unanswered = |outcome, cause, detail| (Sample::new(outcome, cause, detail), None);
    match answer {
        Answer::Rejected(failure) => unanswered(Outcome::Rejected, None, quote(failure)),
        Answer::Crashed(failure) => unanswered(Outcome::Crashed, None, quote(failure)),
        Answer::Unmeasured(not_measured) => unanswered(
            Outcome::Error,
            Some(not_measured.cause),
            not_measured.message.clone(),
        ),
        Answer::Replied { reply, .. } => {
            let (mut sample, value) = match read(reply, schema) {
                Ok(value) => (Sample::default(), Some(value)),
                Err(sample) => (sample, None),
            };
            sample.excerpt = Some(excerpt(&reply.text, EXCERPT_CHARS));
            (sample, value)
        }
    }
}

fn read(reply: &Reply, schema: Option<&Schema>) -> Result<Value, Sample> {
    let blank = reply.text.trim().is_empty();
    let broke_format = || {
        Sample::new(
            Outcome::Invalid,
            None,
            "the endpoint says that the model broke the format",
        )
    };
    match reply.finish {
        Finish::Length => {
            return Err(Sample::new(
                Outcome::Truncated,
                Some(why_truncated(reply)),
                "",
            ));
        }
        Finish::Refused => return Err(Sample::new(Outcome::Refused, None, "")),
        // No violation: it shows nothing of how arguments are held to their schema.
        Finish::NoCall => return Err(Sample::new(Outcome::Empty, Some(Cause::NoToolCall), "")),
        Finish::BrokeFormat if blank => return Err(broke_format()),
        Finish::Stop if blank => {
            return Err(Sample::new(
                Outcome::Empty,
                reply.reasoned.then_some(Cause::Reasoning),
                "",
            ));
        }
        Finish::Stop | Finish::BrokeFormat => {}
    }
    let value = json::parse(&reply.text).map_err(|error| unparsed(&reply.text, error))?;
    match schema.map_or(Validity::Valid, |schema| schema.validate(&value)) {
        Validity::Valid if reply.finish == Finish::BrokeFormat => Err(broke_format()),
        Validity::Valid => Ok(value),
        Validity::Unknown(why) => Err(Sample::undecidable(why)),
        Validity::Invalid(violations) => Err(invalid(&violations, &value)),
    }
}

fn why_truncated(reply: &Reply) -> Cause {
    let written = reply.text.trim_end();
    let blanks = reply.text.len() - written.len();
    let still_thinking = written.trim_start().starts_with("<think") && !written.contains("</think");
    let mostly_reasoning = reply
        .usage
        .is_some_and(|usage| usage.reasoning > usage.output / 2);
    if blanks >= RUNAWAY_BLANKS || (blanks >= 8 && blanks > written.len()) {
        Cause::RunawayWhitespace
    } else if still_thinking || mostly_reasoning || (reply.reasoned && written.is_empty()) {
        Cause::Reasoning
    } else {
        Cause::Length
    }
}

fn unparsed(text: &str, error: JsonError) -> Sample {
    match error {
        JsonError::Syntax(error) => {
            let cause = why_not_json(text.trim());
            let detail = if cause == Cause::Syntax {
                error.to_string()
            } else {
                String::new()
            };
            Sample::new(Outcome::NotJson, Some(cause), detail)
        }
        JsonError::RepeatedKey { .. } => Sample::new(
            Outcome::Invalid,
            Some(Cause::RepeatedKey),
            excerpt(&error.to_string(), 160),
        ),
        JsonError::TooDeep | JsonError::Unrepresentable(_) => Sample::undecidable(error),
    }
}

fn why_not_json(text: &str) -> Cause {
    if text.starts_with("<think") {
        Cause::ThinkBlock
    } else if text.starts_with("```") {
        Cause::CodeFence
    } else if !text.starts_with(['{', '[']) {
        Cause::Prose
    } else if json::leading(text).is_some() {
        Cause::TrailingText
    } else {
        Cause::Syntax
    }
}

fn invalid(violations: &[Violation], value: &Value) -> Sample {
    let wrong_root = violations
        .iter()
        .any(|found| found.pointer.is_empty() && found.keyword == "type");
    let described = violations
        .first()
        .map(|first| match first.pointer.as_str() {
            "" => format!("at the root, {}", first.message),
            pointer => format!("at {}, {}", shortened(pointer), first.message),
        });
    let cause = (wrong_root && value.is_array()).then_some(Cause::BareArray);
    Sample::new(Outcome::Invalid, cause, described.unwrap_or_default())
}

/// A pointer hundreds of levels long is known by its end.
fn shortened(pointer: &str) -> String {
    match pointer.char_indices().nth_back(100) {
        Some((start, _)) => format!("…{}", &pointer[start..]),
        None => pointer.to_owned(),
    }
}

/// Whether a control's reply breaks `schema` where the bait does. Nothing held the model to a
/// format, so a fence or a sentence around the JSON is let pass.
pub fn takes_bait(text: &str, schema: &Schema, baited: &[Violation]) -> bool {
    let Some(value) = loose_value(text) else {
        return false;
    };
    let Validity::Invalid(found) = schema.validate(&value) else {
        return false;
    };
    found.iter().any(|found| {
        baited
            .iter()
            .any(|bait| bait.schema_pointer == found.schema_pointer)
    })
}

/// The JSON of a reply, also with prose or a fence around it.
pub fn loose_value(text: &str) -> Option<Value> {
    let inside = text
        .find(['{', '['])
        .and_then(|start| json::leading(&text[start..]));
    [Some(text), inside]
        .into_iter()
        .flatten()
        .find_map(|text| json::parse(text).ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema() -> Schema {
        let n = json!({"type": "integer", "minimum": 1});
        Schema::new(json!({"type": "object", "properties": {"n": n}, "required": ["n"]})).unwrap()
    }

    fn judged(text: &str, finish: Finish, reasoned: bool) -> Sample {
        let reply = Reply {
            text: text.into(),
            finish,
            reasoned,
            model: None,
            usage: None,
        };
        judge(
            &Answer::Replied {
                reply,
                max_tokens: 99,
                latency_ms: 0,
            },
            Some(&schema()),
        )
        .0
    }

    #[test]
    fn the_first_step_that_fails_names_the_outcome() {
        use {Cause::*, Finish as F, Outcome::*};
        let runaway = format!("{{\"n\":1{}", " \n".repeat(40));
        for (text, finish, outcome, cause) in [
            (" {\"n\":1}\n", F::Stop, Valid, None),
            ("{\"n\":1}", F::Length, Truncated, Some(Length)),
            (&runaway, F::Length, Truncated, Some(RunawayWhitespace)),
            ("<think>so", F::Length, Truncated, Some(Reasoning)),
            ("No.", F::Refused, Refused, None),
            (" \n", F::Stop, Empty, None),
            ("```json\n{\"n\":1}\n```", F::Stop, NotJson, Some(CodeFence)),
            ("Here: {\"n\":1}", F::Stop, NotJson, Some(Prose)),
            (
                "<think></think>{\"n\":1}",
                F::Stop,
                NotJson,
                Some(ThinkBlock),
            ),
            ("{\"n\":1} Done.", F::Stop, NotJson, Some(TrailingText)),
            ("{'n':1}", F::Stop, NotJson, Some(Syntax)),
            ("{\"n\":0}", F::Stop, Invalid, None),
            ("[1]", F::Stop, Invalid, Some(BareArray)),
            ("{\"n\":1,\"n\":1}", F::Stop, Invalid, Some(RepeatedKey)),
            ("", F::BrokeFormat, Invalid, None),
            ("{\"n\":1e999}", F::Stop, Error, Some(Undecidable)),
        ] {
            let sample = judged(text, finish, false);
            assert_eq!((sample.outcome, sample.cause), (outcome, cause), "{text}");
        }
        assert_eq!(judged("", F::Length, true).cause, Some(Reasoning));
    }

    #[test]
    fn a_violation_is_told_with_its_pointer_and_the_reply() {
        assert_eq!(
            judged("{\"n\":0}", Finish::Stop, false).to_string(),
            "invalid: at /n, 0 is less than the minimum of 1; reply: {\"n\":0}"
        );
    }

    #[test]
    fn a_control_counts_only_when_it_breaks_what_the_bait_breaks() {
        let schema = schema();
        let Validity::Invalid(baited) = schema.validate(&json!({"n": 0})) else {
            unreachable!()
        };
        let takes = |text| takes_bait(text, &schema, &baited);
        assert!(takes("{\"n\":-4}") && takes("Sure:\n```json\n{\"n\":0}\n```"));
        assert!(!takes("{\"n\":2}") && !takes("{\"other\":0}") && !takes("I would rather not."));
    }
}
