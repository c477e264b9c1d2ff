//! Endpoints that mislead a measurement, each played by the simulator.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// Ten features, of which nothing is ignored unless a profile says so.
const FEATURES: &str = "builtin:keywords --only keywords/type-* --only keywords/min-items-one";
const ENUM: &str = "builtin:limits --only limits/enum";

fn run(profile: Value, what: &str) -> (Project, Ran) {
    let project = Project::new();
    let config = json!({"version": 1, "targets": {"odd": {"provider": "sim", "sim": profile}}});
    project.write("schemaprobe.yaml", config.to_string());
    let ran = project.run(&format!("run {what} --target odd"));
    (project, ran)
}

fn entries(project: &Project, section: &str) -> Vec<Value> {
    project.boundaries()[section].as_array().unwrap().clone()
}

/// The distinct verdicts, and how many entries there are.
fn verdicts(project: &Project) -> (Vec<String>, usize) {
    let entries = entries(project, "capabilities");
    let verdict = |entry: &Value| entry["verdict"].as_str().unwrap().to_owned();
    let distinct = std::collections::BTreeSet::from_iter(entries.iter().map(verdict));
    (Vec::from_iter(distinct), entries.len())
}

/// Selects the subschemas whose constraint a control has moved into `description`.
fn lifted_types() -> Value {
    json!([{"keyword": "type", "with": "description"}])
}

fn honoured(project: &Project) -> Value {
    entries(project, "boundaries")[0]["honoured"].clone()
}

#[test]
fn a_silent_limit_is_exact_though_the_model_often_ignores_the_bait() {
    for seed in 0..6 {
        let profile = json!({"seed": seed, "enforce": {"enum_values": 20}, "accept": {"enum_values": 90}, "ignore_bait": 0.5});
        let (project, ran) = run(profile, ENUM);
        ran.exits(0);
        let expected = json!({"up_to": 20, "stopped_by": "unenforced", "proven": true});
        assert_eq!(honoured(&project), expected, "seed {seed}");
    }
}

#[test]
fn a_model_that_only_obeys_proves_nothing() {
    // The second endpoint also refuses the first kind of control.
    for reject in [json!([]), lifted_types()] {
        for habit in ["ignore_bait", "comply"] {
            let (project, ran) = run(json!({habit: 1, "reject": reject}), FEATURES);
            ran.exits(0);
            assert_eq!(verdicts(&project), (vec!["unproven".into()], 10), "{habit}");
        }
    }
}

#[test]
fn a_stored_control_that_demands_the_bait_is_widened() {
    let spec = "\
version: 1
name: shop
probes:
  - name: code
    feature: { keyword: type, value: string }
    schema: \"{{ object(['code'], {'type': 'string'}) }}\"
    bait: { code: 4821 }
    control: \"{{ object(['code'], {'const': 4821}) }}\"
";
    for (profile, verdict) in [("{ ignore_bait: 1 }", "unproven"), ("{}", "enforced")] {
        let project = Project::with_spec(spec);
        let config = format!("version: 1\ntargets: {{ odd: {{ provider: sim, sim: {profile} }} }}");
        project.write("schemaprobe.yaml", config);
        project.run("run specs --target odd").exits(0);
        assert_eq!(verdicts(&project), (vec![verdict.into()], 1));
    }
}

#[test]
fn a_refused_control_gives_way_to_a_union() {
    let (project, ran) = run(json!({"reject": lifted_types()}), FEATURES);
    ran.exits(0);
    assert_eq!(verdicts(&project), (vec!["enforced".into()], 10));
}

#[test]
fn stray_fences_and_cuts_are_one_note() {
    let profile = json!({"malformed": 0.15, "accept": {"enum_values": 90}});
    let (project, ran) = run(profile, &format!("{FEATURES} {ENUM}"));
    ran.exits(0);
    assert_eq!(verdicts(&project), (vec!["enforced".into()], 10));
    let expected = json!({"up_to": 90, "stopped_by": "rejected", "proven": true});
    assert_eq!(honoured(&project), expected);
    assert_eq!(ran.stdout.matches("did not have the format").count(), 1);
}

