//! JUnit XML: a suite for each `TARGET/SPEC`, a case for each `PROBE` or `PROBE/ENTRY`.

use junit_report::{Duration, OffsetDateTime, Report, TestCase, TestCaseBuilder, TestSuite};

use super::record::{Record, TargetRecord};
use super::text::named;
use crate::experiment::{CaseResult, Cause, Finding, Status};
use crate::input::printable;

pub const FILE_NAME: &str = "junit.xml";

pub fn write(record: &Record, out: impl std::io::Write) -> std::io::Result<()> {
    let mut report = Report::new();
    for target in &record.targets {
        let model = target.model();
        for results in target.results.chunk_by(|a, b| a.id.spec == b.id.spec) {
            let name = safe(&format!("{}/{}", target.info.name, results[0].id.spec));
            let mut suite = TestSuite::new(&name);
            if let Ok(started) = OffsetDateTime::from_unix_timestamp(record.started.as_second()) {
                suite.set_timestamp(started);
            }
            suite.add_testcases(
                results
                    .iter()
                    .map(|result| case(target, model, &name, result)),
            );
            report.add_testsuite(suite);
        }
        if let Some(message) = record.unfinished_message(target) {
            let mut suite = TestSuite::new(&safe(&target.info.name));
            suite.add_testcase(TestCase::error(
                "unfinished",
                Duration::ZERO,
                &Cause::Interrupted.to_string(),
                &message,
            ));
            report.add_testsuite(suite);
        }
    }
    report.write_xml(out).map_err(std::io::Error::other)
}

fn case(target: &TargetRecord, model: &str, suite: &str, result: &CaseResult) -> TestCase {
    let message = match target.regression(result) {
        Some(change) => format!("regression: {change}. {}", result.message()),
        None => result.message(),
    };
    let (name, message) = (safe(&result.id.name()), safe(&message));
    let time = Duration::milliseconds(result.elapsed_ms as i64);
    let mut case = match target.status(result) {
        Status::Passed => TestCaseBuilder::success(&name, time),
        Status::Failed(kind) => TestCaseBuilder::failure(&name, time, &kind, &message),
        Status::Error(cause) => TestCaseBuilder::error(&name, time, &cause, &message),
        Status::Skipped => TestCaseBuilder::skipped_with_cause(&name, "skipped", &message),
    };

    let origin = match &result.finding {
        Finding::Corpus(corpus) if corpus.stubbed => "a stubbed reply".to_owned(),
        _ => format!("model {}", result.model.as_deref().unwrap_or(model)),
    };
    let context = format!(
        "{}, mode {}, {}, {}:{}",
        named(&origin, target.info.simulated),
        result.id.mode,
        result.date,
        result.file,
        result.line
    );
    let identical = matches!(&result.finding, Finding::Corpus(corpus) if corpus.identical);
    let lines = [
        Some(result.message()),
        result.advice(),
        identical.then(|| "All samples were identical.".into()),
        Some(context),
    ];
    let output: Vec<_> = lines.iter().flatten().map(|line| safe(line)).collect();
    case.set_classname(suite)
        .set_filepath(&safe(&result.file))
        .set_system_out(&output.join("\n"))
        .build()
}

/// junit-report writes text as it is given, and XML has no way to hold NUL, or `]]>` inside CDATA.
pub(super) fn safe(text: &str) -> String {
    printable(text).replace("]]>", r"]]\u{3e}")
}
