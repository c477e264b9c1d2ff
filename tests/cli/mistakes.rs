//! Bad input is named with its file and line, exits 2, and costs nothing.

use crate::support::{Mock, ONE_REQUEST, Project, Response, VALID_REPLY};

#[test]
fn a_spec_mistake_shows_its_line_and_sends_nothing() {
    let mock = Mock::always(Response::reply(VALID_REPLY));
    for (last_line, reason) in [
        ("    sytem: Hello.", "`system`"),
        ("    max_tokens: {{ nonce }}", "quote"),
        ("    system: \"{{ nonse }}\"", "`nonce`"),
        ("    schema: { type: strnig }", "strnig"),
        ("    schema_file: missing.json", "missing.json"),
        ("  - { name: colour, mode: text, prompt: Hi. }", "colour"),
    ] {
        let second = "  - name: size\n    prompt: Answer in JSON.\n    mode: json_object\n";
        let project = Project::with_spec(&format!("{ONE_REQUEST}{second}{last_line}\n"));
        let commands = ["validate", "plan", &format!("run {}", mock.target())];
        for ran in commands.map(|command| project.run(command)) {
            ran.exits(2).says("specs/shop.yaml:11").says(reason);
            ran.says(last_line.trim());
            assert_eq!(ran.stdout, "");
        }
        assert!(!project.path("reports").exists());
    }
    assert!(mock.received().is_empty());
}

#[test]
fn the_mistakes_of_every_file_are_reported_at_once() {
    let project = Project::with_spec(&ONE_REQUEST.replace("samples", "sampels"));
    project.write("specs/other.yaml", "version: 1\nname: [other\n");
    let config = "version: 1\ntargets:\n  prod:\n    provider: openai\n    modle: small\n";
    project.write("schemaprobe.yaml", config);
    let ran = project.run("validate");
    ran.exits(2).says("specs/shop.yaml:5");
    ran.says("specs/other.yaml:").says("schemaprobe.yaml:5");
}

#[test]
fn a_template_that_fails_for_one_target_stops_the_run_before_it_starts() {
    let prompt = "\"{{ 1 // 0 if model == 'small' else 'JSON' }}\"";
    let project = Project::with_spec(&ONE_REQUEST.replace("Name a colour, as JSON.", prompt));
    let mock = Mock::always(Response::reply(VALID_REPLY));
    project.run_on(&mock, "").exits(2).says("shop.yaml:6");
    assert!(mock.received().is_empty());
}

#[test]
fn a_damaged_or_newer_boundaries_file_is_never_overwritten() {
    let mock = Mock::always(Response::reply(VALID_REPLY));
    for (text, reason) in [
        ("", "restore the file"),
        ("{\"format\": 1, \"corpus\": [", "restore the file"),
        ("{\n<<<<<<< HEAD\n\"format\": 1}", "boundaries.json:2"),
        (r#"{"format": 1, "corpus": [{"target": "a"}]}"#, "model"),
        (r#"{"format": 2}"#, "upgrade schemaprobe"),
    ] {
        let project = Project::with_spec(ONE_REQUEST);
        project.write("reports/boundaries.json", text);
        project.run_on(&mock, "").exits(2).says(reason);
        assert_eq!(project.read("reports/boundaries.json"), text);
    }
    assert!(mock.received().is_empty());
}

#[test]
fn a_boundaries_file_damaged_during_the_run_is_kept_and_the_results_are_too() {
    let project = Project::with_spec(ONE_REQUEST);
    let path = project.path("reports/boundaries.json");
    let mock = Mock::start(move |_| {
        std::fs::write(&path, "<<<<<<< HEAD").unwrap();
        Response::reply(VALID_REPLY)
    });
    project.run_on(&mock, "").exits(3).says("1 passed");
    assert_eq!(project.read("reports/boundaries.json"), "<<<<<<< HEAD");
    assert_eq!(project.junit()[0].status, "passed");
}
