//! What hosted providers do that misleads a first run, played by the simulator over HTTP.

use serde_json::{Value, json};

use crate::support::{ONE_REQUEST, Project, Ran, Simulation};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const FEATURES: &str = "builtin:keywords --only keywords/type-string --only keywords/enum";
const CORPUS: &str = "builtin:fidelity --only fidelity/numbers";
const REASONS: &str = "reasoning_tokens: 1500";
const WIDTH: &str = "builtin:limits --only limits/width";

/// A preset, and a server that plays its provider.
struct Hosted {
    project: Project,
    target: String,
    _server: Simulation,
}

impl Hosted {
    /// `more` is appended to the provider's profile.
    fn new(preset: &str, more: &str) -> Self {
        let (_, profile, _) = presets().into_iter().find(|row| row.0 == preset).unwrap();
        let profile = std::fs::read_to_string(format!("{ROOT}/examples/providers/{profile}"));
        Self::on(preset, &format!("{}{more}\n", profile.unwrap()))
    }

    fn on(preset: &str, profile: &str) -> Self {
        let project = Project::new();
        let server = project.write("sim.yaml", profile).simulate("sim.yaml");
        let row = presets().into_iter().find(|row| row.0 == preset);
        let url = server
            .url
            .replace("/v1", &row.map_or("/v1".into(), |row| row.2));
        let model = if preset == "openrouter" { "m@up" } else { "m" };
        Self {
            project,
            target: format!("--target {preset}:{model} --base-url {url}"),
            _server: server,
        }
    }

    fn run(&self, what: &str) -> Ran {
        self.project.run(&format!("run {what} {}", self.target))
    }

    fn entries(&self, section: &str) -> Vec<Value> {
        let file = self.project.boundaries();
        file[section].as_array().unwrap().clone()
    }

    fn verdicts(&self) -> Vec<Value> {
        let entries = self.entries("capabilities").into_iter();
        entries.map(|entry| entry["verdict"].clone()).collect()
    }

    /// The status and the body of each request in the journal.
    fn sent(&self) -> Vec<(u64, Value)> {
        let journal = self.project.read("reports/journal.jsonl");
        let lines = journal.lines().map(|line| line.parse::<Value>().unwrap());
        let exchanges = lines.filter_map(|line| {
            let body = line["exchanged"]["request"].as_str()?.parse().ok()?;
            Some((line["exchanged"]["status"].as_u64()?, body))
        });
        exchanges.collect()
    }

    fn refused(&self) -> usize {
        self.sent()
            .iter()
            .filter(|(status, _)| *status != 200)
            .count()
    }
}

/// The preset, its profile and the path of its base URL, from the table beside the profiles.
fn presets() -> Vec<(String, String, String)> {
    let table = include_str!("../../examples/providers/README.md").lines();
    let rows = table.filter_map(|line| {
        let cells = Vec::from_iter(line.split('|').map(|cell| cell.trim().trim_matches('`')));
        let profile = cells.get(2)?.split_once("](")?.1.strip_suffix(')')?;
        Some((cells[1].into(), profile.into(), cells[3].into()))
    });
    rows.collect()
}

