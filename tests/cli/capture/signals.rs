//! Signals. A process that outlived `capture` would hold its output open, and write a file when its sleep ends.

use std::process::{Command, Stdio};

use super::application::{Application, READY, prompts};
use crate::support::Project;

const SURVIVOR: &str = "sleep 60; echo > survived";

fn start(project: &Project, script: &str) -> Application {
    Application::of(
        project
            .command("capture --out sent.jsonl -- /bin/sh -c")
            .arg(script),
    )
}

fn send(app: &Application, signal: &str) {
    let kill = format!("kill -s {signal} {}", app.capture.id());
    assert!(
        Command::new("/bin/sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn a_signal_reaches_the_command_and_nothing_is_lost() {
    let project = Project::new();
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let app = start(
            &project,
            &format!("trap 'echo got {signal}; exit 0' {signal}; {READY}; read never"),
        );
        app.say(signal);
        send(&app, signal);
        app.wait()
            .exits(code)
            .says(&format!("got {signal}"))
            .says("was interrupted");
    }
    assert_eq!(prompts(&project, "sent.jsonl"), ["INT", "TERM"]);
}

#[test]
fn a_signal_reaches_grandchildren_and_orphans() {
    let project = Project::new();
    let script = format!(
        "( ({SURVIVOR}) & ); env -i /bin/sh -c '{SURVIVOR}' & /bin/sh -c '{READY}; read never; echo > survived'; true"
    );
    let app = start(&project, &script);
    send(&app, "TERM");
    app.wait().exits(143).never_says("was killed");
    assert!(!project.path("survived").exists());
}

#[test]
fn a_command_that_ignores_the_signal_is_killed() {
    let project = Project::new();
    let app = start(
        &project,
        &format!("trap '' TERM; {READY}; ({SURVIVOR}); true"),
    );
    app.say("kept");
    send(&app, "TERM");
    app.wait().exits(143).says("was killed");
    assert!(!project.path("survived").exists());
    assert_eq!(prompts(&project, "sent.jsonl"), ["kept"]);
}

#[test]
fn a_hangup_is_passed_on_unless_nohup_has_it_ignored() {
    let project = Project::new();
    for (launcher, code) in [("--default-signal=HUP", 129), ("nohup", 0)] {
        let app = Application::of(
            Command::new("env")
                .args([
                    launcher,
                    env!("CARGO_BIN_EXE_schemaprobe"),
                    "capture",
                    "--out",
                    "sent.jsonl",
                    "--",
                ])
                .args([
                    "/bin/sh",
                    "-c",
                    &format!("{READY}; read line; kill -s HUP $$"),
                ])
                .current_dir(project.path(""))
                .env_clear()
                .stdout(Stdio::piped())
                .stderr(Stdio::piped()),
        );
        app.say("kept");
        send(&app, "HUP");
        let ran = if code == 0 { app.end(0) } else { app.wait() };
        ran.exits(code).says("Wrote 1 distinct request");
    }
}
