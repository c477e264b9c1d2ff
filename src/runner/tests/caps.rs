//! No budget, rate or concurrency cap is passed, whatever retries and canaries add.

use super::*;
use crate::spec::config::Price;

/// Brings retries, canaries and controls into every run.
const ROUGH: &str = "{ crash: { enum_values: 20 }, accept: { properties: 30 }, name_limits: false, \
                     faults: { rate: 0.1, burst: 2 } }";
const PRICE: Price = Price {
    input: 100.0,
    output: 400.0,
};

fn busy_plan(logs: &[Log]) -> Plan {
    let targets = logs.iter().enumerate().map(|(index, log)| {
        let mut target = log.simulated(&format!("t{index}"), ROUGH);
        target.config.price = Some(PRICE);
        target
    });
    let probes = format!("{ENUM}{WIDTH}{MINIMUM}{}", plain("many", 30));
    plan(&probes, targets)
}

/// One cap of each kind, and each too small for the plan.
fn tight_budgets() -> [Budget; 4] {
    let mut budgets = [Budget::default(); 4];
    budgets[0].requests = Some(37);
    budgets[1].tokens = Some(3000);
    budgets[2].usd = Some(0.3);
    budgets[3].time = Some(Duration::from_millis(7500));
    budgets
}

/// How much of the budget's one cap the visits used.
fn share_used(budget: Budget, visits: &[Visit], start: Instant) -> f64 {
    let sum = |part: fn(&Visit) -> u64| visits.iter().map(part).sum::<u64>() as f64;
    let usd = sum(|visit| visit.input) * PRICE.input + sum(|visit| visit.output) * PRICE.output;
    let time = visits.iter().map(|visit| visit.left.unwrap() - start).max();
    let shares = [
        budget.requests.map(|cap| sum(|_| 1) / cap as f64),
        budget.tokens.map(|cap| sum(Visit::tokens) / cap as f64),
        budget.usd.map(|cap| usd / 1e6 / cap),
        budget.time.map(|cap| time.unwrap().div_duration_f64(cap)),
    ];
    shares.into_iter().flatten().sum()
}

