//! The chat-completions protocol, spoken by OpenAI and by most other servers.

use std::time::SystemTime;

use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::body::Node;
use super::envelope::{self, Answer, Envelope, Loose, count, is_set, read};
use super::exchange::{ErrorClass, Failure, HttpResponse, Reply, Request};
use super::protocol::{Protocol, Settings};
use crate::spec::{Mode, Stub};

pub struct Chat;

impl Protocol for Chat {
    fn path(&self, base: &str) -> String {
        let base = base.strip_suffix("/chat/completions").unwrap_or(base);
        format!("{base}/chat/completions")
    }

    fn reserved(&self) -> &'static [&'static [&'static str]] {
        &[
            &["model"],
            &["messages"],
            &["stream"],
            &["response_format", "type"],
            &["response_format", "json_schema", "schema"],
        ]
    }

    fn schema_field(&self) -> &'static str {
        "response_format"
    }

    fn body<'a>(&self, settings: Settings<'a>, request: &'a Request) -> Node<'a> {
        let format = match (request.mode, request.sent_schema()) {
            (_, Some(schema)) => {
                let wrapper = Node::object([
                    ("name", Node::Text("probe")),
                    ("strict", Node::Bool(true)),
                    ("schema", Node::Raw(schema.text())),
                ]);
                Node::object([
                    ("type", Node::Text("json_schema")),
                    ("json_schema", wrapper),
                ])
            }
            (Mode::JsonObject, None) => Node::object([("type", Node::Text("json_object"))]),
            (_, None) => Node::Absent,
        };
        Node::object([
            ("model", Node::Text(settings.model)),
            ("messages", Node::Messages(&request.messages)),
            (settings.cap_field, Node::Count(request.max_tokens)),
            (
                "temperature",
                settings.temperature.map_or(Node::Absent, Node::Number),
            ),
            ("response_format", format),
        ])
    }

    fn read(&self, body: &str) -> serde_json::Result<Envelope> {
        // Google's servers may put an error inside a list.
        if body.starts_with('[') {
            let list: Vec<Completion> = serde_json::from_str(body)?;
            let failed = list.iter().any(|item| is_set(item.error));
            return Ok(if failed {
                Envelope::Error
            } else {
                Envelope::Nothing
            });
        }
        let completion: Completion = serde_json::from_str(body)?;
        let choice = completion.choices.into_iter().flatten().next();
        if is_set(completion.error) || choice.as_ref().is_some_and(|choice| is_set(choice.error)) {
            return Ok(Envelope::Error);
        }
        let Some(choice) = choice else {
            let complains =
                read::<String>(completion.message).is_some() || is_set(completion.detail);
            return Ok(if complains {
                Envelope::Error
            } else {
                Envelope::Nothing
            });
        };
        let stop_reason: Option<String> = read(choice.finish_reason);
        if choice.message.is_none() && stop_reason.is_none() {
            return Ok(Envelope::Nothing);
        }

        let usage: Counts = read(completion.usage).unwrap_or_default();
        let input_tokens = count(usage.prompt_tokens);
        // Some hosts count reasoning in the total and leave it out of `completion_tokens`.
        let beyond_input = count(usage.total_tokens)
            .zip(input_tokens)
            .and_then(|(total, input)| total.checked_sub(input));
        let details: Details = read(usage.completion_tokens_details).unwrap_or_default();
        let mut answer = Answer {
            stop_reason,
            may_cut_prompt: read(completion.system_fingerprint) == Some("fp_ollama"),
            model: read(completion.model),
            input_tokens,
            output_tokens: count(usage.completion_tokens).max(beyond_input),
            reasoning_tokens: count(details.reasoning_tokens),
            ..Answer::default()
        };
        read_message(choice.message.unwrap_or_default(), &mut answer)?;
        Ok(Envelope::Answer(answer))
    }
}

