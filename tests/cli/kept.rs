//! No command loses a paid answer, a newer result or a file of the user's.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::support::{Mock, ONE_REQUEST, Project, Ran, Response, VALID_REPLY};

const FAST: &str = "builtin --tag fast";
const SCHEMA: &str = r#"{"type": "object", "properties": {"colour": {"type": "string"}}}"#;

/// A whole run of it takes ten requests.
fn ten_requests() -> (Project, Mock) {
    let spec = ONE_REQUEST.replace("samples: 1", "samples: 10");
    let mock = Mock::always(Response::reply(VALID_REPLY));
    (Project::with_spec(&spec), mock)
}

fn journals(project: &Project, folder: &str) -> usize {
    let files = std::fs::read_dir(project.path(folder)).unwrap().flatten();
    let is_journal = |file: &std::fs::DirEntry| file.path().extension() == Some("jsonl".as_ref());
    files.filter(is_journal).count()
}

#[track_caller]
fn requests_to_finish(project: &Project, mock: &Mock, arguments: &str) -> usize {
    let before = mock.received().len();
    (project.run_on(mock, &format!("--resume {arguments}"))).exits(0);
    mock.received().len() - before
}

#[test]
fn unfinished_runs_outlast_any_other_runs_and_finished_ones_do_not_pile_up() {
    let (project, mock) = ten_requests();
    project.write("colour.json", SCHEMA);
    project.run_on(&mock, "--max-requests 6").exits(3);
    project.run_on(&mock, "--max-requests 3 --seed 1").exits(3);
    for seed in 2..6 {
        project.run_on(&mock, FAST).exits(0);
        project.run_on(&mock, FAST).exits(0);
        project.run_on(&mock, &format!("--seed {seed}")).exits(0);
        project.run("audit colour.json --target sim");
        project.run(&format!("shrink colour.json --target sim --seed {seed}"));
    }
    assert_eq!(journals(&project, "reports"), 4);
    assert_eq!(journals(&project, "reports/audit"), 2);
    assert_eq!(journals(&project, "reports/shrink"), 2);

    assert_eq!(requests_to_finish(&project, &mock, ""), 4);
    assert_eq!(requests_to_finish(&project, &mock, "--seed 1"), 7);
    project.run_on(&mock, FAST).exits(0);
    assert_eq!(journals(&project, "reports"), 2);
}

#[test]
fn free_and_simulated_runs_do_not_push_out_a_finished_paid_one() {
    let (project, mock) = ten_requests();
    project.run_on(&mock, "").exits(0);
    for _ in 0..2 {
        project.run_on(&mock, FAST).exits(0);
        project.run("run --target sim").exits(0);
    }
    (project.run("report reports/journal.previous.jsonl --show shop/colour")).says("teal");
    assert_eq!(requests_to_finish(&project, &mock, ""), 0);
}

#[test]
fn forgetting_resume_costs_only_the_new_requests() {
    let (project, mock) = ten_requests();
    project.run_on(&mock, "--max-requests 7").exits(3);
    for _ in 0..4 {
        (project.run_on(&mock, "--max-requests 1").exits(3)).says("--resume would go on");
    }
    assert_eq!(journals(&project, "reports"), 3);
    assert_eq!(requests_to_finish(&project, &mock, ""), 3);

    // A fresh attempt that reaches the end makes the unfinished one needless.
    project.run_on(&mock, "--max-requests 7").exits(3);
    project.run_on(&mock, "").exits(0);
    project.run_on(&mock, FAST).exits(0);
    assert_eq!(journals(&project, "reports"), 2);
}

#[test]
fn an_unfinished_previous_journal_of_an_earlier_release_is_kept() {
    let (project, mock) = ten_requests();
    project.run_on(&mock, "--max-requests 6 --out old").exits(3);
    project.run_on(&mock, FAST).exits(0);
    let old = project.read("old/journal.jsonl");
    project.write("reports/journal.previous.jsonl", old);
    for seed in 1..4 {
        project.run_on(&mock, &format!("--seed {seed}")).exits(0);
    }
    assert_eq!(requests_to_finish(&project, &mock, ""), 4);
}

