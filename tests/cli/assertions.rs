//! Every key that a spec, a row or a request line may hold takes effect, or is refused.

use serde_json::{Value, json};

use crate::support::{Mock, Project, Response};

fn with_probe(probe: &str) -> Project {
    Project::with_spec(&format!("version: 1\nname: shop\nprobes:\n  - {probe}\n"))
}

fn with_lines(keys: &str, lines: &[Value]) -> Project {
    let project = with_probe(&format!("{{ name: a, samples: 1, {keys} }}"));
    let text = String::from_iter(lines.iter().map(|line| format!("{line}\n")));
    project.write("specs/lines.jsonl", text);
    project
}

fn statuses(project: &Project) -> Vec<String> {
    Vec::from_iter(project.junit().into_iter().map(|case| case.status))
}

fn request() -> Value {
    json!({"model": "small", "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 50})
}

/// A line with `keys`, as `capture` writes it and as a bare request.
fn both_forms(keys: Value) -> [Value; 2] {
    [json!({"protocol": "chat", "body": request()}), request()].map(|mut line| {
        (line.as_object_mut().unwrap()).extend(keys.as_object().unwrap().clone());
        line
    })
}

const REPLAY: &str = "requests_file: lines.jsonl";

#[test]
fn the_keys_on_a_request_line_take_effect_and_are_not_sent() {
    for (keys, status) in [
        (json!({"assert": "text == 'Hello!'"}), "passed"),
        (json!({"assert": ["text == 'Bye'"]}), "failure assertion"),
        (json!({"expect": "refused"}), "failure valid"),
        (
            json!({"name": "n", "vars": {"word": "Bye"}, "assert": "word in text"}),
            "failure assertion",
        ),
    ] {
        for line in both_forms(keys) {
            let mock = Mock::always(Response::reply("Hello!"));
            let project = with_lines(REPLAY, &[line]);
            project.run_on(&mock, "").exits((status != "passed").into());
            assert_eq!(statuses(&project), [status]);
            assert_eq!(mock.received()[0].json(), request());
        }
    }
    let mock = Mock::always(Response::reply("Hello!"));
    let [tagged, _] = both_forms(json!({"tags": "fast", "samples": 4, "max_tokens": 20}));
    let [_, off] = both_forms(json!({"tags": ["fast"], "when": "false"}));
    let project = with_lines(REPLAY, &[tagged, off, request()]);
    project.run_on(&mock, "--tag fast").exits(0);
    assert_eq!(statuses(&project), ["passed", "skipped"]);
    let caps = mock
        .received()
        .into_iter()
        .map(|it| it.json()["max_tokens"].take());
    assert_eq!(Vec::from_iter(caps), [20; 4]);
}

#[test]
fn one_request_on_two_lines_is_held_to_the_assertions_of_both() {
    let lines = ["Hello", "Bye", "Bye"].map(|word| json!({"body": request(), "word": word}));
    let project = with_lines(&format!("{REPLAY}, assert: word in text"), &lines);
    let mock = Mock::always(Response::reply("Hello!"));
    project.run_on(&mock, "").exits(1);
    assert_eq!(statuses(&project), ["passed", "failure assertion"]);
}

#[test]
fn a_key_that_a_request_line_cannot_have_is_refused() {
    let [misspelt, misspelt_bare] = both_forms(json!({"asert": "false"}));
    let [with_prompt, _] = both_forms(json!({"prompt": "Bye"}));
    let [verdict, inner] = both_forms(json!({"expect": "enforced"}));
    for (line, words) in [
        (misspelt, "did you mean `assert`?"),
        (misspelt_bare, "did you mean `assert`?"),
        (with_prompt, "`prompt` has no use"),
        (verdict, "`enforced` is not one"),
        (json!({"body": inner}), "write it beside `body`"),
    ] {
        let ran = with_lines(REPLAY, &[request(), line]).run("validate");
        ran.exits(2).says(words).says("lines.jsonl:2");
    }
}

#[test]
fn assertions_run_on_whichever_outcome_is_expected() {
    for (expect, stub, holds) in [
        (
            "truncated",
            "content: '[1,', finish_reason: length",
            "text == '[1,'",
        ),
        (
            "truncated",
            "content: '[1]', finish_reason: length",
            "value[0] == 1",
        ),
        ("refused", "refusal: Never.", "text == 'Never.'"),
        ("empty", "content: ''", "value is none"),
        ("not_json", "content: Hello", "text == 'Hello'"),
        ("invalid", "content: '7'", "value == 7"),
        (
            "rejected",
            "status: 400, content: Too deep",
            "'deep' in text",
        ),
        ("crashed", "status: 500, content: Oops", "'Oops' in text"),
        (
            "error",
            "status: 401, content: Bad key",
            "'Bad key' in text",
        ),
    ] {
        let entry = |name, assertion: &str| {
            format!("{{ name: {name}, stub: {{ {stub} }}, assert: \"{assertion}\" }}")
        };
        let (right, wrong) = (entry("a", holds), entry("b", &format!("not ({holds})")));
        let project = with_probe(&format!(
            "{{ name: a, schema: {{ type: array }}, expect: {expect}, corpus: [{right}, {wrong}] }}"
        ));
        project.run("run --target sim").exits(1);
        assert_eq!(
            statuses(&project),
            ["passed", "failure assertion"],
            "{holds}"
        );
    }
}

#[test]
fn an_entry_that_expects_no_value_inherits_only_the_assertions_on_its_text() {
    let spec = |entries: &str| {
        with_probe(&format!(
            "{{ name: a, mode: json_object, assert: [value.n == 1, \"'n' in text\"], corpus: [{entries}] }}"
        ))
    };
    let cut = |name, text| {
        format!(
            "{{ name: {name}, expect: truncated, stub: {{ content: '{text}', finish_reason: length }} }}"
        )
    };
    let whole = r#"{ name: whole, stub: { content: '{"n": 1}' } }"#;
    let project = spec(&[whole.into(), cut("a", r#"{"n"#), cut("b", r#"{"x"#)].join(", "));
    project.run("run --target sim").exits(1);
    assert_eq!(
        statuses(&project),
        ["passed", "passed", "failure assertion"]
    );
    let ran = spec(&cut("a", r#"{"n"#)).run("validate");
    ran.exits(2).says("no entry expects one that parses");
}

#[test]
fn a_key_that_would_have_no_effect_is_refused() {
    let feature = "feature: { keyword: type }, schema: { type: object }, bait: []";
    let sweep = "sweep: { from: 1, to: 4 }, schema: { maxLength: '{{ n }}' }";
    let audit = "audit: true, schema_file: order.json";
    let corpus = "prompt: Hi, schema: { type: object }";
    for (kind, key, words) in [
        (feature, "assert: 'false'", "`assert` has no use"),
        (feature, "pass_rate: 50%", "`pass_rate` has no use"),
        (sweep, "assert: 'false'", "`assert` has no use"),
        (audit, "pass_rate: 50%", "`pass_rate` has no use"),
        (audit, "tools: [{ name: find }]", "`tools` has no use"),
        (corpus, "bait: [], control: {}", "`control` has no use"),
        (corpus, "bait: []", "`bait` is never sent"),
        (
            corpus,
            "stub: { body: '{}', content: x }",
            "`content` has no use",
        ),
        (
            corpus,
            "stub: { drop: true, status: 500 }",
            "`status` has no use",
        ),
        (
            corpus,
            "stub: { status: 500, refusal: x }",
            "`refusal` has no use",
        ),
        (
            corpus,
            "feature: { trait: open_object, value: 1 }",
            "need a `keyword`",
        ),
    ] {
        let project = with_probe(&format!("{{ name: a, {kind}, {key} }}"));
        project.write("specs/order.json", r#"{"type": "object"}"#);
        project.run("validate").exits(2).says(words);
    }

    let with_default = |probes: &str| {
        let head = "version: 1\nname: shop\ndefaults: { assert: 'false' }";
        Project::with_spec(&format!("{head}\nprobes: [{probes}]")).run("validate")
    };
    let alone = format!("{{ name: a, {sweep} }}");
    with_default(&alone).exits(2).says("no use in any probe");
    with_default(&format!("{alone}, {{ name: b, {corpus} }}")).exits(0);
}

#[test]
fn a_row_sets_its_tools_and_its_cap_and_cannot_set_a_key_of_the_probe() {
    const KEYS: &str = "corpus_file: lines.jsonl, mode: text";
    let tools = json!([{"name": "find"}]);
    let row = json!({"input": "Hi", "tools": tools, "tool_choice": "none", "reply_tokens": 33});
    let mock = Mock::always(Response::reply("Hello!"));
    with_lines(KEYS, &[row]).run_on(&mock, "").exits(0);
    let sent = mock.received()[0].json();
    assert_eq!(sent["tools"][0]["function"]["name"], "find");
    assert_eq!(
        (&sent["tool_choice"], &sent["max_tokens"]),
        (&json!("none"), &json!(33))
    );

    for (key, words) in [
        ("entry_pass_rate", "an entry cannot set"),
        ("assertions", "did you mean `assert`?"),
    ] {
        let ran = with_lines(KEYS, &[json!({"input": "Hi", key: "x"})]).run("validate");
        ran.exits(2).says(words);
    }
}
