//! Which target a live record speaks for, and that no paid answer is lost.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::{Value, json};

use crate::gate::{closed, findings, tool};
use crate::support::{Mock, Project, Response};

fn accepting() -> Mock {
    Mock::always(Response::reply("{"))
}

/// A project with so many distinct schemas, each of which OpenAI refuses.
fn project(schemas: usize) -> Project {
    let project = Project::new();
    for index in 0..schemas {
        let list = json!({"type": "array", "items": {"type": "string"}, "uniqueItems": true, "title": index.to_string()});
        project.write(&format!("in/{index}.json"), closed(list).to_string());
    }
    project
}

fn configure(project: &Project, mock: &Mock, more: Value) {
    let mut prod =
        json!({"provider": "compatible", "model": "small", "base_url": format!("{}/v1", mock.url)});
    (prod.as_object_mut().unwrap()).extend(more.as_object().unwrap().clone());
    let config = json!({"version": 1, "targets": {"prod": prod}});
    project.write("schemaprobe.yaml", config.to_string());
}

fn stored(project: &Project) -> Value {
    serde_json::from_str(&project.read("reports/live.json")).unwrap()
}

fn count(project: &Project) -> usize {
    stored(project)["records"].as_array().unwrap().len()
}

const LIVE: &str = "check in --live --target prod";

#[test]
fn a_record_counts_only_for_its_address_and_settings() {
    let (first, second) = (accepting(), accepting());
    for (mock, change) in [
        (&second, json!({})),
        (
            &first,
            json!({"base_url": format!("{}/other/v1", first.url)}),
        ),
        (&first, json!({"extra_body": {"backend": "outlines"}})),
        (&first, json!({"headers": {"x-route": "canary"}})),
        (&first, json!({"reasoning_effort": "low"})),
    ] {
        let project = project(1);
        configure(&project, &first, json!({}));
        project.run(LIVE).exits(0);
        configure(&project, &first, json!({"rate": {"rpm": 6000}}));
        project.run("check in --strict").exits(0);

        configure(&project, mock, change);
        let offline = project.run("check in");
        offline
            .exits(3)
            .says("no longer counts")
            .says("not checked");
        let before = mock.received().len();
        project.run(LIVE).exits(0);
        assert_eq!(mock.received().len(), before + 1);
        project.run("check in --strict").exits(0);
        assert!(!project.read("reports/live.json").contains("127.0.0.1"));
    }
}

#[test]
fn answers_with_other_settings_on_the_same_server_are_kept() {
    let (project, mock) = (project(1), accepting());
    configure(&project, &mock, json!({}));
    for flags in ["", "--reasoning-effort low", "", "--reasoning-effort low"] {
        project.run(&format!("{LIVE} {flags}")).exits(0);
    }
    assert_eq!(mock.received().len(), 2);
}

#[test]
fn only_the_provider_itself_speaks_for_its_profile() {
    let (project, mock) = (project(1), accepting());
    let live = format!(
        "check in --live --target openai:small --base-url {}/v1",
        mock.url
    );
    project.run(&live).exits(0);
    project.run(&format!("{live} --profile openai")).exits(1);
    let offline = project.run("check in --profile openai --format json");
    assert_eq!(findings(offline.exits(1)), ["error rejected uniqueItems"]);
    offline.says("do not count for the profile openai");
    project.run("check in --target openai:small").exits(3);

    // No provider can be reached from a test, so this is the record that OpenAI's answer would leave.
    let mut records = stored(&project);
    let address = json!("https://api.openai.com/v1/chat/completions").to_string();
    let sent_to = &mut records["records"][0]["sent_to"];
    sent_to["address"] = blake3::hash(address.as_bytes()).to_hex()[..16].into();
    sent_to["at_provider"] = true.into();
    project.write("reports/live.json", records.to_string());
    project.run("check in --profile openai").exits(0);
    project.run(&live).exits(0).says("Spent 1 request,");
    project.run("check in --profile openai").exits(0);
}

#[test]
fn a_record_with_no_address_counts_offline_for_its_own_target_and_is_sent_again() {
    let (project, mock) = (project(1), accepting());
    configure(&project, &mock, json!({"provider": "openai"}));
    project.run(LIVE).exits(0);
    let (new, mut old) = (stored(&project), stored(&project));
    let record = old["records"][0].as_object_mut().unwrap();
    record.remove("sent_to").unwrap();
    project.write("reports/live.json", old.to_string());
    project.run("check in --strict --require-measured").exits(0);
    project.run("check in --profile openai").exits(1);
    project.run(LIVE).exits(0).says("Spent 1 request,");
    assert_eq!(stored(&project), new);
}

