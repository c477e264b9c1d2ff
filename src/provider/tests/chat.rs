//! Chat completions that come in one piece.

use proptest::sample::select;
use schemaprobe_core::request::Mode;
use serde_json::{Value, json};

use crate::check_property;
use crate::provider::tests::support::{decode, endpoint, request, response};
use crate::provider::{ErrorClass, Finish, Reply, read_stub};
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
    let stub = |value| read_stub(&serde_json::from_value(value).unwrap(), None);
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
        completion(
            json!({"content": [{"text": "é"}]}),
            json!("stop"),
            json!({"prompt_tokens": 1}),
        ),
        json!({"error": {"code": 429, "message": "é: {\"error\":\"Limit 9, try again in 1m2s\"}"}})
            .to_string(),
    ];
    let endpoints = [endpoint("openai"), endpoint("ollama")];
    for body in bodies {
        let edits = (0..body.len(), select(b"\"{}[],:9-e\\ \0\xff"));
        let replies = (edits, select(&[200, 400, 500]), 0..endpoints.len());
        check_property(1000, replies, |((at, byte), status, endpoint)| {
            let mut bytes = body.clone().into_bytes();
            bytes[at] = byte;
            let mut damaged = response(status, "");
            damaged.body = bytes.into();
            if let Err(failure) = endpoints[endpoint].decode(&request(Mode::Text), &damaged) {
                assert!(!failure.message.is_empty());
            }
        });
    }
}
