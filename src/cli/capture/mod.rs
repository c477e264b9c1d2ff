//! `schemaprobe capture`

mod environment;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::HeaderMap;
use tokio::net::TcpListener;

use super::exit::{Exit, Stopped};
use super::folder::{make_folder_of, replace_file};
use super::targets::ConfigArg;
use crate::cli::print::{self, warn};
use crate::input::{Diagnostic, printable};
use crate::provider::{ApiKey, KEY_HEADERS};
use crate::report::count;
use crate::sim::{self, Captured, StandIn};
use environment::Environment;

/// In the name of the output, it stands for each request's protocol.
const PROTOCOL_MARK: &str = "{protocol}";

const NOTICE: &str = "\
The command's requests to OpenAI, Azure OpenAI, Anthropic, Gemini and Ollama go to a stand-in on this machine.
Code that sets its own address or key, or uses cloud credentials, still makes real, paid calls.
The stand-in makes up its replies and tool calls, so your tools may run with made-up arguments.";

#[derive(clap::Args)]
#[command(after_help = format!("{NOTICE}\n\n{EXAMPLES}"))]
pub struct Args {
    /// The JSON Lines file to write; `{protocol}` in its name gives each protocol a file of its own
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Leave out the messages, so that the file can be committed
    #[arg(long)]
    schemas_only: bool,
    #[command(flatten)]
    config: ConfigArg,
    /// Your tests, or a script that calls a model
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

const EXAMPLES: &str = "\
Examples:
  schemaprobe capture --out requests.jsonl -- pytest
  schemaprobe capture --out 'sent/{protocol}.jsonl' --schemas-only -- npm test";

/// What the command sent.
struct Seen {
    stand_in: StandIn,
    /// From its headers, in case it has the same in a body.
    keys: BTreeMap<String, ApiKey>,
}

pub fn run(args: Args) -> Result<Exit, Stopped> {
    let config = args.config.load()?;
    let targets = config.iter().flat_map(|config| config.targets.values());
    let own_keys = Vec::from_iter(targets.filter_map(|target| target.api_key_env.as_deref()));
    if !crate::schema::file::is_lines(&args.out) {
        let message = format!("{} would not be read as JSON Lines", args.out.display());
        return Err(Diagnostic::plain(message)
            .help("give --out a name that ends in .jsonl")
            .into());
    }
    let seen = Arc::new(Mutex::new(Seen {
        stand_in: StandIn::new(args.schemas_only),
        keys: BTreeMap::new(),
    }));

    print::log(format!("{NOTICE}\n"));
    let (status, mut keys) =
        super::runtime()?.block_on(args.run_command(&own_keys, Arc::clone(&seen)))?;
    let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
    keys.extend(std::mem::take(&mut seen.keys).into_values());
    let written = args.write(&seen.stand_in.captured, &keys);
    let exit = written.map_or_else(print::stopped, |()| Exit::Passed);
    Ok(match code_of(status) {
        0 => exit,
        code => {
            print::log(format!("The command failed ({status})."));
            Exit::OfCommand(code)
        }
    })
}

impl Args {
    /// With the real keys that the command was not given.
    async fn run_command(
        &self,
        own_keys: &[&str],
        seen: Arc<Mutex<Seen>>,
    ) -> Result<(ExitStatus, Vec<ApiKey>), Stopped> {
        let unavailable = |error| Stopped::system("listen on loopback", error);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .map_err(unavailable)?;
        let address = format!("http://{}", listener.local_addr().map_err(unavailable)?);
        let now = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let environment = Environment::new(&address, &now.collect(), own_keys);

        let answer = move |path: &str, headers: &HeaderMap, body: &[u8]| {
            let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
            let given = KEY_HEADERS
                .iter()
                .filter_map(|name| headers.get(*name)?.to_str().ok());
            for token in given.filter_map(|value| value.split(' ').next_back()) {
                let key = ApiKey::new(token.into())
                    .ok()
                    .filter(|key| !key.is_placeholder() && token != environment::PLACEHOLDER);
                seen.keys.extend(key.map(|key| (token.to_owned(), key)));
            }
            seen.stand_in.answer(path, body)
        };
        tokio::spawn(sim::serve_stand_in(listener, answer));
        // Ctrl-C reaches the command too. What it sent until then is still written.
        tokio::spawn(tokio::signal::ctrl_c());

        let program = &self.command[0];
        let mut command = Command::new(program);
        command.args(&self.command[1..]).envs(&environment.changes);
        let ended = tokio::task::spawn_blocking(move || command.status()).await;
        let status = ended.map_err(io::Error::other).flatten().map_err(|error| {
            Diagnostic::plain(format!("cannot run {}: {error}", program.display()))
                .help("write the program and its arguments as separate words after `--`")
        })?;
        Ok((status, environment.keys))
    }

    fn write(&self, captured: &Captured, keys: &[ApiKey]) -> Result<(), Stopped> {
        let clean = |text: &str| {
            (keys.iter()).fold(text.to_owned(), |text, key| key.redact(&text).into_owned())
        };
        captured.refusals.iter().for_each(|why| warn(clean(why)));
        if captured.lines.is_empty() {
            return Err(Stopped::System(nothing_captured(captured, &self.out)));
        }
        let mut files = BTreeMap::<PathBuf, Vec<String>>::new();
        for (protocol, line) in &captured.lines {
            let name = self
                .out
                .to_str()
                .map(|name| name.replace(PROTOCOL_MARK, &protocol.to_string()));
            let path = name.map_or_else(|| self.out.clone(), PathBuf::from);
            files.entry(path).or_default().push(clean(line));
        }
        print::log(format!(
            "\nThe command sent {}.",
            count(captured.requests, "request")
        ));
        for (path, lines) in files {
            make_folder_of(&path)?;
            replace_file(&path, |out| {
                lines.iter().try_for_each(|line| writeln!(out, "{line}"))
            })?;
            let name = path.display().to_string();
            print::log(format!(
                "Wrote {} to {}.",
                count(lines.len() as u64, "distinct request"),
                printable(&name)
            ));
        }
        if !self.schemas_only {
            print::log("Your prompts are in there. For a file without them, add --schemas-only.");
        }
        Ok(())
    }
}

fn nothing_captured(captured: &Captured, out: &Path) -> Diagnostic {
    let unwritten = format!("so {} was not written", out.display());
    match captured.requests {
        0 => Diagnostic::plain(format!("no request for a reply reached the stand-in, {unwritten}"))
            .note("the application may have its address written in its code or in a .env file, and then made real calls; or its tests mock the SDK")
            .help("let the SDK take its address from the environment, as from OPENAI_BASE_URL or ANTHROPIC_BASE_URL"),
        sent => Diagnostic::plain(format!("the command sent {} and no schema, {unwritten}", count(sent, "request")))
            .help("leave out --schemas-only to keep requests that have none"),
    }
}

/// As a shell gives it.
fn code_of(status: ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128_u8.saturating_add(signal as u8);
    }
    status
        .code()
        .and_then(|code| code.try_into().ok())
        .unwrap_or(1)
}
