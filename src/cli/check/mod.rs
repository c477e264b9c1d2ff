//! `schemaprobe check`

mod accepted;
mod baseline;
mod groups;
mod live;
mod profiles;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::ValueEnum;

use super::exit::{Exit, Stopped, printed};
use super::targets::{Keys, Live};
use crate::boundaries::gate::{Gate, Policy, Profile};
use crate::boundaries::review::{Reviewed, review};
use crate::input::Diagnostic;
use crate::report::check::terminal::{self, Applied};
use crate::report::check::{github, json, junit, sarif};
use crate::runner::Plan;
use crate::schema::file::{Document, read_document};
use crate::spec::config::Config;
use crate::spec::parse_percent;
use baseline::Baseline;
use groups::{Group, project_folder};
use live::LiveFile;

const DEFAULT_MARGIN: f64 = 0.2;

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
    #[arg(long, value_enum, default_value_t)]
    format: Format,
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
    against: groups::Against,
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
  schemaprobe check schemas/ --live --target openai:gpt-4o-mini
  schemaprobe check openapi.yaml --boundaries reports/boundaries.json --target prod --format github";

/// A group with all that is known of its targets.
struct Ready {
    group: Group,
    profiles: Vec<Profile>,
    records: LiveFile,
    /// Its files, if they had to be read early. Otherwise each is dropped before the next is read.
    documents: Vec<Result<Document, Diagnostic>>,
    /// How the command ends if the schemas pass.
    exit: Exit,
}

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let config = args.live.config.load()?;
    let config = config.as_ref();
    let mut baseline = Baseline::open(project_folder(config))?;
    let ours = [args.live.config.path(), &baseline.path];
    let groups = args
        .against
        .groups(&args.schemas, &args.live.targets, config, &ours)?;
    let policy = |group: &Group| Policy {
        margin: (args
            .margin
            .or(config.and_then(|config| config.check.margin)))
        .unwrap_or(DEFAULT_MARGIN),
        strict: args.strict,
        require_measured: args.require_measured,
        sending: group.sending,
        today: crate::runner::today(),
    };
    // Every mistake in what was asked for is found before any request is sent.
    let mut ready = Vec::new();
    for group in groups {
        ready.push(args.prepare(group, config)?);
    }
    let mut budget = args.live.budget();
    for (ready, plan) in &mut ready {
        let (group, documents) = (
            &ready.group,
            Vec::from_iter(ready.documents.iter().flatten()),
        );
        ready.records = LiveFile::open(group.live_file())?;
        if let Some(plan) = plan.take() {
            let guards = if args.send_destructive {
                &[][..]
            } else {
                &ready.profiles
            };
            ready.exit = ready.records.refresh(
                plan,
                &mut budget,
                &documents,
                group,
                guards,
                policy(group),
            )?;
        }
        if args.prune {
            ready.records.prune(&documents, group)?;
        }
        for profile in &mut ready.profiles {
            profile.records = ready.records.records_for(profile, group, config);
        }
        if ready.exit == Exit::Interrupted {
            return Ok(Exit::Interrupted);
        }
    }

    let (mut reviewed, mut applied) = (Vec::new(), Vec::new());
    for (ready, _) in &ready {
        let gates = Vec::from_iter(
            ready
                .profiles
                .iter()
                .map(|profile| Gate::new(profile, policy(&ready.group))),
        );
        let first = reviewed.len();
        for (index, file) in ready.group.files.iter().enumerate() {
            let late = ready.documents.is_empty().then(|| read(file));
            match late.as_ref().unwrap_or_else(|| &ready.documents[index]) {
                Ok(document) => reviewed.extend(review(document, &gates, &|| {
                    ready.records.name_of(document.source.name())
                })),
                Err(why) => reviewed.push(Reviewed::unreadable(
                    &file.0.display().to_string(),
                    why.clone(),
                )),
            }
        }
        applied.push((gates, first..reviewed.len()));
    }
    let applied = Vec::from_iter(
        applied
            .iter()
            .flat_map(|(gates, schemas)| gates.iter().map(|gate| (gate, schemas.clone()))),
    );
    if let Some(config) = config {
        let targets = Vec::from_iter(applied.iter().map(|(gate, _)| gate.profile.target.as_str()));
        accepted::apply(config, &mut reviewed, &targets, args.schemas.is_empty());
    }
    if args.write_baseline {
        baseline.write(&reviewed)?;
    }
    baseline.apply(&mut reviewed);

    printed(print(args.format, &reviewed, &applied))?;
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

fn read((path, mistake): &(PathBuf, Option<Diagnostic>)) -> Result<Document, Diagnostic> {
    mistake.clone().map_or_else(|| read_document(path), Err)
}

impl Args {
    /// With the plan for its requests, if any are to be sent.
    fn prepare(
        &self,
        group: Group,
        config: Option<&Config>,
    ) -> Result<(Ready, Option<Plan>), Diagnostic> {
        // In a project, some paths may have only profiles.
        let sends = self.is_live
            && (!group.targets.is_empty()
                || config.is_none_or(|config| {
                    config
                        .check
                        .gates
                        .iter()
                        .all(|gate| gate.targets.is_empty())
                }));
        let targets = sends.then(|| self.live.connect_to(&group.targets, config, Keys::Needed));
        let targets = targets.transpose()?.unwrap_or_default();
        let records = LiveFile::open(group.live_file())?;
        let mut recipients = records.recipients();
        recipients.extend(targets.iter().map(profiles::Recipient::from));
        let mut profiles = profiles::load(&group, &recipients, config, self.live.stream)?;
        live::beware_of_known_crashes(&mut profiles, &targets, &group);
        let documents = group
            .files
            .iter()
            .filter(|_| sends || self.prune)
            .map(read)
            .collect();
        let plan = sends.then(|| Plan {
            targets,
            seed: self.live.seed,
            ..Plan::default()
        });
        Ok((
            Ready {
                group,
                profiles,
                records,
                documents,
                exit: Exit::Passed,
            },
            plan,
        ))
    }
}

fn print(format: Format, reviewed: &[Reviewed], gates: &[Applied]) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Text => {
            let mut styled = BufWriter::with_capacity(1 << 16, anstream::stdout());
            terminal::write(reviewed, gates, &mut styled).and_then(|()| styled.flush())?
        }
        Format::Github => out.write_all(github::render(reviewed).as_bytes())?,
        Format::Json => write_json(&mut out, &json::output(reviewed))?,
        Format::Sarif => write_json(&mut out, &sarif::log(reviewed))?,
        Format::Junit => junit::write(reviewed, &mut out).and_then(|()| writeln!(out))?,
    }
    out.flush()
}

fn write_json(mut out: impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)
}