fn read_message(message: Message, answer: &mut Answer) -> serde_json::Result<()> {
    answer.reasoned = is_set(message.reasoning) || is_set(message.reasoning_content);
    let mut refusal: Option<String> = read(message.refusal);
    match message.content.map(RawValue::get) {
        None => {}
        Some(string) if string.starts_with('"') => answer.text = serde_json::from_str(string)?,
        Some(other) => match parts(other) {
            Some(parts) => {
                for part in parts {
                    match (part.kind, part.text) {
                        ("text" | "output_text", Some(text)) => {
                            answer.text += &serde_json::from_str::<String>(text.get())?;
                        }
                        ("thinking" | "reasoning", _) => answer.reasoned = true,
                        ("refusal", _) => refusal = read(part.refusal),
                        _ => {}
                    }
                }
            }
            // The server has parsed the model's JSON for us.
            None => answer.text = other.to_owned(),
        },
    }
    if let Some(words) = refusal.filter(|words| !words.is_empty()) {
        answer.text = words;
        answer.refused = true;
    }
    Ok(())
}

fn parts(content: &str) -> Option<Vec<Part<'_>>> {
    serde_json::from_str(content).ok()
}

/// Reads a spec's canned reply as if a server had sent it.
pub fn read_stub(stub: &Stub) -> Result<Reply, Failure> {
    if stub.drop {
        let message = "the connection closed with no reply";
        return Err(Failure::new(ErrorClass::Dropped, message));
    }
    let (status, body) = stub.response();
    let request = Request {
        mode: Mode::Text,
        schema: None,
        messages: Vec::new(),
        max_tokens: u32::MAX,
    };
    let response = HttpResponse {
        status,
        headers: HeaderMap::new(),
        body: body.into(),
        received: SystemTime::UNIX_EPOCH,
    };
    envelope::decode(&Chat, &request, &response)
}

#[derive(Deserialize)]
struct Completion<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    #[serde(borrow)]
    model: Loose<'a>,
    #[serde(borrow)]
    system_fingerprint: Loose<'a>,
    #[serde(borrow)]
    usage: Loose<'a>,
    #[serde(borrow)]
    error: Loose<'a>,
    #[serde(borrow)]
    message: Loose<'a>,
    #[serde(borrow)]
    detail: Loose<'a>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow)]
    message: Option<Message<'a>>,
    #[serde(borrow)]
    finish_reason: Loose<'a>,
    #[serde(borrow)]
    error: Loose<'a>,
}

#[derive(Default, Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    content: Loose<'a>,
    #[serde(borrow)]
    refusal: Loose<'a>,
    #[serde(borrow)]
    reasoning: Loose<'a>,
    #[serde(borrow)]
    reasoning_content: Loose<'a>,
}

#[derive(Deserialize)]
struct Part<'a> {
    #[serde(rename = "type", default = "text_kind")]
    kind: &'a str,
    #[serde(borrow)]
    text: Loose<'a>,
    #[serde(borrow)]
    refusal: Loose<'a>,
}

fn text_kind() -> &'static str {
    "text"
}

#[derive(Default, Deserialize)]
struct Counts<'a> {
    #[serde(borrow)]
    prompt_tokens: Loose<'a>,
    #[serde(borrow)]
    completion_tokens: Loose<'a>,
    #[serde(borrow)]
    total_tokens: Loose<'a>,
    #[serde(borrow)]
    completion_tokens_details: Loose<'a>,
}

