//! `schemaprobe check`

mod accepted;
mod profiles;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::exit::{Exit, Stopped, printed};
use super::targets::ConfigArg;
use crate::boundaries::gate::{Gate, Policy};
use crate::boundaries::review::{Reviewed, review};
use crate::report::check::{github, json, junit, terminal};
use crate::schema::file::{find_schemas, read_document};
use crate::spec::parse_percent;

const DEFAULT_MARGIN: f64 = 0.2;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Schema files, tool lists or OpenAPI documents; folders of them; or `-` for standard input
    #[arg(value_name = "SCHEMA", required = true)]
    schemas: Vec<PathBuf>,
    /// How much of an exact limit must stay unused [default: 20%]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    margin: Option<f64>,
    /// Treat warnings as errors
    #[arg(long)]
    strict: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigArg,
    #[command(flatten)]
    against: profiles::Against,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "terminal")]
    Text,
    Json,
    Junit,
    Github,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe check schemas/
  schemaprobe check schemas/ --documented openai
  schemaprobe check openapi.yaml --boundaries reports/boundaries.json --target prod --format github";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let config = args.config.load()?;
    let profiles = args.against.profiles(config.as_ref())?;
    let policy = Policy {
        margin: args
            .margin
            .or(config.as_ref().and_then(|config| config.check.margin))
            .unwrap_or(DEFAULT_MARGIN),
        strict: args.strict,
        today: crate::runner::today(),
    };
    let gates: Vec<_> = profiles
        .iter()
        .map(|profile| Gate::new(profile, policy))
        .collect();

    let ours: Vec<_> = config
        .iter()
        .map(|config| Path::new(config.source.name()))
        .chain([&*args.against.boundaries])
        .collect();
    let mut reviewed = Vec::new();
    for (path, mistake) in find_schemas(&args.schemas, &ours) {
        match mistake.map_or_else(|| read_document(&path), Err) {
            Ok((source, document)) => reviewed.extend(review(&source, &document, &gates)),
            Err(why) => reviewed.push(Reviewed::unreadable(path.display().to_string(), why)),
        }
    }
    if let Some(config) = &config {
        accepted::apply(config, &mut reviewed);
    }

    printed(print(args.format, &reviewed, &gates))?;
    Ok(if reviewed.iter().any(|schema| schema.metrics.is_err()) {
        Exit::BadInput
    } else if reviewed.iter().any(Reviewed::has_errors) {
        Exit::Failed
    } else {
        Exit::Passed
    })
}

fn print(format: Format, reviewed: &[Reviewed], gates: &[Gate]) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Text => {
            anstream::stdout().write_all(terminal::render(reviewed, gates).as_bytes())?
        }
        Format::Github => out.write_all(github::render(reviewed).as_bytes())?,
        Format::Json => serde_json::to_writer_pretty(&mut out, &json::output(reviewed))
            .map_err(io::Error::from)
            .and_then(|()| writeln!(out))?,
        Format::Junit => junit::write(reviewed, &mut out).and_then(|()| writeln!(out))?,
    }
    out.flush()
}
