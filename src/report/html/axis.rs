//! One sweep as two plots over the same sizes: what happened at each, and how long it took.

use schemaprobe_core::profile::Profile;
use schemaprobe_core::schema::Metric;
use schemaprobe_core::source::thousands;
use serde::Serialize;

use super::choice::Case;
use super::geometry::{LogScale, Region, Zone, percent, regions};
use super::points::{counts, shown_points, tallies};
use crate::experiment::{Point, SweepFinding};
use crate::report::text::duration;

#[derive(Serialize)]
pub struct Axis {
    anchor: String,
    path: String,
    target: String,
    metric: String,
    /// Why the plot ends where it does, if no failure was seen.
    note: String,
    ticks: Vec<Rule>,
    bands: Vec<Band>,
    marks: Vec<Mark>,
    documented: Option<Rule>,
    /// Who documents it, and as of when.
    documented_by: Option<String>,
    points_left_out: usize,
    latency: Option<Latency>,
}

#[derive(Serialize)]
struct Rule {
    x: f64,
    label: String,
}

#[derive(Serialize)]
struct Band {
    zone: Zone,
    x: f64,
    width: f64,
    sizes: String,
}

#[derive(Serialize)]
struct Mark {
    n: u64,
    x: f64,
    zone: Zone,
    label: String,
}

#[derive(Serialize)]
struct Latency {
    slowest_ms: u64,
    slowest: String,
    at_size: String,
    stems: Vec<Stem>,
}

#[derive(Serialize)]
struct Stem {
    mark: Mark,
    /// From the top.
    y: f64,
}

impl Axis {
    pub fn of(case: Case, sweep: &SweepFinding, profile: Option<&Profile>) -> Self {
        let limit = profile.and_then(|profile| profile.limit(&sweep.metric));
        let sizes = sweep.points.iter().map(|point| point.size);
        let scale = LogScale::covering(sizes.chain(limit.map(|limit| limit.up_to)));
        let rule = |size: u64, label| Rule {
            x: scale.at(size as f64),
            label,
        };
        let points = shown_points(sweep);
        let regions = regions(sweep).into_iter();
        Self {
            anchor: case.anchor(),
            path: case.path(),
            target: case.target_name(),
            metric: Metric::title_of(&sweep.metric),
            note: note(sweep),
            ticks: scale.ticks().map(|size| rule(size, short(size))).collect(),
            bands: regions.map(|region| band(region, &scale)).collect(),
            marks: points.iter().map(|point| mark(point, &scale)).collect(),
            documented: limit.map(|limit| rule(limit.up_to, thousands(limit.up_to))),
            documented_by: profile.and_then(|profile| {
                Some(format!(
                    "{} as of {}",
                    profile.target,
                    profile.documented_on()?
                ))
            }),
            points_left_out: sweep.points.len() - points.len(),
            latency: latency(&points, &scale),
        }
    }
}

fn note(sweep: &SweepFinding) -> String {
    match &sweep.honoured {
        edge if edge.stopped_by.is_exact() => String::new(),
        edge if edge.last_passed.is_none() => format!("Enforcement was {edge}."),
        edge if sweep.is_safe() => format!("Honoured {edge}."),
        edge => format!("Held, with no proof: {edge}."),
    }
}

/// A size owns the half step on each side of it, so that neighbouring bands meet.
fn band(Region { zone, from, to }: Region, scale: &LogScale) -> Band {
    let x = scale.at(from as f64 - 0.5);
    let end = to.map_or(100.0, |to| scale.at(to as f64 + 0.5));
    Band {
        zone,
        x,
        width: percent((end - x) / 100.0),
        sizes: match to {
            None => format!("from {}", thousands(from)),
            Some(to) if to == from => thousands(from),
            Some(to) => format!("{}–{}", thousands(from), thousands(to)),
        },
    }
}

fn mark(point: &Point, scale: &LogScale) -> Mark {
    let worst = tallies(point).into_iter().find(|(count, ..)| *count > 0);
    let latency = (point.latency_ms).map(|latency| format!(", {}", duration(latency)));
    Mark {
        n: point.n,
        x: scale.at(point.size.max(1) as f64),
        zone: worst.map_or(Zone::Unmeasured, |(.., zone)| zone),
        label: format!(
            "{}: {}{}",
            thousands(point.size),
            counts(point),
            latency.unwrap_or_default()
        ),
    }
}

fn latency(points: &[&Point], scale: &LogScale) -> Option<Latency> {
    let timed = (points.iter()).filter_map(|point| Some((point.latency_ms?, *point)));
    let (slowest_ms, slowest) = timed.clone().max_by_key(|(latency, _)| *latency)?;
    let stems = timed.map(|(latency, point)| Stem {
        mark: mark(point, scale),
        y: percent(1.0 - latency as f64 / slowest_ms.max(1) as f64),
    });
    Some(Latency {
        slowest_ms,
        slowest: duration(slowest_ms),
        at_size: thousands(slowest.size),
        stems: stems.collect(),
    })
}

/// A power of ten, in little room.
fn short(size: u64) -> String {
    match size {
        0..1000 => size.to_string(),
        1000..1_000_000 => format!("{}k", size / 1000),
        _ => format!("{size:e}"),
    }
}
