//! CPU, memory and pacing, beside a Node script and a bare reqwest loop. Needs `node` and `npm`.
//!
//! `cargo bench --bench speed`; name `cpu`, `rate` or `scale` after `--` for one part alone.
//! `SCHEMAPROBE` names another binary to measure, such as that of a wheel.

mod endpoint;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use wait4::Wait4;

use endpoint::Endpoint;

type Fallible<T> = Result<T, Box<dyn Error>>;

const CONCURRENCY: usize = 32;
const REPEATS: usize = 5;

fn main() -> Fallible<()> {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let [part, url, requests] = &arguments[..]
        && part == "floor"
    {
        return floor(url, requests.parse()?);
    }
    for (name, part) in [("cpu", cpu as fn() -> _), ("scale", scale), ("rate", rate)] {
        if arguments.is_empty() || arguments.iter().any(|argument| argument == name) {
            part()?;
        }
    }
    Ok(())
}

fn binary() -> Command {
    Command::new(
        std::env::var_os("SCHEMAPROBE").unwrap_or(env!("CARGO_BIN_EXE_schemaprobe").into()),
    )
}

fn schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "status": {"type": "string", "enum": ["new", "paid", "shipped"]},
            "total": {"type": "number", "minimum": 0},
            "items": {"type": "array", "items": {"type": "string"}},
        },
        "required": ["status", "total", "items"],
        "additionalProperties": false,
    })
}

/// Sends the same request and reads the reply, and does nothing with it.
#[tokio::main(flavor = "current_thread")]
async fn floor(url: &str, requests: usize) -> Fallible<()> {
    let client = reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()?;
    let url = reqwest::Url::parse(&format!("{url}/chat/completions"))?;
    let format = json!({"type": "json_schema", "json_schema": {"name": "probe", "strict": true, "schema": schema()}});
    let messages = json!([{"role": "user", "content": "Describe order 1 as JSON."}]);
    let body = bytes::Bytes::from(json!({"model": "instant", "messages": messages, "max_tokens": 100, "response_format": format}).to_string());
    let send = async |_| {
        client
            .post(url.clone())
            .body(body.clone())
            .send()
            .await?
            .bytes()
            .await
            .map(drop)
    };
    Ok(stream::iter(0..requests)
        .map(send)
        .buffer_unordered(CONCURRENCY)
        .try_collect()
        .await?)
}

/// A run with the journal and every report on.
fn schemaprobe(
    folder: &Path,
    endpoint: &Endpoint,
    entries: usize,
    samples: usize,
) -> Fallible<Command> {
    let inputs: String = (0..entries)
        .map(|i| format!("{{\"name\":\"order-{i}\",\"input\":\"Describe order {i} as JSON.\"}}\n"))
        .collect();
    let probe = json!({"name": "orders", "samples": samples, "max_tokens": 100, "schema": schema(), "corpus_file": "orders.jsonl"});
    let spec = json!({"version": 1, "name": "speed", "budget": {"requests": entries * samples}, "probes": [probe]});
    fs::create_dir_all(folder)?;
    fs::write(folder.join("orders.jsonl"), inputs)?;
    fs::write(folder.join("speed.yaml"), spec.to_string())?;
    let mut command = binary();
    command.current_dir(folder).args([
        "run",
        "speed.yaml",
        "--target=compatible:instant",
        "--base-url",
        &endpoint.url,
    ]);
    command.arg(format!("--concurrency={CONCURRENCY}"));
    // With a key, every reply is searched for echoes of it.
    command
        .arg("--api-key-env=BENCH_KEY")
        .env("BENCH_KEY", "dummy-0123456789abcdefghijklmnopqrstuvwxyz");
    Ok(command)
}

#[derive(Clone, Copy)]
struct Use {
    cpu_seconds: f64,
    peak_mib: f64,
}

fn once(command: &mut Command) -> Fallible<Use> {
    let used = command
        .env("NO_PROXY", "127.0.0.1")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?
        .wait4()?;
    if !used.status.success() {
        return Err(format!("{command:?} ended with {}", used.status).into());
    }
    Ok(Use {
        cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        peak_mib: used.rusage.maxrss as f64 / f64::from(1 << 20),
    })
}

/// For each command, the run with the median CPU time. They take turns, since a shared machine's
/// speed drifts.
fn measure<const N: usize>(mut commands: [&mut Command; N]) -> Fallible<[Use; N]> {
    let mut runs = [const { Vec::new() }; N];
    for _ in 0..REPEATS {
        for (command, runs) in commands.iter_mut().zip(&mut runs) {
            runs.push(once(command)?);
        }
    }
    Ok(runs.map(|mut runs: Vec<Use>| {
        runs.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
        runs[REPEATS / 2]
    }))
}

