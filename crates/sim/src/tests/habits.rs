//! The profile keys that play a hosted provider's habits, as a client sees them.

use schemaprobe_core::source::yaml;
use serde_json::json;

use super::dialects::{GEMINI, MESSAGES};
use super::*;

const LONG: &str = r#"Repeat this JSON exactly: {"colour":"a long shade of teal"}"#;

fn asking(prompt: &str, fields: Value) -> Value {
    let mut request = saying(prompt);
    let fields = fields.as_object().unwrap().clone();
    request.as_object_mut().unwrap().extend(fields);
    request
}

fn calling(schema: &Value) -> Value {
    let function = json!({"name": "pick", "strict": true, "parameters": schema});
    let fields = json!({"tools": [{"function": function}], "tool_choice": "required"});
    asking("Go on.", fields)
}

#[test]
fn a_request_is_refused_on_one_side_of_each_rule_only() {
    let json_mode = json!({"response_format": {"type": "json_object"}});
    let cases = json!([
        [{"min_output_tokens": 16}, {"max_tokens": 16}, {"max_tokens": 15}, "value >= 16, but got 15"],
        [{"min_output_tokens": 16}, {}, {"max_tokens": 1}, "below minimum"],
        [{"max_unstreamed_tokens": 9}, {"max_tokens": 9}, {"max_tokens": 10}, "max_tokens > 9 must have stream=true"],
        [{"max_unstreamed_tokens": 9}, {"max_tokens": 10, "stream": true}, {"max_tokens": 10}, "stream=true"],
        [{"cap_field": "max_completion_tokens"}, {"max_completion_tokens": 9}, {"max_tokens": 9}, "'max_tokens' is not supported with this model. Use 'max_completion_tokens'"],
        [{"cap_field": "max_tokens"}, {"max_tokens": 9}, {"max_completion_tokens": 9}, "Use 'max_tokens'"],
        [{"refuse_fields": ["a.b"]}, {"a": {"c": 1}}, {"a": {"b": false}}, "'a.b' is not supported"],
        [{"refuse_fields": ["response_format.type=json_object"]}, {"response_format": {"type": "text"}}, json_mode, "'response_format.type'"],
        [{"refuse_blank_messages": true}, {}, saying(" \n"), "non-whitespace"],
        [{"context": 40, "lower_large_caps": true}, {"max_tokens": 99}, saying(&"long ".repeat(40)), "context length is 40"],
    ]);
    for case in cases.as_array().unwrap() {
        let simulator = simulator(case[0].clone());
        let taken = asking("Hi", case[1].clone()).to_string();
        assert_eq!(
            simulator.answer(CHAT, taken.as_bytes()).status,
            200,
            "{case}"
        );
        let (status, message) = refusal(case[0].clone(), &asking("Hi", case[2].clone()));
        assert_eq!(status, 400, "{case}");
        assert!(message.contains(case[3].as_str().unwrap()), "{message}");
    }
}

#[test]
fn the_quota_runs_out_for_good_and_suggests_no_wait() {
    let (simulator, body) = (
        simulator(json!({"quota_after": 2})),
        saying("Hi").to_string(),
    );
    let answers = [(); 4].map(|()| simulator.answer(CHAT, body.as_bytes()));
    assert_eq!(answers.each_ref().map(|it| it.status), [200, 200, 429, 429]);
    assert_eq!(answers[3].headers.len(), 1);
    let (_, reply) = post(&simulator, CHAT, &saying("Hi"));
    assert_eq!(reply["error"]["type"], "insufficient_quota");
}

#[test]
fn a_rejection_can_have_exceptions_and_can_hold_for_tools_only() {
    let profile = json!({
        "reject": ["format", "minLength"],
        "allow": [{"keyword": "format", "value": "date"}],
        "reject_in_tools": ["const"],
    });
    let status = |request| refusal(profile.clone(), &request).0;
    let (date, uri) = (json!({"format": "date"}), json!({"format": "uri"}));
    assert_eq!(status(request(&date, None)), 200);
    assert_eq!(status(request(&json!({"anyOf": [date, uri]}), None)), 400);
    assert_eq!(
        status(request(&json!({"format": "date", "minLength": 1}), None)),
        400
    );
    assert_eq!(status(request(&nested(1), None)), 200);
    assert_eq!(status(calling(&nested(1))), 400);
}