#[cfg(unix)]
#[test]
fn a_hangup_loses_no_answer() {
    use std::sync::atomic::AtomicUsize;

    let (count, (arrived, has_arrived)) = (AtomicUsize::new(0), std::sync::mpsc::channel());
    let mock = Mock::start(move |_| {
        if count.fetch_add(1, SeqCst) == 6 {
            arrived.send(()).unwrap();
            loop {
                std::thread::park();
            }
        }
        Response::reply(VALID_REPLY)
    });
    let (project, _) = ten_requests();
    let run = format!("run {} --concurrency 1", mock.target());
    let mut child = project.command(&run).spawn().unwrap();
    has_arrived.recv().unwrap();
    // Under `nohup` the first signal is ignored, so a second one follows.
    let kill = format!("kill -HUP {0}; kill -KILL {0}", child.id());
    Ran::of(std::process::Command::new("sh").args(["-c", &kill]));
    child.wait().unwrap();
    project.run("report").exits(3).says("--resume");
    project.run_on(&mock, FAST).exits(0);
    assert_eq!(requests_to_finish(&project, &mock, ""), 4);
}

#[test]
fn a_users_file_is_never_replaced() {
    const OWN: &str = "# Mine\n<testsuites><testsuite name=\"pytest\"/></testsuites>\n";
    let (project, mock) = ten_requests();
    project.write("colour.json", SCHEMA);
    project.run("run --target sim").exits(0);
    let [run, audit, shrink] = ["run", "audit colour.json", "shrink colour.json"]
        .map(|command| format!("{command} {}", mock.target()));
    for (command, file) in [
        (&*run, "summary.md"),
        (&run, "report.html"),
        (&run, "junit.xml"),
        (&run, "journal.jsonl"),
        (&run, "journal.previous.jsonl"),
        ("report reports", "summary.md"),
        ("merge reports", "junit.xml"),
        ("merge reports", "journal.jsonl"),
        (&audit, "audit/junit.xml"),
        (&shrink, "shrink/schema.json"),
        (&shrink, "shrink/spec.yaml"),
        (&shrink, "shrink/request.sh"),
    ] {
        let path = format!("mine/{file}");
        let ran = project
            .write(&path, OWN)
            .run(&format!("{command} --out mine"));
        ran.exits(2).says(&format!("{path} was not written by"));
        assert_eq!(project.read(&path), OWN);
        std::fs::remove_dir_all(project.path("mine")).unwrap();
    }
    assert!(mock.received().is_empty());

    project.write("mine/.lock", OWN);
    project.run("run --target sim --out mine").exits(0);
    assert_eq!(project.read("mine/.lock"), OWN);
}

#[test]
fn the_reports_of_an_earlier_release_are_ours() {
    let project = Project::with_spec(ONE_REQUEST);
    for file in ["report.html", "summary.md", "junit.xml"] {
        let published = std::fs::read_to_string(format!("reports/ollama/{file}")).unwrap();
        project.write(&format!("reports/{file}"), published.replace('\n', "\r\n"));
    }
    project.run("run --target sim").exits(0);
}

#[test]
fn an_older_journal_of_the_same_day_does_not_undo_a_newer_result() {
    let project = Project::with_spec(ONE_REQUEST);
    let is_broken = Arc::new(AtomicBool::new(false));
    let mock = Mock::start({
        let is_broken = is_broken.clone();
        move |_| {
            Response::reply(if is_broken.load(SeqCst) {
                "No."
            } else {
                VALID_REPLY
            })
        }
    });
    project.run_on(&mock, "--out morning").exits(0);
    is_broken.store(true, SeqCst);
    project.run_on(&mock, "").exits(1);
    for command in ["report", "merge", "merge"] {
        let ran = project.run(&format!("{command} morning --out reports"));
        (ran.says("has newer results for 1 case")).never_says("No changes");
        assert_eq!(project.boundaries()["corpus"][0]["passes"], "never");
    }
    project
        .run("report morning --out reports --frozen")
        .exits(2);
}

#[cfg(target_os = "linux")]
#[test]
fn every_failed_write_is_named_even_if_the_results_cannot_be_printed() {
    let project = Project::with_spec(ONE_REQUEST);
    project.write("reports/junit.xml/in-the-way", "");
    project.write("reports/summary.md/in-the-way", "");
    let full = std::fs::File::create("/dev/full").unwrap();
    (Ran::of(project.command("run --target sim").stdout(full)).exits(3))
        .says("cannot write reports/junit.xml")
        .says("cannot write reports/summary.md")
        .says("cannot print");
    assert_eq!(project.boundaries()["corpus"][0]["passes"], "always");
}
