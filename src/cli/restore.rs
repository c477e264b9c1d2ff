//! `schemaprobe restore`

use std::io;
use std::path::PathBuf;

use schemaprobe_core::fix::validator;
use schemaprobe_core::restore::{self, Map, Mismatch};
use schemaprobe_core::schema::{ROUNDED_INTEGER, Validity, walk};
use schemaprobe_core::source::{Diagnostic, MAX_FILE_BYTES, json, numbers};
use serde_json::Value;

use super::exit::{Exit, Stopped};
use super::print;
use crate::input::{read_from, read_source_within};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file that `fix --map` wrote
    #[arg(long, value_name = "FILE")]
    map: PathBuf,
    /// The schema or tool that the reply is for, in a map that holds several
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// Go the other way: from the original shape to the one that the model writes
    #[arg(long)]
    reverse: bool,
}

const EXAMPLES: &str = "\
The value is read from standard input.

Examples:
  schemaprobe restore --map map.json --name Invoice < reply.json
  schemaprobe restore --map map.json --name Invoice --reverse < example.json";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let map = Map::load(&read_source_within(restore::MAX_BYTES, &args.map)?)?;
    let index = map.find(args.name.as_deref())?;
    let source = read_from(MAX_FILE_BYTES, "<stdin>", Ok(io::stdin()))?;
    let written = numbers::parse(source.text())
        .map_err(|why| vec![format!("standard input is not one JSON value: {why}")]);
    let (entry, given) = map.entry_for(index, written.as_ref().unwrap_or(&Value::Null));
    let checker = |schema: &Value, which: &'static str| {
        // The floats of `Numbers` compare as the long numbers do, but they do not divide alike.
        let mut divides = false;
        walk::walk(schema, &mut |_, keywords| {
            divides |= keywords.contains_key("multipleOf")
        });
        let schema = validator(schema).map_err(|error| {
            let message = format!(
                "{which} `{}` is not valid JSON Schema at #{}: {error}",
                entry.name, error.pointer
            );
            Diagnostic::plain(message).help("correct it, and run `schemaprobe fix` again")
        })?;
        Ok::<_, Diagnostic>(move |value: Value| match schema.validate(&value) {
            Validity::Valid => Ok(value),
            Validity::Unknown(ROUNDED_INTEGER) if !divides => Ok(value),
            Validity::Unknown(why) => {
                Err(vec![format!("the value cannot be held to {which}: {why}")])
            }
            Validity::Invalid(faults) => Err(Vec::from_iter(faults.iter().map(|fault| {
                format!(
                    "the value at #{} breaks `{}` of {which}: {}",
                    fault.pointer, fault.keyword, fault.message
                )
            }))),
        })
    };
    let is_original = checker(&entry.original, "the original schema")?;
    let is_sent = args
        .reverse
        .then(|| checker(&entry.sent, "the fixed schema"))
        .transpose()?;

    let unfit = |Mismatch { pointer, message }| {
        vec![format!(
            "the value at #{pointer} cannot be converted: {message}"
        )]
    };
    let converted = written.and_then(|_| match is_sent {
        Some(is_sent) => is_sent(entry.reverse(&is_original(given)?).map_err(unfit)?),
        None => is_original(entry.restore(&given).map_err(unfit)?),
    });
    match converted {
        Ok(value) => {
            let text = numbers::in_json(&json::for_terminal(&entry.numbers.as_written(&value)));
            print::bytes(|out| writeln!(out, "{text}")).map(|()| Exit::Passed)
        }
        Err(faults) => {
            print::diagnostics(&Vec::from_iter(faults.into_iter().map(Diagnostic::plain)));
            Ok(Exit::Failed)
        }
    }
}
