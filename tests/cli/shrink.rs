//! `shrink` against planted causes. Run with `--nocapture` to see the requests that each one took.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};

use serde_json::{Map, Value, json};

use crate::support::{Mock, Project, Ran, Response};

const WIDTH: usize = 420;

fn closed(properties: impl IntoIterator<Item = (String, Value)>) -> Value {
    let properties = Map::from_iter(properties);
    let required: Vec<_> = properties.keys().cloned().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn only(name: &str, schema: Value) -> Value {
    closed([(name.to_owned(), schema)])
}

fn field(index: usize, planted: &[(usize, Value)]) -> (String, Value) {
    let usual = match index % 5 {
        0 => json!({"type": "string", "description": "A note.", "maxLength": 80}),
        1 => json!({"type": "integer", "minimum": 0}),
        2 => json!({"type": "string", "enum": ["new", "paid", "sent"]}),
        3 => json!({"anyOf": [{"type": "number"}, {"type": "null"}]}),
        _ => json!({"type": "array", "items": {"type": "string"}}),
    };
    let cause = planted.iter().find(|(at, _)| *at == index);
    (
        format!("field_{index}"),
        cause.map_or(usual, |(_, cause)| cause.clone()),
    )
}

fn flat(planted: &[(usize, Value)]) -> Value {
    closed((0..WIDTH).map(|index| field(index, planted)))
}

/// 420 properties too: 12 sections, each a definition with two lists of records of 16 fields.
fn nested(planted: &[(usize, Value)]) -> Value {
    let list = |at: usize| {
        let record = closed((at * 16..(at + 1) * 16).map(|index| field(index, planted)));
        (
            format!("list_{at}"),
            json!({"type": "array", "items": record}),
        )
    };
    let mut schema = closed((0..12).map(|at| {
        (
            format!("section_{at}"),
            json!({"$ref": format!("#/$defs/S{at}")}),
        )
    }));
    schema["$defs"] = (0..12)
        .map(|at| (format!("S{at}"), closed([list(2 * at), list(2 * at + 1)])))
        .collect();
    schema
}

fn code() -> Value {
    json!({"type": "string", "pattern": "^[a-z]+$", "title": "Code", "minLength": 2})
}

fn project(schema: &Value) -> Project {
    let project = Project::new();
    project.write("big.json", schema.to_string());
    project
}

fn on_simulator(project: &Project, profile: &str, arguments: &str) -> Ran {
    project.write("sim.yaml", profile);
    project.run(&format!(
        "shrink big.json --target sim:sim.yaml {arguments}"
    ))
}

fn on_mock(project: &Project, mock: &Mock, arguments: &str) -> Ran {
    project.run(&format!("shrink big.json {} {arguments}", mock.target()))
}

fn schema_in(body: &Value) -> &Value {
    &body["response_format"]["json_schema"]["schema"]
}

/// An endpoint that answers from the schema alone.
fn endpoint(refuse: impl Fn(&Value) -> Option<Response> + Send + Sync + 'static) -> Mock {
    Mock::start(move |request| refuse(schema_in(&request.json())).unwrap_or(Response::reply("{")))
}

fn has(schema: &Value, keyword: &str) -> bool {
    schema.to_string().contains(&format!("\"{keyword}\":"))
}

fn requests(ran: &Ran) -> u64 {
    let spent = ran.stderr.split("Spent ").nth(1).expect(&ran.stderr);
    spent.split(' ').next().unwrap().parse().unwrap()
}

#[track_caller]
fn within(most: u64, what: &str, ran: &Ran) {
    eprintln!("{what}: {} requests", requests(ran));
    assert!(requests(ran) <= most, "{}", ran.stderr);
}

fn the_spec_passes(project: &Project) {
    project.run("validate reports/shrink/spec.yaml").exits(0);
    project
        .run("run reports/shrink/spec.yaml --target sim:sim.yaml")
        .exits(0);
}

#[test]
fn one_cause_among_420_properties_is_found_wherever_it_lies() {
    let mut rng = fastrand::Rng::with_seed(7);
    for (shape, build, fields) in [
        ("flat", flat as fn(&[(usize, Value)]) -> Value, WIDTH),
        ("nested", nested, 384),
    ] {
        for explains in [true, false] {
            let mut costs = Vec::new();
            for at in [0, fields - 1]
                .into_iter()
                .chain((0..10).map(|_| rng.usize(..fields)))
            {
                let profile = format!("{{ reject: [pattern], name_limits: {explains} }}");
                let ran = on_simulator(&project(&build(&[(at, code())])), &profile, "");
                ran.exits(1)
                    .says("From 420 properties")
                    .never_says("size limit");
                let cause = json!({"type": "string", "pattern": "^[a-z]+$"});
                assert_eq!(ran.json(), only(&format!("field_{at}"), cause));
                costs.push(requests(&ran));
            }
            costs.sort();
            eprintln!("one cause, {shape}, explained: {explains}: {costs:?} requests");
            assert!(costs.iter().all(|cost| *cost <= 60));
        }
    }
}

#[test]
fn a_cause_of_two_distant_parts_keeps_both_and_nothing_is_sent_twice() {
    let unique = json!({"type": "array", "items": {"type": "string"}, "uniqueItems": true});
    for (shape, build, left) in [
        ("flat", flat as fn(&[(usize, Value)]) -> Value, 2),
        ("nested", nested, 2),
    ] {
        let mock = endpoint(|schema| {
            (has(schema, "pattern") && has(schema, "uniqueItems"))
                .then(|| Response::error(400, "Invalid schema: too complex."))
        });
        let ran = on_mock(
            &project(&build(&[(37, code()), (351, unique.clone())])),
            &mock,
            "",
        );
        let smallest = ran.exits(1).json();
        assert!(has(&smallest, "pattern") && has(&smallest, "uniqueItems"));
        assert!(
            ran.stderr.contains(&format!("to {left} properties")),
            "{}",
            ran.text()
        );
        within(60, &format!("two parts, {shape}"), &ran);
        let bodies: HashSet<_> = mock
            .received()
            .into_iter()
            .map(|request| request.body)
            .collect();
        // The result is sent once more to confirm it, and so is the canary.
        assert_eq!(bodies.len() as u64 + 2, requests(&ran));
    }
}

#[test]
fn a_size_limit_is_found_exactly_without_trying_each_member() {
    let deep = (0..40).fold(code(), |inner, level| {
        closed([field(level, &[]), (format!("level_{level}"), inner)])
    });
    let long = flat(&[(200, json!({"type": "string", "maxLength": 50_000}))]);
    for (shape, schema, metric, limit) in [
        ("flat", flat(&[]), "properties", 100),
        ("nested", nested(&[]), "properties", 100),
        ("flat", flat(&[]), "enum_values", 100),
        ("chain", deep, "depth", 10),
        ("flat", long, "max_length", 2000),
    ] {
        let ran = on_simulator(
            &project(&schema),
            &format!("accept: {{ {metric}: {limit} }}"),
            "",
        );
        let said = ran.exits(1).stderr.replace(',', "");
        assert!(
            said.contains(&format!("passed at {limit} and failed at {}", limit + 1)),
            "{said}"
        );
        within(60, &format!("limit on {metric}, {shape}"), &ran);
    }
}

#[test]
fn it_does_not_slide_into_another_error() {
    let mock = endpoint(|schema| {
        let first = schema["properties"].as_object()?.keys().next()?.clone();
        let keyword = ["pattern", "anyOf"]
            .into_iter()
            .find(|keyword| has(schema, keyword))?;
        let message = format!(
            "Invalid schema: In context=('properties', '{first}'), '{keyword}' is not permitted."
        );
        Some(Response::error(400, &message))
    });
    let ran = on_mock(&project(&flat(&[(300, code())])), &mock, "");
    assert_eq!(ran.exits(1).json()["required"], json!(["field_300"]));
}

#[test]
fn a_crash_is_screened_cheaply_and_confirmed_in_full() {
    let mock =
        endpoint(|schema| has(schema, "pattern").then(|| Response::error(500, "runner stopped")));
    let ran = on_mock(&project(&nested(&[(300, code())])), &mock, "");
    ran.exits(1).says("crashed").never_says("not confirmed");
    within(60, "crash, nested", &ran);
    let sent = mock.received();
    let last = sent
        .iter()
        .filter(|request| *schema_in(&request.json()) == ran.json());
    assert_eq!(last.count(), 1 + 6);
}

#[test]
fn a_fault_that_looks_like_the_failure_is_found_out() {
    for (status, faulty) in [(500, 7), (400, 2)] {
        let sent = AtomicUsize::new(0);
        let mock = endpoint(move |schema| {
            let is_fault = sent.fetch_add(1, Ordering::Relaxed) == faulty;
            (is_fault || has(schema, "pattern"))
                .then(|| Response::error(status, "Something went wrong."))
        });
        let ran = on_mock(&project(&flat(&[(300, code())])), &mock, "");
        assert_eq!(ran.exits(1).json()["required"], json!(["field_300"]));
    }
    let sent = AtomicUsize::new(0);
    let once = endpoint(move |_| {
        (sent.fetch_add(1, Ordering::Relaxed) == 0).then(|| Response::error(400, "No."))
    });
    let ran = on_mock(&project(&flat(&[])), &once, "");
    ran.exits(3).says("failed once and then did not");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_bait_is_carried_down_to_the_keyword_that_is_not_enforced() {
    let project = project(
        &serde_json::from_str(include_str!("../../examples/shop/schemas/order.json")).unwrap(),
    );
    let lines = json!([{"sku": "{{ a", "quantity": 2, "unit_price": 3.5}, {"sku": "b", "quantity": 1, "unit_price": -4}]);
    project.write(
        "bait.json",
        json!({"customer_email": "a@example.com", "status": "paid", "lines": lines}).to_string(),
    );
    let profile = "{ ignore: [{ keyword: minimum, type: number }], comply: 20% }";
    let ran = on_simulator(&project, profile, "--bait bait.json");
    ran.exits(1)
        .says("`minimum` is not enforced")
        .says(r#"Bait: {"unit_price":-4}"#);
    assert_eq!(
        ran.json(),
        only("unit_price", json!({"type": "number", "minimum": 0.01}))
    );
    within(60, "unenforced minimum", &ran);
    the_spec_passes(&project);

    on_simulator(&project, "{}", "--bait bait.json")
        .exits(0)
        .says("The schema passes");
    project.write(
        "bait.json",
        r#"{"customer_email": "a@example.com", "status": "paid", "lines": []}"#,
    );
    on_simulator(&project, "{}", "--bait bait.json")
        .exits(2)
        .says("does not break the schema");
}

#[test]
fn lost_enforcement_is_found_with_no_bait() {
    let project = project(&closed((0..40).map(|index| field(index, &[]))));
    on_simulator(&project, "enforce: { properties: 12 }", "")
        .exits(1)
        .says("to 13 properties");
    the_spec_passes(&project);

    let ran = on_simulator(&project, "ignore: [maxLength]", "");
    ran.exits(1)
        .says("`maxLength` is not enforced")
        .says("to 1 property");
    the_spec_passes(&project);

    let mock = endpoint(|schema| has(schema, "anyOf").then(|| Response::reply("Hello")));
    let ran = on_mock(&project, &mock, "");
    assert_eq!(
        ran.exits(1).says("not_json").json()["required"],
        json!(["field_3"])
    );
}

#[test]
fn the_files_hold_no_key_replace_no_run_and_survive_braces() {
    let braces = json!({"type": "string", "pattern": "^[{{ it's }}]$"});
    let project = project(&closed([field(0, &[]), ("{{ name }}".into(), braces)]));
    project.write("reports/junit.xml", "kept");
    let mock = endpoint(|schema| {
        has(schema, "pattern").then(|| Response::error(400, "Invalid schema: sk-secret-123456789"))
    });
    let mut command = project.command(&format!(
        "shrink big.json {} --api-key-env SHOP_KEY",
        mock.target()
    ));
    let ran = Ran::of(command.env("SHOP_KEY", "sk-secret-123456789"));
    ran.exits(1)
        .says("At most 200 requests")
        .never_says("sk-secret");
    assert_eq!(project.read("reports/junit.xml"), "kept");
    assert_eq!(project.read("reports/shrink/schema.json"), ran.stdout);
    let script = project.read("reports/shrink/request.sh");
    assert!(script.contains("$SHOP_KEY") && !script.contains("sk-secret"));
    assert!(
        mock.received()
            .iter()
            .any(|request| script.contains(&request.body))
    );
    std::fs::remove_file(project.path("reports/junit.xml")).unwrap();
    project.write("sim.yaml", "reject: [pattern]");
    the_spec_passes(&project);
    project
        .run("run reports/shrink/spec.yaml --target sim")
        .exits(1);
}

#[test]
fn the_end_of_the_budget_gives_the_best_so_far() {
    let long = project(&flat(&[(
        100,
        json!({"type": "string", "maxLength": 5000}),
    )]));
    for (profile, cap) in [
        ("reject: [{ keyword: maxLength, value: 5000 }]", 8),
        ("crash: { max_length: 2000 }", 26),
    ] {
        let ran = on_simulator(&long, profile, &format!("--max-requests {cap}"));
        ran.exits(1).says("best so far").never_says("not confirmed");
        assert!((2..WIDTH).contains(&ran.json()["required"].as_array().unwrap().len()));
        assert!(requests(&ran) <= cap);
    }
    the_spec_passes(&long);
    on_simulator(&long, "{}", "--max-requests 0").exits(3);
}

#[test]
fn a_resumed_shrink_pays_only_for_what_the_journal_lacks() {
    let project = project(&nested(&[(300, code())]));
    let whole = on_simulator(&project, "reject: [pattern]", "");
    let first = on_simulator(&project, "reject: [pattern]", "--max-requests 12");
    first.exits(1).says("best so far");
    let rest = on_simulator(&project, "reject: [pattern]", "--resume");
    assert_eq!(rest.exits(1).never_says("best so far").json(), whole.json());
    // The first attempt's last two requests confirmed its best so far, and the second sends a canary.
    assert_eq!(requests(&first) + requests(&rest), requests(&whole) + 3);
    assert_eq!(
        requests(&on_simulator(&project, "reject: [pattern]", "--resume")),
        0
    );

    project.write("big.json", flat(&[]).to_string());
    on_simulator(&project, "reject: [pattern]", "--resume")
        .exits(2)
        .says("not the run in the journal");
}

#[test]
fn stray_fences_are_no_failure_of_the_schema() {
    let project = project(&closed((0..10).map(|index| field(index, &[]))));
    on_simulator(&project, "malformed: 20%", "")
        .exits(0)
        .says("The schema passes");
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_the_best_so_far() {
    let ((stalled, has_stalled), (_hold, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let (sent, released) = (AtomicUsize::new(0), Mutex::new(released));
    let mock = endpoint(move |schema| {
        if sent.fetch_add(1, Ordering::Relaxed) == 4 {
            stalled.send(()).unwrap();
            released.lock().unwrap().recv().ok();
        }
        has(schema, "pattern").then(|| Response::error(400, "Invalid schema."))
    });
    let project = project(&flat(&[(20, code())]));
    let child = project
        .command(&format!("shrink big.json {}", mock.target()))
        .spawn()
        .unwrap();
    has_stalled.recv().unwrap();
    let kill = format!("kill -INT {}", child.id());
    std::process::Command::new("sh")
        .args(["-c", &kill])
        .status()
        .unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    ran.exits(130).says("best so far");
    assert!(
        has(&ran.json(), "pattern") && ran.json()["required"].as_array().unwrap().len() < WIDTH
    );
}

#[test]
fn one_schema_and_one_target_must_be_chosen() {
    let tool = |name: &str, schema| json!({"name": name, "parameters": only("code", schema)});
    let project = project(&json!([
        tool("find", code()),
        tool("list", json!({"type": "string"}))
    ]));
    let shrink = |arguments| on_simulator(&project, "reject: [pattern]", arguments);
    shrink("").exits(2).says("--name").says("find, list");
    shrink("--name lost")
        .exits(2)
        .says("no schema named `lost`");
    shrink("--name find --target sim")
        .exits(2)
        .says("one target");
    shrink("--name find --mode text")
        .exits(2)
        .says("sends no schema");
    shrink("--name find --mode tool").exits(1);
    assert_eq!(
        shrink("--name list")
            .exits(0)
            .says("The schema passes")
            .stdout,
        ""
    );
}
