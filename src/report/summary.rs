//! The summary that ends a run, for someone who has not read the manual.

use std::collections::BTreeMap;

use super::comparison::Comparison;
use super::record::{Record, TargetRecord};
use super::text::{BOLD, CAUTION, count, label, spending, table};
use crate::experiment::{
    CaseResult, ConstraintFinding, CorpusFinding, Finding, Passes, Status, Stop, SweepFinding,
    conclusions,
};
use crate::input::{printable, thousands};
use crate::spec::{Effect, Outcome, Verdict};

/// The rest are in the JUnit file.
const MOST_PROBLEMS: usize = 20;
/// More targets than this do not fit a terminal.
const MOST_COLUMNS: usize = 10;

pub fn render(record: &Record) -> String {
    let mut sections = Vec::new();
    for target in &record.targets {
        sections.push(heading(target));
        sections.extend(
            [
                limits(target),
                features(target),
                audits(target),
                corpora(target),
                problems(target),
            ]
            .into_iter()
            .flatten(),
        );
        sections.extend(warnings(target));
        sections.extend(
            record
                .unfinished_message(target)
                .map(|message| format!("{} {message}\n", label(&Status::Error(String::new())))),
        );
    }
    sections.extend(side_by_side(record));
    sections.push(totals(record));
    sections.join("\n")
}

pub(super) fn warnings(target: &TargetRecord) -> Option<String> {
    let warnings = target
        .warnings
        .iter()
        .map(|warning| format!("{CAUTION}warning:{CAUTION:#} {}\n", printable(warning)));
    let note = conclusions::leak_note(&target.results).map(|note| note + "\n");
    Some(warnings.chain(note).collect::<String>()).filter(|text| !text.is_empty())
}

pub(super) fn heading(target: &TargetRecord) -> String {
    let title = format!("{} (model {})", target.info.name, target.model());
    let simulated = if target.info.simulated {
        "\nSIMULATED: these results were planted, and say nothing about any real endpoint."
    } else {
        ""
    };
    format!(
        "{BOLD}== {}{BOLD:#}{CAUTION}{simulated}{CAUTION:#}\n",
        printable(&title)
    )
}

fn section(
    title: &str,
    explanation: &str,
    header: &[&str],
    rows: Vec<Vec<String>>,
) -> Option<String> {
    (!rows.is_empty()).then(|| {
        format!(
            "{BOLD}{title}{BOLD:#}  {explanation}\n{}",
            table(header, rows)
        )
    })
}

fn limits(target: &TargetRecord) -> Option<String> {
    let sweeps: Vec<_> = (target.results.iter())
        .filter_map(|result| match &result.finding {
            Finding::Sweep(sweep) => Some((result.id.probe_path(), &**sweep)),
            _ => None,
        })
        .collect();
    let row = |(probe, sweep): &(String, &SweepFinding)| {
        let honoured = if sweep.honoured == sweep.accepted {
            "the same".into()
        } else {
            sweep.honoured.to_string()
        };
        let proof = match (sweep.evidence.held, sweep.is_proven()) {
            (0, _) => "",
            (_, true) => "proven",
            (_, false) => "unproven",
        };
        vec![
            probe.clone(),
            sweep.accepted.to_string(),
            honoured,
            proof.into(),
        ]
    };
    let explanation =
        "Accepted: the endpoint takes a schema this large. Honoured: it also holds replies to it.";
    let mut text = section(
        "Limits",
        explanation,
        &["probe", "accepted", "honoured", "proof"],
        sweeps.iter().map(row).collect(),
    )?;
    for (_, sweep) in sweeps
        .iter()
        .filter(|(_, sweep)| sweep.honoured.stopped_by == Stop::Unenforced)
    {
        let (metric, honoured) = (printable(&sweep.metric), thousands(sweep.honoured.up_to));
        text += &format!(
            " {CAUTION}Silent limit:{CAUTION:#} with {metric} above {honoured}, requests succeed and replies can break the schema.\n"
        );
    }
    if let Some(bytes) = sweeps
        .iter()
        .filter_map(|(_, sweep)| sweep.request_bytes)
        .min()
    {
        let bytes = thousands(bytes);
        text += &format!(
            " A request may have {bytes} bytes (request_bytes); a larger one is refused.\n"
        );
    }
    Some(text)
}

