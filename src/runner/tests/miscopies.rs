//! A model's own mistakes must never be booked to the decoder.

use schemaprobe_core::profile::Verdict;

use super::*;

/// Every keyword probe, on an endpoint that enforces everything.
async fn miscopy(seeds: std::ops::Range<u64>) {
    let text = include_str!("../../../specs/keywords.yaml");
    let keywords = spec::load(&yaml(text), &|_| unreachable!()).unwrap();
    let (mut verdicts, mut enforced, mut values) = (0, 0, 0);
    for seed in seeds {
        let profile = json!({"seed": seed, "miscopy": 0.2}).to_string();
        let mut plan = plan(MINIMUM, [Log::default().simulated("a", &profile)]);
        (plan.specs, plan.seed) = (vec![keywords.clone()], seed);
        for (result, case) in execute(&plan).await.targets[0]
            .results
            .iter()
            .zip(&keywords.cases)
        {
            let Finding::Constraint(found) = &result.finding else {
                panic!("seed {seed}, {}: {}", result.id.probe, result.message());
            };
            let is_blameless = found.verdict != Verdict::Unenforced && found.unreachable.is_empty();
            assert!(
                is_blameless,
                "seed {seed}, {}: {}",
                result.id.probe,
                result.message()
            );
            verdicts += 1;
            enforced += usize::from(found.verdict == Verdict::Enforced);
            values += case.other_baits().chain(case.allowed()).count();
        }
    }
    println!("{verdicts} verdicts, {enforced} enforced, {values} subtle baits and allowed values");
    // A fifth of the probes have no bait, and can only be `accepted`.
    assert!(enforced * 4 > verdicts * 3 && values * 2 > verdicts);
}

#[tokio::test(start_paused = true)]
async fn a_miscopied_value_is_neither_partial_nor_blocked() {
    miscopy(0..1).await;
}
