//! `schemaprobe check`

mod baseline;

use std::path::PathBuf;

use clap::ValueEnum;

use super::code::Code;
use super::exit::{Exit, Stopped};
use super::gate::{self, Against, Group, Ready, accepted};
use super::output::Verbosity;
use super::targets::{Live, project_folder};
use crate::boundaries::gate::Policy;
use crate::boundaries::review::{Reviewed, review};
use crate::cli::print;
use crate::fix::Adviser;
use crate::report::check::{Applied, github, json, junit, sarif, terminal};
use crate::schema::file::SchemaFile;
use crate::spec::parse_percent;
use baseline::Baseline;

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
    #[value(alias = "terminal")]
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
    let mut baseline = Baseline::open(project_folder(config))?;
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
    for group in groups {
        let (mut own, plan) = Ready::new(group, config, &args.live, args.is_live)?;
        // Otherwise each file is dropped before the next is read.
        let early = own
            .group
            .files
            .iter()
            .filter(|_| plan.is_some() || args.prune);
        own.documents = early.map(SchemaFile::read).collect();
        ready.push((own, plan));
    }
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
        ready.use_records(config);
        if ready.exit == Exit::Interrupted {
            return Ok(Exit::Interrupted);
        }
    }

    let (mut reviewed, mut applied) = (Vec::new(), Vec::new());
    for (ready, _) in &ready {
        let gates = ready.gates(policy(&ready.group));
        let for_fix = ready.gates(gate::policy(ready.group.sending, args.margin, config));
        let adviser = Adviser::new(&for_fix);
        let first = reviewed.len();
        for (index, file) in ready.group.files.iter().enumerate() {
            let late = ready.documents.is_empty().then(|| file.read());
            match late.as_ref().unwrap_or_else(|| &ready.documents[index]) {
                Ok(document) => {
                    let start = reviewed.len();
                    reviewed.extend(review(document, &gates, &|| {
                        ready.records.name_of(document.source.name())
                    }));
                    adviser.mark(document, &mut reviewed[start..]);
                }
                Err(why) => reviewed.push(Reviewed::unreadable(
                    &file.path.display().to_string(),
                    why.clone(),
                )),
            }
        }
        applied.push((gates, first..reviewed.len()));
    }
    if let Some(config) = config {
        let gates = applied.iter().flat_map(|(gates, _)| gates);
        let targets = Vec::from_iter(gates.map(|gate| gate.profile.target.as_str()));
        accepted::apply(
            config,
            &mut reviewed,
            &targets,
            args.schemas.is_empty() && args.code.is_empty(),
        );
    }
    if args.write_baseline {
        baseline.write(&reviewed)?;
    }
    baseline.apply(&mut reviewed);

    show(&args, &reviewed, &applied)?;
    Ok(if reviewed.iter().any(|schema| schema.metrics.is_err()) {
        Exit::BadInput
    } else if reviewed.iter().any(Reviewed::has_errors) {
        Exit::Failed
    } else if ready
        .iter()
        .any(|(ready, _)| ready.exit == Exit::Incomplete)
    {
        Exit::Incomplete
    } else {
        Exit::Passed
    })
}

fn show(args: &Args, reviewed: &[Reviewed], gates: &[Applied]) -> Result<(), Stopped> {
    match args.format {
        Format::Text => print::text(terminal::render(reviewed, gates, args.verbosity.detail())),
        Format::Github => print::bytes(|out| out.write_all(github::render(reviewed).as_bytes())),
        Format::Json => print::json(&json::output(reviewed)),
        Format::Sarif => print::json(&sarif::log(reviewed)),
        Format::Junit => {
            print::bytes(|out| junit::write(reviewed, &mut *out).and_then(|()| writeln!(out)))
        }
    }
}