fn cpu() -> Fallible<()> {
    let scratch = tempfile::tempdir()?;
    fs::write(
        scratch.path().join("package.json"),
        include_str!("node/package.json"),
    )?;
    fs::write(
        scratch.path().join("probe.js"),
        include_str!("node/probe.js"),
    )?;
    once(
        Command::new("npm")
            .args(["install", "--omit=dev"])
            .current_dir(&scratch),
    )?;
    let endpoint = Endpoint::start(Duration::ZERO)?;
    for requests in [2000, 20_000] {
        let count = requests.to_string();
        let mut node = Command::new("node");
        node.current_dir(&scratch).args([
            "probe.js",
            &endpoint.url,
            &count,
            &CONCURRENCY.to_string(),
            &schema().to_string(),
        ]);
        let mut floor = Command::new(std::env::current_exe()?);
        floor.args(["floor", &endpoint.url, &count]);
        let ours = |entries: usize| {
            schemaprobe(
                &scratch.path().join(format!("{requests}-{entries}")),
                &endpoint,
                entries,
                requests / entries,
            )
        };
        let mut commands = [
            ("Node, openai and ajv", node),
            ("bare reqwest loop", floor),
            ("schemaprobe, 200 entries", ours(200)?),
            ("schemaprobe, an entry a request", ours(requests)?),
        ];

        println!(
            "{:<34}{:>8}{:>10}{:>10}{:>11}",
            format!("{requests} requests"),
            "CPU s",
            "peak MiB",
            "of Node",
            "of floor"
        );
        let used = measure(commands.each_mut().map(|(_, command)| command))?;
        assert_eq!(
            endpoint.take_arrivals().len(),
            used.len() * REPEATS * requests
        );
        let rows = Vec::from_iter(commands.iter().map(|(name, _)| name).zip(used));
        for (
            name,
            Use {
                cpu_seconds,
                peak_mib,
            },
        ) in &rows
        {
            let (of_node, of_floor) = (
                rows[0].1.cpu_seconds / cpu_seconds,
                cpu_seconds / rows[1].1.cpu_seconds,
            );
            println!(
                "{name:<34}{cpu_seconds:>8.2}{peak_mib:>10.1}{:>10}{of_floor:>10.1}x",
                format!("1/{of_node:.1}")
            );
        }
        println!();
    }
    Ok(())
}

fn scale() -> Fallible<()> {
    let scratch = tempfile::tempdir()?;
    println!(
        "{:<34}{:>8}{:>10}",
        "expanding and validating", "CPU s", "growth"
    );
    let mut last = None;
    for width in [500, 5000, 50_000] {
        let probe = json!({
            "name": "wide", "feature": {"keyword": "type"},
            "schema": format!("{{{{ object(names('f', {width}), {{'type': 'boolean'}}) }}}}"),
            "bait": {"$repeat": width, "key": "f{{ i }}", "value": "{{ 0 if last else true }}"},
        });
        fs::write(
            scratch.path().join("wide.yaml"),
            json!({"version": 1, "name": "scale", "probes": [probe]}).to_string(),
        )?;
        let seconds = measure([binary()
            .args(["validate", "wide.yaml"])
            .current_dir(&scratch)])?[0]
            .cpu_seconds;
        let growth = last
            .replace(seconds)
            .map(|last| format!("{:.1}x", seconds / last))
            .unwrap_or_default();
        println!(
            "{:<34}{seconds:>8.3}{growth:>10}",
            format!("{width} properties")
        );
    }
    println!();
    Ok(())
}

fn rate() -> Fallible<()> {
    const RPM: usize = 6000;
    let (scratch, endpoint) = (
        tempfile::tempdir()?,
        Endpoint::start(Duration::from_millis(200))?,
    );
    once(schemaprobe(scratch.path(), &endpoint, 200, 33)?.arg(format!("--rpm={RPM}")))?;
    let arrivals = endpoint.take_arrivals();
    let minutes = (arrivals[arrivals.len() - 1] - arrivals[0]).as_secs_f64() / 60.0;
    let in_minute_from = |(first, at)| {
        arrivals.partition_point(|later| *later <= at + Duration::from_secs(60)) - first
    };
    let busiest = arrivals
        .iter()
        .copied()
        .enumerate()
        .map(in_minute_from)
        .max()
        .unwrap_or(0);
    let reached = 100.0 * (arrivals.len() - 1) as f64 / minutes / RPM as f64;
    println!(
        "200 ms replies at --rpm {RPM}: {reached:.1}% of the rate; the busiest minute held {busiest} requests"
    );
    Ok(())
}
