//! What a run writes: JUnit XML, the boundaries file and the terminal.

use serde_json::json;

use crate::support::{Mock, ONE_REQUEST, Project, Ran, Response, VALID_REPLY};

const CORPUS: &str = "\
version: 1
name: shop
defaults:
  samples: 1
  schema: \"{{ object(['colour'], {'type': 'string'}) }}\"
probes:
  - { name: alone, prompt: good }
  - name: colour
    assert: [\"value['colour'] == 'teal'\"]
    corpus:
      - { name: good, input: good }
      - { name: fenced, input: fenced }
      - { name: wrong, input: wrong }
      - { name: long, input: long }
      - { name: elsewhere, input: good, when: \"provider == 'openai'\" }
";

#[test]
fn junit_has_a_suite_per_target_and_spec_and_a_case_per_entry() {
    let project = Project::with_spec(CORPUS);
    let mock =
        Mock::start(
            |request| match request.json()["messages"][0]["content"].as_str().unwrap() {
                "good" => Response::reply(VALID_REPLY),
                "fenced" => Response::reply("```json\n{}\n```"),
                "wrong" => Response::reply(r#"{"colour":"red"}"#),
                _ => Response::error(400, "The prompt is too long."),
            },
        );
    let ran = project.run_on(&mock, "");
    ran.exits(1)
        .says("2 passed, 2 failed, 1 not measured, 1 skipped");
    let cases = project.junit();
    let found = Vec::from_iter(cases.iter().map(|case| (&*case.name, &*case.status)));
    let expected = [
        ("alone", "passed"),
        ("colour/good", "passed"),
        ("colour/fenced", "failure not_json"),
        ("colour/wrong", "failure assertion"),
        ("colour/long", "error context_overflow"),
        ("colour/elsewhere", "skipped"),
    ];
    assert_eq!(found, expected);
    assert_eq!(cases[0].suite, "compatible:small/shop");
    assert_eq!(cases[0].classname, "compatible:small/shop");
    assert!(cases[0].output.contains("small-2026"));
    for case in &cases[2..=4] {
        assert_eq!(case.body, case.output);
        assert_eq!(case.body.lines().next(), Some(&*case.message));
    }
    for words in ["0/5 passed", "code fence", "```json"] {
        assert!(cases[2].message.contains(words), "{}", cases[2].message);
    }
    assert!(cases[3].message.contains("specs/shop.yaml:9"));

    let file = project.boundaries();
    let rates = file["corpus"].as_array().unwrap().iter();
    let rates = Vec::from_iter(rates.map(|rate| json!([rate["entry"], rate["passes"]])));
    let expected = json!([
        [null, "always"],
        ["fenced", "never"],
        ["good", "always"],
        ["wrong", "never"]
    ]);
    assert_eq!(json!(rates), expected);
    assert_eq!(file["corpus"][0]["model"], "small-2026");
    assert_eq!(file["corpus"][0]["requested_model"], "small");
}

#[test]
fn an_endpoints_text_stays_text_in_xml_and_on_the_terminal() {
    const AWKWARD: &str = "a\0\x1b[2J\x07\r]]><b>&\"\u{ffff}\u{9b}\u{202e}z";
    let message = json!({"content": AWKWARD});
    let choices = json!([{"finish_reason": "stop", "message": message}]);
    let key = json!({"colour": "teal", AWKWARD: 1}).to_string();
    for response in [
        Response::new(200, json!({"model": AWKWARD, "choices": choices})),
        Response::reply(&key),
        Response::error(401, AWKWARD),
        Response::new(402, AWKWARD),
    ] {
        let project = Project::with_spec(&ONE_REQUEST.replace("name: colour", "name: 'c]]><&\"'"));
        let mock = Mock::always(response);
        let (name, url) = (json!("t]]><&\""), json!(mock.url));
        let target = format!("{{provider: compatible, model: \"m\\e[2J]]>\", base_url: {url}}}");
        let config = format!("version: 1\ntargets:\n  {name}: {target}\n");
        project.write("schemaprobe.yaml", config);
        // With colour forced, nothing strips an escape on its way out.
        let mut command = project.command("run --target t]]><&\"");
        let ran = Ran::of(command.env("CLICOLOR_FORCE", "1"));
        ran.says("\x1b[").says("[2J").never_says("\x1b[2J");
        for raw in ["\0", "\x07", "\r", "\u{9b}", "\u{202e}"] {
            ran.never_says(raw);
        }
        let case = &project.junit()[0];
        assert!(case.name.ends_with("<&\"") && case.suite.ends_with("<&\"/shop"));
        assert!(case.message.contains("<b>&"), "{case:?}");
        assert!(case.output.contains("<b>&"), "{case:?}");
        assert!(case.body.contains("<b>&"), "{case:?}");
    }
}

#[test]
fn a_dot_stays_in_a_junit_suite_and_leaves_its_classname() {
    let project = Project::with_spec(ONE_REQUEST);
    let mock = Mock::always(Response::reply(VALID_REPLY));
    let run = format!("run --target compatible:m-4.3 --base-url {}", mock.url);
    project.run(&run).exits(0);
    let case = &project.junit()[0];
    assert_eq!(
        [&case.suite, &case.classname],
        ["compatible:m-4.3/shop", "compatible:m-4·3/shop"]
    );
}

#[test]
fn piped_output_is_plain_lines() {
    let project = Project::with_spec(ONE_REQUEST);
    let ran = project.run_on(&Mock::always(Response::reply(VALID_REPLY)), "-v");
    ran.says("PASS  compatible:small shop/colour: 1/1 passed");
    ran.never_says("\x1b").never_says("\r");
}

#[cfg(unix)]
#[test]
fn a_signal_writes_what_is_finished_and_exits_130() {
    use std::io::{BufRead, BufReader};

    for signal in ["INT", "TERM"] {
        let endless = "  - { name: endless, mode: text, samples: 1, prompt: Never end. }\n";
        let project = Project::with_spec(&format!("{ONE_REQUEST}{endless}"));
        let mock = Mock::start(|request| {
            while request.body.contains("Never end.") {
                std::thread::park();
            }
            Response::reply(VALID_REPLY)
        });
        let run = format!("run -v {}", mock.target());
        let mut child = project.command(&run).spawn().unwrap();
        let mut progress = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        assert!(progress.any(|line| line.unwrap().starts_with("PASS")));
        let kill = format!("kill -{signal} {}", child.id());
        let shell = std::process::Command::new("sh")
            .args(["-c", &kill])
            .status();
        assert!(shell.unwrap().success());

        let ran = Ran::from(child.wait_with_output().unwrap());
        ran.exits(130).says("1 passed, 0 failed, 1 not measured");
        let stopped = &project.junit()[1];
        assert_eq!(stopped.status, "error interrupted");
        assert_eq!(stopped.body.lines().next(), Some(&*stopped.message));
        let rates = project.boundaries()["corpus"].take();
        assert_eq!(rates.as_array().unwrap().len(), 1);
        assert_eq!(rates[0]["probe"], "shop/colour");
    }
}

#[test]
fn several_targets_stand_side_by_side_and_a_dead_one_stops_no_other() {
    let dead = Mock::always(Response::error(401, "Incorrect API key provided"));
    let project = Project::new();
    project.write("tight.yaml", "accept: { depth: 3 }");
    let ran = project.run_on(
        &dead,
        "builtin --only limits/depth --target sim --target sim:tight.yaml",
    );
    let table = ran.exits(3).stdout.split_once("Side by side").unwrap().1;
    let row = table
        .lines()
        .find(|line| line.contains("limits/depth"))
        .unwrap();
    let cells: Vec<_> = row
        .split("  ")
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    assert_eq!(
        cells[2..],
        [
            "not measured (auth)",
            "up to 10, then rejected",
            "up to 3, then rejected"
        ]
    );
}
