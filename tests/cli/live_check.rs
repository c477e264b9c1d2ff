//! `check --live`, and what the offline gate makes of its records.

use serde_json::{Value, json};

use crate::gate::{closed, findings, tool};
use crate::support::{Mock, Project, Ran, Response};

const LIVE: &str = "check in --live --target odd";

fn project(sim: Value) -> Project {
    let project = Project::new();
    let config = json!({"version": 1, "targets": {"odd": {"provider": "sim", "sim": sim}}});
    project.write("schemaprobe.yaml", config.to_string());
    project.write(
        "in/plain.json",
        closed(json!({"type": "string"})).to_string(),
    );
    project.write(
        "in/code.json",
        closed(json!({"type": "string", "maxLength": 50})).to_string(),
    );
    project
}

fn stored(project: &Project) -> Value {
    serde_json::from_str(&project.read("reports/live.json")).unwrap()
}

fn results(project: &Project) -> Vec<String> {
    let words = |record: &Value| {
        format!(
            "{} {}",
            record["name"].as_str().unwrap(),
            record["result"].as_str().unwrap()
        )
    };
    stored(project)["records"]
        .as_array()
        .unwrap()
        .iter()
        .map(words)
        .collect()
}

#[test]
fn an_accepted_schema_costs_one_request_and_then_none() {
    let project = project(json!({}));
    project.write("in/same.yaml", project.read("in/plain.json"));
    project.run(LIVE).exits(0).says("Spent 2 requests");
    assert_eq!(
        results(&project),
        ["code accepted", "plain accepted", "same accepted"]
    );
    let before = stored(&project);
    project.write(
        "in/plain.json",
        serde_json::to_string_pretty(&closed(json!({"type": "string"}))).unwrap(),
    );
    project.run(LIVE).exits(0).says("Spent 0 requests");
    assert_eq!(stored(&project), before);
    project.run("check in --strict --require-measured").exits(0);
}

#[test]
fn a_failure_is_recorded_and_fails_the_offline_gate_with_a_command_that_works() {
    for (sim, result) in [
        (json!({"reject": ["maxLength"]}), "rejected"),
        (json!({"crash": {"max_length": 9}}), "crashed"),
    ] {
        let project = project(sim);
        project.run(LIVE).exits(1);
        assert_eq!(
            results(&project),
            [format!("code {result}"), "plain accepted".into()]
        );
        let offline = project.run("check in --format json");
        assert_eq!(findings(offline.exits(1)), [format!("error {result} live")]);
        let advice = offline.json()["schemas"][0]["findings"][0]["advice"].take();
        let command = shlex::split(
            advice
                .as_str()
                .unwrap()
                .split_once("schemaprobe ")
                .unwrap()
                .1,
        )
        .unwrap();
        Ran::of(project.command("").args(command))
            .exits(1)
            .says("maxLength");
    }
}

#[test]
fn prose_is_a_dropped_grammar_only_if_this_schema_causes_it() {
    for (cause, expected) in [("maxLength", "code unenforced"), ("type", "code accepted")] {
        let mock = Mock::start(move |got| {
            Response::reply(if got.body.contains(cause) {
                "Hello there"
            } else {
                "{"
            })
        });
        let project = project(json!({}));
        project.run(&format!("check in --live {}", mock.target()));
        assert_eq!(results(&project), [expected, "plain accepted"]);
        assert_eq!(mock.received().len(), 4);
    }
}

#[test]
fn a_record_outranks_a_prediction_until_the_schema_or_the_model_changes_or_it_is_old() {
    let project = project(json!({"reject": ["maxLength"]}));
    project
        .run("run builtin:keywords --only keywords/max-length --target odd")
        .exits(0);
    project.write(
        "schemaprobe.yaml",
        "version: 1\ntargets: { odd: { provider: sim, sim: {} } }",
    );
    let offline = || findings(&project.run("check in/code.json --format json"));
    let predicted = "error rejected maxLength";
    assert_eq!(offline(), [predicted]);
    project.run(LIVE).exits(0);
    assert_eq!(offline(), [""; 0]);

    let (fresh, mut old) = (stored(&project), stored(&project));
    old["records"][0]["date"] = "2020-01-01".into();
    project.write("reports/live.json", old.to_string());
    assert_eq!(offline(), [predicted, "warning stale live"]);
    project.run(LIVE).exits(0).says("Spent 1 request,");

    old = fresh.clone();
    old["records"][0]["model"] = "another".into();
    project.write("reports/live.json", old.to_string());
    project.run(LIVE).exits(0).says("Spent 1 request,");
    assert_eq!(stored(&project), fresh);

    project.write(
        "in/code.json",
        closed(json!({"type": "string", "maxLength": 51})).to_string(),
    );
    assert_eq!(offline(), [predicted, "warning changed live"]);
}

