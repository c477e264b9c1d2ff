//! Budgets, the limiter and `plan` set tokens aside for images, files and stored context.

use serde_json::{Value, json};

use crate::support::{Mock, Project, Response};

const BILLED: usize = 1150;

/// Four requests, each with `part`.
fn replaying(part: &Value) -> Project {
    let probe = "{ name: a, samples: 1, max_tokens: 20, requests_file: sent.jsonl }";
    let project = Project::with_spec(&format!("version: 1\nname: shop\nprobes: [{probe}]"));
    let line = |n: u8| {
        let content = json!([{"type": "text", "text": format!("Look {n}")}, part]);
        format!(
            "{}\n",
            json!({"messages": [{"role": "user", "content": content}]})
        )
    };
    project.write("specs/sent.jsonl", String::from_iter((0..4).map(line)));
    project
}

fn billing() -> Mock {
    let choice = json!({"finish_reason": "stop", "message": {"content": "A cat."}});
    let usage = json!({"prompt_tokens": BILLED - 3, "completion_tokens": 3});
    Mock::always(Response::new(
        200,
        json!({"choices": [choice], "usage": usage}),
    ))
}

fn image(url: &str) -> Value {
    json!({"type": "image_url", "image_url": {"url": url}})
}

fn configure(project: &Project, mock: &Mock, key: &str, value: Value) {
    let own = json!({"provider": "compatible", "model": "m", "base_url": mock.url, key: value});
    let config = json!({"version": 1, "targets": {"own": own}});
    project.write("schemaprobe.yaml", config.to_string());
}

#[test]
fn no_attachment_takes_a_run_past_its_cap() {
    for part in [
        image("https://example.com/cat.png"),
        image("data:image/png;base64,iVBORw0KGgo="),
        json!({"type": "file", "file": {"file_id": "file-1"}}),
        json!({"type": "audio_url", "audio_url": {"url": "https://example.com/cat.wav"}}),
    ] {
        let (project, mock) = (replaying(&part), billing());
        for cap in ["--max-total-tokens 2000", "--max-usd 0.002 --price 1,1"] {
            project
                .run_on(&mock, cap)
                .exits(3)
                .says("attachment_tokens");
            let planned = project.run(&format!("plan {} {cap}", mock.target()));
            planned.says("and 3 more could pass a cap, and will not be sent");
        }
        assert!(mock.received().is_empty());

        let planned = project.run(&format!("plan {} --format json", mock.target()));
        assert!(planned.json()["likely"]["tokens"].as_u64() > Some(4 * BILLED as u64));
        project.run_on(&mock, "--max-total-tokens 1100000").exits(0);
        assert_eq!(mock.received().len(), 4);
    }
}

#[test]
fn a_target_may_say_what_an_attachment_costs_at_most() {
    let (project, mock) = (replaying(&image("https://example.com/cat.png")), billing());
    configure(&project, &mock, "attachment_tokens", BILLED.into());
    project
        .run("run --target own --max-total-tokens 3000")
        .exits(3);
    assert_eq!(mock.received().len(), 2);
}

#[test]
fn the_limiter_counts_an_image_and_not_its_bytes() {
    let (project, mock) = (replaying(&image("https://example.com/cat.png")), billing());
    project
        .run_on(&mock, "--tpm 1000")
        .exits(3)
        .says("tpm allows");
    assert!(mock.received().is_empty());

    let large = image(&format!("data:image/png;base64,{}", "A".repeat(600_000)));
    let caps = "--max-total-tokens 100000";
    replaying(&large).run_on(&mock, caps).exits(0);
}

#[test]
fn context_that_the_server_holds_is_reserved_for() {
    let (project, mock) = (replaying(&json!({"type": "text", "text": "Hi"})), billing());
    let stored = json!({"google": {"cached_content": "cachedContents/1"}});
    configure(&project, &mock, "extra_body", stored);
    project
        .run("run --target own --max-total-tokens 2000")
        .exits(3);
    assert!(mock.received().is_empty());
}

#[test]
fn a_plan_that_can_afford_no_request_does_not_pass() {
    let project = replaying(&image("https://images.example/cat.png"));
    (project.run("plan --max-total-tokens 20000").exits(3)).says("would measure nothing");
}
