//! What the schemas use and no measurement covers.

use std::collections::HashSet;

use schemaprobe_core::check::review::{Placed, Reviewed};

/// What was never measured, each thing once for each target.
pub fn gaps(reviewed: &[Reviewed]) -> Vec<&Placed> {
    let mut seen = HashSet::new();
    let all = reviewed.iter().flat_map(|schema| &schema.gaps);
    all.filter(|Placed { finding, .. }| {
        seen.insert((&finding.basis.target, finding.subject(), finding.title()))
    })
    .collect()
}

pub fn gap_message(Placed { finding, .. }: &Placed) -> String {
    format!(
        "never measured on {}: {}",
        finding.basis.target,
        finding.message()
    )
}
