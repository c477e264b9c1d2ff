//! Names, for each finding, the rewrite that `fix` would try first.
//!
//! The search that decides whether a rewrite is kept takes many times as long as a check, so it
//! does not run here.

use std::sync::Arc;

use super::account::{Kind, Permits};
use super::record::Rewrite;
use super::rewrite::{self, FOR_FEATURES, FOR_SIZES, Site, Whole};
use super::targets::{is_mendable, is_tool};
use crate::check::review::Reviewed;
use crate::check::{Gate, Mend, Remedy};
use crate::request::document::Document;
use crate::schema::Metric;
use crate::schema::graph::Graph;
use crate::schema::instance::Builder;
use crate::source::numbers::Numbers;

const WITH_MAP: Permits = Permits {
    reshape: true,
    loosen_unreachable: false,
};

/// `reviewed` is what `review` gave for `document`. If that is a result of `fix`, then `used` are
/// the permits that it had, and only what another permit would allow is advised.
pub fn advise(
    document: &Document,
    graphs: &[Graph],
    gates: &[Arc<Gate>],
    reviewed: &mut [Reviewed],
    used: Option<Permits>,
) {
    let numbers = Numbers::default();
    for ((found, graph), reviewed) in document.schemas.iter().zip(graphs).zip(reviewed) {
        let input = Builder::new(&found.value);
        let whole = Whole::new(graph, &input, &numbers, is_tool(gates, found));
        for placed in &mut reviewed.findings {
            let (finding, gate) = (&placed.finding, &gates[placed.gate.unwrap_or(0)]);
            let site = is_mendable(finding)
                .then(|| Site::new(&whole, finding, gate))
                .flatten();
            let rewrite = match &site {
                _ if finding.is_about_a_refused_name() && found.is_tool => {
                    Some(Rewrite::RenameTool)
                }
                _ if finding.is_about_a_refused_name() => Some(Rewrite::RenameFormat),
                Some(site) => first_rewrite(site),
                None => None,
            };
            let is_new = |rewrite: &Rewrite| {
                used.is_none_or(|used| !used.reshape && rewrite.kind() == Kind::Reshaped)
            };
            let may_loosen = |site: &Site| {
                used.is_none_or(|used| !used.loosen_unreachable) && rewrite::can_loosen(site)
            };
            placed.finding.remedy = match rewrite.filter(is_new) {
                Some(rewrite) => Some(Remedy::Rewrite(rewrite.into())),
                None => site.filter(may_loosen).map(|_| Remedy::Loosening),
            };
        }
    }
}

fn first_rewrite(site: &Site) -> Option<Rewrite> {
    let proposers = match site.finding.metric() {
        None => FOR_FEATURES,
        // Only the search can tell whether several edits would bring a sum under its limit.
        Some(metric) if metric.is_sum() && metric != Metric::OptionalProperties => return None,
        Some(_) => &[FOR_SIZES],
    };
    let mut edits = proposers
        .iter()
        .flat_map(|proposer| rewrite::proposals(*proposer, site, WITH_MAP));
    Some(edits.next()?.summary.rewrite)
}

impl From<Rewrite> for Mend {
    fn from(rewrite: Rewrite) -> Self {
        let record = rewrite.record();
        Self {
            kind: record.kind.into(),
            rewrite: rewrite.name(),
            sentence: &record.sentence,
            needs_map: record.kind == Kind::Reshaped,
        }
    }
}
