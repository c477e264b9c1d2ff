//! `init`, the editors' schemas, completions, colour, and a corpus from a spreadsheet.

use serde_json::Value;

use crate::support::{ONE_REQUEST, Project, Ran};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn validator(kind: &str) -> jsonschema::Validator {
    let schema = Project::new().run(&format!("spec-schema {kind}")).json();
    jsonschema::validator_for(&schema).unwrap()
}

fn yaml(text: &str) -> Value {
    let mut value: serde_yaml::Value = serde_yaml::from_str(text).unwrap();
    value.apply_merge().unwrap();
    serde_json::to_value(value).unwrap()
}

fn complaints(validator: &jsonschema::Validator, text: &str) -> Vec<String> {
    let value = yaml(text);
    validator
        .iter_errors(&value)
        .map(|error| error.to_string())
        .collect()
}

fn yaml_blocks(page: &str) -> impl Iterator<Item = &str> {
    let blocks = page.split("```yaml\n").skip(1);
    blocks.filter_map(|rest| rest.split("```").next())
}

#[test]
fn init_gives_a_project_that_passes_on_the_simulator() {
    let project = Project::new();
    project
        .run("init")
        .exits(0)
        .says("created  specs/starter.yaml");
    project.run("validate").exits(0).never_says("warning");
    project.run("run --target sim").exits(0);
    assert_eq!(project.junit().len(), 5);
    project.run("check schemas").exits(0).says("Headroom");
    assert_eq!(
        project.read(".gitignore"),
        "journal*.jsonl\n.schemaprobe/\n"
    );
    for (file, folder) in [("schemaprobe.yaml", ""), ("specs/starter.yaml", "specs/")] {
        let text = project.read(file);
        let link = text
            .lines()
            .next()
            .unwrap()
            .split_once("$schema=")
            .unwrap()
            .1;
        let schema = serde_json::from_str(&project.read(&format!("{folder}{link}"))).unwrap();
        assert_eq!(
            complaints(&jsonschema::validator_for(&schema).unwrap(), &text),
            [""; 0]
        );
    }
}

#[test]
fn init_overwrites_nothing_and_adds_only_missing_rules() {
    let project = Project::new();
    project.write("app/schemaprobe.yaml", "mine");
    project.write("app/.gitignore", "\u{feff}.schemaprobe/\r\ntarget");
    for _ in 0..2 {
        project
            .run("init app")
            .exits(0)
            .says("kept     app/schemaprobe.yaml");
        assert_eq!(project.read("app/schemaprobe.yaml"), "mine");
        assert_eq!(
            project.read("app/.gitignore"),
            "\u{feff}.schemaprobe/\r\ntarget\r\njournal*.jsonl\r\n"
        );
    }
}

#[test]
fn init_names_the_file_that_it_cannot_write() {
    let project = Project::new();
    project.write("specs", "a file");
    project
        .run("init")
        .exits(2)
        .says("cannot write specs/starter.yaml");
}

#[test]
fn the_committed_schemas_are_current() {
    for kind in ["spec", "config"] {
        let path = format!("docs/schemas/{kind}.json");
        let committed = std::fs::read_to_string(format!("{ROOT}/{path}")).unwrap();
        let current = Project::new().run(&format!("spec-schema {kind}")).stdout;
        assert!(
            committed == current,
            "run: cargo run -- spec-schema {kind} > {path}"
        );
    }
}

#[test]
fn built_in_and_documented_specs_fit_the_schema() {
    let validator = validator("spec");
    let files = std::fs::read_dir(format!("{ROOT}/specs")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| !path.ends_with("pack.yaml")).collect();
    assert!(paths.len() >= 5);
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(
            text.starts_with("# yaml-language-server: $schema="),
            "{path:?}"
        );
        assert_eq!(complaints(&validator, &text), [""; 0], "{path:?}");
    }
    for block in yaml_blocks(include_str!("../../docs/specs.md")) {
        assert_eq!(complaints(&validator, block), [""; 0]);
    }
}

#[test]
fn the_schemas_catch_slips_and_carry_help() {
    let spec = validator("spec");
    assert!(spec.is_valid(&yaml(ONE_REQUEST)));
    for (right, wrong) in [
        ("prompt:", "promt:"),
        ("samples: 1", "mode: json"),
        ("version: 1", ""),
    ] {
        assert!(
            !spec.is_valid(&yaml(&ONE_REQUEST.replace(right, wrong))),
            "{wrong}"
        );
    }
    let config = validator("config");
    let documented = yaml_blocks(include_str!("../../docs/targets.md"))
        .next()
        .unwrap();
    assert!(config.is_valid(&yaml(documented)));
    assert!(!config.is_valid(&yaml(&documented.replace("rpm", "rmp"))));

    let schema = Project::new().run("spec-schema").json();
    for (key, property) in schema["definitions"]["Probe"]["properties"]
        .as_object()
        .unwrap()
    {
        assert!(property["description"].is_string(), "{key}");
    }
}

#[test]
fn completions_know_commands_and_flags() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let ran = project.run(&format!("completions {shell}"));
        ran.exits(0).says("spec-schema").says("max-requests");
    }
    project.run("completions cmd").exits(2).says("bash");
}

#[test]
fn no_color_outranks_a_request_for_colour() {
    let project = Project::with_spec(ONE_REQUEST);
    project.write("broken.yaml", "version: 1\nnmae: a\n");
    for arguments in ["validate broken.yaml", "run --target sim", "--help"] {
        let mut command = project.command(arguments);
        Ran::of(command.env("CLICOLOR_FORCE", "1")).says("\x1b[");
        Ran::of(command.env("NO_COLOR", "1")).never_says("\x1b");
    }
}

#[test]
fn a_failure_points_at_the_row_and_at_the_assertion() {
    let project = Project::with_spec(&format!(
        "{}    corpus_file: rows.csv\n    matrix: {{ mode: [json_schema, tool] }}\n    assert: value is in_key_order(['size'])\n",
        ONE_REQUEST.replace("a colour", "{{ input }}")
    ));
    project.write(
        "specs/rows.csv",
        "Colours\r\nName;Input\r\nwarm;a warm colour\r\n",
    );
    let ran = project.run("run --target sim");
    ran.exits(1)
        .says("colour[mode=tool]/warm")
        .says("specs/rows.csv:3");
    let junit = project.read("reports/junit.xml");
    assert!(
        junit.contains("specs/shop.yaml:10") && junit.contains("value | list is"),
        "{junit}"
    );
}
