//! `schemaprobe run`

use std::collections::HashSet;

use super::execute::{Executed, execute};
use super::exit::{Exit, Stopped};
use super::output::Output;
use super::print;
use super::selection::Selection;
use super::targets::{Keys, Live};
use crate::experiment::Status;
use crate::input::Diagnostic;
use crate::report::Record;
use crate::runner::journal::{Header, Reader};
use crate::runner::{Plan, Shard};
use crate::spec::Spec;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    live: Live,
    #[command(flatten)]
    output: Output,
    /// Go on with the run in the journal, paying only for what it lacks
    #[arg(long, help_heading = "Output")]
    resume: bool,
    /// Run only what failed or was not measured in the journal's run
    #[arg(long, alias = "last-failed", conflicts_with_all = ["resume", "shard"], help_heading = "Choosing probes")]
    failed: bool,
    /// Run the I-th of N parts, with 1/N of the rate and of every cap but --max-time; join them with `merge`
    #[arg(long, value_name = "I/N", help_heading = "Choosing probes")]
    shard: Option<Shard>,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe run --target sim --out reports/demo
  schemaprobe run --target sim --out reports/demo --frozen
  schemaprobe run builtin:keywords --target openai:gpt-4o-mini --max-requests 1000
  schemaprobe run specs/shop.yaml --target compatible:my-model --base-url http://localhost:8080/v1";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let (mut specs, config) = args.selection.load(&args.live.config)?;
    if args.failed && !keep_last_failures(&mut specs, &args.output)? {
        print::line("Nothing failed in the last run.")?;
        return Ok(Exit::Passed);
    }
    let (digest, shard) = (Header::digest(&specs), args.shard.unwrap_or_default());
    shard.keep_own(&mut specs);
    let mut cases = specs.iter().flat_map(|spec| &spec.cases);
    let all_stubbed = cases.all(|case| case.is_stubbed());
    let mut targets = args.live.connect(
        config.as_ref(),
        if all_stubbed {
            Keys::Unused
        } else {
            Keys::Needed
        },
    )?;
    targets
        .iter_mut()
        .for_each(|target| target.share_rate(shard));
    let committed = args.output.committed()?;
    let plan = Plan {
        specs,
        targets,
        budget: shard.budget(args.live.budget()),
        seed: args.live.seed,
        shard,
        committed: committed.sweeps(),
        ..Plan::default()
    };
    let header = Header::new(&plan, digest, args.output.drift.with(Default::default()));
    args.output.check_baseline(&committed, &header)?;
    drop(committed);
    let Executed {
        folder,
        record,
        ending,
    } = execute(
        plan,
        &header,
        &args.output.out,
        args.resume,
        args.output.verbosity.detail(),
    )?;
    // The file is read again, since a long run gives a checkout time to change it.
    let concluded = args.output.conclude(
        &folder,
        &args.output.out,
        &header,
        record,
        args.output.baseline(&header),
    );
    ending.outranking(concluded)
}

/// False if nothing failed.
fn keep_last_failures(specs: &mut Vec<Spec>, output: &Output) -> Result<bool, Diagnostic> {
    let mut journal = Reader::open(&output.out)?;
    let mut record = Record::new(&journal.header);
    journal.replay(|event| record.take(event))?;
    record.conclude(&mut output.committed()?, journal.header.drift_policy);
    if record.unfinished() > 0 {
        return Err(Diagnostic::plain("the last run was killed before its end")
            .help("finish it with --resume first"));
    }
    let results = record.targets.iter().flat_map(|target| {
        target
            .results
            .iter()
            .map(move |result| (target.status(result), &result.id))
    });
    let failures = results.filter(|(status, _)| {
        matches!(
            status,
            Status::Failed(_) | Status::Tolerated(_) | Status::Error(_)
        )
    });
    let failed: HashSet<_> = failures
        .map(|(_, id)| (id.spec.clone(), id.probe.clone(), id.entry.clone()))
        .collect();
    for spec in specs.iter_mut() {
        spec.cases.retain(|case| {
            failed.contains(&(case.spec.clone(), case.probe.clone(), case.entry.clone()))
        });
    }
    specs.retain(|spec| !spec.cases.is_empty());
    match (failed.is_empty(), specs.is_empty()) {
        (false, true) => Err(Diagnostic::plain(
            "none of the last run's failures is among the chosen probes",
        )),
        (none_failed, _) => Ok(!none_failed),
    }
}
