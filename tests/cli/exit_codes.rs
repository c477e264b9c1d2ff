//! The exit codes that scripts rely on.

use crate::support::{Mock, ONE_REQUEST, Project, Response, VALID_REPLY};

#[test]
fn a_pass_is_0_a_failure_1_and_an_unmeasured_case_3() {
    for (response, code, status) in [
        (Response::reply(VALID_REPLY), 0, "passed"),
        (Response::reply("Teal!"), 1, "failure not_json"),
        (Response::error(401, "Who are you?"), 3, "error auth"),
    ] {
        let (project, mock) = (Project::with_spec(ONE_REQUEST), Mock::always(response));
        project.run_on(&mock, "").exits(code);
        assert_eq!(project.junit()[0].status, status);
        // A failure is sampled until it has come five times.
        assert_eq!(mock.received().len(), if code == 1 { 5 } else { 1 });
    }
}

#[test]
fn a_failure_outranks_a_spent_budget() {
    let project = Project::with_spec(ONE_REQUEST);
    let passing = Mock::always(Response::reply(VALID_REPLY));
    let failing = Mock::always(Response::reply("{}"));
    let short = "--samples 3 --max-requests 2";
    project.run_on(&passing, short).exits(3).says("2 requests");
    assert_eq!(project.junit()[0].status, "error budget");
    project.run_on(&failing, short).exits(1);
    assert_eq!(passing.received().len() + failing.received().len(), 4);
}

#[test]
fn bad_usage_is_2_and_sends_nothing() {
    let project = Project::with_spec(ONE_REQUEST);
    project.write("taken", "a file");
    let mock = Mock::always(Response::reply(VALID_REPLY));
    for (arguments, reason) in [
        ("--max-usd 1", "has no price"),
        ("--concurrency 0", "--concurrency"),
        ("--timeout soon", "--timeout"),
        ("--only shop/size", "shop/size"),
        ("--tag nightly", "nightly"),
        ("missing.yaml", "cannot read missing.yaml"),
        ("--config missing.yaml", "cannot read missing.yaml"),
        ("--api-key-env SHOP_KEY", "SHOP_KEY is not set"),
        ("--out taken", "taken"),
    ] {
        project.run_on(&mock, arguments).exits(2).says(reason);
    }
    project.run("run").exits(2).says("--target sim");
    project.run("run --target olama:a").exits(2).says("ollama");
    assert!(mock.received().is_empty());
    assert!(!project.path("reports").exists());
}
