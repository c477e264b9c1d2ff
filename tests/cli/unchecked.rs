//! A command that measured nothing exits 3, and one that compared nothing exits 2.

use serde_json::{Value, json};

use crate::support::{Mock, ONE_REQUEST, Project, Ran, Response, VALID_REPLY};

const REPLAY: &str = "{version: 1, name: app, probes: [{name: replay, requests_file: sent.jsonl}]}";
const STUB: &str =
    "  - { name: canned, tags: [fast], mode: json_object, stub: { content: '{}' } }\n";
const SECOND: &str = "  - { name: second, samples: 1, mode: json_object, prompt: Any JSON. }\n";

/// Its one request needs a reply that only the provider has, so it is always skipped.
fn skipped_replay() -> Project {
    let project = Project::with_spec(REPLAY);
    let body = json!({"model": "m", "input": "Go on.", "previous_response_id": "resp_1"});
    let line = json!({"protocol": "responses", "body": body});
    project.write("specs/sent.jsonl", format!("{line}\n"));
    project
}

#[track_caller]
fn vouches_for_nothing(ran: &Ran, code: i32) -> &Ran {
    (ran.exits(code).never_says("No changes")).never_says("no regressions")
}

#[test]
fn a_replay_that_skips_every_request_exits_3_in_every_command() {
    let project = skipped_replay();
    for command in [
        "run --target sim",
        "report",
        "merge reports --out merged",
        "run --target sim --resume",
        "run --target sim --failed",
        "run --target sim --shard 1/2 --out a",
        "run --target sim --shard 2/2 --out b",
        "merge a b",
    ] {
        vouches_for_nothing(&project.run(command), 3).says("nothing");
    }
    let statuses = Vec::from_iter(project.junit().into_iter().map(|case| case.status));
    assert_eq!(statuses, ["skipped", "error nothing_measured"]);
    let summary = project.read("reports/summary.md");
    assert!(summary.contains("nothing was measured"), "{summary}");
}

#[test]
fn self_tests_pass_alone_and_do_not_cover_for_a_skipped_replay() {
    let project = skipped_replay();
    project.write("specs/own.yaml", format!("{ONE_REQUEST}{STUB}"));
    project.run("run --target sim --tag fast").exits(0);
    project.run("run --target sim").exits(0).says("1 skipped");
    let ran = project.run("run --target sim --only app --only shop/canned");
    vouches_for_nothing(&ran, 3);
    vouches_for_nothing(&project.run("run --target sim --tag fast"), 0);
    vouches_for_nothing(&project.run("run --target sim --tag fast --frozen"), 2);
}

#[test]
fn one_target_with_nothing_measured_is_enough() {
    let project = Project::with_spec(&format!("{ONE_REQUEST}    when: provider == 'sim'\n"));
    let mock = Mock::always(Response::reply(VALID_REPLY));
    let ran = project.run_on(&mock, "--target sim");
    ran.exits(3).says("1 passed").says("nothing was measured");
}

#[test]
fn a_shard_with_nothing_to_do_passes_if_another_has_work() {
    let skipped = "  - { name: never, prompt: Hi, mode: text, when: provider == 'openai' }\n";
    let project = Project::with_spec(&format!("{ONE_REQUEST}{skipped}"));
    for flag in ["", "--frozen"] {
        for shard in 1..=3 {
            let run = format!("run --target sim --shard {shard}/3 --out s{shard}{flag} {flag}");
            project.run(&run).exits(0);
        }
        let merge = format!("merge s1{flag} s2{flag} s3{flag}");
        project.run(&merge).exits(0);
    }
}

#[test]
fn a_frozen_run_that_can_compare_nothing_sends_nothing() {
    let project = Project::with_spec(&format!("{ONE_REQUEST}{SECOND}"));
    let mock = Mock::always(Response::reply(VALID_REPLY));
    project.run_on(&mock, "--only shop/colour").exits(0);
    for flag in ["--frozen", "--regressions-only"] {
        for other in [
            "--only shop/colour --mode json_object",
            "--stream",
            "--only shop/second",
            "--stream --shard 1/2",
            "--target sim",
        ] {
            let ran = project.run_on(&mock, &format!("{flag} {other}"));
            vouches_for_nothing(&ran, 2).says("--frozen compares with");
        }
    }
    assert_eq!(mock.received().len(), 1);
    (project.run_on(&mock, "--frozen").exits(0))
        .says("no regressions in the 1 result compared. 1 result could not be compared.");
}