#[test]
fn tools_travel_together_in_their_own_wrapper() {
    let project = Project::new();
    let mut tools = json!([
        tool("find", Some(true), closed(json!({"type": "string"}))),
        tool("save", None, json!({"type": "object"}))
    ]);
    tools[1]["function"]["description"] = "Saves it.".into();
    project.write("in/tools.json", tools.to_string());
    let mock = Mock::always(Response::reply("Hello"));
    project
        .run(&format!("check in --live {}", mock.target()))
        .exits(0);
    let [request] = &mock.received()[..] else {
        panic!("{:?}", mock.received())
    };
    assert_eq!(
        (&request.json()["tools"], &request.json()["tool_choice"]),
        (&tools, &json!("auto"))
    );
    assert_eq!(results(&project), ["(all tools) accepted"]);
}

#[test]
fn every_protocol_takes_a_format_and_a_tool_list() {
    let project = project(json!({}));
    let pair = |name| {
        tool(
            name,
            Some(true),
            closed(json!({"type": "string", "maxLength": 5})),
        )
    };
    project.write(
        "in/tools.json",
        json!([pair("find"), pair("save")]).to_string(),
    );
    project.write("profile.yaml", "reject: [maxLength]");
    let simulation = project.simulate("profile.yaml");
    for provider in [
        "openai",
        "openai-responses",
        "anthropic",
        "gemini",
        "bedrock",
    ] {
        _ = std::fs::remove_file(project.path("reports/live.json"));
        let arguments = format!(
            "check in --live --target {provider}:m --base-url {} --api-key-env KEY",
            simulation.url
        );
        Ran::of(project.command(&arguments).env("KEY", "k-12345678")).exits(1);
        assert_eq!(
            results(&project),
            ["code rejected", "plain accepted", "(all tools) rejected"],
            "{provider}"
        );
    }
}

#[test]
fn what_kills_the_server_is_sent_only_on_request() {
    let project = project(json!({}));
    project.write(
        "in/code.json",
        closed(json!({"type": "string", "pattern": "^(?:a|b)$"})).to_string(),
    );
    project.write("profile.yaml", "{}");
    let simulation = project.simulate("profile.yaml");
    let live = format!(
        "check in --live --target ollama:m --base-url {}",
        simulation.url.trim_end_matches("/v1")
    );
    project
        .run(&live)
        .exits(1)
        .says("known to kill")
        .says("Spent 1 request,");
    assert_eq!(results(&project), ["plain accepted"]);
    project.run(&format!("{live} --send-destructive")).exits(0);
    assert_eq!(results(&project), ["code accepted", "plain accepted"]);
}

#[test]
fn no_answer_is_no_record_and_no_pass() {
    let project = project(json!({"refuse_schemas": true}));
    project.run(LIVE).exits(3).says("has no answer");
    assert_eq!(results(&project), [""; 0]);

    let project = self::project(json!({}));
    project
        .run(&format!("{LIVE} --max-requests 1"))
        .exits(3)
        .says("Spent 1 request,");
    assert_eq!(results(&project), ["code accepted"]);
    project
        .run("check in")
        .exits(0)
        .says("Never measured on odd");
    project.run("check in --require-measured").exits(1);
    project
        .run("check in --live")
        .exits(2)
        .says("no target was chosen");
}

#[test]
fn records_of_schemas_that_are_gone_can_be_pruned() {
    let project = project(json!({}));
    project.run(LIVE).exits(0);
    project
        .run("check in/plain.json --prune")
        .exits(0)
        .says("Pruned 0 records");
    std::fs::remove_file(project.path("in/code.json")).unwrap();
    project
        .run("check in --prune")
        .exits(0)
        .says("Pruned 1 record.");
    assert_eq!(results(&project), ["plain accepted"]);
}

#[test]
fn a_file_of_format_1_is_read_and_a_newer_or_damaged_one_is_left_alone() {
    let project = project(json!({}));
    let today = jiff::Timestamp::now().strftime("%F").to_string();
    project.write(
        "reports/live.json",
        include_str!("../fixtures/formats/live-1.json").replace("2026-12-29", &today),
    );
    assert_eq!(
        findings(&project.run("check in --format json")),
        ["error rejected live"]
    );
    for (text, reason) in [
        (r#"{"format": 2}"#, "upgrade schemaprobe"),
        ("<<<<<<< HEAD", "live.json:1"),
    ] {
        project.write("reports/live.json", text);
        project.run(LIVE).exits(2).says(reason);
        assert_eq!(project.read("reports/live.json"), text);
    }
}
