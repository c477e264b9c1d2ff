//! `schemaprobe run`

use schemaprobe_core::source::Diagnostic;

use super::execute::{Executed, execute};
use super::exit::{Exit, Stopped};
use super::last_failures::{self, LastRuns};
use super::output::Output;
use super::print;
use super::selection::Selection;
use super::targets::{Keys, Live};
use crate::input::own_files::JOURNAL;
use crate::report::{Gap, count};
use crate::runner::journal::Header;
use crate::runner::{Plan, Shard, Target};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    live: Live,
    #[command(flatten)]
    output: Output,
    /// Go on with the last attempt of this command, paying only for what it lacks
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
    if args.failed {
        let targets = args.live.connect(config.as_ref(), Keys::Unused)?;
        let last = last_failures::keep(&mut specs, &args.output, &targets)?;
        if specs.is_empty() {
            return nothing_failed(&last, &targets);
        }
    }
    let (digest, shard) = (Header::digest(&specs), args.shard.unwrap_or_default());
    let all_shards = specs.clone();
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
    args.output.check_folder()?;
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
    let mut header = Header::new(&plan, digest, args.output.drift.with(Default::default()));
    let idle = (plan.targets.iter()).filter(|target| target.is_idle(&all_shards));
    header.idle_targets = idle.map(|target| target.name.clone()).collect();
    (args.output).check_baseline(&committed, &header, &all_shards, &plan.targets)?;
    drop((committed, all_shards));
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
        &args.output.out.join(JOURNAL.name),
        &header,
        record,
        args.output.baseline(&header),
    );
    ending.outranking(concluded)
}

/// `--failed` passes without a request only if the last run did measure each of the targets.
fn nothing_failed(runs: &LastRuns, targets: &[Target]) -> Result<Exit, Stopped> {
    for Target { name, .. } in targets {
        let mut on_targets =
            (runs.records.iter()).flat_map(|run| run.targets.iter().map(move |own| (run, own)));
        let Some((last, own)) = on_targets.find(|(_, own)| own.info.name == *name) else {
            let message = format!("the last run of these probes was not on {name}");
            return Err(Diagnostic::plain(message).help("leave out --failed").into());
        };
        if last.gap(own) == Some(Gap::NothingMeasured) {
            let message = format!("the last run measured nothing on {name}: it skipped every case");
            return Err(Stopped::System(Diagnostic::plain(message)));
        }
    }
    print::line("Nothing failed in the last run.")?;
    if runs.unknown > 0 {
        let cases = count(runs.unknown as u64, "chosen case");
        print::warn(format!(
            "the journals say nothing of {cases}; leave out --failed to run all"
        ));
    }
    Ok(Exit::Passed)
}