#[test]
fn an_error_takes_the_narrowest_wording_that_the_profile_has() {
    let profile = json!({
        "accept": {"depth": 2, "enum_values": 1},
        "reject": ["not", {"trait": "ref_siblings"}],
        "errors": {
            "default": {"status": 422, "code": "mine"},
            "schema_limit": {"message": "{actual} > {limit}", "when": {"depth": {"status": 500, "code": ""}}},
            "schema_feature": {"message": "No {name}", "when": {
                "tool": {"message": "Not in a tool"},
                "ref_siblings": {"body": {"said": ["{message}!"], "code": "{code}", "status": "{status}"}},
            }},
        },
    });
    let simulator = simulator(profile);
    let error = |request| {
        let (status, reply) = post(&simulator, CHAT, &request);
        json!([status, reply["error"]["message"], reply["error"]["code"]])
    };
    let (wide, not) = (json!({"enum": [1, 2]}), json!({"not": {}}));
    assert_eq!(error(request(&wide, None)), json!([422, "2 > 1", "mine"]));
    assert_eq!(
        error(request(&nested(3), None)),
        json!([500, "3 > 2", null])
    );
    assert_eq!(error(request(&not, None)), json!([422, "No not", "mine"]));
    assert_eq!(error(calling(&not)), json!([422, "Not in a tool", "mine"]));
    assert_eq!(
        post(
            &simulator,
            CHAT,
            &calling(&json!({"$ref": "#/x", "minimum": 1}))
        )
        .1,
        json!({"said": ["Not in a tool!"], "code": "mine", "status": 422})
    );
}

#[test]
fn a_body_that_is_a_string_is_sent_as_it_is() {
    let profile = json!({"quota_after": 0, "errors": {"quota": {"body": "<h1>Pay</h1>"}}});
    assert_eq!(simulator(profile).answer(CHAT, b"{}").body, b"<h1>Pay</h1>");
}

#[test]
fn usage_shows_reasoning_in_three_ways() {
    for (style, output, detail) in [
        ("shown", 39, json!(30)),
        ("apart", 9, json!(30)),
        ("hidden", 39, json!(null)),
    ] {
        let profile = json!({"reasoning_tokens": 30, "reasoning_usage": style});
        let usage = &post(&simulator(profile), CHAT, &saying(LONG)).1["usage"];
        assert_eq!(usage["completion_tokens"], output);
        assert_eq!(
            usage["completion_tokens_details"]["reasoning_tokens"],
            detail
        );
        assert_eq!(
            usage["total_tokens"],
            usage["prompt_tokens"].as_u64().unwrap() + 39
        );
    }
}

#[test]
fn a_range_of_reasoning_is_drawn_from_the_seed() {
    let draws = |seed| {
        let simulator = simulator(json!({"seed": seed, "reasoning_tokens": [20, 23]}));
        Vec::from_iter((0..40).map(|_| {
            let usage = &post(&simulator, CHAT, &saying(LONG)).1["usage"];
            usage["completion_tokens_details"]["reasoning_tokens"]
                .as_u64()
                .unwrap()
        }))
    };
    assert_eq!(BTreeSet::from_iter(draws(1)), (20..=23).collect());
    assert_eq!(draws(1), draws(1));
    assert_ne!(draws(1), draws(2));
}

#[test]
fn reasoning_that_fills_the_cap_ends_in_the_planted_way() {
    let profile = |ending| json!({"reasoning_tokens": 8, "when_reasoning_fills_cap": ending});
    let capped = |cap, kind| {
        asking(
            LONG,
            json!({"max_tokens": cap, "response_format": {"type": kind}}),
        )
    };
    let (status, message) = refusal(profile("error"), &capped(8, "text"));
    assert!(status == 400 && message.starts_with("Could not finish"));
    assert_eq!(refusal(profile("error"), &capped(9, "text")).0, 200);
    assert_eq!(
        refusal(profile("error_unless_text"), &capped(8, "text")).0,
        200
    );
    assert_eq!(
        refusal(profile("error_unless_text"), &capped(8, "json_object")).0,
        400
    );

    let request = asking(LONG, json!({"max_tokens": 8}));
    let (_, short) = post(&simulator(profile("stop_short")), MESSAGES, &request);
    assert_eq!(short["stop_reason"], "max_tokens");
    assert_eq!(
        (&short["content"], &short["usage"]["output_tokens"]),
        (&json!([]), &json!(4))
    );

    let request = json!({"contents": [{}], "generationConfig": {"maxOutputTokens": 8}});
    for (ending, has_candidates) in [("usage_only", false), ("length", true)] {
        let (status, reply) = post(&simulator(profile(ending)), GEMINI, &request);
        assert_eq!(
            (status, reply.get("candidates").is_some()),
            (200, has_candidates)
        );
        assert_eq!(reply["usageMetadata"]["thoughtsTokenCount"], 8);
    }
}

