//! `check --format junit`: a suite for each file, a case for each schema.

use junit_report::{Duration, Report, TestCase, TestCaseBuilder, TestSuite};

use crate::boundaries::gate::Level;
use crate::boundaries::review::{Placed, Reviewed};
use crate::report::junit::safe;

pub fn write(reviewed: &[Reviewed], out: impl std::io::Write) -> std::io::Result<()> {
    let mut report = Report::new();
    for schemas in reviewed.chunk_by(|a, b| a.file == b.file) {
        let mut suite = TestSuite::new(&safe(&schemas[0].file));
        suite.add_testcases(schemas.iter().map(case));
        report.add_testsuite(suite);
    }
    report.write_xml(out).map_err(std::io::Error::other)
}

fn case(schema: &Reviewed) -> TestCase {
    let (name, file) = (safe(&schema.name), safe(&schema.file));
    let first_error = schema
        .findings
        .iter()
        .find(|placed| placed.finding.level == Level::Error);
    let mut case = match (&schema.metrics, first_error) {
        (Err(why), _) => {
            TestCaseBuilder::error(&name, Duration::ZERO, "unreadable", &safe(&why.to_string()))
        }
        (_, Some(placed)) => TestCaseBuilder::failure(
            &name,
            Duration::ZERO,
            &placed.finding.rule.to_string(),
            &line(placed),
        ),
        (_, None) => TestCaseBuilder::success(&name, Duration::ZERO),
    };
    let lines: Vec<_> = schema
        .findings
        .iter()
        .map(|placed| format!("{}: {}", placed.finding.level, line(placed)))
        .collect();
    if !lines.is_empty() {
        case.set_system_out(&lines.join("\n"));
    }
    case.set_classname(&file).set_filepath(&file).build()
}

fn line(placed: &Placed) -> String {
    safe(&format!(
        "{}:{} #{}: {}; {}",
        placed.source.name(),
        placed.line,
        placed.pointer,
        placed.message(),
        placed.finding.advice
    ))
}
