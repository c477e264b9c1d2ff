//! The points of a sweep, as both its axis and its card show them.

use super::geometry::Zone;
use crate::experiment::{Point, SweepFinding};

const MOST_POINTS: usize = 40;

/// All of them, or those nearest to a boundary.
pub fn shown_points(sweep: &SweepFinding) -> Vec<&Point> {
    let mut points: Vec<_> = sweep.points.iter().collect();
    let distance =
        |size: u64| (size.abs_diff(sweep.honoured.up_to)).min(size.abs_diff(sweep.accepted.up_to));
    points.sort_by_key(|point| distance(point.size));
    points.truncate(MOST_POINTS);
    points.sort_by_key(|point| point.n);
    points
}

/// The first that is not zero gives the point its shape.
pub fn tallies(point: &Point) -> [(u32, &'static str, Zone); 6] {
    [
        (point.broke, "broke the schema", Zone::Unenforced),
        (point.crashed, "crashed", Zone::Crashed),
        (point.rejected, "rejected", Zone::Rejected),
        (point.held, "held", Zone::Honoured),
        (point.unclear, "showed nothing", Zone::Unmeasured),
        (point.accepted, "accepted", Zone::Unproven),
    ]
}

pub fn counts(point: &Point) -> String {
    let seen = tallies(point).into_iter().filter(|(count, ..)| *count > 0);
    Vec::from_iter(seen.map(|(count, what, _)| format!("{count} {what}"))).join(", ")
}
