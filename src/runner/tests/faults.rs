//! Waits, stops, outages and crashes.

use std::cell::Cell;

use super::*;

/// Answers its first `count` requests with `fault`, and then works.
fn faulty_at_first(log: &Log, count: usize, fault: HttpResponse) -> Target {
    let (simulator, seen) = (simulator("{}"), log.clone());
    log.target("a", async move |body: &str| match seen.len() <= count {
        true => Ok(fault.clone()),
        false => simulator(body),
    })
}

fn asking_to_wait(status: u16, seconds: u32) -> HttpResponse {
    let mut fault = error(status, "Not now.");
    fault.headers.insert("retry-after", seconds.into());
    fault
}

#[tokio::test(start_paused = true)]
async fn a_wait_hint_holds_back_every_request_to_the_target() {
    let in_words = error(429, "Please try again in 20s.");
    for fault in [asking_to_wait(429, 20), asking_to_wait(503, 20), in_words] {
        let log = Log::default();
        let target = faulty_at_first(&log, 1, fault);
        let record = execute(&plan(&plain("many", 8), [target])).await;
        assert_eq!(statuses(&record, 0), ["passed"]);
        let visits = log.visits();
        assert_eq!(visits.len(), 9);
        for later in &visits[1..] {
            let waited = later.came - visits[0].came;
            assert!((seconds(20)..seconds(21)).contains(&waited), "{waited:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_of_hours_stops_the_target() {
    let (log, start) = (Log::default(), Instant::now());
    let target = faulty_at_first(&log, 1, asking_to_wait(429, 7200));
    let record = execute(&plan(&plain("many", 8), [target])).await;
    assert_eq!(statuses(&record, 0), ["rate_limit"]);
    assert_eq!((log.len(), start.elapsed()), (1, Duration::ZERO));
}

#[tokio::test(start_paused = true)]
async fn a_hopeless_target_stops_at_once_and_another_goes_on() {
    for (fault, cause) in [
        (error(401, "Incorrect API key provided"), "auth"),
        (error(429, "You exceeded your current quota"), "quota"),
        (error(404, "The model `x` does not exist"), "unknown_model"),
    ] {
        let log = Log::default();
        let hopeless = faulty_at_first(&log, usize::MAX, fault);
        let targets = [hopeless, Log::default().simulated("b", "{}")];
        let probes = format!("{ENUM}{MINIMUM}{}", plain("many", 9));
        let record = execute(&plan(&probes, targets)).await;
        assert_eq!(log.len(), 1);
        assert_eq!(statuses(&record, 0), [cause; 3]);
        assert_eq!(statuses(&record, 1), ["passed"; 3]);
        assert_eq!(record.targets[0].warnings.len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_that_ends_leaves_no_trace_and_one_that_lasts_is_no_crash() {
    let probes = format!("{}{ENUM}", plain("one", 1));
    for status in [500, 502, 503, 429] {
        let passing = faulty_at_first(&Log::default(), 6, error(status, "Oops."));
        let record = execute(&plan(&probes, [passing])).await;
        assert_eq!(statuses(&record, 0), ["passed"; 2]);
        let found = edges(&record.targets[0].results[1]);
        assert_eq!(found, [(64, Stop::Ceiling); 2]);

        let log = Log::default();
        let lasting = faulty_at_first(&log, usize::MAX, error(status, "Oops."));
        let record = execute(&plan(&probes, [lasting])).await;
        assert_eq!(record.tally().errors, 2);
        assert!(log.len() < 20, "{} requests", log.len());
    }
}

#[tokio::test(start_paused = true)]
async fn a_burst_of_gateway_timeouts_does_not_stop_the_target() {
    let mut target = faulty_at_first(&Log::default(), 3, error(504, "Gateway"));
    target.config.rate.concurrency = Some(1);
    let record = execute(&plan(&(plain("a", 1) + &plain("b", 1)), [target])).await;
    assert_eq!(statuses(&record, 0), ["passed"; 2]);
}

#[tokio::test(start_paused = true)]
async fn a_400_that_the_canary_gets_too_is_no_rejection() {
    let target = faulty_at_first(&Log::default(), usize::MAX, error(400, "No."));
    let record = execute(&plan(&format!("{ENUM}{MINIMUM}"), [target])).await;
    assert_eq!(statuses(&record, 0), ["unsupported_parameter"; 2]);
}

/// Targets on one server. A request that holds `fatal` kills it, with all that is in flight.
fn on_a_fragile_server(log: &Log, names: &[&str], downtime: Duration) -> Vec<Target> {
    let back_at = Rc::new(Cell::new(Instant::now()));
    let target = |name: &&str| {
        let (simulator, back_at) = (simulator("{}"), back_at.clone());
        let mut target = log.target(name, async move |body: &str| {
            let came = Instant::now();
            if came < back_at.get() {
                return Err(Failure::new(ErrorClass::Unreachable, "refused"));
            }
            sleep(Duration::from_millis(50)).await;
            if body.contains("fatal") {
                back_at.set(Instant::now() + downtime);
            }
            sleep(Duration::from_millis(50)).await;
            match came < back_at.get() {
                true => Err(Failure::new(ErrorClass::Dropped, "closed")),
                false => simulator(body),
            }
        });
        target.server = "fragile".into();
        target
    };
    names.iter().map(target).collect()
}

#[tokio::test(start_paused = true)]
async fn a_request_that_kills_the_server_is_crashed_and_its_company_is_not() {
    let probes = [plain("before", 2), plain("fatal", 1), plain("after", 12)].concat();
    for downtime in [100, 1000, 3000, 10_000].map(Duration::from_millis) {
        let targets = on_a_fragile_server(&Log::default(), &["a", "b"], downtime);
        let record = execute(&plan(&probes, targets)).await;
        for target in 0..2 {
            let expected = ["passed", "crashed", "passed"];
            assert_eq!(statuses(&record, target), expected, "{downtime:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_stays_down_names_the_last_request() {
    for before in [plain("before", 1), String::new()] {
        let mut targets = on_a_fragile_server(&Log::default(), &["a"], seconds(86_400));
        targets[0].config.rate.concurrency = Some(1);
        let probes = before + &plain("fatal", 1) + &plain("after", 1);
        let record = execute(&plan(&probes, targets)).await;
        let warning = &record.targets[0].warnings[0];
        assert!(warning.contains("it last took shop/fatal."), "{warning}");
        assert!(statuses(&record, 0).ends_with(&["network".into(), "network".into()]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_was_never_up_is_given_up_soon_and_nothing_is_blamed() {
    let (log, start) = (Log::default(), Instant::now());
    let target = log.target("a", async |_: &str| {
        Err(Failure::new(ErrorClass::Unreachable, "refused"))
    });
    let record = execute(&plan(&plain("many", 50), [target])).await;
    assert_eq!(statuses(&record, 0), ["network"]);
    assert!(!first(&record).message().contains("shop/many"));
    assert!(start.elapsed() < seconds(1) && log.len() <= 12);
}

#[tokio::test(start_paused = true)]
async fn destructive_probes_go_last_and_alone() {
    let log = Log::default();
    let risky = |name| plain(name, 1).replace("mode:", "tags: [destructive], mode:");
    let probes = [risky("risky-a"), plain("safe", 6), risky("risky-b")].concat();
    let targets = ["a", "b"].map(|name| log.simulated(name, "{}"));
    assert_eq!(execute(&plan(&probes, targets)).await.tally().passed, 6);
    let visits = log.visits();
    let (safe, last) = visits.split_at(12);
    assert!(safe.iter().all(|visit| visit.body.contains("safe")));
    assert_eq!(Vec::from_iter(last.iter().map(|visit| visit.crowd)), [1; 4]);
}

#[tokio::test(start_paused = true)]
async fn a_server_that_never_answers_is_an_error_and_no_at_least() {
    let log = Log::default();
    let target = log.target("a", async |_: &str| std::future::pending().await);
    let record = execute(&plan(ENUM, [target])).await;
    assert_eq!(
        (statuses(&record, 0), log.len()),
        (vec!["timeout".to_owned()], 2)
    );
    assert!(matches!(first(&record).finding, Finding::Unmeasured(_)));
}
