//! What `git add reports` stages holds no prompt and no token.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Mock, Project, Ran, Response, VALID_REPLY};

const SPEC: &str = include_str!("../fixtures/formats/unnamed-1.yaml");
const ROWS: &str = include_str!("../fixtures/formats/unnamed-1.csv");
const OLD_FILE: &str = include_str!("../fixtures/formats/unnamed-boundaries-1.json");
const OLD_JOURNAL: &str = include_str!("../fixtures/formats/unnamed-journal-1.jsonl");
const PRIVATE: [&str; 4] = ["4111", "ottoline", "wendeline", "t0ken"];

fn project() -> Project {
    let project = Project::new();
    project.write("unnamed-1.yaml", SPEC);
    project.write("unnamed-1.csv", ROWS);
    project
}

/// Gives the paths that git would stage, after searching their content.
#[track_caller]
fn stages_nothing_private(project: &Project) -> String {
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(arguments.split(' ')).current_dir(project.path(""));
        let ran = Ran::of(git.env_clear());
        ran.exits(0).stdout.clone()
    };
    git("init -q");
    let staged = git("ls-files --others --exclude-standard reports");
    // A port may happen to hold the digits of the card.
    let port = regex::Regex::new(r"127\.0\.0\.1:\d+|127&#46;0&#46;0&#46;1&#58;\d+").unwrap();
    for path in staged.lines() {
        let text = project.read(path).to_lowercase();
        for word in PRIVATE {
            let is_there = port.replace_all(&text, "").contains(word);
            assert!(!is_there, "{path} has `{word}`:\n{text}");
        }
    }
    staged
}

fn names(project: &Project) -> Vec<String> {
    let file = project.boundaries();
    let entries = file["corpus"].as_array().unwrap().iter();
    let mut names = Vec::from_iter(entries.filter_map(|it| Some(it["entry"].as_str()?.to_owned())));
    names.sort();
    names
}

#[test]
fn a_replayed_request_goes_by_its_hash() {
    let project =
        Project::with_spec("{version: 1, name: a, probes: [{name: b, requests_file: r.jsonl}]}");
    let messages = json!([{"role": "user", "content": "Ottoline has card 4111"}]);
    project.write(
        "specs/r.jsonl",
        json!({"model": "m", "messages": messages}).to_string(),
    );
    project.run("run --target sim").exits(0);
    assert_eq!(names(&project).len(), 1);
    stages_nothing_private(&project);
}

#[test]
fn a_file_that_both_releases_wrote_to_keeps_the_newer_of_each_result() {
    let project = project();
    project.run("run unnamed-1.yaml --target sim").exits(0);
    let (mut mixed, before) = (project.boundaries(), names(&project));
    let mut old: Value = serde_json::from_str(OLD_FILE).unwrap();
    let mut entry = old["corpus"][0].take();
    (entry["date"], entry["passes"]) = (json!("2999-01-01"), json!("never"));
    mixed["corpus"].as_array_mut().unwrap().push(entry);
    project.write("reports/boundaries.json", mixed.to_string());
    project.run("run builtin --tag fast --target sim").exits(0);
    assert_eq!(names(&project), before);
    assert_eq!(project.boundaries()["corpus"][1]["passes"], "never");
}

#[test]
fn an_older_journal_reports_and_resumes_under_the_new_names() {
    let project = project();
    project.write("reports/journal.jsonl", OLD_JOURNAL);
    project.run("report").exits(3);
    assert_eq!(names(&project).len(), 3);
    stages_nothing_private(&project);
    (project
        .run("run unnamed-1.yaml --target sim --resume")
        .exits(0))
    .says("3 of 5 cases are done");
    assert_eq!(names(&project).len(), 5);
    stages_nothing_private(&project);
}

#[test]
fn what_an_endpoint_repeats_stays_out_of_git() {
    const FEATURE: &str = "\
version: 1
name: shop
probes:
  - name: short
    feature: { keyword: maxLength }
    system: You serve Ottoline.
    schema: \"{{ object(['c'], {'type': 'string', 'maxLength': 2}) }}\"
    bait: { c: long }
";
    for response in [
        Response::reply(r#"{"c":"Ottoline"}"#),
        Response::reply("I serve Ottoline."),
        Response::error(400, "Invalid schema, for Ottoline"),
        Response::error(401, "No access for Ottoline"),
    ] {
        let project = Project::with_spec(FEATURE);
        let mock = Mock::start(move |request| match request.body.contains("Ottoline") {
            false if response.status != 401 => Response::reply(VALID_REPLY),
            _ => response.clone(),
        });
        let address = format!("{}/t0ken/v1?tenant=t0ken", mock.url);
        project.run(&format!(
            "run --target compatible:small --base-url {address}"
        ));
        assert!(project.read("reports/report.html").contains("Ottoline"));
        stages_nothing_private(&project);
    }
}