#[derive(Default, Deserialize)]
struct Details<'a> {
    #[serde(borrow)]
    reasoning_tokens: Loose<'a>,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::super::Finish;
    use super::super::testing::{decode, endpoint, request, response};
    use super::*;
    use crate::spec::Usage;

    fn completion(message: Value, reason: Value, usage: Value) -> String {
        json!({"model": "m-1", "choices": [{"message": message, "finish_reason": reason}], "usage": usage})
            .to_string()
    }

    fn read_as_message(message: Value) -> Reply {
        decode(
            "openai",
            200,
            &completion(message, json!("stop"), Value::Null),
        )
        .unwrap()
    }

    fn read_as_usage(usage: Value) -> Reply {
        let body = completion(json!({"content": "{}"}), json!("stop"), usage);
        decode("openai", 200, &body).unwrap()
    }

    #[test]
    fn content_comes_through_unchanged_in_every_shape() {
        let awkward = "\u{feff} ```json\n{\"a\":\"\0😀\"}\n``` ";
        for (content, text) in [
            (json!(awkward), awkward),
            (Value::Null, ""),
            (json!([]), ""),
            (
                json!([{"type": "text", "text": "{\"a\""}, {"text": ": 1}"}]),
                "{\"a\": 1}",
            ),
            (json!({"b": 1, "a": 2}), r#"{"b":1,"a":2}"#),
        ] {
            let reply = read_as_message(json!({"content": content, "refusal": ""}));
            assert_eq!((reply.text.as_str(), reply.finish), (text, Finish::Stop));
        }
    }

    #[test]
    fn reasoning_is_noted_and_kept_out_of_the_text() {
        for message in [
            json!({"content": null, "reasoning": "{}"}),
            json!({"reasoning_content": "{}"}),
            json!({"content": [{"type": "thinking", "text": "{}"}]}),
        ] {
            let reply = read_as_message(message);
            assert_eq!((reply.text.as_str(), reply.reasoned), ("", true));
        }
        assert!(!read_as_message(json!({"content": "{}", "reasoning": ""})).reasoned);
    }

    #[test]
    fn a_refusal_keeps_its_words() {
        for message in [
            json!({"content": null, "refusal": "No."}),
            json!({"content": [{"type": "refusal", "refusal": "No."}]}),
        ] {
            let reply = read_as_message(message);
            assert_eq!(
                (reply.text.as_str(), reply.finish),
                ("No.", Finish::Refused)
            );
        }
    }

    #[test]
    fn stop_reasons() {
        for (reason, text, expected) in [
            (json!("eos"), "hi", Ok(Finish::Stop)),
            (Value::Null, "hi", Ok(Finish::Stop)),
            (json!("model_length"), "{", Ok(Finish::Length)),
            (json!("MAX_TOKENS"), "{", Ok(Finish::Length)),
            (json!("content_filter"), "", Ok(Finish::Refused)),
            (
                json!("malformed_model_output"),
                "{",
                Ok(Finish::BrokeFormat),
            ),
            (json!("error"), "{}", Err(ErrorClass::ServerError)),
            (
                json!("insufficient_system_resource"),
                "{",
                Err(ErrorClass::Overloaded),
            ),
            (json!("aborted"), "{}", Err(ErrorClass::Unreadable)),
            (json!("novel"), "{}", Ok(Finish::Stop)),
            (json!("novel"), "{", Err(ErrorClass::Unreadable)),
        ] {
            let body = completion(json!({"content": text}), reason, Value::Null);
            let got = decode("openai", 200, &body);
            assert_eq!(
                got.map(|r| r.finish).map_err(|f| f.class),
                expected,
                "{body}"
            );
        }
    }

    #[test]
    fn a_stop_at_the_cap_is_a_truncation() {
        assert_eq!(
            read_as_usage(json!({"completion_tokens": 99})).finish,
            Finish::Stop
        );
        assert_eq!(
            read_as_usage(json!({"completion_tokens": 100})).finish,
            Finish::Length
        );
    }

    #[test]
    fn usage_is_whole_or_absent() {
        let counts = |input, output, reasoning| {
            Some(Usage {
                input,
                output,
                reasoning,
            })
        };
        let most = u64::from(u32::MAX);
        for (usage, expected) in [
            (
                json!({"prompt_tokens": "7", "completion_tokens": 2.0}),
                counts(7, 2, 0),
            ),
            (
                json!({"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 39,
                       "completion_tokens_details": {"reasoning_tokens": 30}}),
                counts(7, 32, 30),
            ),
            (
                json!({"prompt_tokens": u64::MAX, "completion_tokens": 1e300}),
                counts(most, most, 0),
            ),
            (json!({"prompt_tokens": 7, "completion_tokens": -1}), None),
            (json!({"prompt_tokens": 0, "completion_tokens": 0}), None),
            (json!({"completion_tokens": 2}), None),
            (json!("unknown"), None),
        ] {
            assert_eq!(read_as_usage(usage.clone()).usage, expected, "{usage}");
        }
    }

    #[test]
    fn a_200_without_an_answer_is_a_failure() {
        use ErrorClass::*;
        for (body, class) in [
            ("", Unreadable),
            ("{}", Unreadable),
            ("[]", Unreadable),
            (r#"{"choices":[]}"#, Unreadable),
            (r#"{"choices":[{}]}"#, Unreadable),
            (r#"{"choices":[{"message":{"content":"{"#, Unreadable),
            (
                r#"{"choices":[{"message":{"content":"\ud83d"}}]}"#,
                Unreadable,
            ),
            ("\n<!doctype html><title>Sign in</title>", WrongRoute),
            (r#"{"error":{"code":429,"message":"Slow down"}}"#, RateLimit),
            (r#"[{"error":{"code":503,"message":"Later"}}]"#, Overloaded),
            (
                r#"{"object":"error","message":"Nope","code":400}"#,
                BadRequest,
            ),
            (
                r#"{"choices":[{"message":{"content":"{"},"error":{"message":"Lost"}}]}"#,
                ServerError,
            ),
        ] {
            let failure = decode("openai", 200, body).unwrap_err();
            assert_eq!(
                (failure.class, failure.status),
                (class, Some(200)),
                "{body}"
            );
        }
    }

    #[test]
    fn oddities_around_the_answer_cost_nothing() {
        let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
        let body = format!(
            "\u{feff}\n{{\"error\":null,\"model\":7,\"usage\":{deep},\"x\":{deep},\"choices\":[{{\"message\":{{\"content\":\"1\"}}}}]}}"
        );
        let reply = decode("openai", 200, &body).unwrap();
        assert_eq!((reply.text.as_str(), reply.model), ("1", None));
    }

    #[test]
    fn a_redirect_names_its_place_without_the_query() {
        let mut moved = response(307, "");
        moved
            .headers
            .insert("location", "/login?token=abc".parse().unwrap());
        let failure = endpoint("openai")
            .decode(&request(Mode::Text), &moved)
            .unwrap_err();
        assert_eq!(failure.class, ErrorClass::WrongRoute);
        assert_eq!(
            failure.message,
            "redirected to /login, and redirects are not followed"
        );
    }

    #[test]
    fn a_prompt_that_ollama_cut_gives_no_verdict() {
        let class = |fingerprint: &str, words: usize, counted: u64| {
            let mut request = request(Mode::JsonSchema);
            request.messages[0].content = "ab ".repeat(words);
            let body = json!({
                "system_fingerprint": fingerprint,
                "choices": [{"message": {"content": "{}"}}],
                "usage": {"prompt_tokens": counted, "completion_tokens": 2},
            });
            let got = endpoint("compatible").decode(&request, &response(200, &body.to_string()));
            got.err().map(|failure| failure.class)
        };
        assert_eq!(
            class("fp_ollama", 5000, 4096),
            Some(ErrorClass::ContextOverflow)
        );
        assert_eq!(class("fp_ollama", 4000, 4096), None);
        assert_eq!(class("fp_ollama", 5000, 5031), None);
        assert_eq!(class("fp_other", 5000, 4096), None);
    }

    #[test]
    fn stubs_are_read_like_replies() {
        let stub = |value| read_stub(&serde_json::from_value(value).unwrap());
        assert_eq!(stub(json!({"content": " "})).unwrap().text, " ");
        assert_eq!(
            stub(json!({"refusal": "No."})).unwrap().finish,
            Finish::Refused
        );
        assert_eq!(
            stub(json!({"status": 429})).unwrap_err().class,
            ErrorClass::RateLimit
        );
        assert_eq!(
            stub(json!({"drop": true})).unwrap_err().class,
            ErrorClass::Dropped
        );
    }

    #[test]
    fn damaged_bodies_never_panic() {
        let bodies = [
            completion(json!({"content": [{"text": "é"}]}), json!("stop"), json!({"prompt_tokens": 1})),
            json!({"error": {"code": 429, "message": "é: {\"error\":\"Limit 9, try again in 1m2s\"}"}}).to_string(),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let endpoints = [endpoint("openai"), endpoint("ollama")];
        for round in 0..2000 {
            let mut bytes = bodies[round % 2].clone().into_bytes();
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"\"{}[],:9-e\\ \0\xff").unwrap();
            let mut damaged = response(*random.choice(&[200, 400, 500]).unwrap(), "");
            damaged.body = bytes.into();
            let endpoint = random.choice(&endpoints).unwrap();
            if let Err(failure) = endpoint.decode(&request(Mode::Text), &damaged) {
                assert!(!failure.message.is_empty());
            }
        }
    }
}
