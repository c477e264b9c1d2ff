//! What sweeps and feature probes report when the truth is known.

use super::*;

#[tokio::test(start_paused = true)]
async fn every_exact_boundary_is_the_planted_one_under_bursts_of_faults() {
    const RUNS: u64 = 120;
    let axes = [("enum_values", ENUM), ("properties", WIDTH)];
    let specs = axes.map(|(_, probe)| format!("{probe}{}", plain("noise", 10)));
    let mut all_exact = 0;
    for seed in 0..RUNS {
        let mut rng = fastrand::Rng::with_seed(seed);
        let axis = rng.usize(..axes.len());
        let metric = axes[axis].0;
        let [accept, enforce, crash] = [(); 3].map(|()| rng.u64(1..90));
        let profile = format!(
            "{{ seed: {seed}, comply: 0.2, name_limits: {}, accept: {{ {metric}: {accept} }}, \
             enforce: {{ {metric}: {enforce} }}, crash: {{ {metric}: {crash} }}, \
             faults: {{ rate: 0.1, burst: {}, statuses: [429, 500, 0] }} }}",
            rng.bool(),
            rng.u32(1..6),
        );
        let accepted = match accept.min(crash) {
            64.. => (64, Stop::Ceiling),
            _ if accept <= crash => (accept, Stop::Rejected),
            _ => (crash, Stop::Crashed),
        };
        let honoured = match enforce < accepted.0 {
            true => (enforce, Stop::Unenforced),
            false => accepted,
        };

        let target = Log::default().simulated("a", &profile);
        let record = execute(&plan(&specs[axis], [target])).await;
        let found = edges(first(&record));
        for (found, planted) in found.into_iter().zip([accepted, honoured]) {
            let at_least = !found.1.is_exact() && found.0 <= planted.0;
            assert!(found == planted || at_least, "{found:?} on {profile}");
        }
        all_exact += u64::from(found == [accepted, honoured]);
    }
    assert!(all_exact >= RUNS * 95 / 100, "{all_exact} of {RUNS}");
}

#[tokio::test(start_paused = true)]
async fn a_timeout_gives_at_least() {
    let simulator = simulator("{}");
    let mut target = Log::default().target("a", async move |body: &str| {
        let long = body.contains("\"f20\"") && body.contains("Repeat");
        sleep(seconds(if long { 100 } else { 1 })).await;
        simulator(body)
    });
    target.config.timeout = Some(seconds(30));
    let record = execute(&plan(WIDTH, [target])).await;
    let found = edges(first(&record));
    assert_eq!(found, [(64, Stop::Ceiling), (16, Stop::Timeout)]);
    assert_eq!(statuses(&record, 0), ["passed"]);
    assert!(
        first(&record)
            .message()
            .contains("at least 16 (the test timed out)")
    );
}

#[tokio::test(start_paused = true)]
async fn an_output_cap_or_a_context_gives_at_least() {
    for (profile, configured, stop) in [
        ("max_output_tokens: 80", None, Stop::Truncated),
        ("{}", Some(80), Stop::Truncated),
        ("context: 700", None, Stop::ContextOverflow),
    ] {
        let mut target = Log::default().simulated("a", profile);
        target.config.max_output_tokens = configured;
        let record = execute(&plan(WIDTH, [target])).await;
        let [accepted, (up_to, stopped_by)] = edges(first(&record));
        assert!(!accepted.1.is_exact(), "{profile}");
        assert_eq!(stopped_by, stop, "{profile}");
        assert!((16..40).contains(&up_to), "{up_to} on {profile}");
        assert_eq!(statuses(&record, 0), ["passed"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_model_that_reasons_gets_room_for_it() {
    let simulator = simulator("enforce: { enum_values: 9 }");
    let target = Log::default().target("a", async move |body: &str| {
        let request: Value = serde_json::from_str(body).unwrap();
        if request["max_tokens"].as_u64() > Some(2000) {
            return simulator(body);
        }
        let message = json!({"content": "", "reasoning_content": "Let me see"});
        let choices = json!([{"finish_reason": "length", "message": message}]);
        let usage = json!({"prompt_tokens": 9, "completion_tokens": request["max_tokens"]});
        Ok(response(200, json!({"choices": choices, "usage": usage})))
    });
    let record = execute(&plan(&format!("{ENUM}{MINIMUM}"), [target])).await;
    assert_eq!(edges(first(&record))[1], (9, Stop::Unenforced));
    let verdict = record.targets[0].results[1].message();
    assert!(verdict.starts_with("enforced"), "{verdict}");
}

#[tokio::test(start_paused = true)]
async fn only_a_route_that_ignores_every_schema_is_warned_of_and_only_once() {
    for (profile, expected) in [("ignore_schemas: true", 1), ("ignore: [minimum]", 0)] {
        let target = Log::default().simulated("a", profile);
        let record = execute(&plan(&format!("{MINIMUM}{ENUM}"), [target])).await;
        assert!(first(&record).message().starts_with("unenforced"));
        let warnings = record.targets[0].warnings.iter();
        let about_the_route = warnings.filter(|warning| warning.contains("ignores schemas"));
        assert_eq!(about_the_route.count(), expected);
    }
}
