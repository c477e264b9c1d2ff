//! How often the search is right and what it costs, beside the textbook search, on the simulator.
//!
//! `cargo bench --bench search`; set `RUNS` for fewer than 1,000 runs.

mod textbook;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Map, Value, json};

use textbook::{AXES, Axis, Server};

type Fallible<T> = Result<T, Box<dyn Error>>;

const BINARY: &str = env!("CARGO_BIN_EXE_schemaprobe");

#[tokio::main(flavor = "current_thread")]
async fn main() -> Fallible<()> {
    let runs = std::env::var("RUNS").map_or(Ok(1000), |runs| runs.parse())?;
    cost().await?;
    let faults = json!({"rate": 0.05, "burst": 3, "statuses": [429, 500]});
    let complying = json!({"comply": 0.5, "faults": faults});
    let title = "A silent limit, a model that complies half the time, 5% faults in bursts of three";
    exactness(title, &complying, &AXES, runs).await?;
    let title = "A silent enum limit, a model that writes a value of its own half the time";
    exactness(title, &json!({"ignore_bait": 0.5}), &AXES[2..], runs).await
}

async fn cost() -> Fallible<()> {
    let limits: Map<_, _> = AXES
        .iter()
        .map(|axis| (axis.metric.into(), axis.limit.into()))
        .collect();
    println!(
        "Limits of 10, 5,000 and 1,000 on depth, width and enum; no faults; the bait always taken"
    );
    println!("{:<44}{:>9}{:>15}", "", "requests", "output tokens");

    let server = Server::start(&json!({"accept": limits}))?;
    let (mut requests, mut tokens) = (0, 0);
    for axis in &AXES {
        let found = server.search(axis, 3).await?;
        assert_eq!(found.limit, axis.limit);
        (requests, tokens) = (requests + found.requests, tokens + found.output_tokens);
    }
    println!(
        "{:<44}{requests:>9}{tokens:>15}",
        "textbook, three samples a point"
    );

    for name_limits in [false, true] {
        let project = tempfile::tempdir()?;
        let profile = json!({"accept": limits, "name_limits": name_limits});
        let cold = if name_limits {
            "cold, errors name the limit"
        } else {
            "cold, errors name nothing"
        };
        for label in [cold, "re-confirming the file"] {
            let run = schemaprobe(project.path(), std::slice::from_ref(&profile), &AXES)?;
            for axis in &AXES {
                let honoured = &run.boundary(0, axis).ok_or("a boundary is missing")?["honoured"];
                assert_eq!(
                    *honoured,
                    json!({"up_to": axis.limit, "stopped_by": "rejected", "proven": true})
                );
            }
            let share = 100.0 * run.output_tokens as f64 / tokens as f64;
            println!(
                "{:<44}{:>9}{:>15}  {share:.0}% of the textbook's",
                format!("schemaprobe, {label}"),
                run.requests,
                run.output_tokens
            );
        }
    }
    Ok(())
}

/// `habits` are the keys of the profile besides its limits.
async fn exactness(title: &str, habits: &Value, axes: &[Axis], runs: usize) -> Fallible<()> {
    let mut luck = fastrand::Rng::with_seed(1);
    let (mut exact, mut wrong, mut requests) = ([0; 2], [0; 2], [0; 2]);
    for (index, axis) in axes.iter().enumerate() {
        let seeds = (index..runs).step_by(axes.len());
        let planted: Vec<_> = seeds.map(|seed| (seed, luck.u64(1..axis.limit))).collect();
        let profile = |(seed, silent): &(usize, u64)| {
            let mut profile = habits.clone();
            profile["seed"] = json!(seed);
            profile["accept"] = json!({axis.metric: axis.limit});
            profile["enforce"] = json!({axis.metric: silent});
            profile
        };
        let profiles: Vec<_> = planted.iter().map(profile).collect();
        let run = schemaprobe(
            tempfile::tempdir()?.path(),
            &profiles,
            std::slice::from_ref(axis),
        )?;
        requests[0] += run.requests;
        for (target, ((_, silent), profile)) in planted.iter().zip(&profiles).enumerate() {
            let honoured = run
                .boundary(target, axis)
                .map_or(&Value::Null, |entry| &entry["honoured"]);
            let claims_exact = matches!(
                honoured["stopped_by"].as_str(),
                Some("unenforced" | "rejected" | "crashed")
            );
            let found = Server::start(profile)?.search(axis, 1).await?;
            requests[1] += found.requests;
            for (side, claim) in [
                honoured["up_to"].as_u64().filter(|_| claims_exact),
                Some(found.limit),
            ]
            .into_iter()
            .enumerate()
            {
                exact[side] += usize::from(claim == Some(*silent));
                wrong[side] += usize::from(claim.is_some_and(|claim| claim != *silent));
            }
        }
    }
    println!("\n{title}; {runs} runs");
    println!(
        "{:<44}{:>9}{:>9}{:>16}",
        "", "exact", "wrong", "requests a run"
    );
    for (side, name) in ["schemaprobe", "textbook, one sample a point"]
        .into_iter()
        .enumerate()
    {
        let percent = |count| format!("{:.1}%", 100.0 * count as f64 / runs as f64);
        println!(
            "{name:<44}{:>9}{:>9}{:>16}",
            percent(exact[side]),
            percent(wrong[side]),
            requests[side] / runs as u64
        );
    }
    Ok(())
}

struct Run {
    file: Value,
    requests: u64,
    output_tokens: u64,
}

impl Run {
    fn boundary(&self, target: usize, axis: &Axis) -> Option<&Value> {
        let mut entries = self.file["boundaries"].as_array()?.iter();
        entries
            .find(|entry| entry["target"] == format!("t{target}") && entry["metric"] == axis.metric)
    }
}

/// Runs the built-in sweeps of `axes` on one simulated target for each profile.
fn schemaprobe(project: &Path, profiles: &[Value], axes: &[Axis]) -> Fallible<Run> {
    let target = |(index, profile)| {
        (
            format!("t{index}"),
            json!({"provider": "sim", "sim": profile}),
        )
    };
    let targets: Map<_, _> = profiles.iter().enumerate().map(target).collect();
    fs::write(
        project.join("schemaprobe.yaml"),
        format!("{:#}", json!({"version": 1, "targets": targets})),
    )?;
    let output = Command::new(BINARY)
        .current_dir(project)
        .args(["run", "builtin:limits"])
        .args(
            axes.iter()
                .map(|axis| format!("--only=limits/{}", axis.probe)),
        )
        .args(targets.keys().map(|name| format!("--target={name}")))
        .stderr(Stdio::null())
        .output()?;
    let summary = String::from_utf8(output.stdout)?.replace(',', "");
    let spent = regex::Regex::new(r"Spent (\d+) requests.*\((\d+) output")?
        .captures(&summary)
        .ok_or("the run gave no totals")?;
    Ok(Run {
        file: serde_json::from_slice(&fs::read(project.join("reports/boundaries.json"))?)?,
        requests: spent[1].parse()?,
        output_tokens: spent[2].parse()?,
    })
}