fn features(target: &TargetRecord) -> Option<String> {
    type Meaning = (&'static str, fn(&ConstraintFinding) -> bool);
    #[rustfmt::skip]
    let meanings: [Meaning; 11] = [
        ("switches off the whole schema", |found| found.effect == Some(Effect::WholeSchema)),
        ("breaks the JSON", |found| found.effect == Some(Effect::BrokenJson)),
        ("silently ignored", |found| found.verdict == Verdict::Unenforced && found.effect.is_none()),
        ("enforced only in part", |found| found.effect == Some(Effect::Partial)),
        ("keeps out valid values", |found| !found.blocks.is_empty()),
        ("accepted, unproven", |found| found.verdict == Verdict::Unproven),
        ("rejected", |found| found.verdict == Verdict::Rejected),
        ("crashed the server", |found| found.verdict == Verdict::Crashed),
        ("enforced, by an error after generation", |found| found.checked.is_some()),
        ("enforced", |found| found.verdict == Verdict::Enforced && found.checked.is_none()),
        ("accepted", |found| found.verdict == Verdict::Accepted),
    ];
    let rows = meanings.into_iter().filter_map(|(meaning, is_meant)| {
        let meant = target.results.iter().filter(|result| {
            matches!(&result.finding, Finding::Constraint(found) if found.feature().is_some() && is_meant(found))
        });
        let names = Vec::from_iter(meant.map(|result| result.id.probe.as_str()));
        (!names.is_empty()).then(|| vec![format!("{meaning} ({})", names.len()), names.join(", ")])
    });
    section(
        "Schema features",
        "Validate in your own code whatever is ignored or unproven.",
        &["verdict", "probes"],
        rows.collect(),
    )
}

fn audits(target: &TargetRecord) -> Option<String> {
    let mut probes: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for result in &target.results {
        if let Finding::Constraint(found) = &result.finding
            && found.feature().is_none()
        {
            let alike = probes.entry((result.id.probe_path(), found.standing()));
            let is_named = matches!(found.verdict, Verdict::Unenforced | Verdict::Unproven)
                || !found.blocks.is_empty();
            let entry = result.id.entry.as_deref().filter(|_| is_named);
            alike.or_default().push(entry.unwrap_or_default());
        }
    }
    let rows = probes.into_iter().map(|((probe, verdict), entries)| {
        let verdict = format!("{verdict} ({})", entries.len());
        vec![probe, verdict, entries.join(" ").trim().to_owned()]
    });
    section(
        "Audited schemas",
        "Validate in your own code whatever is unenforced or unproven.",
        &["probe", "verdict", "constraints"],
        rows.collect(),
    )
}

fn corpora(target: &TargetRecord) -> Option<String> {
    let probes = target.results.chunk_by(|a, b| {
        (&a.id.spec, &a.id.probe, a.id.mode) == (&b.id.spec, &b.id.probe, b.id.mode)
    });
    let rows = probes.filter_map(|results| {
        let entries: Vec<&CorpusFinding> = (results.iter())
            .filter_map(|result| match &result.finding {
                Finding::Corpus(corpus) => Some(&**corpus),
                _ => None,
            })
            .collect();
        let stubbed = entries.first()?.stubbed && entries.iter().all(|entry| entry.stubbed);
        let passing = |passes| {
            entries
                .iter()
                .filter(|entry| entry.passes() == Some(passes))
                .count()
                .to_string()
        };
        let plain = entries
            .iter()
            .filter(|entry| entry.expect == Outcome::Valid && !entry.stubbed);
        let (mut samples, mut parsed, mut shaped) = (0, 0, 0);
        for entry in plain.map(|entry| entry.planned()) {
            let (syntax, shape) = entry.syntax_and_shape();
            (samples, parsed, shaped) =
                (samples + entry.measured(), parsed + syntax, shaped + shape);
        }
        let rate = |count| {
            if samples == 0 {
                String::new()
            } else {
                format!("{count}/{samples}")
            }
        };
        let id = &results[0].id;
        Some(vec![
            id.probe_path(),
            if stubbed {
                "stubbed".into()
            } else {
                id.mode.to_string()
            },
            passing(Passes::Always),
            passing(Passes::Sometimes),
            passing(Passes::Never),
            rate(parsed),
            rate(shaped),
        ])
    });
    let explanation = "Entries that pass always, sometimes or never; replies that parse, and that fit the schema.";
    section(
        "Corpora",
        explanation,
        &[
            "probe",
            "mode",
            "always",
            "sometimes",
            "never",
            "syntax",
            "shape",
        ],
        rows.collect(),
    )
}

/// Failures one by one, and errors by their message: one bad key should take one line.
fn problems(target: &TargetRecord) -> Option<String> {
    let mut failures: Vec<(&CaseResult, usize)> = Vec::new();
    let mut errors: BTreeMap<String, Vec<&CaseResult>> = BTreeMap::new();
    for result in &target.results {
        match result.status() {
            Status::Failed(_) | Status::Tolerated(_) => match failures.last_mut() {
                Some((first, others)) if result.repeats(first) => *others += 1,
                _ => failures.push((result, 0)),
            },
            Status::Error(_) => errors.entry(result.message()).or_default().push(result),
            Status::Passed | Status::Skipped => {}
        }
    }
    failures.sort_by_key(|(result, _)| matches!(target.status(result), Status::Tolerated(_)));
    let failures = (failures.into_iter())
        .map(|(first, others)| problem(target, first, others))
        .collect();
    let errors = errors
        .values()
        .map(|alike| problem(target, alike[0], alike.len() - 1))
        .collect();
    let shown = [failures, errors].map(|mut lines: Vec<String>| {
        if lines.len() > MOST_PROBLEMS {
            let more = format!(
                "      and {} more like these, in the JUnit file\n",
                lines.len() - MOST_PROBLEMS
            );
            lines.splice(MOST_PROBLEMS.., [more]);
        }
        lines.concat()
    });
    Some(shown.concat()).filter(|text| !text.is_empty())
}

fn problem(target: &TargetRecord, result: &CaseResult, others: usize) -> String {
    let others = if others == 0 {
        String::new()
    } else {
        format!(" and {others} more")
    };
    let place = format!(
        "{} ({}:{}){others}",
        result.id.path(),
        result.file,
        result.line
    );
    let details = [Some(target.message(result)), result.advice()]
        .into_iter()
        .flatten();
    let details: String = details
        .map(|line| format!("      {}\n", printable(&line)))
        .collect();
    format!(
        "{} {}\n{details}",
        label(&target.status(result)),
        printable(&place)
    )
}

fn side_by_side(record: &Record) -> Option<String> {
    let Comparison { targets, rows } = Comparison::of(record);
    let header: Vec<_> = ["probe"]
        .into_iter()
        .chain(targets.iter().map(String::as_str))
        .collect();
    let all = rows.len();
    // Features are many, and where the targets agree the sections above have said it.
    let shown = rows
        .into_iter()
        .filter(|row| !row.is_feature || row.cells.iter().any(|cell| *cell != row.cells[0]));
    let shown: Vec<_> = shown
        .map(|row| [vec![row.probe], row.cells].concat())
        .collect();
    let explanation = match all - shown.len() {
        0 => "For a limit, how far it is honoured.".to_owned(),
        same => format!(
            "For a limit, how far it is honoured. {} the same everywhere.",
            count(same as u64, "feature") + if same == 1 { " is" } else { " are" }
        ),
    };
    section("Side by side", &explanation, &header, shown)
        .filter(|_| (2..=MOST_COLUMNS).contains(&targets.len()))
}

fn totals(record: &Record) -> String {
    let tally = record.tally();
    let mut spent = crate::runner::Cost::default();
    record
        .targets
        .iter()
        .for_each(|target| spent += target.spent);
    let priced = record.targets.iter().all(|target| target.info.priced);
    format!(
        "{BOLD}{tally}.{BOLD:#} Spent {} ({}).\n",
        spending(spent.requests, spent.tokens(), priced.then_some(spent.usd)),
        count(spent.output_tokens, "output token"),
    )
}
