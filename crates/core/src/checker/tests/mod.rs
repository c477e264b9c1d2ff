use serde_json::{Value, json};

use super::*;
use crate::fix::Permits;

fn openai() -> Checker {
    Checker::new(Profile::named("openai"), Policy::default())
}

fn reshaping() -> FixOptions<'static> {
    let permits = Permits {
        reshape: true,
        ..Permits::default()
    };
    FixOptions {
        permits,
        ..FixOptions::default()
    }
}

#[test]
fn a_whole_request_is_checked_and_fixed_and_its_call_is_restored() {
    let parameters = json!({"type": "object", "properties": {"tags": {"type": "object", "additionalProperties": {"type": "integer"}}}, "required": ["tags"]});
    let tool = json!({"type": "function", "function": {"name": "files.tag", "strict": true, "parameters": parameters}});
    let request =
        json!({"model": "m", "messages": [{"role": "user", "content": "Hi"}], "tools": [tool]});
    let checker = openai();
    let document = checker.read("request.json", &request.to_string()).unwrap();
    let reviewed = checker.check(&document);
    let advised = reviewed[0]
        .findings
        .iter()
        .map(|placed| placed.finding.mend().unwrap().rewrite);
    assert_eq!(Vec::from_iter(advised), ["close", "map_to_pairs", "rename"]);

    let fixed = checker.fix(document, reshaping()).unwrap();
    assert!(!fixed.has_errors());
    let sent: Value = serde_json::from_str(fixed.text()).unwrap();
    assert_eq!(
        (&sent["messages"], &sent["tools"][0]["function"]["name"]),
        (&request["messages"], &json!("files_tag"))
    );
    let restore = |reply| checker.restore(&fixed.map(), Some("files_tag"), reply);
    let restored =
        restore(r#"{"tags": [{"key": "a", "value": 123456789012345678901234567890}]}"#).unwrap();
    assert_eq!(
        restored.replace([' ', '\n'], ""),
        r#"{"tags":{"a":123456789012345678901234567890}}"#
    );
    assert!(matches!(
        restore(r#"{"tags": [{"key": "a", "value": "one"}]}"#),
        Err(RestoreError::Value(_))
    ));
    assert!(matches!(
        checker.restore(&fixed.map(), Some("other"), "{}"),
        Err(RestoreError::Map(_))
    ));
}

#[test]
fn the_limits_are_the_callers() {
    let text = r#"{"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]}"#;
    let with = |limits| openai().with_limits(limits);
    let refusal = |limits| {
        with(limits)
            .read("a.json", text)
            .err()
            .map(|why| why.message().to_owned())
    };
    let usual = Limits::default();
    assert_eq!(
        refusal(Limits {
            bytes: text.len(),
            nesting: 3,
            ..usual
        }),
        None
    );
    assert_eq!(
        refusal(Limits {
            nesting: 2,
            ..usual
        })
        .unwrap(),
        "the schema `a` is nested more than 2 levels deep"
    );
    assert!(
        refusal(Limits { bytes: 10, ..usual })
            .unwrap()
            .contains("10 bytes")
    );
    let idle = with(Limits { work: 0, ..usual });
    let fixed = idle
        .fix(idle.read("a.json", text).unwrap(), reshaping())
        .unwrap();
    assert!(fixed.schemas[0].is_unfinished && fixed.has_errors());
}

#[test]
fn the_defaults_fit_an_ordinary_stack() {
    let object = |inner: Value| json!({"type": "object", "properties": {"a": inner}});
    let deep = (0..63).fold(json!({"type": "string"}), |inner, _| object(inner));
    let to = |number: u32| json!({"$ref": format!("#/$defs/{number}")});
    let mut chain = object(to(0));
    chain["$defs"] = (0..400)
        .map(|at| (at.to_string(), json!({"allOf": [to(at + 1)]})))
        .collect();
    chain["$defs"]["400"] = json!({"type": "string"});
    let too_deep = format!("{}{{}}{}", r#"{"items":"#.repeat(400), "}".repeat(400));
    let work = move || {
        let checker = openai().with_limits(Limits {
            work: 1 << 20,
            ..Limits::default()
        });
        assert!(checker.read("a.json", &too_deep).is_err());
        for schema in [deep, chain] {
            let document = checker.read("a.json", &schema.to_string()).unwrap();
            assert!(checker.check(&document)[0].has_errors());
            let map = checker.fix(document, reshaping()).unwrap().map();
            assert!(checker.restore(&map, None, &"[".repeat(2000)).is_err());
            assert!(checker.restore(&map, None, r#"{"a": 1}"#).is_err());
        }
    };
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn nothing_passes_that_was_not_checked() {
    let tool = r#"{"tools": [{"name": "a", "strict": false, "input_schema": {"type": "object", "properties": {}}}]}"#;
    let passes = |checker: Checker, name, text: &str| {
        let document = checker.read(name, text).unwrap();
        let checked = checker.check(&document).iter().all(Reviewed::passes);
        assert_eq!(
            checker.fix(document, reshaping()).unwrap().passes(),
            checked
        );
        checked
    };
    assert!(passes(openai(), "a.jsonl", tool));
    assert!(!passes(openai(), "a.jsonl", &format!("{tool}\n{{oops\n")));
    assert!(!passes(Checker::default(), "a.json", tool));
}

#[test]
fn a_request_needs_no_schema_but_other_text_does() {
    let checker = openai();
    let read = |value: Value| checker.read("a.json", &value.to_string());
    let chat = read(json!({"model": "m", "messages": []})).unwrap();
    assert!(checker.check(&chat).is_empty());
    assert_eq!(
        checker.fix(chat, reshaping()).unwrap().text(),
        r#"{"model":"m","messages":[]}"#
    );
    let bare =
        read(json!({"messages": [], "tools": [{"type": "function", "function": {"name": "a.b"}}]}));
    assert!(checker.check(&bare.unwrap())[0].has_errors());
    assert!(read(json!({"colour": "red"})).is_err());
}

#[test]
fn a_string_of_json_is_held_to_the_limit_on_nesting() {
    let checker = openai();
    let free = r#"{"type": "object", "properties": {"f": {}}, "required": ["f"]}"#;
    let fixed = checker
        .fix(checker.read("a.json", free).unwrap(), reshaping())
        .unwrap();
    let restore = |levels| {
        let reply = json!({"f": "[".repeat(levels) + &"]".repeat(levels)});
        checker.restore(&fixed.map_of(0), None, &reply.to_string())
    };
    assert!(restore(127).is_ok() && restore(128).is_err());
}
