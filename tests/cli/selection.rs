//! Which probes run, and what `plan` says of them beforehand.

use serde_json::json;

use crate::support::{Mock, ONE_REQUEST, Project, Response, VALID_REPLY};

const TAGGED: &str = "\
version: 1
name: shop
defaults:
  samples: 2
  prompt: Name a colour, as JSON.
  schema: \"{{ object(['colour'], {'type': 'string'}) }}\"
probes:
  - { name: quick-a, tags: [fast] }
  - { name: quick-b, tags: [fast, flaky] }
  - { name: slow }
  - { name: fatal, tags: [destructive] }
";

#[test]
fn filters_choose_the_probes() {
    let project = Project::with_spec(TAGGED);
    for (filters, expected) in [
        ("", "quick-a quick-b slow"),
        ("--tag fast", "quick-a quick-b"),
        ("--tag fast --skip-tag flaky", "quick-a"),
        ("--only shop/*-b --only */slow", "quick-b slow"),
        ("--only shop/*", "quick-a quick-b slow"),
        ("--tag destructive", "fatal"),
    ] {
        let mock = Mock::always(Response::reply(VALID_REPLY));
        project.run_on(&mock, filters).exits(0);
        let names: Vec<_> = project.junit().into_iter().map(|case| case.name).collect();
        assert_eq!(names.join(" "), expected, "{filters}");
        assert_eq!(mock.received().len(), 2 * names.len());
    }
}

#[test]
fn plan_sends_nothing_and_its_worst_case_bounds_the_run() {
    let project = Project::with_spec(TAGGED);
    let mock = Mock::always(Response::reply(VALID_REPLY));
    let plan = format!("plan {} --price 1,2 --max-requests 50", mock.target());
    project.run(&plan).exits(0).says("At most 50 requests");
    let planned = project.run(&format!("{plan} --format json")).json();
    assert!(mock.received().is_empty() && !project.path("reports").exists());
    assert_eq!(planned["likely"]["requests"], 6);
    assert_eq!(planned["worst"]["requests"], 50);
    assert_eq!(planned["specs"][0]["cases"], 3);

    let ran = project.run_on(&mock, "--price 1,2 --max-requests 50");
    assert!(ran.stderr.starts_with("At most 50 requests"));
    ran.says("Spent 6 requests, 162 tokens, $0.0002");
    assert!(planned["worst"]["tokens"].as_u64() >= Some(162));
    assert!(planned["worst"]["usd"].as_f64() >= Some(0.000204));
}

#[test]
fn show_prints_the_request_that_run_sends() {
    let project = Project::with_spec(&ONE_REQUEST.replace("a colour", "colour {{ nonce }}"));
    let mock = Mock::always(Response::reply(VALID_REPLY));
    let show = |seed| project.run(&format!("plan {} --show colour {seed}", mock.target()));
    project.run_on(&mock, "--seed 5").exits(0);
    assert_eq!(show("--seed 5").json(), mock.received()[0].json());
    assert_ne!(show("--seed 6").json(), mock.received()[0].json());
}

#[test]
fn show_renders_a_sweep_at_n() {
    let project = Project::new();
    let show = |probe| project.run(&format!("plan builtin:limits --show {probe} --n 3"));
    let request = show("limits/enum").json();
    let schema = &request["response_format"]["json_schema"]["schema"];
    let values = &schema["properties"]["choice"]["enum"];
    assert_eq!(values, &json!(["v0", "v1", "v2"]));
    show("limits/enmu").exits(2).says("`limits/enum`");
}

#[test]
fn a_failure_is_still_known_after_a_run_of_other_entries_or_on_the_simulator() {
    let entries = "[{name: good, input: alpha}, {name: bad, input: beta}]";
    let probe = format!("{{name: b, samples: 1, mode: json_object, corpus: {entries}}}");
    let mock = Mock::start(|request| {
        Response::reply(if request.body.contains("beta") {
            "No."
        } else {
            "{}"
        })
    });
    for between in [
        format!("--only a/b/good {}", mock.target()),
        "--target sim".into(),
    ] {
        let project = Project::with_spec(&format!("{{version: 1, name: a, probes: [{probe}]}}"));
        project.run_on(&mock, "").exits(1);
        project.run(&format!("run {between}"));
        project
            .run_on(&mock, "--failed")
            .exits(1)
            .says("0 passed, 1 failed");
    }
}