#[test]
fn a_leak_is_a_contradiction_and_resuming_measures_all_again() {
    let (project, ran) = run(json!({"leak": 0.1}), "builtin:keywords");
    ran.exits(3).says("the endpoint contradicts itself");
    assert_eq!(verdicts(&project).1, 0);
    project.run("report").exits(3).says("contradicts itself");
    let again = project.run("run builtin:keywords --target odd --resume");
    again.exits(3).says("Resuming: 0 of");
}

#[test]
fn a_sound_run_states_the_leak_that_it_cannot_rule_out() {
    let (_, ran) = run(json!({}), FEATURES);
    ran.exits(0)
        .says("rests on 30 samples. They cannot rule out a leak of up to 9.6% of requests");
}

#[test]
fn errors_in_step_with_the_canary_are_no_crash() {
    let profile = json!({"faults": {"every": 2, "statuses": [502]}});
    let what = "builtin:keywords --only keywords/type-string --only keywords/type-null";
    for concurrency in [1, 4] {
        let (project, ran) = run(
            profile.clone(),
            &format!("{what} --concurrency {concurrency}"),
        );
        ran.exits(0);
        assert_eq!(verdicts(&project), (vec!["enforced".into()], 2));
    }
}

#[test]
fn a_check_after_generation_is_enforcement() {
    for status in [400, 422, 500] {
        let profile =
            json!({"check_after": status, "ignore": ["minItems"], "accept": {"enum_values": 90}});
        let (project, ran) = run(profile, &format!("{FEATURES} {ENUM}"));
        ran.exits(0)
            .says("9 features enforced by an error after generation");
        for entry in entries(&project, "capabilities") {
            let expected = match entry["feature"]["keyword"] == "type" {
                true => json!(["enforced", "after"]),
                false => json!(["unenforced", null]),
            };
            assert_eq!(json!([entry["verdict"], entry["checked"]]), expected);
        }
        assert_eq!(honoured(&project)["up_to"], 90);
        project.write("code.json", r#"{"type": "string"}"#);
        project.run("check code.json").exits(0);
        project.run("shrink code.json --target odd").exits(0);
    }
}

#[test]
fn a_users_own_note_named_checked_is_kept() {
    let (project, _) = run(json!({}), FEATURES);
    let mut file = project.boundaries();
    file["capabilities"][0]["checked"] = json!("by hand, in May");
    project.write("reports/boundaries.json", file.to_string());
    let again = project.run(&format!("run {FEATURES} --target odd"));
    again.exits(0).says("No changes");
    assert_eq!(
        entries(&project, "capabilities")[0]["checked"],
        "by hand, in May"
    );
}

#[test]
fn a_server_that_refuses_every_schema_is_not_measured() {
    let (project, ran) = run(
        json!({"refuse_schemas": true}),
        &format!("{FEATURES} {ENUM}"),
    );
    ran.exits(3).says("\n11 not measured");
    ran.says("even the smallest json_schema request fails: HTTP 400: Failed to compile");
    assert_eq!(
        (verdicts(&project).1, entries(&project, "boundaries").len()),
        (0, 0)
    );
}

#[test]
fn a_change_of_model_names_both_and_records_only_the_new_one() {
    let what = format!("{FEATURES} --concurrency 1");
    let (project, ran) = run(json!({"new_model_after": 35}), &what);
    ran.exits(3)
        .says("changed from schemaprobe-simulator to schemaprobe-simulator-2");
    let models = Vec::from_iter(
        entries(&project, "capabilities")
            .iter()
            .map(|it| it["model"].clone()),
    );
    assert_eq!(models, vec![json!("schemaprobe-simulator-2"); 4]);
}

#[test]
fn a_proxys_limit_is_on_bytes_and_the_gate_applies_it() {
    let profile = json!({"accept": {"request_bytes": 6000}});
    let (project, ran) = run(profile, "builtin:limits --only limits/width");
    ran.exits(0).says("A request may have 6,000 bytes");
    let [width, bytes] = &entries(&project, "boundaries")[..] else {
        panic!("{}", project.boundaries());
    };
    assert_eq!(width["accepted"]["stopped_by"], "other_limit");
    assert_eq!(width["honoured"]["stopped_by"], "truncated");
    assert_eq!(bytes["metric"], "request_bytes");
    assert_eq!(
        bytes["accepted"],
        json!({"up_to": 6000, "stopped_by": "rejected"})
    );

    let described = |bytes| json!({"type": "string", "description": "x".repeat(bytes)}).to_string();
    project
        .write("short.json", described(1000))
        .write("long.json", described(7000));
    project.run("check short.json --strict").exits(0);
    project
        .run("check long.json")
        .exits(1)
        .says("the size of the request in bytes is 7,034, past the limit of 6,000");

    let again = "run builtin:limits --only limits/width --target odd";
    project.run(again).exits(0).says("No changes");
    project.write(
        "schemaprobe.yaml",
        "version: 1\ntargets: { odd: { provider: sim, sim: { accept: { properties: 40 } } } }",
    );
    project.run(again).exits(0);
    assert_eq!(entries(&project, "boundaries").len(), 1);
}

#[test]
fn a_key_that_is_a_word_changes_no_verdict_and_is_never_stored() {
    let project = Project::with_spec(
        "\
version: 1
name: shop
probes:
  - name: held
    feature: { keyword: enum }
    schema: \"{{ object(['pick'], {'type': 'string', 'enum': ['any' ~ 'thing']}) }}\"
    bait: { pick: 'other {{ nonce }}' }
  - name: ignored
    feature: { keyword: minLength }
    schema: \"{{ object(['pick'], {'type': 'string', 'minLength': 9}) }}\"
    bait: { pick: anything }
",
    );
    project.write("profile.yaml", "ignore: [minLength]");
    let simulation = project.simulate("profile.yaml");
    let arguments = format!(
        "run specs -v --target compatible:m --base-url {} --api-key-env KEY",
        simulation.url
    );
    let ran = Ran::of(project.command(&arguments).env("KEY", "anything"));
    ran.exits(0).says("[redacted]").never_says("anything");
    let found = Vec::from_iter(
        entries(&project, "capabilities")
            .iter()
            .map(|it| it["verdict"].clone()),
    );
    assert_eq!(found, ["enforced", "unenforced"]);
    for line in project.read("reports/journal.jsonl").lines() {
        let mut event: Value = serde_json::from_str(line).unwrap();
        // The spec's own words are in what is sent.
        event.pointer_mut("/exchanged/request").map(Value::take);
        assert!(!event.to_string().contains("anything"), "{line}");
    }
}

#[test]
fn a_pattern_that_is_dropped_beside_a_length_is_blamed() {
    let profile = json!({"ignore_alone": [{"keyword": "pattern", "with": "minLength"}]});
    let code = json!({"type": "string", "pattern": r"^\d+$", "minLength": 6});
    for only in ["min-length-beside-pattern", "*-beside-*length", "*pattern*"] {
        let (project, ran) = run(
            profile.clone(),
            &format!("builtin:keywords --only keywords/{only}"),
        );
        ran.exits(0);
        let mut blamed = entries(&project, "capabilities");
        blamed.retain(|entry| entry["verdict"] != "enforced" && entry["verdict"] != "accepted");
        assert!(!blamed.is_empty(), "{only}");
        for entry in blamed {
            assert_eq!(
                entry["feature"],
                json!({"keyword": "pattern", "with": ["minLength"]})
            );
        }
        project.write("code.json", code.to_string());
        let checked = project.run("check code.json");
        checked
            .says("beside `minLength` is accepted and not enforced")
            .never_says("`minLength: 6`");
    }
}

#[test]
fn a_refused_keyword_is_no_limit_on_the_sweep_that_needs_it() {
    let what =
        "builtin:limits --only limits/depth-* --only limits/*-per-use --only limits/max-items";
    let (project, ran) = run(json!({"reject": ["minItems", "maxItems", "$ref"]}), what);
    ran.exits(0).says("1 measurement, 3 skipped");
    let [only] = &entries(&project, "boundaries")[..] else {
        panic!("{}", project.boundaries())
    };
    assert_eq!(
        (&only["metric"], &only["accepted"]["up_to"]),
        (&json!("max_items"), &json!(0))
    );
}