#[test]
fn an_accepted_part_of_a_tool_list_does_not_excuse_the_rest() {
    let (project, mock) = (Project::new(), accepting());
    let ping = json!({"type": "function", "function": {"name": "ping it"}});
    let tools = json!([tool("find", None, closed(json!({"type": "string"}))), ping]);
    project.write("in/tools.json", tools.to_string());
    configure(&project, &mock, json!({}));
    project
        .run(LIVE)
        .exits(0)
        .says("`ping it` has no parameters");
    let mut records = stored(&project);
    let record = &mut records["records"][0];
    (record["target"], record["provider"]) = ("elsewhere".into(), "openai".into());
    record["sent_to"]["at_provider"] = true.into();
    project.write("reports/live.json", records.to_string());
    let offline = project.run("check in --profile openai --format json");
    assert_eq!(findings(offline.exits(1)), ["error request name"]);
}

/// Answers so many requests, then says that it holds one back, until the sender is dropped.
fn stalling(answers: usize) -> (Mock, mpsc::Receiver<()>, mpsc::Sender<()>) {
    let ((stalls, stalled), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let (seen, released) = (AtomicUsize::new(0), Arc::new(Mutex::new(released)));
    let mock = Mock::start(move |_| {
        if seen.fetch_add(1, Ordering::SeqCst) == answers {
            _ = stalls.send(());
            _ = released.lock().unwrap().recv();
        }
        Response::reply("{")
    });
    (mock, stalled, release)
}

#[test]
fn answers_are_stored_as_they_arrive_and_a_second_command_must_wait() {
    let (project, (mock, stalled, release)) = (project(5), stalling(3));
    configure(&project, &mock, json!({"rate": {"concurrency": 1}}));
    let mut first = project.command(LIVE).spawn().unwrap();
    stalled.recv().unwrap();
    for second in [
        LIVE,
        "check in --prune",
        "fix in --live --target prod --write out",
    ] {
        project.run(second).exits(2).says("is writing to reports");
    }
    first.kill().unwrap();
    first.wait().unwrap();
    drop(release);
    assert_eq!(count(&project), 3);
    project.run(LIVE).exits(0).says("Spent 2 requests");
}

#[test]
fn sending_stops_when_an_answer_cannot_be_stored() {
    let (project, (mock, stalled, release)) = (project(9), stalling(2));
    configure(&project, &mock, json!({"rate": {"concurrency": 1}}));
    let running = project.command(LIVE).spawn().unwrap();
    stalled.recv().unwrap();
    std::fs::rename(project.path("reports"), project.path("moved")).unwrap();
    drop(release);
    let ran = crate::support::Ran::from(running.wait_with_output().unwrap());
    ran.exits(3).says("cannot write reports/live.json");
    assert_eq!(mock.received().len(), 3);
    std::fs::rename(project.path("moved"), project.path("reports")).unwrap();
    assert_eq!(count(&project), 2);
}

#[test]
fn all_the_gates_of_a_command_share_the_pace_of_a_target() {
    let (project, mock) = (project(6), accepting());
    configure(&project, &mock, json!({"rate": {"rpm": 1}}));
    let mut config: Value = serde_json::from_str(&project.read("schemaprobe.yaml")).unwrap();
    let gate = |index| json!({"paths": [format!("in/{index}.json")], "targets": ["prod"]});
    config["check"] = json!({"gates": Value::from_iter((0..6).map(gate))});
    project.write("schemaprobe.yaml", config.to_string());
    // A second request is due after a minute, which the cap on time does not allow.
    for command in ["check", "fix --write out --target prod"] {
        let before = mock.received().len();
        _ = std::fs::remove_file(project.path("reports/live.json"));
        project
            .run(&format!("{command} --live --max-time 5s"))
            .exits(3);
        assert_eq!(mock.received().len(), before + 1, "{command}");
    }
}

#[test]
fn fix_does_not_pass_a_result_that_nothing_could_judge() {
    let (project, mock) = (project(2), accepting());
    configure(&project, &mock, json!({}));
    project.run("check in/0.json --live --target prod").exits(0);
    (project.run("fix in/1.json --target prod").exits(3)).says("could not be checked");
}

#[test]
fn no_tool_of_a_rejected_request_is_ok_and_the_record_has_no_token() {
    const TOKEN: &str = "t0ken-9f8e7d6c5b4a3210";
    let mock = Mock::start(|request| match request.body.contains("uniqueItems") {
        true => Response::error(400, &format!("Invalid schema at /{TOKEN}/v1: uniqueItems")),
        false => Response::reply("{"),
    });
    let (project, list) = (
        Project::new(),
        json!({"type": "array", "uniqueItems": true}),
    );
    let tools = json!([
        tool("a", Some(true), closed(list)),
        tool("b", Some(true), closed(json!({})))
    ]);
    project.write("tools.json", tools.to_string());
    configure(
        &project,
        &mock,
        json!({"base_url": format!("{}/{TOKEN}/v1", mock.url)}),
    );
    let ran = project.run("check tools.json --live --target prod");
    ran.exits(1).says("not checked").never_says(" ok");
    assert!(!project.read("reports/live.json").contains(TOKEN));
}
