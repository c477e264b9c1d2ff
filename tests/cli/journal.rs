//! The journal, and what is built on it: resuming, rebuilding, shards and rerunning failures.

use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};

use serde_json::{Value, json};

use crate::support::{Mock, ONE_REQUEST, Project, Ran, Response, VALID_REPLY};

const SPEC: &str = r#"
version: 1
name: shop
probes:
  - name: enum
    sweep: { from: 1, to: 16, measures: enum_values }
    schema: "{{ object(['c'], {'type': 'string', 'enum': names('v', n)}) }}"
    bait: { c: "x{{ nonce }}" }
  - name: short
    feature: { keyword: maxLength }
    schema: "{{ object(['c'], {'type': 'string', 'maxLength': 2}) }}"
    bait: { c: "x{{ nonce }}" }
  - name: words
    schema: "{{ object(['c'], {'type': 'string'}) }}"
    corpus: [{ name: one, input: '{"c":"a"}' }, { name: two, input: '{"c":2}' }, { name: three, input: '{"c":"b"}' }]
"#;

/// Rejects enums past 9, enforces them up to 5, and otherwise repeats the prompt's JSON.
fn endpoint(body: &Value) -> Response {
    let members =
        body["response_format"]["json_schema"]["schema"]["properties"]["c"]["enum"].as_array();
    let prompt = body["messages"][0]["content"].as_str().unwrap();
    match members.map_or(0, Vec::len) {
        10.. => Response::error(400, "Invalid schema: too many values"),
        1..=5 => Response::reply(r#"{"c":"v0"}"#),
        _ => Response::reply(prompt.find('{').map_or("Hello.", |start| &prompt[start..])),
    }
}

fn results(project: &Project) -> (Value, Vec<[String; 4]>) {
    let cases = project
        .junit()
        .into_iter()
        .map(|case| [case.suite, case.name, case.status, case.message]);
    (project.boundaries(), cases.collect())
}

fn unbroken(mock: &Mock) -> (Value, Vec<[String; 4]>) {
    let project = Project::with_spec(SPEC);
    project.run_on(mock, "--concurrency 1").exits(1);
    results(&project)
}

#[test]
fn a_run_killed_at_any_point_resumes_to_the_same_results_and_pays_once_more() {
    let (countdown, (hanging, is_hanging)) = (Arc::new(AtomicUsize::new(0)), mpsc::channel());
    let mock = Mock::start({
        let countdown = countdown.clone();
        move |request| {
            if countdown.fetch_sub(1, SeqCst) == 1 {
                let (release, released) = mpsc::channel::<()>();
                hanging.send(release).unwrap();
                let _ = released.recv();
            }
            endpoint(&request.json())
        }
    });
    let expected = unbroken(&mock);
    let requests = mock.received().len();
    assert!(requests > 30);

    for kill_at in (1..=requests).step_by(3) {
        let (project, before) = (Project::with_spec(SPEC), mock.received().len());
        countdown.store(kill_at, SeqCst);
        let mut child = project
            .command(&format!("run {} --concurrency 1", mock.target()))
            .spawn()
            .unwrap();
        let release = is_hanging.recv().unwrap();
        child.kill().unwrap();
        child.wait().unwrap();
        drop(release);
        project.write(
            "reports/journal.jsonl",
            project.read("reports/journal.jsonl") + r#"{"exchanged":{"tar"#,
        );

        project.run_on(&mock, "--concurrency 1 --resume").exits(1);
        assert_eq!(results(&project), expected, "killed at request {kill_at}");
        // A refusal counts only once its canary has passed.
        let was_canary = mock.received()[before + kill_at - 1]
            .body
            .contains("Reply in JSON.");
        assert_eq!(
            mock.received().len() - before,
            requests + 1 + usize::from(was_canary),
            "killed at request {kill_at}"
        );
    }
}

#[test]
fn a_run_that_spent_its_budget_goes_on_where_it_stopped() {
    let mock = Mock::start(|request| endpoint(&request.json()));
    let (expected, requests) = (unbroken(&mock), mock.received().len());
    let project = Project::with_spec(SPEC);
    project
        .run_on(&mock, "--max-requests 10 --concurrency 1")
        .exits(3);
    for _ in 0..requests / 10 {
        project.run_on(&mock, "--max-requests 10 --resume");
    }
    assert_eq!(results(&project), expected);
    assert!(mock.received().len() <= 2 * requests);
}

#[test]
fn resuming_another_run_is_refused_and_leaves_the_journal_alone() {
    let mock = Mock::always(Response::reply(VALID_REPLY));
    let project = Project::with_spec(ONE_REQUEST);
    project
        .run_on(&mock, "--resume")
        .exits(2)
        .says("journal.jsonl");
    project.run_on(&mock, "--max-requests 0").exits(3);
    let journal = project.read("reports/journal.jsonl");
    project
        .run_on(&mock, "--resume --seed 1")
        .exits(2)
        .says("seeds differ");
    project
        .run(&format!(
            "run --resume --target compatible:large --base-url {}",
            mock.url
        ))
        .exits(2)
        .says("targets differ");
    project.write("specs/shop.yaml", ONE_REQUEST.replace("Name a", "Pick a"));
    project
        .run_on(&mock, "--resume")
        .exits(2)
        .says("specs differ");
    assert_eq!(
        (project.read("reports/journal.jsonl"), mock.received().len()),
        (journal, 0)
    );
}

#[test]
fn report_rebuilds_the_outputs_and_shows_a_command_that_sends_the_same_request() {
    let mock = Mock::start(|request| endpoint(&request.json()));
    let project = Project::with_spec(SPEC);
    Ran::of(
        project
            .command(&format!("run {} --api-key-env KEY", mock.target()))
            .env("KEY", "sk-first-0123456789"),
    )
    .exits(1);
    let sent = mock.received().len();
    project.run("report reports --out again").exits(1);
    for file in ["junit.xml", "boundaries.json"] {
        assert_eq!(
            project.read(&format!("again/{file}")),
            project.read(&format!("reports/{file}"))
        );
    }
    assert_eq!(mock.received().len(), sent);
    assert!(project.read("reports/.gitignore").contains("journal"));

    let script = project.run("report --show shop/words/two");
    script.exits(0).says("# Reply: ").never_says("sk-first");
    let shell = Command::new("sh")
        .args(["-c", &script.stdout])
        .env("KEY", "other")
        .env("NO_PROXY", "*")
        .output()
        .unwrap();
    assert!(shell.status.success());
    let received = mock.received();
    assert_eq!(
        (received.len(), &*received[sent].headers["authorization"]),
        (sent + 5, "Bearer other")
    );
    assert!(
        received[..sent]
            .iter()
            .any(|original| original.json() == received[sent].json())
    );
}

#[test]
fn a_journal_of_format_1_opens_whole_and_a_damaged_or_newer_one_is_named() {
    let journal = include_str!("../fixtures/formats/journal-1.jsonl");
    let project = Project::new();
    project
        .write("reports/journal.jsonl", journal)
        .run("report")
        .exits(1);
    let statuses: Vec<_> = project
        .junit()
        .into_iter()
        .map(|case| case.status)
        .collect();
    assert_eq!(
        statuses,
        ["passed", "passed", "failure assertion", "skipped"]
    );
    assert_eq!(
        project.boundaries()["boundaries"][0]["honoured"],
        json!({"up_to": 2, "stopped_by": "rejected", "proven": true})
    );

    let start: String = journal.split_inclusive('\n').take(3).collect();
    project
        .write("reports/journal.jsonl", &start)
        .run("report")
        .exits(3)
        .says("--resume");
    project
        .write("reports/journal.jsonl", start + "oops\n")
        .run("report")
        .exits(2)
        .says("journal.jsonl:4");
    project
        .write("reports/journal.jsonl", "{\"journal\": 2}\n")
        .run("report")
        .exits(2)
        .says("upgrade");
}

#[test]
fn three_shards_merged_equal_one_run() {
    let mock = Mock::start(|request| endpoint(&request.json()));
    let expected = unbroken(&mock);
    let project = Project::with_spec(SPEC);
    for shard in 1..=3 {
        project.run_on(&mock, &format!("--shard {shard}/3 --out s{shard}"));
    }
    project.run("merge s3 s1 s2").exits(1);
    assert_eq!(results(&project), expected);
    project.run("report").exits(1);
    assert_eq!(results(&project), expected);

    project
        .run("merge s1 s3")
        .exits(2)
        .says("shard 2/3 is missing");
    project
        .run("merge s1 s2 s2 s3")
        .exits(2)
        .says("both shard 2/3");
    project.run_on(&mock, "--shard 2/3 --out odd --samples 1");
    project
        .run("merge s1 odd s3")
        .exits(2)
        .says("odd (shard 2/3) is not of the same run");
}

#[test]
fn a_shard_has_its_part_of_the_caps() {
    let mock = Mock::start(|request| endpoint(&request.json()));
    Project::with_spec(SPEC)
        .run_on(&mock, "--shard 1/3 --max-requests 11")
        .exits(3);
    assert_eq!(mock.received().len(), 3);
}

#[test]
fn only_the_last_failures_are_run_again() {
    let mended = Arc::new(AtomicBool::new(false));
    let mock = Mock::start({
        let mended = mended.clone();
        move |request| {
            if mended.load(SeqCst) {
                Response::reply(r#"{"c":"a"}"#)
            } else {
                endpoint(&request.json())
            }
        }
    });
    let project = Project::with_spec(SPEC);
    project.run_on(&mock, "").exits(1);
    mended.store(true, SeqCst);
    project.run_on(&mock, "--failed").exits(0);
    assert_eq!(
        Vec::from_iter(project.junit().into_iter().map(|case| case.name)),
        ["words/two"]
    );
    project
        .run_on(&mock, "--failed")
        .exits(0)
        .says("Nothing failed");
}

#[test]
fn a_second_run_on_the_same_folder_is_refused() {
    let (arrived, has_arrived) = mpsc::channel();
    let mock = Mock::start(move |_| {
        let (release, released) = mpsc::channel::<()>();
        arrived.send(release).unwrap();
        let _ = released.recv();
        Response::reply(VALID_REPLY)
    });
    let project = Project::with_spec(ONE_REQUEST);
    let first = project
        .command(&format!("run {}", mock.target()))
        .spawn()
        .unwrap();
    let release = has_arrived.recv().unwrap();
    project
        .run_on(&mock, "")
        .exits(2)
        .says("another run is writing");
    drop(release);
    Ran::from(first.wait_with_output().unwrap()).exits(0);
    project.run("report").exits(0);
}

#[test]
fn a_full_disk_stops_the_run_and_loses_nothing_that_was_written() {
    let mock = Mock::start(|request| endpoint(&request.json()));
    let (expected, requests) = (unbroken(&mock), mock.received().len());
    let project = Project::with_spec(SPEC);
    let limited = format!(
        "trap '' XFSZ; ulimit -f 16; exec \"$0\" run {} --concurrency 1",
        mock.target()
    );
    let mut shell = Command::new("sh");
    Ran::of(
        shell
            .args(["-c", &limited, env!("CARGO_BIN_EXE_schemaprobe")])
            .current_dir(project.path("")),
    )
    .exits(3)
    .says("journal cannot be written");
    assert!(mock.received().len() < 2 * requests);
    project.run_on(&mock, "--resume").exits(1);
    assert_eq!(results(&project), expected);
}

#[test]
fn impossible_counts_in_a_journal_are_damage() {
    let journal = include_str!("../fixtures/formats/journal-1.jsonl");
    for (sound, absurd) in [
        ("\"broke\":0", "\"broke\":4294967295"),
        ("\"taken\":7", "\"taken\":8"),
    ] {
        let project = Project::new();
        project.write("reports/journal.jsonl", journal.replace(sound, absurd));
        project.run("report").exits(2).says("counts are impossible");
    }
}

#[test]
fn a_case_that_a_damaged_journal_holds_twice_is_stored_once() {
    let project = Project::with_spec(ONE_REQUEST);
    project.run("run --target sim").exits(0);
    let journal = project.read("reports/journal.jsonl");
    let twin = journal
        .lines()
        .last()
        .unwrap()
        .replace(r#""position":0"#, r#""position":1"#);
    project.write("damaged/journal.jsonl", format!("{journal}{twin}\n"));
    project.run("report damaged").exits(0).says("2 passed");
    project
        .run("diff reports/boundaries.json damaged/boundaries.json")
        .exits(0)
        .says("No changes.");
}
