//! `fix` and `restore` give numbers back as they were written.

use super::piped;
use crate::support::Project;

const A: &str = "18446744073709551617";
/// It rounds to the same float as `A`.
const B: &str = "18446744073709551618";
const LONG: &str = "0.1000000000000000000001";

fn compact(text: &str) -> String {
    text.split_whitespace().collect()
}

/// OpenAI wants it closed, and its property required.
fn schema(member: &str) -> String {
    let rules = format!(
        r#""enum":[{member},{B},{LONG},1E3,1.50],"maximum":1e+30,"minimum":-1.5,"default":1.5"#
    );
    format!(r#"{{"type":"object","properties":{{"id":{{"type":"number",{rules}}}}}}}"#)
}

fn kept(member: &str) -> String {
    format!(r#""enum":[{member},{B},{LONG},1E3,1.50"#)
}

#[test]
fn they_stay_in_the_result_the_account_and_the_map() {
    let project = Project::new();
    project.write("a.json", schema(A));
    project.write("b.json", schema("2"));
    let command = "fix a.json --profile openai --map map.json";
    let printed = project.run(command).exits(0).stdout.clone();
    let account = project.run(&format!("{command} --format json")).stdout;
    // The entry must also outlast a run that does not read its file.
    project.run(&command.replace("a.json", "b.json")).exits(0);
    for (text, times) in [(printed, 1), (account, 1), (project.read("map.json"), 2)] {
        let text = compact(&text);
        assert_eq!(text.matches(&kept(A)).count(), times, "{text}");
        assert!(
            text.contains(r#""maximum":1e+30,"minimum":-1.5"#)
                && text.contains(r#""default":1.5}"#),
            "{text}"
        );
    }
}

#[test]
fn they_stay_on_each_line_of_a_batch_and_around_its_schemas() {
    let project = Project::new();
    let members = Vec::from_iter((1..7).map(|last| format!("9999999999999999999999{last}")));
    let line = |member: &String| {
        let format = format!(
            r#"{{"name":"r","strict":true,"schema":{}}}"#,
            schema(member)
        );
        format!(
            r#"{{"body":{{"messages":[],"seed":{member},"top_p":0.90,"response_format":{{"type":"json_schema","json_schema":{format}}}}}}}"#
        )
    };
    project.write(
        "a.jsonl",
        Vec::from_iter(members.iter().map(line)).join("\n"),
    );
    let ran = project.run("fix a.jsonl --profile openai --map map.json");
    assert_eq!(ran.exits(0).stdout.lines().count(), members.len());
    for (line, member) in ran.stdout.lines().zip(&members) {
        assert!(
            line.contains(&format!(r#""seed":{member},"top_p":0.90,"#)),
            "{line}"
        );
        assert!(
            line.contains(&kept(member)) && line.contains("additionalProperties"),
            "{line}"
        );
    }
}

#[test]
fn they_stay_in_yaml_and_reach_the_map_as_json() {
    let project = Project::new();
    let huge = "9".repeat(50);
    let rules = format!("{{type: number, enum: [{A}, {B}, {huge}, .50, 0x10]}}");
    project.write(
        "a.yaml",
        format!("type: object\nproperties: {{id: {rules}}}\nrequired: [id]\n"),
    );
    let ran = project.run("fix a.yaml --profile openai --map map.json");
    let text = compact(&ran.exits(0).stdout);
    assert!(
        text.contains(&format!("enum:-{A}-{B}-{huge}-.50-0x10required")),
        "{text}"
    );
    assert!(compact(&project.read("map.json")).contains(&format!("[{A},{B},{huge},0.50,16]")));
}

#[test]
fn they_stay_when_a_keyword_is_moved_merged_or_described() {
    let project = Project::new();
    let both =
        format!(r#"{{"allOf":[{{"type":"integer","maximum":{B}}},{{"$ref":"part.json"}}]}}"#);
    project.write(
        "part.json",
        format!(r#"{{"type":"integer","maximum":{A}}}"#),
    );
    project.write(
        "a.json",
        format!(r#"{{"type":"object","properties":{{"n":{both}}},"required":["n"]}}"#),
    );
    let merged = project.run("fix a.json --profile openai");
    assert!(
        merged.exits(0).stdout.contains(A) && !merged.stdout.contains(B),
        "{}",
        merged.stdout
    );
    let described = project.run("fix a.json --profile anthropic");
    assert!(
        described
            .exits(0)
            .stdout
            .contains(&format!("maximum: {B}; maximum: {A}")),
        "{}",
        described.stdout
    );
}

#[test]
fn they_stay_in_a_schema_that_is_given_as_a_string() {
    let format = serde_json::json!({"jsonSchema": {"name": "r", "schema": schema(A)}});
    let request = format!(
        r#"{{"outputConfig":{{"textFormat":{{"type":"json_schema","structure":{format}}}}}}}"#
    );
    let project = Project::new();
    let ran = piped(&project, "fix - --profile openai --map map.json", request);
    assert!(
        ran.stdout.contains(&format!("[{A},{B},{LONG},1E3,1.50")),
        "{}",
        ran.text()
    );
    assert!(ran.stdout.contains("additionalProperties"));
    assert_eq!(
        compact(&project.read("map.json")).matches(&kept(A)).count(),
        2
    );
}

#[test]
fn restore_neither_rounds_a_reply_nor_confuses_its_numbers() {
    let project = Project::new();
    let ids =
        format!(r#"{{"type":"object","additionalProperties":{{"type":"number","maximum":{B}}}}}"#);
    let properties = format!(
        r#"{{"ids":{ids},"set":{{"type":"array","items":{{"type":"integer"}},"uniqueItems":true}},"any":{{"type":"object"}}}}"#
    );
    project.write(
        "a.json",
        format!(r#"{{"type":"object","properties":{properties},"required":["ids","set","any"]}}"#),
    );
    project
        .run("fix a.json --profile openai --map map.json")
        .exits(0);

    let pairs = format!(
        r#"[{{"key":"a","value":{B}}},{{"key":"b","value":{A}}},{{"key":"c","value":{LONG}}}]"#
    );
    let reply = format!(r#"{{"ids":{pairs},"set":[{A},{B}],"any":"{{\"n\":[{B},1{A},1.50]}}"}}"#);
    let original = format!(
        r#"{{"ids":{{"a":{B},"b":{A},"c":{LONG}}},"set":[{A},{B}],"any":{{"n":[{B},1{A},1.50]}}}}"#
    );
    let restore =
        |flag: &str, text: &str| piped(&project, &format!("restore --map map.json {flag}"), text);
    assert_eq!(compact(&restore("", &reply).exits(0).stdout), original);
    assert_eq!(
        compact(&restore("--reverse", &original).exits(0).stdout),
        reply
    );
    restore("", &reply.replacen(B, "18446744073709551619", 1))
        .exits(1)
        .says("#/ids/a breaks `maximum`");
}
