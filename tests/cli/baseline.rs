//! The baseline follows each schema, and keeps what a run did not look at.

use serde_json::{Value, json};

use crate::gate::tool;
use crate::support::Project;

/// An open object, which OpenAI and Anthropic refuse.
fn open(names: &[&str]) -> Value {
    let properties = Value::from_iter(names.iter().map(|name| (*name, json!({"type": "string"}))));
    json!({"type": "object", "properties": properties, "required": names})
}

fn captured(project: &Project, schemas: &[&[&str]]) {
    let line = |names: &&[&str]| {
        let format = json!({"name": "response", "strict": true, "schema": open(names)});
        let format = json!({"type": "json_schema", "json_schema": format});
        json!({"protocol": "chat", "body": {"response_format": format}}).to_string() + "\n"
    };
    project.write("sent.jsonl", String::from_iter(schemas.iter().map(line)));
}

/// The lines of the findings that fail the gate.
fn blamed(project: &Project, arguments: &str) -> Vec<u64> {
    let ran = project.run(&format!("check {arguments} --format json"));
    let schemas = ran.json()["schemas"].as_array().unwrap().clone();
    let all = schemas
        .iter()
        .flat_map(|it| it["findings"].as_array().unwrap());
    let lines = Vec::from_iter(all.map(|finding| finding["line"].as_u64().unwrap()));
    ran.exits(i32::from(!lines.is_empty()));
    lines
}

const SENT: &str = "sent.jsonl --profile openai";
const ORDER: &[&str] = &["item", "count"];
const TICKET: &[&str] = &["title", "urgency"];

#[test]
fn entries_follow_a_captured_schema_that_moves_or_is_edited() {
    let project = Project::new();
    captured(&project, &[ORDER]);
    project
        .run(&format!("check {SENT} --write-baseline"))
        .exits(0);
    let edited: &[&str] = &["item", "count", "note"];
    for (schemas, lines) in [
        (&[TICKET, ORDER][..], &[1][..]),
        (&[ORDER, TICKET], &[2]),
        (&[TICKET], &[1]),
        (&[TICKET, edited], &[1]),
        (&[edited, ORDER], &[1]),
    ] {
        captured(&project, schemas);
        assert_eq!(blamed(&project, SENT), lines, "{schemas:?}");
    }
}

#[test]
fn entries_follow_a_tool_and_its_name() {
    let project = Project::new();
    let list = |names: &[&str]| {
        let tools = names
            .iter()
            .map(|name| tool(name, Some(true), open(ORDER)).to_string());
        project.write(
            "tools.json",
            format!("[{}]", Vec::from_iter(tools).join(",\n")),
        );
    };
    list(&["find it", "save"]);
    let gate = "tools.json --profile openai";
    project
        .run(&format!("check {gate} --write-baseline"))
        .exits(0);
    list(&["lose it", "save", "find it"]);
    assert_eq!(blamed(&project, gate), [1, 1]);
}

#[test]
fn writing_it_for_one_profile_or_mode_keeps_the_other_entries() {
    let project = Project::new();
    captured(&project, &[ORDER]);
    project.write("order.json", open(ORDER).to_string());
    let write = |against: &str| {
        let command = format!("check sent.jsonl order.json {against} --write-baseline");
        project.run(&command).exits(0);
        project.read("schemaprobe-baseline.json")
    };
    write("--profile openai");
    let both = write("--profile anthropic");
    assert_eq!(write("--profile openai"), both);
    write("--profile openai --mode tool --tools loose");
    let gate = "sent.jsonl order.json --profile openai --profile anthropic";
    assert_eq!(blamed(&project, gate), [0; 0]);

    project.write(
        "order.json",
        crate::gate::closed(json!({"type": "string"})).to_string(),
    );
    assert!(write("--profile openai").contains("order.json"));
    assert!(!write("--profile anthropic").contains("order.json"));
}

#[test]
fn entries_of_a_schema_that_cannot_be_read_today_are_kept() {
    let project = Project::new();
    let list = |first: Value| {
        let tools = json!([
            tool("find", Some(true), first),
            tool("save", Some(true), open(TICKET))
        ]);
        project.write("tools.json", tools.to_string());
    };
    for first in [open(ORDER), json!({"$ref": "gone.json"})] {
        list(first);
        project
            .run("check tools.json --profile openai --write-baseline")
            .exits(0);
    }
    list(open(ORDER));
    assert_eq!(blamed(&project, "tools.json --profile openai"), [0; 0]);
}

#[test]
fn a_baseline_that_names_lines_opens_and_is_migrated_with_every_profile() {
    let project = Project::new();
    captured(&project, &[ORDER]);
    let by_line = include_str!("../fixtures/formats/baseline-1-by-line.json");
    project.write("schemaprobe-baseline.json", by_line);
    let both = format!("{SENT} --profile anthropic");
    let ran = project.run(&format!("check {both}"));
    ran.exits(0).says("by their position");
    project
        .run(&format!("check {SENT} --write-baseline"))
        .exits(0);
    captured(&project, &[TICKET, ORDER]);
    assert_eq!(blamed(&project, &both), [1, 1]);
    project.run(&format!("check {both}")).never_says("position");
}
