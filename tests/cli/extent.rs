//! Enforcement in part, values that cannot be produced, and damage to the whole schema: from the
//! probe to the gate.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

const SPEC: &str = r#"
version: 1
name: shop
probes:
  - name: date
    title: A date
    advice: Parse it with a date library.
    feature: { keyword: format, value: date }
    schema: "{{ object(['day'], {'type': 'string', 'format': 'date'}) }}"
    baits: [{ day: "March {{ nonce }}" }, { day: "2025-13-01" }, { day: "2025-02-30" }]
    allows: [{ day: "2031-07-04" }, { day: "2024-02-29" }]
"#;
const DATE: &str =
    r#"{"type": "object", "properties": {"due": {"type": "string", "format": "date"}}}"#;

fn plant(project: &Project, profile: Value) {
    let config = json!({"version": 1, "targets": {"odd": {"provider": "sim", "sim": profile}}});
    project.write("schemaprobe.yaml", config.to_string());
}

fn run(spec: &str, profile: Value) -> (Project, Ran) {
    let project = Project::with_spec(spec);
    plant(&project, profile);
    project.write("due.json", DATE);
    let ran = project.run("run specs --target odd");
    ran.exits(0);
    (project, ran)
}

fn on(keyword: &str, text: &str) -> Value {
    json!({"feature": {"keyword": keyword}, "text": text})
}

fn pick(entry: &Value, keys: &str) -> Value {
    keys.split(' ').map(|key| entry[key].clone()).collect()
}

fn recorded(project: &Project) -> Value {
    pick(
        &project.boundaries()["capabilities"][0],
        "verdict effect example blocks",
    )
}

