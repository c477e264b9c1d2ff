//! What the file keeps, and which bodies reach it.

use std::io::Write;
use std::net::TcpStream;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::application::{Application, CHAT, chat, exchange, prompts};
use super::lines;
use crate::support::Project;

fn run(project: &Project, flags: &str, said: &[&str], code: u8) -> crate::support::Ran {
    let app = Application::start(project, flags);
    said.iter().for_each(|prompt| app.say(prompt));
    app.end(code)
}

#[test]
fn only_a_command_that_succeeds_replaces_the_earlier_requests() {
    let project = Project::new();
    run(&project, "--out sent.jsonl", &["c", "b"], 0).exits(0);
    run(&project, "--out sent.jsonl", &["b", "a"], 1)
        .exits(1)
        .says("also keeps 1 request");
    assert_eq!(prompts(&project, "sent.jsonl"), ["a", "b", "c"]);
    run(&project, "--out sent.jsonl", &["d", "b"], 0).exits(0);
    assert_eq!(prompts(&project, "sent.jsonl"), ["b", "d"]);
}

#[test]
fn kill_9_loses_nothing_and_half_a_line_does_not_stop_the_next_run() {
    let project = Project::new();
    run(&project, "--out sent/{protocol}.jsonl", &["earlier"], 0).exits(0);
    let mut app = Application::start(&project, "--out sent/{protocol}.jsonl");
    ["one", "two", "one", "three"]
        .iter()
        .for_each(|prompt| app.say(prompt));
    app.capture.kill().unwrap();
    assert_eq!(app.end(0).code, None);
    let file = "sent/chat.jsonl";
    assert_eq!(prompts(&project, file), ["earlier", "one", "two", "three"]);

    project.write(file, project.read(file) + r#"{"protocol":"chat","bo"#);
    run(&project, "--out sent/{protocol}.jsonl", &["four"], 1).exits(1);
    assert_eq!(
        prompts(&project, file),
        ["earlier", "four", "one", "three", "two"]
    );
}

#[test]
fn two_captures_at_once_keep_each_others_requests() {
    let project = Project::new();
    let [first, second] = [(); 2].map(|()| Application::start(&project, "--out sent.jsonl"));
    first.say("a");
    second.say("b");
    first.say("c");
    first.end(0).exits(0);
    second.end(0).exits(0);
    assert_eq!(prompts(&project, "sent.jsonl"), ["a", "b", "c"]);
}

#[test]
fn a_file_that_is_no_capture_is_refused_before_the_command_runs() {
    let project = Project::new();
    let batch = r#"{"custom_id":"1","url":"/v1/chat/completions","body":{"messages":[]}}"#;
    let mixed = format!("{}notes\n", super::EARLIER);
    for text in ["{\"text\":\"my data\"}\n", "{", batch, &mixed] {
        project.write("gemini.jsonl", text);
        for out in ["gemini.jsonl", "{protocol}.jsonl"] {
            super::capture(&project, &format!("--out {out}"), "echo started")
                .exits(2)
                .says("gemini.jsonl is not a capture")
                .never_says("started");
        }
        assert_eq!(project.read("gemini.jsonl"), text);
    }
    super::capture(&project, "--out gemini.jsonl/a.jsonl", "echo started")
        .exits(2)
        .says("cannot write")
        .never_says("started");
}

#[test]
fn a_line_that_the_user_has_edited_stays_as_written() {
    let project = Project::new();
    let edited = format!(
        r#"{{"name": "mine", "protocol": "chat", "body": {}}}"#,
        chat("a")
    );
    project.write("sent.jsonl", format!("\u{feff}{edited}\r\n"));
    run(&project, "--out sent.jsonl", &["a", "b"], 0).exits(0);
    run(&project, "--out sent.jsonl", &["c"], 0).exits(0);
    assert_eq!(prompts(&project, "sent.jsonl"), ["a", "c"]);
    assert!(project.read("sent.jsonl").starts_with(&edited));
    super::capture(&project, "--out sent.jsonl --schemas-only", "true")
        .exits(2)
        .says("you have edited");
}

#[test]
fn a_released_capture_is_kept_whole_by_a_run_that_fails() {
    let released = include_str!("../../fixtures/formats/requests-1.jsonl");
    let project = Project::new();
    project.write("sent.jsonl", released);
    run(&project, "--out sent.jsonl", &["new"], 1).exits(1);
    let now = project.read("sent.jsonl");
    assert!(released.lines().all(|line| now.contains(line)));
    assert_eq!(now.lines().count(), released.lines().count() + 1);
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_gzip_body_is_inflated_within_a_limit() {
    const GZIP: &str = "content-encoding: gzip\r\n";
    let (project, body) = (Project::new(), gzip(chat("zipped").to_string().as_bytes()));
    let app = Application::start(&project, "--out sent.jsonl");
    assert_eq!(app.post(CHAT, GZIP, &body).0, 200);
    assert_eq!(app.post(CHAT, GZIP, &body[..20]).0, 400);
    assert_eq!(
        app.post(CHAT, GZIP, &gzip(&vec![b' '; 1 << 20]).repeat(257))
            .0,
        413
    );
    assert_eq!(app.post(CHAT, "content-encoding: br\r\n", &body).0, 415);
    app.end(0)
        .exits(0)
        .says("not valid gzip")
        .says("over 256 MiB")
        .says("`br`");
    assert_eq!(lines(&project, "sent.jsonl")[0]["body"], chat("zipped"));

    let simulator = project.simulate("");
    let address = simulator.url.split('/').nth(2).unwrap();
    assert_eq!(
        exchange(TcpStream::connect(address).unwrap(), CHAT, GZIP, &body).0,
        200
    );
}

#[test]
fn simulate_refuses_to_answer_at_a_path_that_it_does_not_serve() {
    Project::new()
        .run("simulate --answer /v1/chat")
        .exits(2)
        .says("no route /v1/chat");
}
