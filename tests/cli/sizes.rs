//! Input up to the stated limits works, and input past them is refused without a crash.

use crate::support::{Mock, ONE_REQUEST, Project, Response};

fn nested(levels: usize) -> Project {
    Project::with_spec(&format!(
        "\
version: 1
name: shop
probes:
  - name: deep
    samples: 1
    max_tokens: 5000
    prompt: Fill this in.
    schema:
      $nest: {levels}
      wrap: {{ type: object, properties: {{ a: '{{{{ inner }}}}' }}, required: [a] }}
      leaf: {{ type: string }}
"
    ))
}

#[test]
fn a_schema_of_500_levels_is_sent_and_checked_to_the_bottom() {
    let project = nested(500);
    project.run("plan --show deep").exits(0);
    for (leaf, status) in [("\"x\"", "passed"), ("1", "failure invalid")] {
        let reply = format!("{}{leaf}{}", r#"{"a":"#.repeat(500), "}".repeat(500));
        let mock = Mock::always(Response::reply(&reply));
        project.run_on(&mock, "");
        assert_eq!(project.junit()[0].status, status);
        assert_eq!(mock.received()[0].body.matches("required").count(), 500);
    }
}

#[test]
fn a_deeper_schema_is_refused() {
    for levels in [501, 1_000_000] {
        let ran = nested(levels).run("validate");
        ran.exits(2).says("specs/shop.yaml:");
    }
}

#[test]
fn a_reply_of_100_000_levels_is_not_measured() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (response, status) in [
        (Response::reply(&deep), "error undecidable"),
        (Response::reply(&deep[..100_000]), "failure not_json"),
        (Response::new(200, &deep), "error network"),
        (Response::new(401, &deep), "error auth"),
    ] {
        let project = Project::with_spec(ONE_REQUEST);
        let ran = project.run_on(&Mock::always(response), "");
        assert_eq!(project.junit()[0].status, status);
        assert!(ran.text().len() < 5000);
    }
}

#[test]
fn an_oversize_reply_is_not_measured() {
    let project = Project::with_spec(ONE_REQUEST);
    let mock = Mock::always(Response::new(200, " ".repeat((32 << 20) + 1)));
    let ran = project.run_on(&mock, "");
    ran.exits(3).says("over the limit of 32 MiB");
}

#[test]
fn an_oversize_spec_is_refused() {
    let project = Project::with_spec(&"#".repeat((16 << 20) + 1));
    project.run("validate").exits(2).says("16 MiB");
}

#[test]
fn a_boundaries_file_may_outgrow_the_limit_on_other_input() {
    let project = Project::with_spec(ONE_REQUEST);
    project.run("run --target sim").exits(0);
    let mut file = project.boundaries();
    file["corpus"][0]["note"] = "x".repeat(17 << 20).into();
    project.write("reports/boundaries.json", file.to_string());

    project.run("run --target sim").exits(0).says("No changes.");
    assert!(project.boundaries()["corpus"][0]["note"] == file["corpus"][0]["note"]);
    project
        .run("diff reports/boundaries.json reports/boundaries.json")
        .exits(0);
}
