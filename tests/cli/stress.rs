//! Small files that cost exponential work if a shared definition is visited once for each way to it.

use serde_json::{Value, json};

use crate::support::Project;

const LAYERS: usize = 40;
const DRY_RUN: &str = "audit deep.json --target sim --dry-run --format json";

fn to(layer: usize) -> Value {
    json!({"$ref": format!("#/$defs/d{layer}")})
}

/// The property `v` leads through `count` layers to `last`. A layer is given the number of the next.
fn layers(count: usize, layer: impl Fn(usize) -> Value, last: Value) -> Value {
    let all = (1..=count).map(layer).chain([last]).enumerate();
    let definitions = Value::from_iter(all.map(|(index, layer)| (format!("d{index}"), layer)));
    json!({"type": "object", "properties": {"v": to(0)}, "required": ["v"], "$defs": definitions})
}

fn doubling(keyword: &str) -> Value {
    let last = json!({"type": "string", "minLength": 2});
    layers(LAYERS, |next| json!({keyword: [to(next), to(next)]}), last)
}

fn project(schema: &Value) -> Project {
    let project = Project::new();
    project.write("deep.json", schema.to_string());
    project
}

/// What a dry run says of each constraint.
fn constraints(schema: &Value) -> Vec<Value> {
    let output = project(schema).run(DRY_RUN).exits(0).json();
    output["constraints"].as_array().unwrap().clone()
}

#[test]
fn every_constraint_under_layers_of_shared_definitions_gets_a_bait() {
    for (keyword, count) in [("anyOf", LAYERS + 3), ("allOf", 4)] {
        let found = constraints(&doubling(keyword));
        assert_eq!(found.len(), count);
        assert!(
            found.iter().all(|one| one.get("bait").is_some()),
            "{found:?}"
        );
    }
}

#[test]
fn an_example_is_faulted_at_its_place_however_many_ways_lead_there() {
    for (keyword, broken) in [("anyOf", "anyOf"), ("oneOf", "oneOf"), ("allOf", "type")] {
        let project = project(&doubling(keyword));
        project.write("example.json", "{\n\"v\": 7}");
        let ran = project.run(&format!("{DRY_RUN} --example example.json"));
        ran.exits(2)
            .says(&format!("7 breaks `{broken}`"))
            .says("example.json:2:");
    }
}

#[test]
fn a_deep_value_of_a_recursive_union_is_faulted() {
    let node = |kind| json!({"type": "object", "properties": {"next": {"$ref": "#"}, "kind": {"const": kind}}});
    let project = project(&json!({"oneOf": [node("a"), node("b")]}));
    let example = (0..LAYERS).fold(json!(7), |next, _| json!({"kind": "a", "next": next}));
    project.write("example.json", example.to_string());
    let ran = project.run(&format!("{DRY_RUN} --example example.json"));
    ran.exits(2).says("breaks `oneOf`");
}

#[test]
fn shrink_finds_the_ignored_keyword_under_the_layers() {
    let project = project(&doubling("allOf"));
    project
        .write("sim.yaml", "ignore: [{keyword: minLength}]")
        .write("bait.json", r#"{"v": "a"}"#);
    let ran = project.run("shrink deep.json --target sim:sim.yaml --bait bait.json");
    ran.says("minLength").never_says("d20");
}

#[test]
fn check_reads_the_layers() {
    for keyword in ["anyOf", "oneOf", "allOf"] {
        let ran = project(&doubling(keyword)).run("check deep.json --profile openai");
        ran.exits(1).says("additionalProperties");
    }
}

#[test]
fn references_that_cannot_be_bounded_are_refused_at_a_stated_limit() {
    let union = |next| json!({"anyOf": [to(next), to(next)]});
    let looping = layers(LAYERS, union, json!({"type": "null", "allOf": [to(0)]}));
    let long = layers(2001, to, json!({"type": "string"}));
    let pair = |next| json!([{"$ref": format!("a{next}")}, {"$ref": format!("b{next}")}]);
    let named = |layer: usize| {
        ["a", "b"].map(|side| {
            let id = format!("{side}{layer}");
            match layer {
                LAYERS => (id.clone(), json!({"$id": id, "type": "string"})),
                _ => (id.clone(), json!({"$id": id, "anyOf": pair(layer + 1)})),
            }
        })
    };
    let definitions = Value::from_iter((0..=LAYERS).flat_map(named));
    let scoped = json!({"$id": "https://example.com/root", "anyOf": pair(0), "$defs": definitions});
    for (schema, limit) in [
        (looping, "limit of 10000 steps"),
        (long, "limit of 2000 subschemas"),
        (scoped, "limit of 20656 copies"),
    ] {
        project(&schema).run(DRY_RUN).exits(2).says(limit);
    }
}

#[test]
fn required_properties_that_no_bait_can_hold_are_said_to_be_too_long() {
    let names = Vec::from_iter((0..1900).map(|index| format!("property_{index}")));
    let properties = Value::from_iter(names.iter().map(|name| (name, json!({"type": "integer"}))));
    let found = constraints(&json!({"properties": properties, "required": names}));
    assert_eq!(found.len(), 1901);
    let is_too_long = |one: &Value| one["message"].as_str().unwrap().contains("16000 bytes");
    assert!(found.iter().all(is_too_long));
}