/// Runs `what` on each preset, with a model that reasons and one that does not.
fn comes_out_right(what: &str, most_requests: usize) {
    assert!(presets().len() > 15);
    for (preset, ..) in presets() {
        for more in ["", "reasoning_tokens: [200, 1800]"] {
            let hosted = Hosted::new(&preset, more);
            let mode = if preset == "deepseek" {
                "--mode tool"
            } else {
                ""
            };
            let ran = hosted.run(&format!("{what} {mode}"));
            assert_eq!(ran.code, Some(0), "{preset} {more}: {}", ran.text());
            let profile = hosted.project.read("sim.yaml");
            let planted: Value = serde_yaml::from_str(&profile).unwrap();
            for axis in hosted.entries("boundaries") {
                let (accepted, metric) = (&axis["accepted"], axis["metric"].as_str().unwrap());
                let stops = [accepted, &axis["honoured"]].map(|edge| &edge["stopped_by"]);
                assert!(
                    stops
                        .iter()
                        .all(|stop| *stop != "unenforced" && *stop != "crashed")
                );
                // At 0, it is a keyword of the sweep that is refused.
                if accepted["stopped_by"] == "rejected" && accepted["up_to"] != 0 {
                    let limit = planted["accept"][metric].as_u64();
                    let found = accepted["up_to"].as_u64().unwrap();
                    let step = if metric == "properties_per_use" {
                        32
                    } else {
                        1
                    };
                    let is_planted =
                        limit.is_some_and(|limit| (found..found + step).contains(&limit));
                    assert!(is_planted, "{preset} {more}: {axis}");
                }
            }
            let verdicts = hosted.verdicts();
            let count = |verdict| verdicts.iter().filter(|found| **found == verdict).count();
            assert_eq!(
                [count("unenforced"), count("crashed")],
                [0, 0],
                "{preset} {more}"
            );
            let [enforced, rejected, unproven] = ["enforced", "rejected", "unproven"].map(count);
            let requests = hosted.sent().len();
            println!(
                "{preset} {more}: {requests} requests, {enforced} enforced, {rejected} rejected, {unproven} unproven"
            );
            assert!(
                enforced > 0 && requests <= most_requests,
                "{preset} {more}: {requests}"
            );
        }
    }
}

#[test]
fn features_and_a_limit_come_out_right_on_each_preset() {
    comes_out_right(
        &format!("{FEATURES} builtin:limits --only limits/depth"),
        100,
    );
}

#[test]
#[ignore = "takes minutes; use --release"]
fn the_whole_pack_and_its_quick_part_come_out_right_on_each_preset() {
    comes_out_right("builtin --tag quick", 400);
    comes_out_right("builtin", usize::MAX);
}

#[test]
fn the_quick_run_fits_400_requests_with_a_silent_limit_to_find() {
    let ran = Project::new().run("run builtin --tag quick --target sim --max-requests 400");
    ran.exits(0).says("number of enum values above 300");
}

#[test]
fn corpus_entries_get_room_to_reason_however_the_cut_is_told() {
    for preset in [
        "groq",
        "openai",
        "anthropic",
        "gemini",
        "openrouter",
        "bedrock",
    ] {
        for how in ["", "--mode tool", "--stream"] {
            if (preset, how) == ("bedrock", "--stream") {
                continue;
            }
            let hosted = Hosted::new(preset, REASONS);
            let ran = hosted.run(&format!("{CORPUS} {how}"));
            ran.exits(0)
                .says("3 passed")
                .says("reasons: its first whole reply took 1,");
            // Nine samples, and what it takes to learn the target.
            assert!(hosted.sent().len() <= 9 + 6, "{preset} {how}");
        }
    }
}

#[test]
fn a_cap_that_a_spec_writes_is_sent_as_written() {
    let hosted = Hosted::new("groq", REASONS);
    let spec = format!("{ONE_REQUEST}    max_tokens: 50\n");
    hosted.project.write("shop.yaml", spec);
    hosted
        .run("shop.yaml")
        .exits(1)
        .says("truncated (reasoning)");
    let caps = hosted
        .sent()
        .into_iter()
        .map(|(_, body)| body["max_tokens"].clone());
    assert_eq!(Vec::from_iter(caps), [50; 5]);
}

#[test]
fn a_probe_with_its_own_cap_is_widened_when_the_cut_comes_as_an_error_or_early() {
    let spec = "\
version: 1
name: shop
probes:
  - name: code
    max_tokens: 60
    feature: { keyword: type, value: string }
    schema: \"{{ object(['code'], {'type': 'string'}) }}\"
    bait: { code: '{{ nonce }}' }
";
    for preset in ["openai", "anthropic", "groq"] {
        let hosted = Hosted::new(preset, REASONS);
        hosted.project.write("shop.yaml", spec);
        hosted.run("shop.yaml").exits(0);
        assert_eq!(hosted.verdicts(), ["enforced"], "{preset}");
    }
}

#[test]
fn a_reply_withheld_by_its_stop_reason_is_enforcement() {
    let hosted = Hosted::new("anthropic", "check_after: schema_enforcement_failed");
    hosted.run(FEATURES).exits(0);
    assert_eq!(hosted.verdicts(), ["enforced"; 2]);
    assert_eq!(hosted.entries("capabilities")[0]["checked"], "after");
}

