//! A boundary in terms of `n`, and the steps towards one.

use schemaprobe_core::profile::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The largest `n` that passed.
    pub passed: Option<u64>,
    /// The `n` that stopped the search.
    pub stopped_at: Option<u64>,
    pub stop: Stop,
}

/// The next `n` on the way up to a point that could not be measured, or `None` when near enough.
/// Such a point is no limit of the endpoint, so finding it exactly is not worth paying for.
pub fn approach(passed: u64, fence: u64, stop: Stop) -> Option<u64> {
    let doubled = double(passed);
    if doubled < fence {
        return Some(doubled);
    }
    let near = stop == Stop::Timeout || fence - passed <= (passed / 4).max(1);
    (!near).then(|| passed.midpoint(fence))
}

pub fn double(n: u64) -> u64 {
    n.saturating_mul(2).max(1)
}
