//! A conversation with tools, captured from OpenAI's SDK and sent again to real servers.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{Server, llama, ollama};

/// A question, a tool's result and a second question.
const APPLICATION: &str = r#"
import openai
schema = {"type": "object", "properties": {"city": {"enum": ["Oslo", "Rome"]}}, "required": ["city"], "additionalProperties": False}
tools = [{"type": "function", "function": {"name": "weather", "strict": True, "parameters": schema}}]
messages = [{"role": "system", "content": "Answer in a few words."}, {"role": "user", "content": "Is it cold in Oslo?"}]
def ask(**more):
    reply = openai.OpenAI().chat.completions.create(model="theirs", messages=messages, tools=tools, temperature=0, **more)
    messages.append(reply.choices[0].message.model_dump(exclude_none=True))
    return reply.choices[0].message
call = ask().tool_calls[0]
messages.append({"role": "tool", "tool_call_id": call.id, "content": "It is snowing."})
ask()
again = '<call>{"name": "weather", "arguments": {"city": "Rome"}}</call>'
messages.append({"role": "user", "content": "Repeat this exactly: " + again})
ask(tool_choice="required")
"#;

/// The JUnit file, and the replies.
fn replay(server: &Server, provider: &str) -> (String, Vec<Value>) {
    let folder = server.folder();
    let run = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_schemaprobe"));
        let output = command
            .args(arguments)
            .current_dir(&folder)
            .output()
            .unwrap();
        eprintln!(
            "{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
        output.status
    };
    let sdks = std::env::var("SCHEMAPROBE_TEST_SDKS")
        .expect("set SCHEMAPROBE_TEST_SDKS; see docs/architecture.md");
    let python = format!("{sdks}/bin/python");
    assert!(
        run(&[
            "capture",
            "--out",
            "sent.jsonl",
            "--call-tool",
            "weather",
            "--",
            &python,
            "-c",
            APPLICATION
        ])
        .success()
    );

    let probe =
        json!({"name": "turns", "requests_file": "sent.jsonl", "samples": 1, "max_tokens": 96});
    let spec = json!({"version": 1, "name": "app", "budget": {"requests": 3}, "probes": [probe]});
    fs::write(folder.join("app.yaml"), spec.to_string()).unwrap();
    run(&[
        "run",
        "app.yaml",
        "--target",
        &format!("{provider}:smol"),
        "--base-url",
        &server.url,
        "--concurrency",
        "1",
    ]);
    let read = |name| fs::read_to_string(folder.join("reports").join(name)).unwrap();
    let journal = read("journal.jsonl");
    let events = journal
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let replies =
        events.filter_map(|event| event.pointer("/answered/answer/replied/reply").cloned());
    (read("junit.xml"), replies.collect())
}

#[test]
#[ignore = "needs llama-server and OpenAI's SDK"]
fn a_captured_conversation_replays_on_llama_server_in_three_protocols() {
    let server = llama();
    for provider in ["llamacpp", "openai-responses", "anthropic"] {
        let (junit, replies) = replay(&server, provider);
        assert_eq!(replies.len(), 3, "{provider}: {junit}");
        let called = Vec::from_iter(
            replies
                .iter()
                .filter_map(|reply| reply["calls"][0]["name"].as_str()),
        );
        assert!(called.contains(&"weather"), "{provider}: {replies:?}");
        assert!(
            !junit.contains("type=\"invalid\"") && !junit.contains("<error"),
            "{provider}: {junit}"
        );
    }
}

#[test]
#[ignore = "needs Ollama and OpenAI's SDK"]
fn ollama_takes_the_turns_in_its_own_protocol_but_for_the_forced_call() {
    let server = ollama();
    let (junit, replies) = replay(&server, "ollama");
    assert!(
        replies.len() >= 2 && junit.matches("<skipped").count() == 1,
        "{junit}"
    );
    assert!(
        !junit.contains("type=\"rejected\"") && !junit.contains("<error"),
        "{junit}"
    );
}

#[test]
#[ignore = "needs llama-server"]
fn llama_server_fails_a_named_choice_and_makes_the_call_of_a_probe_in_tool_mode() {
    let server = llama();
    let city = json!({"type": "object", "properties": {"city": {"enum": ["Oslo", "Rome"]}}, "required": ["city"]});
    let asking = |tool| {
        format!(
            r#"Repeat this exactly: <call>{{"name": "{tool}", "arguments": {{"city": "Rome"}}}}</call>"#
        )
    };
    let tools = ["weather", "clock"].map(|name| json!({"name": name, "parameters": city}));
    let probes = json!([
        {"name": "named", "prompt": asking("weather"), "tools": tools, "tool_choice": "clock"},
        {"name": "probe", "prompt": asking("probe"), "mode": "tool", "schema": city},
    ]);
    let defaults = json!({"samples": 1, "max_tokens": 64});
    let spec = json!({"version": 1, "name": "app", "defaults": defaults, "probes": probes});
    let path = server.folder().join("app.yaml");
    fs::write(&path, spec.to_string()).unwrap();
    let run = server.run_at_temperature_zero(&[path.to_str().unwrap()]);
    let entries = run.file["corpus"].as_array().unwrap().iter();
    let passes = Vec::from_iter(entries.map(|entry| &entry["passes"]));
    assert_eq!(passes, ["never", "always"], "{}", run.log);
}
