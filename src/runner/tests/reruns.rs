//! What a run does to the file that an earlier one wrote.

use super::*;

const PLANTED: &str = "{ accept: { enum_values: 41, properties: 23 }, \
                       enforce: { enum_values: 13 }, name_limits: false }";
/// Meets the limit on `properties` while it measures something else.
const TWIN: &str = "
  - name: twin
    sweep: { from: 1, to: 64, measures: properties_per_use }
    schema: \"{{ object(names('g', n), {'type': 'boolean'}) }}\"";

fn everything(log: &Log, committed: &Boundaries) -> Plan {
    let probes = format!("{ENUM}{WIDTH}{TWIN}{MINIMUM}{}", plain("colour", 3));
    Plan {
        committed: committed.clone(),
        ..plan(&probes, [log.simulated("a", PLANTED)])
    }
}

/// The file after a run, with every date the same.
fn written(plan: &Plan, mut record: Record) -> Boundaries {
    for result in &mut record.targets[0].results {
        result.date = jiff::civil::date(2026, 1, 1);
    }
    let mut file = plan.committed.clone();
    crate::boundaries::update(&mut file, record.measured());
    file
}

async fn after(plan: Plan) -> Boundaries {
    written(&plan, execute(&plan).await)
}

#[tokio::test(start_paused = true)]
async fn a_second_run_changes_only_dates_and_takes_fewer_requests() {
    let (cold, warm) = (Log::default(), Log::default());
    let file = after(everything(&cold, &Boundaries::default())).await;
    assert_eq!(file.boundaries.len(), 3);
    assert_eq!((file.capabilities.len(), file.corpus.len()), (1, 1));
    let mut again = everything(&warm, &file);
    again.seed = 1;
    assert_eq!(after(again).await, file);
    let (cold, warm) = (cold.len(), warm.len());
    assert!(warm * 10 < cold * 6, "{warm} after {cold}");
}

#[tokio::test(start_paused = true)]
async fn a_limit_that_has_moved_is_found_from_the_old_one() {
    let file = after(everything(&Log::default(), &Boundaries::default())).await;
    for (accept, enforce) in [(42, 14), (40, 12), (60, 45), (8, 2)] {
        let profile =
            format!("{{accept: {{enum_values: {accept}}}, enforce: {{enum_values: {enforce}}}}}");
        let mut plan = plan(ENUM, [Log::default().simulated("a", &profile)]);
        plan.committed = file.clone();
        let moved = [(accept, Stop::Rejected), (enforce, Stop::Unenforced)];
        assert_eq!(edges(first(&execute(&plan).await)), moved);
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_cut_short_at_any_point_leaves_a_finished_file_as_it_was() {
    let file = after(everything(&Log::default(), &Boundaries::default())).await;
    for cut in (0..70).step_by(3) {
        let mut poor = everything(&Log::default(), &file);
        poor.budget.requests = Some(cut);
        assert_eq!(after(poor).await, file, "{cut}");

        let (log, interrupt) = (Log::default(), CancellationToken::new());
        let (simulator, seen, stop) = (simulator(PLANTED), log.clone(), interrupt.clone());
        let mut stopped = everything(&log, &file);
        stopped.targets[0] = log.target("a", async move |body: &str| {
            match seen.len() as u64 > cut {
                true if cut % 2 == 0 => return Ok(error(401, "Revoked.")),
                true => stop.cancel(),
                false => {}
            }
            sleep(seconds(1)).await;
            simulator(body)
        });
        let record = execute_until(&stopped, interrupt).await;
        assert_eq!(written(&stopped, record), file, "{cut}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_first_run_cut_short_keeps_what_it_found_as_an_at_least() {
    let mut poor = plan(ENUM, [Log::default().simulated("a", PLANTED)]);
    poor.budget.requests = Some(4);
    let found = &after(poor).await.boundaries[0].found;
    assert_eq!((found.accepted.up_to, found.honoured.up_to), (8, 0));
    assert_eq!(found.accepted.stopped_by, Stop::Budget);
}

#[tokio::test(start_paused = true)]
async fn a_run_of_nothing_but_rejections_keeps_the_model_that_was_reported() {
    let rejecting = || [Log::default().simulated("a", "reject: [minimum]")];
    let both = format!("{MINIMUM}{}", plain("colour", 1));
    let file = after(plan(&both, rejecting())).await;
    assert_eq!(file.capabilities[0].model, schemaprobe_sim::MODEL);
    let mut alone = plan(MINIMUM, rejecting());
    alone.committed = file.clone();
    assert_eq!(after(alone).await, file);
}

#[tokio::test(start_paused = true)]
async fn a_limit_whose_sweep_was_cut_short_still_explains_its_twin() {
    let twins = |committed: &Boundaries| Plan {
        specs: vec![spec("shop", WIDTH), spec("other", TWIN)],
        ..everything(&Log::default(), committed)
    };
    let file = after(twins(&Boundaries::default())).await;
    let twin = &file.boundaries[0].found;
    assert_eq!(twin.accepted.stopped_by, Stop::OtherLimit);
    let mut poor = twins(&file);
    poor.specs[0].budget.requests = Some(1);
    assert_eq!(after(poor).await, file);
}
