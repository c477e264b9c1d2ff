//! A corpus on a model that fails now and then, recorded and then held to that record.

use super::*;
use crate::runner::journal::DriftPolicy;

const ENTRIES: usize = 30;
const RERUNS: u64 = 100;
const REGRESSIONS_ONLY: DriftPolicy = DriftPolicy {
    frozen: true,
    regressions_only: true,
};

/// One reply in ten is prose, and so is each reply to `broken`.
async fn run_of(seed: u64, samples: u32, broken: Option<usize>) -> Record {
    let rng = RefCell::new(fastrand::Rng::with_seed(seed));
    let broken = broken.map(|index| format!("<{index}>"));
    let target = Log::default().target("prod", async move |body: &str| {
        let is_broken = broken.as_ref().is_some_and(|input| body.contains(input));
        let fails = rng.borrow_mut().u8(..10) == 0 || is_broken;
        let message = json!({"content": if fails { "Sorry." } else { "{}" }});
        Ok(response(
            200,
            json!({"choices": [{"message": message, "finish_reason": "stop"}]}),
        ))
    });
    let entry = |index| format!("{{ name: e{index}, input: 'JSON <{index}>' }}");
    let corpus = Vec::from_iter((0..ENTRIES).map(entry)).join(", ");
    let probe =
        format!("\n  - {{ name: all, mode: json_object, samples: {samples}, corpus: [{corpus}] }}");
    execute(&plan(&probe, [target])).await
}

/// Of the reruns, each against a record of its own: the regressions that were reported though
/// nothing changed, and the outright breaks that were caught.
async fn score(first_seed: u64, reruns: u64, samples: u32) -> (usize, u64) {
    let (mut false_alarms, mut caught) = (0, 0);
    for rerun in 0..reruns {
        let (seed, mut file) = (first_seed + 3 * rerun, Boundaries::default());
        (run_of(seed, samples, None).await).conclude(&mut file, DriftPolicy::default());

        let mut same = run_of(seed + 1, samples, None).await;
        let drift = same
            .conclude(&mut file.clone(), REGRESSIONS_ONLY)
            .drift
            .unwrap();
        assert_eq!(
            (same.tally().failed, same.tally().errors),
            (drift.regressions().count(), 0)
        );
        false_alarms += same.tally().failed;

        let broken = rerun as usize % ENTRIES;
        let mut worse = run_of(seed + 2, samples, Some(broken)).await;
        worse.conclude(&mut file, REGRESSIONS_ONLY);
        let target = &worse.targets[0];
        caught += u64::from(matches!(
            target.status(&target.results[broken]),
            Status::Failed(_)
        ));
    }
    (false_alarms, caught)
}

#[tokio::test(start_paused = true)]
async fn chance_is_no_regression_and_an_outright_break_is_one() {
    let (false_alarms, caught) = score(0, RERUNS, 1).await;
    assert!(
        false_alarms <= 2 && caught >= 98,
        "{false_alarms} false, {caught} caught"
    );
}

#[tokio::test(start_paused = true)]
#[ignore = "a benchmark"]
async fn benchmark_of_flaky_corpora() {
    for samples in [1, 3] {
        let (false_alarms, caught) = score(1_000_000, 10 * RERUNS, samples).await;
        println!("{samples} samples: {false_alarms} false regressions, {caught} breaks caught");
        assert!(false_alarms <= 20 && caught >= 980);
    }
}
