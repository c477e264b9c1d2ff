//! What the terminal shows by default, and how long it is.

use regex::Regex;

use crate::support::Project;

/// Twelve models as pydantic writes them, with the faults that such models have.
fn twelve_models() -> Project {
    let project = Project::new();
    let fields = [
        r#"{"type": "string", "minLength": 1, "maxLength": 200}"#,
        r#"{"type": "number", "minimum": 0, "maximum": 1}"#,
        r#"{"type": "integer", "exclusiveMinimum": 0, "multipleOf": 5}"#,
        r#"{"type": "string", "pattern": "^\\d{5}$"}"#,
        r#"{"type": "string", "format": "uri"}"#,
        r#"{"type": "array", "items": {"type": "string"}, "uniqueItems": true, "maxItems": 9}"#,
        r#"{"type": "array", "prefixItems": [{"type": "integer"}, {"type": "integer"}], "minItems": 2}"#,
        r#"{"type": "object", "additionalProperties": {"type": "number"}}"#,
        r#"{"oneOf": [{"const": "a", "type": "string"}, {"type": "null"}]}"#,
        r##"{"$ref": "#/$defs/Part", "description": "A part"}"##,
        r##"{"type": "array", "items": {"$ref": "#"}}"##,
        r#"{"type": "string", "format": "date"}"#,
    ];
    for model in 0..12 {
        let field =
            |index: usize| format!("    \"f{index}\": {}", fields[(model + index * 5) % 12]);
        let properties = Vec::from_iter((0..4).map(field)).join(",\n");
        project.write(
            &format!("models/Model{model:02}.json"),
            format!(
                "{{\n  \"type\": \"object\",\n  \"properties\": {{\n{properties}\n  }},\n  \"required\": [\"f0\", \"f1\", \"f2\"],\n  \
                 \"$defs\": {{\"Part\": {{\"type\": \"object\", \"properties\": {{\"id\": {{\"type\": \"integer\"}}}}, \"required\": [\"id\"]}}}}\n}}\n"
            ),
        );
    }
    project
}

const THREE: &str = "--profile openai --profile anthropic --profile gemini";

#[test]
fn the_demo_fits_sixty_lines_and_starts_with_what_is_wrong() {
    let project = Project::new();
    let ran = project.run("run --target sim --out reports/demo");
    let all = ran.exits(0).stderr.clone() + &ran.stdout;
    assert!(all.lines().count() <= 60, "{all}");
    // These move with every change to a probe.
    let costs = Regex::new(r"[\d,]+ (requests|tokens|output tokens|samples\.)").unwrap();
    insta::assert_snapshot!(costs.replace_all(&all, "N $1"));

    project
        .run("report reports/demo -v")
        .says("A pattern beside a format [pattern-beside-format]")
        .says("degenerate/empty ");
}

#[test]
fn twelve_models_on_three_providers_fit_a_hundred_and_fifty_lines() {
    let project = twelve_models();
    let ran = project.run(&format!("check models {THREE}"));
    assert!(ran.exits(1).stdout.lines().count() <= 150, "{}", ran.stdout);
    insta::assert_snapshot!(ran.stdout);

    let engines =
        project.run("check models --profile ollama --profile outlines --profile xgrammar");
    assert!(engines.stdout.lines().count() <= 150, "{}", engines.stdout);
    project
        .run(&format!("check models {THREE} -v"))
        .says("models/Model11.json:7")
        .never_says("places shown");
}

#[test]
#[ignore = "needs SCHEMAPROBE_DATA"]
fn the_collected_application_fits_a_hundred_and_fifty_lines_on_any_three() {
    let folder = std::env::var("SCHEMAPROBE_DATA").unwrap();
    let names = [
        "openai",
        "anthropic",
        "gemini",
        "ollama",
        "llama.cpp",
        "outlines",
        "xgrammar",
    ];
    for [a, b, c] in names.array_windows() {
        let ran = Project::new().run(&format!(
            "check {folder}/data/app/pydantic --profile {a} --profile {b} --profile {c}"
        ));
        assert!(ran.exits(1).stdout.lines().count() <= 150, "{}", ran.stdout);
    }
}

#[test]
fn no_selector_or_metric_id_reaches_the_reader() {
    let project = twelve_models();
    project.write(
        "own.json",
        r#"{"format": 1, "boundaries": [{"target": "t", "model": "m", "mode": "json_schema", "date": "2999-01-01", "probe": "s/wide",
             "metric": "properties_per_use", "accepted": {"up_to": 2, "stopped_by": "rejected"}, "honoured": {"up_to": 2, "stopped_by": "rejected"}}],
           "capabilities": [{"target": "t", "model": "m", "mode": "json_schema", "date": "2999-01-01", "probe": "s/digits",
             "feature": {"keyword": "pattern", "value_matches": "\\\\[dD]"}, "verdict": "crashed"}]}"#,
    );
    for command in [
        "check models --boundaries own.json",
        "compare xgrammar own.json",
    ] {
        project
            .run(&format!("{command} -v"))
            .says("of the kind that the probe s/digits covers")
            .says("number of properties with `$ref` written out")
            .never_says("[dD]")
            .never_says("properties_per_use");
    }
}
