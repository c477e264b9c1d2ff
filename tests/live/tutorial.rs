//! The tutorial's steps on real servers, with the test servers in place of those that it starts.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::{llama, ollama};

#[test]
#[ignore = "needs Ollama and llama-server"]
fn the_tutorial_measures_mends_and_compares() {
    let (server, other) = (ollama(), llama());
    let project = server.folder();
    let write = |name: &str, text: &str| fs::write(project.join(name), text).unwrap();
    let config = include_str!("../../examples/local-model/schemaprobe.yaml")
        .replace("http://127.0.0.1:18434", &server.url)
        .replace("http://127.0.0.1:18080/v1", &other.url);
    write("schemaprobe.yaml", &config);
    fs::create_dir(project.join("schemas")).unwrap();
    write(
        "schemas/order.json",
        include_str!("../../examples/local-model/schemas/order.json"),
    );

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
    let commands = (include_str!("../../docs/tutorial.md").split("\n## "))
        .filter(|section| section.starts_with(['5', '6']))
        .flat_map(str::lines)
        .filter_map(|line| line.strip_prefix("schemaprobe "));
    let [measured, gated, shrunk, fixed, compared, _] = &Vec::from_iter(commands.map(run))[..]
    else {
        panic!("the tutorial has other commands now");
    };
    assert!(measured.contains("accepted and ignored"), "{measured}");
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
    assert!(
        compared.contains("crashes the server")
            && compared.contains("switches off the whole schema"),
        "{compared}"
    );
}
