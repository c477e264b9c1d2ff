//! `schemaprobe run`

use std::cell::RefCell;

use tokio_util::sync::CancellationToken;

use super::exit::{Exit, Stopped, warn};
use super::output::Output;
use super::progress::Progress;
use super::selection::Selection;
use super::targets::{Keys, Live};
use crate::boundaries::documented::{self, Documented};
use crate::probe::{CaseResult, Finding};
use crate::report::estimate::Forecast;
use crate::report::{Record, drift, summary};
use crate::runner::{self, Event, Plan, Target};
use crate::source::printable;
use crate::spec::{Kind, Verdict};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    live: Live,
    #[command(flatten)]
    output: Output,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe run --target sim --out reports/demo
  schemaprobe run --target sim --out reports/demo --frozen
  schemaprobe run builtin:keywords --target openai:gpt-4o-mini --max-requests 1000
  schemaprobe run specs/shop.yaml --target compatible:my-model --base-url http://localhost:8080/v1";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let (specs, config) = args.selection.load(&args.live.config)?;
    let all_stubbed = specs
        .iter()
        .flat_map(|spec| &spec.cases)
        .all(|case| matches!(case.kind, Kind::Corpus { stub: Some(_), .. }));
    let plan = Plan {
        specs,
        targets: args.live.connect(
            config.as_ref(),
            if all_stubbed {
                Keys::Unused
            } else {
                Keys::Needed
            },
        )?,
        budget: args.live.budget(),
        seed: args.live.seed,
        committed: args.output.committed()?,
    };
    let names: Vec<_> = plan
        .targets
        .iter()
        .map(|target| target.name.as_str())
        .collect();
    args.output.require_baseline(&plan.committed, &names)?;
    let forecast = Forecast::of(&plan)?;
    args.output.prepare()?;
    anstream::eprintln!("{}", forecast.headline());
    forecast.warnings().iter().for_each(warn);

    let (mut record, interrupted) = execute(&plan)?;
    let changes = record.drift(&plan.committed);
    if args.output.frozen {
        record.fail_regressions(&changes);
    }
    let written = args.output.write(&record);
    anstream::print!("\n{}", summary::render(&record));
    for differences in against_documented(&plan, &record) {
        anstream::print!("\n{differences}");
    }
    anstream::print!("\n{}", drift::of_run(&changes, &plan.committed.targets()));
    let paths: Vec<_> = written?
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    anstream::println!("Wrote {}.", printable(&paths.join(", ")));
    Ok(if interrupted {
        Exit::Interrupted
    } else {
        record.tally().into()
    })
}

fn against_documented(plan: &Plan, record: &Record) -> Vec<String> {
    let targets = plan.targets.iter().zip(&record.targets);
    let differences = targets.filter_map(|(target, found)| {
        let profile = documented::for_provider(&target.endpoint.provider)?;
        drift::against_documented(&profile, found, |result| {
            documented_verdict(&profile, plan, target, result)
        })
    });
    differences.collect()
}

fn documented_verdict(
    profile: &Documented,
    plan: &Plan,
    target: &Target,
    result: &CaseResult,
) -> Option<Verdict> {
    const ANY_NONCE: u32 = 1000;
    let Finding::Feature(found) = &result.finding else {
        return None;
    };
    let mut cases = plan.specs.iter().flat_map(|spec| &spec.cases);
    let case =
        cases.find(|case| (&case.spec, &case.probe) == (&result.id.spec, &result.id.probe))?;
    let schema = case.schema(&target.scope(None, ANY_NONCE)).ok()??;
    profile.expected_verdict(&found.feature, schema.value(), result.id.mode)
}

fn execute(plan: &Plan) -> Result<(Record, bool), Stopped> {
    let record = RefCell::new(Record::new(&plan.targets, jiff::Timestamp::now()));
    let progress = Progress::new(plan.cases_per_target() * plan.targets.len());
    let emit = |event: Event| {
        progress.show(&event);
        record.borrow_mut().take(event);
    };
    let interrupt = CancellationToken::new();
    let runtime = super::runtime()?;
    runtime.block_on(async {
        cancel_on_signal(&interrupt)
            .map_err(|error| Stopped::system("listen for Ctrl-C", error))?;
        runner::run(plan, &emit, interrupt.clone()).await;
        Ok::<_, Stopped>(())
    })?;
    // A name lookup that hangs must not hold the results back.
    runtime.shutdown_background();
    progress.finish();
    let mut record = record.into_inner();
    record.close(&plan.committed);
    Ok((record, interrupt.is_cancelled()))
}

/// CI systems cancel a job with SIGTERM.
#[cfg(unix)]
fn cancel_on_signal(interrupt: &CancellationToken) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, interrupt) = (signal(kind)?, interrupt.clone());
        tokio::spawn(async move { signal.recv().await.map(|()| interrupt.cancel()) });
    }
    Ok(())
}

#[cfg(not(unix))]
fn cancel_on_signal(interrupt: &CancellationToken) -> std::io::Result<()> {
    let interrupt = interrupt.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| interrupt.cancel()) });
    Ok(())
}
