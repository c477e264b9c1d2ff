//! The README's walk-through, with the test server in place of the one that it starts.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::ollama;

#[test]
#[ignore = "needs Ollama"]
fn the_walk_through_ends_in_a_small_schema_and_a_fix_that_works() {
    let server = ollama();
    let project = server.folder();
    let write = |name: &str, text: &str| fs::write(project.join(name), text).unwrap();
    let config = include_str!("../../examples/local-model/schemaprobe.yaml");
    write(
        "schemaprobe.yaml",
        &config.replace("http://127.0.0.1:18434", &server.url),
    );
    fs::create_dir(project.join("schemas")).unwrap();
    write(
        "schemas/order.json",
        include_str!("../../examples/local-model/schemas/order.json"),
    );

    let mut sections = include_str!("../../README.md").split("\n## ");
    let section = sections
        .find(|text| text.starts_with("On a real model"))
        .unwrap();
    let (_, file) = section.split_once("# file: ").unwrap();
    let (name, spec) = file.split("```").next().unwrap().split_once('\n').unwrap();
    write(name, spec);

    let run = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_schemaprobe"));
        let output = command
            .args(shlex::split(line).unwrap())
            .current_dir(&project)
            .output()
            .unwrap();
        let expected = i32::from(line.contains("# exits 1"));
        assert_eq!(output.status.code(), Some(expected), "{line}\n{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let commands = section
        .lines()
        .filter_map(|line| line.strip_prefix("schemaprobe "));
    let [measured, _, gated, shrunk, fixed] = &Vec::from_iter(commands.map(run))[..] else {
        panic!("the section has other commands now");
    };
    assert!(measured.contains("silently ignored") && measured.contains("crashed the server"));
    assert!(
        gated.contains("order.json:10") && gated.contains("`minimum: 0.01`"),
        "{gated}"
    );
    assert!(fixed.contains(r#""pattern": "^[0-9]{5}$""#), "{fixed}");
    let shrunk: Value = serde_json::from_str(shrunk).unwrap();
    assert_eq!(
        shrunk["properties"],
        json!({"zip": {"type": "string", "pattern": r"^\d{5}$"}})
    );
}