#[tokio::test(start_paused = true)]
async fn the_runs_budget_caps_all_targets_together() {
    for budget in tight_budgets() {
        let (logs, start) = ([Log::default(), Log::default()], Instant::now());
        let mut plan = busy_plan(&logs);
        plan.budget = budget;
        let record = execute(&plan).await;
        let visits = logs.each_ref().map(Log::visits).concat();
        let used = share_used(budget, &visits, start);
        assert!((0.7..=1.0).contains(&used), "{used} of {budget:?}");
        for (index, log) in logs.iter().enumerate() {
            assert!(statuses(&record, index).contains(&"budget".into()));
            assert_eq!(record.targets[index].spent.requests, log.len() as u64);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_specs_budget_caps_that_spec_on_each_target() {
    for budget in tight_budgets() {
        let (logs, start) = ([Log::default(), Log::default()], Instant::now());
        let mut plan = busy_plan(&logs);
        plan.specs[0].budget = budget;
        plan.specs.push(spec("other", &plain("unbound", 1)));
        let record = execute(&plan).await;
        for (index, log) in logs.iter().enumerate() {
            let mut visits = log.visits();
            visits.retain(|visit| !visit.body.contains("unbound"));
            let used = share_used(budget, &visits, start);
            assert!((0.7..=1.0).contains(&used), "{used} of {budget:?}");
            let statuses = statuses(&record, index);
            assert!(statuses.contains(&"budget".into()));
            assert_eq!(statuses.last().unwrap(), "passed");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_reports_no_usage_is_charged_in_full() {
    let log = Log::default();
    let choices = json!([{"finish_reason": "stop", "message": {"content": "{}"}}]);
    let target = log.target("a", async move |_: &str| {
        Ok(response(200, json!({"choices": choices})))
    });
    let mut plan = plan(&plain("many", 50), [target]);
    plan.budget.tokens = Some(1000);
    assert_eq!(statuses(&execute(&plan).await, 0), ["budget"]);
    let most: usize = log.visits().iter().map(|visit| visit.body.len() + 20).sum();
    assert!((1..=1000).contains(&most), "{most}");
}

fn fullest_minute(log: &Log, weight: fn(&Visit) -> u64) -> u64 {
    let visits = log.visits();
    let minute_from = |index: usize| {
        let within = |visit: &&Visit| visit.came - visits[index].came <= seconds(60);
        visits[index..].iter().take_while(within).map(weight).sum()
    };
    (0..visits.len()).map(minute_from).max().unwrap()
}

#[tokio::test(start_paused = true)]
async fn each_target_reaches_its_own_rate_and_never_passes_it() {
    let logs = [(); 3].map(|()| Log::default());
    let mut plan = busy_plan(&logs);
    plan.targets[0].config.rate.rpm = Some(20);
    plan.targets[1].config.rate.tpm = Some(4000);
    plan.targets[2].config.rate.concurrency = Some(7);
    let tally = execute(&plan).await.tally();
    assert_eq!(tally.passed + tally.measurements, 12);

    assert_eq!(fullest_minute(&logs[0], |_| 1), 20);
    let paced = logs[0].visits();
    let mut gaps = paced.windows(2).map(|pair| pair[1].came - pair[0].came);
    assert!(gaps.all(|gap| gap >= seconds(3)));
    let tokens = fullest_minute(&logs[1], Visit::tokens);
    assert!((2500..=4000).contains(&tokens), "{tokens}");
    let crowd = logs[2].visits().iter().map(|visit| visit.crowd).max();
    assert_eq!(crowd, Some(7));
}

#[tokio::test(start_paused = true)]
async fn tpm_holds_when_every_byte_is_a_token() {
    let log = Log::default();
    let mut target = log.target("a", async |body: &str| {
        sleep(seconds(45)).await;
        let choices = json!([{"finish_reason": "stop", "message": {"content": "{}"}}]);
        let usage = json!({"prompt_tokens": body.len(), "completion_tokens": 1});
        Ok(response(200, json!({"choices": choices, "usage": usage})))
    });
    target.config.rate.tpm = Some(2000);
    target.config.rate.concurrency = Some(50);
    let record = execute(&plan(&plain("many", 60), [target])).await;
    assert_eq!(statuses(&record, 0), ["passed"]);
    let tokens = fullest_minute(&log, Visit::tokens);
    assert!((1200..=2000).contains(&tokens), "{tokens}");
}

#[tokio::test(start_paused = true)]
async fn a_request_larger_than_a_minutes_tokens_is_not_sent() {
    let log = Log::default();
    let mut target = log.simulated("a", "{}");
    target.config.rate.tpm = Some(30);
    let record = execute(&plan(&plain("large", 1), [target])).await;
    assert_eq!(statuses(&record, 0), ["rate_limit"]);
    assert_eq!(log.len(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_specs_clock_stands_still_while_its_destructive_probes_wait() {
    let risky = plain("risky", 1).replace("mode:", "tags: [destructive], mode:");
    let mut plan = plan(
        &(plain("safe", 1) + &risky),
        [Log::default().simulated("a", "{}")],
    );
    plan.specs[0].budget.time = Some(seconds(10));
    plan.specs.push(spec("slow", &plain("many", 400)));
    assert_eq!(statuses(&execute(&plan).await, 0), ["passed"; 3]);
}

#[tokio::test(start_paused = true)]
async fn samples_past_the_budget_are_counted_and_not_gone_through() {
    let log = Log::default();
    let mut plan = plan(&plain("endless", 4_000_000_000), [log.simulated("a", "{}")]);
    plan.budget.requests = Some(5);
    let record = execute(&plan).await;
    assert_eq!(
        (statuses(&record, 0), log.len()),
        (vec!["budget".to_owned()], 5)
    );
    assert!(first(&record).message().contains("5/5 passed"));
    assert!(first(&record).message().contains("3999999995 not measured"));
    assert!(first(&record).finding.is_plausible());
}
