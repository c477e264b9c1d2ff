//! What a plan says that a run may cost, against what the run spends.

use proptest::prelude::*;

use super::*;
use crate::report::estimate::Forecast;
use crate::spec::config::Price;

fn budget() -> impl Strategy<Value = Budget> {
    let caps = (
        proptest::option::of(1..200u64),
        proptest::option::of(1..200_000u64),
        proptest::option::of(0.0001..0.5f64),
    );
    caps.prop_map(|(requests, tokens, usd)| Budget {
        requests,
        tokens,
        usd,
        time: None,
    })
}

#[test]
fn likely_is_within_most_which_is_within_the_budgets_and_is_never_passed() {
    let profiles = proptest::sample::select(vec![
        "{}",
        "{ reasoning_tokens: [0, 9000] }",
        "{ reasoning_tokens: 50000, when_cut: error }",
        "{ faults: { rate: 30%, statuses: [0, 500] }, comply: 50%, enforce: { enum_values: 9 } }",
    ]);
    let price = (0.0..20.0f64, 0.0..80.0f64);
    let runs = (budget(), budget(), price, profiles, 1..300u32);
    crate::check_property(
        200,
        runs,
        |(of_spec, of_run, (input, output), profile, samples)| {
            let mut target = Log::default().simulated("a", profile);
            target.config.price = Some(Price { input, output });
            let corpus = plain("rows", samples).replace("max_tokens", "reply_tokens");
            let mut plan = plan(&format!("{MINIMUM}{corpus}"), [target]);
            plan.specs.push(spec("sizes", ENUM));
            (plan.specs[0].budget, plan.budget) = (of_spec, of_run);

            let said = Forecast::of(&plan).unwrap().json();
            let figures = |side: &Value| {
                ["requests", "tokens", "usd"].map(|unit| side[unit].as_f64().unwrap())
            };
            let is_within = |less: [f64; 3], more: [f64; 3]| {
                (0..3).all(|unit| less[unit] <= more[unit] * (1.0 + 1e-9))
            };
            for (row, budget) in [(&said, of_run), (&said["specs"][0], of_spec)] {
                let tokens = budget.tokens.map_or(f64::INFINITY, |cap| cap as f64);
                let ceiling = [
                    budget.requests.map_or(f64::INFINITY, |cap| cap as f64),
                    tokens,
                    (tokens * input.max(output) / 1e6).min(budget.usd.unwrap_or(f64::INFINITY)),
                ];
                assert!(
                    is_within(figures(&row["likely"]), figures(&row["worst"])),
                    "{row}"
                );
                assert!(is_within(figures(&row["worst"]), ceiling), "{row}");
            }

            let mut runtime = tokio::runtime::Builder::new_current_thread();
            let runtime = runtime.enable_time().start_paused(true).build().unwrap();
            let spent = runtime.block_on(execute(&plan)).targets[0].spent;
            let spent = [spent.requests as f64, spent.tokens() as f64, spent.usd];
            assert!(
                is_within(spent, figures(&said["worst"])),
                "{spent:?} {said}"
            );
        },
    );
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_the_endpoint_adds_is_set_aside_for_once_it_is_seen() {
    let log = Log::default();
    let target = log.target("a", async |_: &str| {
        sleep(seconds(1)).await;
        let choices = json!([{"finish_reason": "stop", "message": {"content": "{}"}}]);
        let usage = json!({"prompt_tokens": 900, "completion_tokens": 1});
        Ok(response(200, json!({"choices": choices, "usage": usage})))
    });
    let mut plan = plan(&plain("many", 60), [target]);
    plan.budget.tokens = Some(4000);
    assert_eq!(execute(&plan).await.targets[0].spent.tokens(), 4 * 901);
}
