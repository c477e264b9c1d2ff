use serde_json::json;

use crate::support::Project;

const ORDER: &str = r#"{
  "type": "object",
  "properties": {
    "price": {"type": "number", "minimum": 1},
    "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": true}
  },
  "required": ["price", "tags"],
  "additionalProperties": false
}"#;

/// `old` ignores `uniqueItems` and `format`; `new` ignores `minimum`, and takes less depth.
fn measured(out: [&str; 2]) -> Project {
    let project = Project::new();
    project.write("order.json", ORDER).write(
        "schemaprobe.yaml",
        "version: 1\ntargets:\n  old: {provider: sim, sim: {ignore: [uniqueItems, format]}}\n  \
         new: {provider: sim, sim: {ignore: [minimum], accept: {depth: 4}}}\n",
    );
    for (target, out) in ["old", "new"].into_iter().zip(out) {
        let only = "--only limits/depth --only */number-minimum --only */unique-items --only */format-email --only */enum-integers";
        project
            .run(&format!("run --target {target} --out {out} {only}"))
            .exits(0);
    }
    project
}

#[test]
fn only_the_differences_are_shown_and_with_schemas_only_theirs() {
    let project = measured(["a", "b"]);
    let changes = |schemas: &str| {
        let ran = project.run(&format!(
            "compare a/boundaries.json b/boundaries.json {schemas} --format json"
        ));
        let all = ran.exits(0).json()["differences"].take();
        json!(Vec::from_iter(
            all.as_array()
                .unwrap()
                .iter()
                .map(|it| [&it["subject"], &it["change"]])
        ))
    };
    assert_eq!(
        changes(""),
        json!([
            ["depth", "worse"],
            ["minimum", "worse"],
            ["format", "better"],
            ["uniqueItems", "better"]
        ])
    );
    assert_eq!(
        changes("order.json"),
        json!([["minimum", "worse"], ["uniqueItems", "better"]])
    );
    project
        .run("compare a/boundaries.json b/boundaries.json order.json")
        .exits(0)
        .says("Worse on new")
        .says("order.price (order.json:4)")
        .says("simulated on old");

    project
        .run("diff a/boundaries.json b/boundaries.json")
        .exits(2)
        .says("no target in common")
        .says("schemaprobe compare a/boundaries.json b/boundaries.json")
        .never_says("no regressions");
}

#[test]
fn a_file_with_several_targets_asks_for_one() {
    let project = measured(["r", "r"]);
    project
        .run("compare r/boundaries.json openai")
        .exits(2)
        .says("r/boundaries.json:new");
    project
        .run("compare r/boundaries.json:older olama")
        .exits(2)
        .says("it has them for new, old")
        .says("ollama");
    project
        .run("compare r/boundaries.json:old r/boundaries.json:new")
        .exits(0)
        .says("Worse on new: 2. Better: 2.");
}

#[test]
fn two_profiles_fit_a_screen_and_a_profile_equals_itself() {
    let project = Project::new();
    for pair in ["ollama xgrammar", "openai anthropic", "gemini llama.cpp"] {
        let ran = project.run(&format!("compare {pair}"));
        assert!(ran.exits(0).stdout.lines().count() <= 50, "{}", ran.stdout);
    }
    project
        .run("compare outlines outlines")
        .says("Worse on outlines: 0. Better: 0.");
    // A documented rule is applied to the probe's schema, so two ways to write a selector still meet.
    let found = project.run("compare openai xgrammar --format json").json();
    let mut differences = found["differences"].as_array().unwrap().iter();
    let lookahead = differences.find(|it| it["title"].as_str().unwrap().contains("lookahead"));
    assert_eq!(lookahead.unwrap()["a"], json!({"feature": "rejected"}));
}

#[test]
fn a_size_past_one_sides_limit_is_worse_there() {
    let project = Project::new();
    project.write(
        "long.json",
        ORDER.replace(
            r#""type": "string""#,
            r#""type": "string", "maxLength": 9000"#,
        ),
    );
    let found = project
        .run("compare openai ollama long.json --format json")
        .json();
    let first = &found["differences"][0];
    assert_eq!(
        [&first["subject"], &first["change"], &first["a"]],
        ["max_length", "worse", "no_finding"]
    );
}