#[test]
fn the_entries_that_a_provider_refuses_are_expected_or_skipped() {
    let entries = ["forced-truncation", "no-json-word*", "empty", "whitespace"];
    let only = String::from_iter(entries.map(|entry| format!(" --only json-mode/*/{entry}")));
    for preset in ["openai-responses", "azure", "azure-responses", "anthropic"] {
        let ran = Hosted::new(preset, "").run(&format!("builtin --only fidelity/maps {only}"));
        ran.exits(0).says("0 failed");
    }
}

#[test]
fn reasoning_outside_the_cap_cuts_nothing_and_is_set_aside_for() {
    for preset in ["xai", "compatible"] {
        let profile =
            "{ reasoning_tokens: 700, reasoning_outside_cap: true, reasoning_usage: apart }";
        let hosted = Hosted::on(preset, profile);
        let ran = hosted.run(&format!("{CORPUS} --samples 30 --max-total-tokens 9000"));
        ran.exits(3).says("cannot be hard").never_says("truncated");
        // Each costs about 780.
        assert!((5..=11).contains(&hosted.sent().len()), "{preset}");
    }
}

#[test]
fn a_full_context_is_no_schema_limit_in_any_words() {
    let unheard_of =
        "context: 4096\nerrors: { context: { message: 'No slot takes {actual}', code: '' } }";
    for hosted in [
        Hosted::new("together", "context: 8193"),
        Hosted::new("lmstudio", "context: 4096"),
        Hosted::on("compatible", unheard_of),
    ] {
        hosted.run(WIDTH).exits(0);
        let accepted = &hosted.entries("boundaries")[0]["accepted"];
        assert_eq!(accepted["stopped_by"], "context_overflow");
    }
}

#[test]
fn room_to_reason_gives_way_to_a_small_context() {
    let hosted = Hosted::new("lmstudio", "context: 3000\nreasoning_tokens: 1500");
    hosted.run(CORPUS).exits(0).says("3 passed");
}

#[test]
fn a_cap_that_needs_a_stream_is_kept_under_in_any_words() {
    let unheard_of = "max_unstreamed_tokens: 4096\nerrors: { cap_needs_stream: { message: 'Stream past {limit}', code: '' } }";
    for hosted in [
        Hosted::new("fireworks", REASONS),
        Hosted::on("compatible", &format!("{unheard_of}\n{REASONS}")),
    ] {
        hosted.run(FEATURES).exits(0);
        assert_eq!(hosted.verdicts(), ["enforced"; 2]);
        assert!((1..=4).contains(&hosted.refused()));
    }
}

#[test]
fn a_rejection_is_booked_only_if_the_probe_passes_without_its_feature() {
    let hosted = Hosted::on("compatible", "reject: [maximum, { trait: open_object }]");
    let old = json!({
        "target": "compatible:m", "model": "m", "mode": "json_schema", "date": "2026-01-01",
        "probe": "keywords/all-of-scalars", "feature": {"keyword": "allOf"}, "verdict": "rejected",
    });
    let old = json!({"format": 1, "capabilities": [old]});
    hosted
        .project
        .write("reports/boundaries.json", old.to_string());
    let ran = hosted.run("builtin --only keywords/all-of-* --only keywords/integer-maximum");
    ran.exits(0)
        .says("2 skipped")
        .says("refused without its feature too");
    let found = hosted.entries("capabilities").into_iter();
    let found = found.map(|entry| json!([entry["probe"], entry["verdict"]]));
    let expected = json!([
        ["keywords/all-of-enum", "enforced"],
        ["keywords/all-of-untyped-branch", "accepted"],
        ["keywords/integer-maximum", "rejected"]
    ]);
    assert_eq!(found.collect::<Value>(), expected);
    hosted.project.run("report").exits(0).says("2 skipped");
}

#[test]
fn a_grammar_that_takes_too_long_is_a_rejection() {
    let hosted = Hosted::new("anthropic", "crash: { properties: 300 }");
    hosted.run(WIDTH).exits(0).never_says("--timeout");
    let expected = json!({"up_to": 300, "stopped_by": "rejected"});
    assert_eq!(hosted.entries("boundaries")[0]["accepted"], expected);
}

