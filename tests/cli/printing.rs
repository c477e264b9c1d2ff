//! What every command does when its output cannot be written, or could steer a terminal.

use std::fs::File;

use crate::support::{Mock, ONE_REQUEST, Project, Ran, Response, VALID_REPLY};

fn full_disk() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_an_error_and_no_panic() {
    let project = Project::with_spec(ONE_REQUEST);
    project.write("order.json", r#"{"type": "object"}"#);
    project.run("run --target sim").exits(0);
    for command in [
        "plan --target sim",
        "plan --target sim --format json",
        "plan --target sim --show colour",
        "spec-schema",
        "completions bash",
        "validate",
        "init fresh",
        "run --target sim",
        "report",
        "diff reports/boundaries.json reports/boundaries.json",
        "compare ollama xgrammar",
        "check order.json --profile ollama",
        "fix order.json --profile ollama",
        "pack list",
        "simulate --port 0",
    ] {
        let ran = Ran::of(project.command(command).stdout(full_disk()));
        assert_eq!(ran.code, Some(3), "{command}\n{}", ran.stderr);
        ran.says("cannot print the results");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_keeps_its_results_when_neither_stream_can_be_written() {
    let project = Project::with_spec(ONE_REQUEST);
    let mock = Mock::always(Response::reply(VALID_REPLY));
    let mut command = project.command(&format!("run {}", mock.target()));
    Ran::of(command.stdout(full_disk()).stderr(full_disk())).exits(3);
    assert_eq!(project.boundaries()["corpus"][0]["passes"], "always");
}

#[test]
fn json_and_sarif_escape_what_could_steer_a_terminal() {
    let project = Project::new();
    let name = "a\u{9b}2J\u{202e}b";
    let schema = serde_json::json!({"type": "object", "properties": {name: {"not": {}}}});
    project.write("order.json", schema.to_string());
    for format in ["json", "sarif"] {
        let ran = project.run(&format!(
            "check order.json --profile openai --format {format}"
        ));
        ran.exits(1).never_says("\u{9b}").never_says("\u{202e}");
        assert!(ran.json().to_string().contains(name));
    }
}
