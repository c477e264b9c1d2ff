//! `schemaprobe check`

mod baseline;

use std::collections::HashSet;
use std::path::PathBuf;

use crate::input::in_parallel;
use clap::ValueEnum;
use schemaprobe_core::Checker;
use schemaprobe_core::check::Policy;
use schemaprobe_core::check::review::{Reviewed, drop_repeated_gaps};
use schemaprobe_core::profile::Kind;
use schemaprobe_core::request::document::Skipped;
use schemaprobe_core::source::Diagnostic;
use schemaprobe_core::source::units::parse_percent;

use super::code::Code;
use super::exit::{Exit, Stopped};
use super::gate::{self, Against, Group, Ready, accepted};
use super::output::Verbosity;
use super::targets::{Live, project_folder};
use crate::cli::print;
use crate::input::schemas::{NotRead, SchemaFile};
use crate::report::check::{Applied, github, json, junit, sarif, terminal};
use baseline::BaselineFile;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Schemas, tool lists, requests, batch files or OpenAPI documents; folders of them; or `-` for standard input [default: the config's]
    #[arg(value_name = "SCHEMA")]
    schemas: Vec<PathBuf>,
    /// How much of an exact limit must stay unused [default: 20%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    margin: Option<f64>,
    /// Treat warnings as errors
    #[arg(long)]
    strict: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    verbosity: Verbosity,
    /// Fail if the schemas use anything that has no verdict
    #[arg(long)]
    require_measured: bool,
    /// Accept today's findings, by writing them to schemaprobe-baseline.json
    #[arg(long)]
    write_baseline: bool,
    /// Send each schema that has no fresh record to --target, and record the answer in live.json
    #[arg(long = "live", help_heading = "Asking the target")]
    is_live: bool,
    /// Also send schemas that are known to kill the server
    #[arg(long, requires = "is_live", help_heading = "Asking the target")]
    send_destructive: bool,
    /// Drop the records of schemas that are gone from live.json
    #[arg(long, help_heading = "Asking the target")]
    prune: bool,
    #[command(flatten)]
    code: Code,
    #[command(flatten)]
    against: Against,
    #[command(flatten)]
    live: Live,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Junit,
    Github,
    Sarif,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe check schemas/
  schemaprobe check schemas/ --profile openai --profile ollama
  schemaprobe check --python app.models --node src/tools.mjs --profile openai
  schemaprobe check schemas/ --live --target openai:gpt-4o-mini
  schemaprobe check openapi.yaml --boundaries reports/boundaries.json --target prod --format github";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let config = args.live.config.load()?;
    let config = config.as_ref();
    let mut baseline = BaselineFile::open(project_folder(config), args.write_baseline)?;
    let ours = [args.live.config.path(), &baseline.path];
    let groups =
        args.against
            .groups(&args.schemas, &args.code, &args.live.targets, config, &ours)?;
    let policy = |group: &Group| Policy {
        strict: args.strict,
        require_measured: args.require_measured,
        ..gate::policy(group.sending, args.margin, config)
    };
    // Every mistake in what was asked for is found before any request is sent.
    let mut ready = Vec::new();
    let (has_gates, mut unlisted) = (groups.iter().any(|group| group.is_listed), Vec::new());
    for group in groups {
        let files = (has_gates && !group.is_listed).then(|| group.files.clone());
        let (mut own, plan) = match (Ready::new(group, config, &args.live, args.is_live), files) {
            (Err(why), Some(files)) => {
                unlisted.extend(files.iter().map(|file| without_a_gate(file, &why)));
                continue;
            }
            (opened, _) => opened?,
        };
        // Otherwise each file is dropped before the next is read.
        let early = own
            .group
            .files
            .iter()
            .filter(|_| plan.is_some() || args.prune);
        own.documents = early.map(|file| own.read(file)).collect();
        ready.push((own, plan));
    }
    let writing = ready
        .iter()
        .filter(|(_, plan)| plan.is_some() || args.prune);
    let locks = gate::lock_records(writing.map(|(ready, _)| &ready.group))?;
    let mut budget = args.live.budget();
    for (ready, plan) in &mut ready {
        let policy = policy(&ready.group);
        ready.reopen_records()?;
        if let Some(plan) = plan.take() {
            ready.send(plan, &mut budget, policy, args.send_destructive)?;
        }
        if args.prune {
            let documents = Vec::from_iter(ready.documents.iter().flatten());
            ready.records.prune(&documents, &ready.group)?;
        }
        ready.use_records(config, &args.live);
        if ready.exit == Exit::Interrupted {
            return Ok(Exit::Interrupted);
        }
    }

    drop(locks);

    let (mut reviewed, mut skipped, mut applied) = (unlisted, Vec::new(), Vec::new());
    for (ready, _) in &ready {
        let checker = ready.checker(policy(&ready.group));
        let first = reviewed.len();
        let check = |&(index, file): &(usize, &SchemaFile)| {
            let late = ready.documents.is_empty().then(|| ready.read(file));
            match late.as_ref().unwrap_or_else(|| &ready.documents[index]) {
                Ok(document) => (
                    checker.check(document),
                    document.skipped.clone(),
                    baseline.listed(document),
                ),
                Err(NotRead::Skipped(own)) => (Vec::new(), own.clone(), None),
                Err(NotRead::Unreadable(why)) => (
                    vec![Reviewed::unreadable(
                        &file.path.display().to_string(),
                        why.clone(),
                    )],
                    Vec::new(),
                    None,
                ),
            }
        };
        let checked = in_parallel(&Vec::from_iter(ready.group.files.iter().enumerate()), check);
        for (own, passed_over, listed) in checked {
            reviewed.extend(own);
            skipped.extend(passed_over);
            baseline.note(listed);
        }
        drop_repeated_gaps(&mut reviewed[first..]);
        applied.push((checker, first..reviewed.len()));
    }
    if let Some(config) = config {
        let gates = applied.iter().flat_map(|(checker, _)| checker.gates());
        let targets = Vec::from_iter(gates.map(|gate| gate.profile.target.as_str()));
        accepted::apply(
            config,
            &mut reviewed,
            &targets,
            args.schemas.is_empty() && args.code.is_empty(),
        );
    }
    baseline.apply(&mut reviewed, &applied)?;
    skipped.extend(reviewed.iter().flat_map(Reviewed::accepted_as_broken));
    // Several gates may hold the same folder.
    let mut named = HashSet::new();
    skipped.retain(|own| named.insert(own.clone()));

    show(&args, &reviewed, &skipped, &applied)?;
    let is_idle = |(_, own): &&Applied| {
        let own = &reviewed[own.clone()];
        !own.is_empty() && !own.iter().any(|schema| schema.is_checked)
    };
    if reviewed.iter().any(|schema| schema.metrics.is_err()) {
        Ok(Exit::BadInput)
    } else if reviewed.iter().any(Reviewed::has_errors) {
        Ok(Exit::Failed)
    } else if (ready.iter()).any(|(ready, _)| ready.exit == Exit::Incomplete) {
        Ok(Exit::Incomplete)
    } else if let Some((checker, _)) = applied.iter().find(is_idle) {
        Err(nothing_checked(checker))
    } else {
        Ok(Exit::Passed)
    }
}