fn findings(project: &Project, code: i32) -> Vec<Value> {
    let checked = project.run("check due.json --format json");
    let findings = checked.exits(code).json()["schemas"][0]["findings"].take();
    let brief = |finding| pick(finding, "level rule effect example");
    findings.as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_sound_decoder_gets_no_qualifier() {
    let (project, _) = run(SPEC, json!({}));
    assert_eq!(recorded(&project), json!(["enforced", null, null, null]));
    assert_eq!(findings(&project, 0), [] as [Value; 0]);
}

#[test]
fn a_subtle_bait_that_passes_is_partial_in_whatever_order_it_is_listed() {
    let subtle_first = SPEC.replace(
        r#"[{ day: "March"#,
        r#"[{ day: "2025-02-30" }, { day: "March"#,
    );
    for spec in [SPEC, &subtle_first] {
        let (project, ran) = run(spec, json!({"let_through": [on("format", "02-30")]}));
        ran.says("1 feature enforced only in part");
        let example = json!({"day": "2025-02-30"});
        assert_eq!(
            recorded(&project),
            json!(["unenforced", "partial", example, null])
        );
        assert_eq!(
            findings(&project, 0),
            [json!(["warning", "unenforced", "partial", example])]
        );
        let checked = project.run("check due.json");
        checked
            .says("is enforced only in part")
            .says(r#"in a test, "2025-02-30" got through"#);
        let listed = project.run("check due.json --format json").json();
        let words = pick(&listed["schemas"][0]["findings"][0], "title advice");
        assert_eq!(words, json!(["A date", "Parse it with a date library."]));
        assert!(
            project
                .read("reports/summary.md")
                .contains("1 feature enforced only in part")
        );
        assert!(
            project
                .read("reports/report.html")
                .contains("enforced only in part")
        );
    }
}

#[test]
fn an_ignored_keyword_is_neither_partial_nor_wider() {
    let (project, _) = run(SPEC, json!({"ignore": ["format"]}));
    let found = recorded(&project);
    assert_eq!((&found[0], &found[1]), (&json!("unenforced"), &Value::Null));
    assert!(found[2]["day"].as_str().unwrap().starts_with("March"));
}

#[test]
fn a_value_that_cannot_be_produced_is_unreachable() {
    let (project, ran) = run(SPEC, json!({"keep_out": [on("format", "02-29")]}));
    ran.says("1 feature that cannot give every valid value");
    let blocked = json!({"day": "2024-02-29"});
    assert_eq!(
        recorded(&project),
        json!(["enforced", null, null, [blocked]])
    );
    assert_eq!(
        findings(&project, 0),
        [json!(["warning", "unreachable", null, blocked])]
    );
    project
        .run("check due.json --strict")
        .exits(1)
        .says("2024-02-29");
    assert!(
        !project
            .read("reports/summary.md")
            .contains("proven to be enforced")
    );
}

#[test]
fn a_value_that_the_model_cannot_copy_when_free_is_no_finding() {
    for profile in [
        json!({"keep_out": [on("type", "02-29")]}),
        json!({"miscopy": 1}),
    ] {
        let (project, _) = run(SPEC, profile);
        assert_eq!(recorded(&project)[3], Value::Null);
    }
}

#[test]
fn damage_to_the_whole_reply_fails_the_gate_and_is_a_regression() {
    for (habit, effect) in [
        ("drop_schema", "whole_schema"),
        ("break_json", "broken_json"),
    ] {
        let (project, _) = run(SPEC, json!({"ignore": ["format"]}));
        plant(&project, json!({habit: ["format"]}));
        project
            .run("run specs --target odd --frozen")
            .exits(1)
            .says("worse: REGRESSION");
        project.run("run specs --target odd").exits(0);
        assert_eq!(recorded(&project)[1], effect);
        let [finding] = &findings(&project, 1)[..] else {
            panic!("{habit}")
        };
        assert_eq!(
            finding.as_array().unwrap()[..3],
            ["error", "unenforced", effect]
        );
    }
}

#[test]
fn a_route_that_ignores_every_schema_blames_no_feature_for_the_whole() {
    let (project, _) = run(SPEC, json!({"ignore": ["type", "format"]}));
    assert_eq!(recorded(&project)[1], Value::Null);
}

#[test]
fn an_audit_derives_subtle_baits_and_awkward_values() {
    let project = Project::new();
    let properties = json!({
        "day": {"type": "string", "format": "date"},
        "link": {"type": "string", "pattern": "^https://"},
        "note": {"type": "string", "maxLength": 50},
        "rank": {"type": "integer", "maximum": 9},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["day", "link", "note", "rank"]});
    project.write("form.json", schema.to_string());
    let kept_out = [on("pattern", "example\""), on("maxLength", r"one\ntwo")];
    plant(
        &project,
        json!({"let_through": [on("format", "02-31")], "keep_out": kept_out}),
    );

    let audit = "audit form.json --target odd --only format --only pattern --only max*";
    let listed = project
        .run(&format!("{audit} --format json"))
        .exits(0)
        .json();
    let mut found = Vec::from_iter(listed["constraints"].as_array().unwrap());
    found.sort_by_key(|entry| entry["pointer"].to_string());
    let found = Vec::from_iter(
        found
            .into_iter()
            .map(|entry| pick(entry, "verdict effect example blocks")),
    );
    assert_eq!(found[0], json!(["unenforced", "partial", "2023-02-31", []]));
    assert!(
        found[1][3][0].as_str().unwrap().ends_with("example"),
        "{}",
        found[1]
    );
    assert_eq!(found[2], json!(["enforced", null, null, ["one\ntwo"]]));
    assert_eq!(found[3], json!(["enforced", null, null, []]));
    let told = project.run(audit);
    told.says("`format` is enforced only in part")
        .says("`maxLength` keeps out valid values");
}

#[test]
fn a_users_notes_under_the_new_names_are_kept_and_decide_nothing() {
    let (project, _) = run(SPEC, json!({}));
    let mut file = project.boundaries();
    for key in ["effect", "example", "blocks"] {
        file["capabilities"][0][key] = json!("ask the billing team");
    }
    project.write("reports/boundaries.json", file.to_string());
    assert_eq!(findings(&project, 0), [] as [Value; 0]);
    project
        .run("run specs --target odd")
        .exits(0)
        .says("No changes");
    assert_eq!(project.boundaries(), file);
}

#[test]
fn a_value_on_the_wrong_side_is_a_mistake_at_its_line() {
    for (from, to, line, reason) in [
        ("2025-13-01", "2025-12-01", 10, "does not break the schema"),
        (
            "2031-07-04",
            "2031-17-04",
            11,
            "the schema does not allow this value",
        ),
        (
            "    feature: { keyword: format, value: date }\n",
            "",
            9,
            "add a `feature`",
        ),
        (
            "keyword: format, value: date",
            "trait: open_object, value_above: 3",
            8,
            "need a `keyword`",
        ),
    ] {
        let checked = Project::with_spec(&SPEC.replace(from, to)).run("validate");
        checked
            .exits(2)
            .says(&format!("shop.yaml:{line}:"))
            .says(reason);
    }
}

#[test]
fn selectors_describe_structure() {
    let closed = |name: &str| json!({"required": [name], "properties": {name: {}}, "additionalProperties": false});
    for (feature, covered, other) in [
        (
            json!({"keyword": "maxItems", "without": "items"}),
            json!({"maxItems": 2}),
            json!({"maxItems": 2, "items": {}}),
        ),
        (
            json!({"keyword": "multipleOf", "value_above": 1024}),
            json!({"multipleOf": 1025}),
            json!({"multipleOf": 1024}),
        ),
        (
            json!({"keyword": "allOf", "inner": {"type": "object"}}),
            json!({"allOf": [closed("a")]}),
            json!({"allOf": [{"type": "string"}]}),
        ),
        (
            json!({"trait": "undeclared_required"}),
            json!({"required": ["a"]}),
            closed("a"),
        ),
        (
            json!({"trait": "overlapping_branches"}),
            json!({"oneOf": [{"type": "integer"}, {"type": "number"}]}),
            json!({"oneOf": [closed("a"), closed("b")]}),
        ),
    ] {
        let (project, _) = run(SPEC, json!({"reject": ["format"]}));
        let mut file = project.boundaries();
        file["capabilities"][0]["feature"] = feature;
        project.write("reports/boundaries.json", file.to_string());
        for (schema, code) in [(covered, 1), (other, 0)] {
            project.write(
                "one.json",
                json!({"type": "object", "properties": {"v": schema}}).to_string(),
            );
            project.run("check one.json").exits(code);
        }
    }
}

#[test]
fn the_whole_pack_stays_within_its_cost() {
    let project = Project::new();
    let ran = project.run(
        "run builtin --tag destructive --tag scheduled --tag fast --target sim --max-requests 3000",
    );
    ran.exits(0);
    let spent = ran.stdout.rsplit_once(" requests, ").unwrap().1;
    let tokens: u64 = spent
        .split(' ')
        .next()
        .unwrap()
        .replace(',', "")
        .parse()
        .unwrap();
    assert!(tokens <= 1_500_000, "{tokens}");
}

#[test]
fn broken_json_beside_a_plain_constraint_is_no_dropped_schema() {
    let wider = json!({"keyword": "required", "value": ["label", "day"]});
    let (project, _) = run(SPEC, json!({"ignore": ["format"], "break_json": [wider]}));
    assert_eq!(
        recorded(&project).as_array().unwrap()[..2],
        [json!("unenforced"), Value::Null]
    );
}
