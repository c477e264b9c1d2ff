//! `schemaprobe simulate`

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::sync::Arc;

use schemaprobe_core::source::json::escape_for_terminal;
use schemaprobe_core::source::{Diagnostic, MAX_FILE_BYTES, printable};
use schemaprobe_sim::{Simulator, Stub};

use super::exit::{Exit, Stopped};
use super::print;
use super::selection::load_with_config;
use super::targets::{ConfigArg, demo_profile, load_profile};
use crate::input::read_from;
use crate::pack::builtin;
use crate::spec::{Kind, Spec};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A YAML file of planted limits and faults [default: those of the demonstration]
    profile: Option<PathBuf>,
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// 0 takes any free port
    #[arg(long, default_value_t = 8399)]
    port: u16,
    /// Serve this spec's stubs, each to requests that give its name as `model` (repeatable) [default: builtin]
    #[arg(long, value_name = "SPEC")]
    stubs: Vec<PathBuf>,
    /// Do not listen: answer the one request on standard input, as if it came to this path
    #[arg(long, value_name = "PATH", conflicts_with_all = ["host", "port", "stubs"])]
    answer: Option<String>,
    #[command(flatten)]
    config: ConfigArg,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe simulate --port 8399
  schemaprobe simulate my-limits.yaml --stubs specs/broken-replies.yaml";

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let profile = args
        .profile
        .as_deref()
        .map(load_profile)
        .transpose()?
        .unwrap_or_else(demo_profile);
    if let Some(path) = &args.answer {
        if !schemaprobe_sim::has_route(path) {
            return Err(
                Diagnostic::plain(format!("the simulator has no route {path}"))
                    .help("give the path of a request, such as /v1/chat/completions")
                    .into(),
            );
        }
        let body = read_from(MAX_FILE_BYTES, "standard input", Ok(std::io::stdin()))?;
        let answer = Simulator::new(profile, BTreeMap::new()).answer(path, body.text().as_bytes());
        if answer.dropped {
            print::log("The simulator closed the connection without a response.");
        }
        let lines = String::from_utf8_lossy(&answer.body);
        (lines.lines()).try_for_each(|line| print::line(escape_for_terminal(line)))?;
        return Ok(Exit::Passed);
    }
    let builtin = [builtin::NAME.into()];
    let named: &[PathBuf] = if args.stubs.is_empty() {
        &builtin
    } else {
        &args.stubs
    };
    let stubs = stubs_by_name(&load_with_config(named, &args.config)?.0);
    if stubs.is_empty() {
        print::warn(
            "the specs that --stubs names have no stub, so every request gets a simulated reply",
        );
    }
    let names = Vec::from_iter(
        stubs
            .keys()
            .map(String::as_str)
            .filter(|name| !name.contains('/')),
    )
    .join(", ");
    let simulator = Arc::new(Simulator::new(profile, stubs));
    super::runtime()?.block_on(async {
        let unavailable = |error| {
            Stopped::usage(format!(
                "cannot listen on {} port {}: {error}",
                args.host, args.port
            ))
        };
        let listener = tokio::net::TcpListener::bind((args.host, args.port))
            .await
            .map_err(unavailable)?;
        print::line(format!(
            "http://{}/v1",
            listener.local_addr().map_err(unavailable)?
        ))?;
        print::log("Serving simulated replies; Ctrl-C stops.");
        if !names.is_empty() {
            print::log(format!(
                "These model names get a stub: {}",
                printable(&names)
            ));
        }
        schemaprobe_sim::serve(listener, simulator)
            .await
            .map_err(|error| Stopped::system("serve", error))?;
        Ok(Exit::Passed)
    })
}

/// Each stub under its full path, and under its own name unless an earlier one has it.
fn stubs_by_name(specs: &[Spec]) -> BTreeMap<String, Stub> {
    let mut stubs = BTreeMap::new();
    for case in specs.iter().flat_map(|spec| &spec.cases) {
        if let Kind::Corpus {
            stub: Some(stub), ..
        } = &case.kind
        {
            let steps: Vec<_> = [&case.spec, &case.probe]
                .into_iter()
                .chain(&case.entry)
                .map(|step| step.as_str())
                .collect();
            for first in 0..steps.len() {
                stubs
                    .entry(steps[first..].join("/"))
                    .or_insert_with(|| Stub::clone(stub));
            }
        }
    }
    stubs
}
