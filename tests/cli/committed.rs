//! What `git add reports` stages holds no prompt and no token.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Mock, ONE_REQUEST, Project, Ran, Response, VALID_REPLY};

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
fn an_unnamed_entry_goes_by_a_hash_that_other_rows_do_not_move() {
    let (project, mock) = (project(), Mock::always(Response::reply("No.")));
    let ran = project.run_on(&mock, "unnamed-1.yaml -v");
    ran.exits(1).says("ottoline-quarrington-wan-87e6bc30");
    assert_eq!(
        stages_nothing_private(&project),
        "reports/.gitignore\nreports/boundaries.json\nreports/summary.md\n"
    );
    let before = names(&project);
    assert_eq!(before[3..], ["case-9f3a07c2", "order-20240115"]);
    let hash = &before[2];
    assert!(hash.starts_with("87e6bc30") && project.read("reports/summary.md").contains(hash));
    (project.run(&format!("report --show */{hash}")).exits(0)).says("Ottoline");

    let mut rows = Vec::from_iter(ROWS.lines().skip(1).chain([",Another"]));
    rows.reverse();
    project.write("unnamed-1.csv", format!("name,input\n{}", rows.join("\n")));
    project.run_on(&mock, "unnamed-1.yaml").exits(1);
    let after = names(&project);
    assert!(after.len() == 6 && before.iter().all(|name| after.contains(name)));
    (project.run_on(&mock, &format!("unnamed-1.yaml --only */{hash}"))).says("0 passed, 1 failed");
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
fn older_names_are_migrated_with_their_results() {
    let project = project();
    let noted = OLD_FILE.replacen(r#""passes":"#, r#""note": "ours", "passes":"#, 1);
    project.write("old.json", &noted);
    project.write("reports/boundaries.json", &noted);
    let frozen = project.run("run unnamed-1.yaml --target sim --frozen");
    frozen.exits(0).says("No changes.");
    assert_eq!(project.read("reports/boundaries.json"), noted);

    // A run of something else renames them too.
    project.write("other.yaml", ONE_REQUEST);
    project.run("run other.yaml --target sim").exits(0);
    stages_nothing_private(&project);
    assert!(names(&project).contains(&"order-20240115".to_owned()));

    (project.run("run unnamed-1.yaml --target sim").exits(0)).says("No changes.");
    assert_eq!(names(&project)[3..], ["case-9f3a07c2", "order-20240115"]);
    let file = project.boundaries();
    let mut entries = file["corpus"].as_array().unwrap().iter();
    let noted = entries.find(|entry| entry["note"] == "ours").unwrap();
    assert_eq!(noted["entry"], "650deaeed240");
    project.run("run other.yaml --target sim").exits(0);
    assert_eq!(names(&project)[3], "case-9f3a07c2");

    let worse = project.read("reports/boundaries.json");
    let worse = (worse.replace(r#""passed": 1"#, r#""passed": 0"#))
        .replace(r#""failed": 0"#, r#""failed": 5"#)
        .replace("always", "never");
    let diff = project
        .write("new.json", worse)
        .run("diff old.json new.json --format markdown");
    diff.exits(1).says("5 regressions").never_says("4111");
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

#[test]
fn audits_and_shrinks_stage_no_value_of_the_users() {
    let project = Project::new();
    let name = json!({"type": "string", "maxLength": 9});
    let schema = json!({"type": "object", "properties": {"name": name}, "required": ["name"]});
    project
        .write("person.json", schema.to_string())
        .write("bait.json", r#"{"name": "Ottoline Quarrington"}"#)
        .write("example.json", r#"{"name": "Ottoline"}"#);
    let probe = "{name: b, schema_file: person.json, audit: {example_file: example.json}}";
    project.write(
        "a.yaml",
        format!("{{version: 1, name: a, probes: [{probe}]}}"),
    );
    let mock = Mock::start(|request| match request.body.contains("Ottoline") {
        true => Response::reply(r#"{"name": "Ottoline Quarrington"}"#),
        false => Response::reply(VALID_REPLY),
    });
    let target = mock.target();
    project.run(&format!(
        "audit person.json --example example.json {target}"
    ));
    (project.run(&format!("shrink person.json --bait bait.json {target}"))).exits(1);
    project.run_on(&mock, "a.yaml");
    assert!(
        project
            .read("reports/boundaries.json")
            .contains("unenforced")
    );
    stages_nothing_private(&project);

    // Earlier releases kept only the journals out of git.
    for folder in ["reports", "reports/audit", "reports/shrink"] {
        project.write(&format!("{folder}/.gitignore"), "journal*.jsonl\n.lock\n");
    }
    project.run("run builtin --tag fast --target sim").exits(0);
    stages_nothing_private(&project);
}