#[test]
fn the_form_of_a_request_is_learned_once_and_kept_for_a_resumed_run() {
    let profile = "{ cap_field: max_completion_tokens, min_output_tokens: 16, refuse_fields: [parallel_tool_calls] }";
    let hosted = Hosted::on("compatible", profile);
    let what = format!("{FEATURES} builtin:limits --only limits/depth --mode tool");
    let ran = hosted.run(&format!("{what} --max-requests 30"));
    ran.exits(3)
        .says("sent as `max_completion_tokens`")
        .says("none is under 16");
    let refused = hosted.refused();
    assert!(refused <= 8, "{refused}");
    hosted.run(&format!("{what} --resume")).exits(0);
    assert_eq!(
        (hosted.verdicts(), hosted.refused()),
        (vec![json!("enforced"); 2], refused)
    );
}

#[test]
fn a_router_whose_upstream_lacks_a_field_gets_the_other() {
    let reworded = "cap_field: max_completion_tokens\nerrors: { cap_field: { status: 404, message: Nobody serves this, code: '' } }";
    for hosted in [
        Hosted::new("openrouter", ""),
        Hosted::on("openrouter", reworded),
    ] {
        hosted
            .run(FEATURES)
            .exits(0)
            .says("sent as `max_completion_tokens`");
        assert_eq!(hosted.verdicts(), ["enforced"; 2]);
    }
}

#[test]
fn an_error_after_a_cut_stream_is_a_truncation() {
    let what = "builtin --only json-mode/json-schema/forced-truncation --stream";
    Hosted::new("openrouter", "")
        .run(what)
        .exits(0)
        .says("1 passed");
}

#[test]
fn spent_credit_stops_the_target_at_once() {
    let hosted = Hosted::new("gemini", "quota_after: 2");
    hosted
        .run(&format!("{CORPUS} --concurrency 1"))
        .exits(3)
        .says("stopped (quota)");
    assert_eq!(hosted.refused(), 1);
}

#[test]
fn a_tool_that_cannot_be_forced_is_asked_for() {
    for preset in ["anthropic", "bedrock"] {
        let hosted = Hosted::new(preset, "refuse_tool_choice: [named, any]");
        let ran = hosted.run(&format!("{FEATURES} --mode tool"));
        assert!(ran.exits(0).stdout.contains("the tool choice is `auto`"));
        assert_eq!(hosted.verdicts(), ["enforced"; 2]);
    }
}

#[test]
fn an_answer_left_in_the_reasoning_field_is_not_measured() {
    let hosted = Hosted::new("lmstudio", "answer_in_reasoning: true");
    let audit = format!("audit {ROOT}/tests/fixtures/invoice.json {}", hosted.target);
    for ran in [
        hosted.project.run(&audit),
        hosted.run(FEATURES),
        hosted.run(CORPUS),
    ] {
        ran.exits(3)
            .says("gets reasoning and no answer")
            .never_says("PASS");
    }
}

#[test]
fn a_key_repeated_in_the_envelope_is_read() {
    for preset in ["compatible", "openai-responses", "anthropic", "bedrock"] {
        Hosted::on(preset, "repeat_key: model").run(CORPUS).exits(0);
    }
}

#[test]
fn a_lower_effort_is_sent_and_named_in_the_results() {
    for preset in [
        "openai",
        "openai-responses",
        "anthropic",
        "gemini",
        "bedrock",
        "together",
    ] {
        let hosted = Hosted::new(preset, REASONS);
        let ran = hosted.run(&format!("{FEATURES} --reasoning-effort low"));
        ran.exits(0).says("its first whole reply took 3");
        assert!(ran.stdout.contains("with the reasoning effort `low`"));
        assert_eq!(hosted.entries("capabilities")[0]["reasoning_effort"], "low");
        for file in ["junit.xml", "summary.md", "report.html"] {
            assert!(
                hosted
                    .project
                    .read(&format!("reports/{file}"))
                    .contains("reasoning effort")
            );
        }
        hosted
            .run(&format!("{FEATURES} --resume"))
            .exits(2)
            .says("settings");
    }
}
