//! `schemaprobe explain`

use schemaprobe_core::source::{Diagnostic, nearest};

use super::exit::{Exit, Stopped};
use super::print;
use crate::report::explain;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A rule or a subject of a finding, or a rewrite [default: list them all]
    name: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe explain unreachable
  schemaprobe explain oneOf
  schemaprobe explain map_to_pairs";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let names = explain::names();
    let sections = match &args.name {
        Some(name) => explain::sections(name),
        None => Vec::from_iter(
            names
                .iter()
                .map(|(what, names)| format!("{what}: {}\n", names.join(", "))),
        ),
    };
    if let (Some(name), []) = (&args.name, &sections[..]) {
        let known = names.iter().flat_map(|(_, names)| names);
        let help = match nearest(name, known.map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`schemaprobe explain` lists all names".to_owned(),
        };
        return Err(
            Diagnostic::plain(format!("`{name}` is no rule, feature or rewrite"))
                .help(help)
                .into(),
        );
    }
    print::text(sections.join("\n")).map(|()| Exit::Passed)
}
