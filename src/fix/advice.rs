//! Tells, for `check`, which findings `fix` can mend and how.
//!
//! Fixing a schema takes ten times as long as checking it. So where the first rewrite that fits an
//! error is sure to be kept, its word is taken, and the search runs only for the other schemas.

use std::cell::LazyCell;

use strum::IntoEnumIterator;

use super::account::{Kind, Summary};
use super::document::Fixer;
use super::rewrite::{self, REWRITES, Site, Whole};
use super::targets::{allowed, is_mendable};
use crate::boundaries::gate::{Gate, GateFinding, Level, Mend, Rule};
use crate::boundaries::review::Reviewed;
use crate::schema::file::{Document, Found};
use crate::schema::instance::Builder;
use crate::schema::walk::Child;
use crate::schema::{Metric, Metrics};

/// A gate must answer at once. What this is too little for stays unmarked.
const MOST_WORK: usize = 4 << 20;

/// `reviewed` is what `review` gave for `document`. The gates must not be those that gave it, since
/// a gate names each thing that was never measured only once.
pub fn mark_mendable(document: &Document, gates: &[Gate], reviewed: &mut [Reviewed]) {
    let (schemas, lists) = reviewed.split_at_mut(document.schemas.len());
    let mut sum = Metrics::default();
    for (_, reviewed) in document
        .schemas
        .iter()
        .zip(&*schemas)
        .filter(|(found, _)| found.is_tool)
    {
        reviewed
            .metrics
            .iter()
            .flat_map(Metrics::iter)
            .for_each(|(metric, size)| sum.include(metric, size));
    }
    let mut is_unsure = Vec::new();
    for (found, reviewed) in document.schemas.iter().zip(&mut *schemas) {
        let sizes = if found.is_tool {
            Some(&sum)
        } else {
            reviewed.metrics.as_ref().ok()
        };
        let has_room = || sizes.is_some_and(|sizes| gates.iter().all(|gate| has_room(gate, sizes)));
        let is_sure = reviewed.findings.is_empty()
            || (has_room() && mark_by_first_rewrite(found, gates, reviewed).is_some());
        is_unsure.push(!is_sure || !lists.is_empty());
    }
    let fixer = Fixer {
        most_work: MOST_WORK,
        ..Fixer::new(gates, true)
    };
    let all = LazyCell::new(|| fixer.fix(document, |index| is_unsure[index]));
    for (index, reviewed) in schemas
        .iter_mut()
        .enumerate()
        .filter(|(index, _)| is_unsure[*index])
    {
        for finding in reviewed
            .findings
            .iter_mut()
            .map(|placed| &mut placed.finding)
        {
            let change = (is_mendable(finding) || finding.rule == Rule::Request)
                .then(|| all[index].mending(finding));
            change
                .flatten()
                .into_iter()
                .for_each(|change| mark(finding, &change.summary));
        }
    }
    // A sum over all tools is mended once the last of them has done its part.
    for finding in lists
        .iter_mut()
        .flat_map(|list| &mut list.findings)
        .map(|placed| &mut placed.finding)
        .filter(|finding| is_mendable(finding))
    {
        let is_gone = all.last().is_some_and(|last| !last.has_left(finding));
        let change = all
            .iter()
            .filter(|_| is_gone)
            .flat_map(|fixed| &fixed.changes)
            .find(|change| {
                change
                    .reasons
                    .iter()
                    .any(|reason| reason.subject == finding.subject)
            });
        change
            .into_iter()
            .for_each(|change| mark(finding, &change.summary));
    }
}

/// Whether no usual rewrite could take a schema of these sizes past a limit.
fn has_room(gate: &Gate, sizes: &Metrics) -> bool {
    Metric::iter().all(|metric| {
        let size = match metric {
            Metric::UnionProperties => sizes.get(metric) + sizes.get(Metric::OptionalProperties),
            _ => sizes.get(metric),
        };
        allowed(gate, metric).is_none_or(|allowed| size + size / 2 <= allowed)
    })
}

/// `None`, with nothing marked, if only the search can tell.
fn mark_by_first_rewrite(found: &Found, gates: &[Gate], reviewed: &mut Reviewed) -> Option<()> {
    let input = Builder::new(&found.value);
    let whole = Whole::new(
        &found.value,
        &input,
        gates.iter().any(|gate| gate.policy.sending.is_tool(found)),
    );
    let mut summaries = Vec::new();
    for finding in reviewed.findings.iter().map(|placed| &placed.finding) {
        (finding.subject != "name" && found.typed.is_none()).then_some(())?;
        let edit = found
            .value
            .pointer(&finding.pointer)
            .filter(|_| is_mendable(finding))
            .and_then(|schema| {
                let site = Site {
                    whole: &whole,
                    pointer: &finding.pointer,
                    schema,
                    keywords: Child::root(schema).keywords(),
                    finding,
                    allowed: 0,
                    enforces_patterns: true,
                };
                REWRITES
                    .iter()
                    .find_map(|rewrite| rewrite::proposals(*rewrite, &site).next())
            });
        let is_sure = match &edit {
            Some(edit) => {
                finding.level == Level::Error && edit.clears.is_empty() && !edit.is_preparation
            }
            // Mending what stands around it may mend it too.
            None => !is_mendable(finding) || finding.level == Level::Warning,
        };
        summaries.push(is_sure.then_some(edit.map(|edit| edit.summary))?);
    }
    for (placed, summary) in reviewed.findings.iter_mut().zip(summaries) {
        summary
            .into_iter()
            .for_each(|summary| mark(&mut placed.finding, &summary));
    }
    Some(())
}

fn mark(finding: &mut GateFinding, summary: &Summary) {
    let flag = if summary.kind == Kind::Reshaped {
        " --map FILE"
    } else {
        ""
    };
    finding.advice = format!("`schemaprobe fix{flag}` {}", summary.message).into();
    finding.fix = Some(Mend {
        kind: summary.kind.into(),
        rewrite: summary.rewrite,
    });
}