#[test]
fn report_and_merge_compare_nothing_across_modes() {
    let project = Project::with_spec(ONE_REQUEST);
    let mock = Mock::always(Response::reply(VALID_REPLY));
    project.run_on(&mock, "").exits(0);
    (project.run_on(&mock, "--mode json_object --out other")).exits(0);
    for command in ["report", "merge"] {
        for flag in ["--frozen", "--regressions-only"] {
            let ran = project.run(&format!("{command} other --out reports {flag}"));
            vouches_for_nothing(&ran, 2).says("nothing was compared");
            assert_eq!(project.junit()[1].status, "error nothing_compared");
            assert!(
                !project
                    .read("reports/summary.md")
                    .contains("no regressions")
            );
        }
    }
}

#[test]
fn a_run_that_could_not_measure_does_not_say_that_nothing_changed() {
    let project = Project::with_spec(&format!("{ONE_REQUEST}{SECOND}"));
    let mock = Mock::always(Response::reply(VALID_REPLY));
    project.run_on(&mock, "").exits(0);
    vouches_for_nothing(&project.run_on(&mock, "--frozen --max-requests 0"), 3);
    assert!(!project.read("reports/summary.md").contains("No changes"));
    (project.run_on(&mock, "--frozen --max-requests 1").exits(3))
        .says("No changes in the 1 result compared. 1 result could not be compared.");
}

#[test]
fn diff_exits_2_unless_a_result_is_in_both_files() {
    let project = Project::new();
    let entry = |target: &str, mode: &str, probe: &str| json!({"target": target, "model": "m", "mode": mode, "date": "2026-01-01", "probe": probe, "passes": "always"});
    let diff = |old: &[Value], new: &[Value], format: &str| {
        project.write("old.json", json!({"format": 1, "corpus": old}).to_string());
        project.write("new.json", json!({"format": 1, "corpus": new}).to_string());
        project.run(&format!("diff old.json new.json --format {format}"))
    };
    let usual = || vec![entry("prod", "text", "a/b")];
    for (old, new) in [
        (usual(), vec![entry("staging", "text", "a/b")]),
        (usual(), vec![entry("prod", "tool", "a/b")]),
        (usual(), vec![entry("prod", "text", "a/c")]),
        (usual(), vec![]),
        (vec![], usual()),
        (vec![], vec![]),
    ] {
        for format in ["text", "markdown", "json"] {
            vouches_for_nothing(&diff(&old, &new, format), 2).says("nothing was compared");
        }
        assert_eq!(diff(&old, &new, "json").json()["compared"], 0);
    }
    let more = [usual(), vec![entry("staging", "text", "a/b")]].concat();
    (diff(&usual(), &more, "text").exits(0))
        .says("nothing was compared on staging")
        .says("1 result could not be compared");
}

#[test]
fn failed_goes_by_the_last_run_of_the_chosen_probes() {
    let project = Project::with_spec(&format!("{ONE_REQUEST}{SECOND}{STUB}"));
    let mock = Mock::always(Response::reply("{}"));
    project.run_on(&mock, "--tag fast").exits(0);
    (project.run_on(&mock, "--failed").exits(2)).says("without --failed");

    project.run_on(&mock, "--only shop/second").exits(0);
    project
        .run_on(&mock, "--failed --only shop/colour")
        .exits(2);
    (project.run("run --target sim --failed").exits(2)).says("not on sim");

    project.run_on(&mock, "").exits(1);
    for _ in 0..2 {
        project.run_on(&mock, "--tag fast").exits(0);
    }
    (project.run_on(&mock, "--failed").exits(1)).says("0 passed, 1 failed.");
}
