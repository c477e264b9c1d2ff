//! Whole runs against the simulator, in process and over HTTP.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Mock, ONE_REQUEST, Project, Response};

/// An axis that the program knows nothing about.
const OWN_AXIS: &str = "\
version: 1
name: shop
probes:
  - name: pairs
    sweep: { from: 1, to: 64, measures: colour_pairs }
    schema: \"{{ object(['pick'], {'type': 'string', 'enum': names('colour', 2 * n)}) }}\"
    bait: { pick: \"other_{{ nonce }}\" }
";
const PROFILE: &str = "accept: { enum_values: 41 }\nenforce: { enum_values: 15 }\n";

#[test]
fn a_users_own_axis_is_measured_on_every_route() {
    let project = Project::with_spec(OWN_AXIS);
    project.write("planted.yaml", PROFILE);
    let server = project.simulate("planted.yaml --stubs builtin:degenerate");
    for target in [
        "sim:planted.yaml".to_owned(),
        format!("compatible:any --base-url {}", server.url),
        format!("ollama:any:8b --base-url {}", server.url),
        format!("openai-responses:any --base-url {}", server.url),
        format!("anthropic:any --base-url {}", server.url),
        format!("gemini:any --base-url {}", server.url),
        format!("bedrock:any --base-url {}", server.url),
    ] {
        let ran = project.run(&format!("run --target {target}"));
        ran.exits(0).says("SIMULATED").says("colour pairs above");
        assert!(project.junit()[0].output.contains("(simulated)"));
    }
    let file = project.boundaries();
    let entries = file["boundaries"].as_array().unwrap();
    assert_eq!(entries.len(), 7);
    for entry in entries {
        assert_eq!(entry["metric"], "colour_pairs");
        assert_eq!(entry["simulated"], true);
        let accepted = json!({"up_to": 20, "stopped_by": "rejected"});
        let honoured = json!({"up_to": 7, "stopped_by": "unenforced", "proven": true});
        assert_eq!(entry["accepted"], accepted);
        assert_eq!(entry["honoured"], honoured);
    }
}

#[test]
fn at_least_fails_a_boundary_that_is_too_low() {
    for (wanted, code, status) in [(7, 0, "passed"), (8, 1, "failure unenforced")] {
        let sweep = format!("to: 64, at_least: {wanted}");
        let project = Project::with_spec(&OWN_AXIS.replace("to: 64", &sweep));
        project.write("planted.yaml", PROFILE);
        project.run("run --target sim:planted.yaml").exits(code);
        assert_eq!(project.junit()[0].status, status);
    }
}

#[test]
fn simulate_serves_stubs_by_name() {
    let project = Project::with_spec(ONE_REQUEST);
    let stubs = "\
version: 1
name: broken
defaults: { mode: json_object, prompt: JSON please. }
probes:
  - name: replies
    corpus:
      - { name: nothing, stub: { content: '' }, expect: empty }
      - { name: cut, stub: { content: '{', finish_reason: length }, expect: truncated }
      - { name: unpaid, stub: { status: 402, body: Pay first. }, expect: error }
";
    project.write("broken.yaml", stubs);
    let server = project.simulate("--stubs broken.yaml");
    for (model, status) in [
        ("nothing", "failure empty"),
        ("broken/replies/cut", "failure truncated"),
        ("unpaid", "error quota"),
        ("no-stub", "passed"),
    ] {
        let url = &server.url;
        project.run(&format!("run --target compatible:{model} --base-url {url}"));
        assert_eq!(project.junit()[0].status, status);
    }
}

#[test]
fn stubs_run_with_no_key_and_are_not_recorded_as_measured() {
    let project = Project::new();
    let unused = Mock::always(Response::error(500, ""));
    let run = "run builtin:degenerate --target openai:small --base-url";
    let ran = project.run(&format!("{run} {}", unused.url));
    ran.exits(0).says("Spent 0 requests");
    assert!(unused.received().is_empty());
    assert_eq!(project.boundaries()["corpus"], json!([]));
}

#[test]
fn tool_calls_and_streams_find_the_same_planted_limits() {
    let project = Project::with_spec(OWN_AXIS);
    project.write("planted.yaml", PROFILE);
    let server = project.simulate("planted.yaml");
    for route in [
        "sim:planted.yaml --stream".to_owned(),
        "sim:planted.yaml --mode tool".to_owned(),
        "sim:planted.yaml --mode tool --stream".to_owned(),
        format!(
            "compatible:any --base-url {} --mode tool --stream",
            server.url
        ),
        format!("ollama:any --base-url {} --stream", server.url),
    ] {
        project.run(&format!("run --target {route}")).exits(0);
    }
    let file = project.boundaries();
    let entries = file["boundaries"].as_array().unwrap();
    assert_eq!(entries.len(), 5);
    for entry in entries {
        assert_eq!(entry["accepted"]["up_to"], 20);
        let honoured = json!({"up_to": 7, "stopped_by": "unenforced", "proven": true});
        assert_eq!(entry["honoured"], honoured);
    }
}

#[test]
fn each_preset_reaches_the_example_that_plays_its_provider() {
    let row = regex::Regex::new(r"(?m)^\| `(\S+)` \| \[(\S+)\]\S+ \| `(\S+)` \|$").unwrap();
    let page = include_str!("../../examples/providers/README.md");
    let mut listed = BTreeSet::from(["README.md".to_owned()]);
    for (_, [preset, file, path]) in row.captures_iter(page).map(|found| found.extract()) {
        let profile = std::fs::read_to_string(format!("examples/providers/{file}")).unwrap();
        let project = Project::with_spec(ONE_REQUEST);
        project.write(file, profile);
        let server = project.simulate(file);
        let url = server.url.replace("/v1", path);
        let ran = project.run(&format!(
            "run --target {preset}:any@up --base-url {url} --mode tool"
        ));
        ran.exits(0).says("SIMULATED");
        listed.insert(file.to_owned());
    }
    let files = std::fs::read_dir("examples/providers").unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    assert_eq!(listed, names.collect());
}