#[test]
fn a_stream_that_is_cut_can_end_with_an_error() {
    let profile = || json!({"when_cut": "error_in_stream", "always_stream_usage": true});
    let capped = |cap| asking(LONG, json!({"max_tokens": cap}));
    let [.., finish, usage, error] = &events(profile(), CHAT, capped(2))[..] else {
        panic!("too few events");
    };
    assert_eq!(finish["choices"][0]["finish_reason"], "length");
    assert_eq!(usage["usage"]["completion_tokens"], 2);
    assert_eq!(error["error"]["message"], "Token limit reached");
    assert!(
        events(profile(), CHAT, capped(99))
            .iter()
            .all(|it| it["error"].is_null())
    );
    assert_eq!(refusal(profile(), &capped(2)), (200, String::new()));
}

#[test]
fn chat_has_two_names_for_the_reasoning_field() {
    let profile = json!({"answer_in_reasoning": true, "reasoning_field": "reasoning"});
    let (_, reply) = post(
        &simulator(profile),
        CHAT,
        &saying("Repeat this JSON exactly: 7"),
    );
    assert_eq!(reply["choices"][0]["message"]["reasoning"], "7");
}

#[test]
fn a_key_is_repeated_in_the_envelope_and_not_in_the_models_json() {
    let tool = json!({"name": "pick", "input_schema": {}});
    let fields = json!({"max_tokens": 9, "tools": [tool], "tool_choice": {"type": "any"}});
    let mut request = asking(r#"Repeat this JSON exactly: {"role":1}"#, fields);
    let body = |request: &Value| {
        let simulator = simulator(json!({"repeat_key": "role"}));
        String::from_utf8(
            simulator
                .answer(MESSAGES, request.to_string().as_bytes())
                .body,
        )
        .unwrap()
    };
    let twice = r#""role":"assistant","role":"assistant""#;
    assert!(body(&request).contains(twice) && body(&request).contains(r#""input":{"role":1}"#));
    request["stream"] = json!(true);
    assert!(body(&request).contains(twice));
}

/// The example for a provider, with one more line.
fn provider(name: &str, line: &str) -> Simulator {
    let file = std::fs::read_to_string(format!("../../examples/providers/{name}.yaml")).unwrap();
    let text = format!("{file}{line}\n");
    let source = Source::decode(name, text.as_bytes()).unwrap();
    Simulator::new(yaml::load(&source).unwrap(), BTreeMap::new())
}

#[test]
fn one_more_line_makes_an_example_play_its_providers_disguise() {
    let schema = json!({"type": "object", "properties": {"a": {"const": 1}}, "required": ["a"], "additionalProperties": false});
    let mut baited = request(&schema, Some(&json!({"a": 2})));
    baited["max_completion_tokens"] = json!(99);
    let mut tool = calling(&schema);
    tool["max_tokens"] = json!(99);
    let reasons = "reasoning_tokens: 900";
    for (name, line, request, status, words) in [
        (
            "groq",
            reasons,
            &baited,
            400,
            r#""json_validate_failed","failed_generation":"""#,
        ),
        (
            "groq",
            reasons,
            &tool,
            400,
            r#""tool_use_failed","failed_generation":"""#,
        ),
        (
            "groq",
            "check_after: 400",
            &baited,
            400,
            r#""failed_generation":"{\"a\":2}""#,
        ),
        (
            "azure",
            reasons,
            &baited,
            400,
            "Could not finish the message",
        ),
        ("xai", reasons, &baited, 200, r#""completion_tokens":2,"#),
        (
            "openrouter",
            "",
            &tool,
            404,
            r#"requested parameters.","code":404"#,
        ),
        (
            "together",
            "context: 99",
            &baited,
            422,
            "must be <= 99. Given",
        ),
        (
            "lmstudio",
            "context: 9",
            &baited,
            400,
            "context length of only 9 tokens",
        ),
        (
            "gemini",
            "quota_after: 0",
            &baited,
            429,
            "prepayment credits",
        ),
        (
            "anthropic",
            "crash: { properties: 0 }",
            &baited,
            400,
            "Grammar compilation timed out",
        ),
    ] {
        let (got, reply) = post(&provider(name, line), CHAT, request);
        assert!(
            got == status && reply.to_string().contains(words),
            "{name}: {got} {reply}"
        );
    }
}