fn without_a_gate(file: &SchemaFile, why: &Diagnostic) -> Reviewed {
    let name = file.path.display().to_string();
    let unlisted = Diagnostic::plain(format!("no gate of the config lists {name}"));
    let help = "add it to the `paths` of a gate, or give a --profile";
    Reviewed::unreadable(&name, unlisted.note(why.message()).help(help))
}

fn nothing_checked(checker: &Checker) -> Stopped {
    let gates = checker.gates();
    let targets = Vec::from_iter(gates.iter().map(|gate| gate.profile.target.as_str()));
    let none = Diagnostic::plain(format!(
        "no schema could be checked on {}",
        targets.join(", ")
    ));
    Stopped::System(match gates.iter().all(|it| it.profile.kind == Kind::Live) {
        true => none.help("there is no measurement and no live record that counts; run `check --live`, or add a `--profile`"),
        false => none.help("correct the schemas that are marked as not checked"),
    })
}

fn show(
    args: &Args,
    reviewed: &[Reviewed],
    skipped: &[Skipped],
    gates: &[Applied],
) -> Result<(), Stopped> {
    let detail = args.verbosity.detail();
    match args.format {
        Format::Text => print::text(terminal::render(reviewed, skipped, gates, detail)),
        Format::Github => print::text(github::render(reviewed, skipped)),
        Format::Json => print::json(&json::output(reviewed, skipped)),
        Format::Sarif => print::json(&sarif::log(reviewed, skipped)),
        Format::Junit => print::bytes(|out| {
            junit::write(reviewed, skipped, &mut *out).and_then(|()| writeln!(out))
        }),
    }
}
