//! Puts the schemas of one file through the gates, and finds each finding's place in the text.

use std::collections::HashSet;
use std::sync::Arc;

use super::gate::{Gate, GateFinding, Level, Rule};
use crate::input::json::pointer;
use crate::input::{Diagnostic, Source};
use crate::schema::file::{Document, Found};
use crate::schema::{Metric, Metrics};

const ALL_TOOLS: &str = "(all tools)";

/// One schema, or a file that could not be read.
pub struct Reviewed {
    pub file: String,
    pub name: String,
    pub metrics: Result<Metrics, Diagnostic>,
    pub findings: Vec<Placed>,
    /// With the reason that the config gives.
    pub accepted: Vec<(Placed, String)>,
}

pub struct Placed {
    pub finding: GateFinding,
    /// Another file than the schema's own, when a `$ref` led there.
    pub source: Arc<Source>,
    /// Of the subschema, in that file.
    pub pointer: String,
    pub line: usize,
}

impl Placed {
    fn new(finding: GateFinding, source: &Arc<Source>, pointer: String) -> Self {
        let mut placed = Self {
            finding,
            source: source.clone(),
            pointer,
            line: 0,
        };
        placed.line = source.line_of(&placed.keyword_pointer());
        placed
    }

    pub fn keyword_pointer(&self) -> String {
        self.finding
            .keyword
            .as_ref()
            .map_or(self.pointer.clone(), |keyword| {
                pointer(&self.pointer, keyword)
            })
    }

    /// The finding with its basis, in one line.
    pub fn message(&self) -> String {
        format!("{} ({})", self.finding.message, self.finding.basis)
    }
}

impl Reviewed {
    pub fn unreadable(file: String, why: Diagnostic) -> Self {
        Self {
            name: file.clone(),
            file,
            metrics: Err(why),
            findings: Vec::new(),
            accepted: Vec::new(),
        }
    }

    pub fn has_errors(&self) -> bool {
        self.findings
            .iter()
            .any(|placed| placed.finding.level == Level::Error)
    }

    /// Sets aside the findings for which `reason` gives one. An old measurement is not the schema's
    /// doing, so it cannot be accepted.
    pub fn accept(&mut self, mut reason: impl FnMut(&Placed) -> Option<String>) {
        for placed in std::mem::take(&mut self.findings) {
            match (placed.finding.rule != Rule::Stale)
                .then(|| reason(&placed))
                .flatten()
            {
                Some(reason) => self.accepted.push((placed, reason)),
                None => self.findings.push(placed),
            }
        }
    }
}

pub fn review(source: &Arc<Source>, document: &Document, gates: &[Gate]) -> Vec<Reviewed> {
    let reviewed = |name: &str, metrics, mut findings: Vec<Placed>| {
        findings.sort_by_key(|placed| (placed.finding.is_own_duty(), placed.finding.level));
        Reviewed {
            file: source.name().to_owned(),
            name: name.to_owned(),
            metrics: Ok(metrics),
            findings,
            accepted: Vec::new(),
        }
    };
    let (mut sum, mut strict_tools) = (Metrics::default(), 0);
    let mut all = Vec::new();
    for found in &document.schemas {
        let metrics = Metrics::of(&found.value);
        // A tool that is not strict still takes up bytes.
        let counts = |metric| found.strict != Some(false) || metric == Metric::RequestBytes;
        for (metric, size) in metrics.iter().filter(|(metric, _)| counts(*metric)) {
            sum.include(metric, size);
        }
        strict_tools += u64::from(found.strict == Some(true));
        let findings = gates.iter().flat_map(|gate| check(gate, found, metrics));
        all.push(reviewed(&found.name, metrics, findings.collect()));
    }
    if document.is_tool_list && document.schemas.len() > 1 {
        let together = gates
            .iter()
            .flat_map(|gate| gate.check_together(sum, strict_tools));
        let findings: Vec<_> = together
            .map(|finding| Placed::new(finding, source, String::new()))
            .collect();
        all.extend((!findings.is_empty()).then(|| reviewed(ALL_TOOLS, sum, findings)));
    }
    all
}

fn check(gate: &Gate, found: &Found, metrics: Metrics) -> Vec<Placed> {
    let refusals = found.typed.iter().flat_map(|typed| gate.check_typed(typed));
    let mut placed = Vec::from_iter(refusals.map(|finding| {
        let (source, pointer) = found.locate_as_written(&finding.pointer);
        Placed::new(finding, source, pointer)
    }));
    let refused: HashSet<_> = placed.iter().map(Placed::keyword_pointer).collect();
    let others = gate.check(&found.value, metrics, found.is_tool).into_iter();
    let others = others.map(|finding| {
        let (source, pointer) = found.locate(&finding.pointer);
        Placed::new(finding, source, pointer)
    });
    // A keyword that the field refuses must not also be listed as accepted.
    placed.extend(others.filter(|other| {
        !(other.finding.is_own_duty() && refused.contains(&other.keyword_pointer()))
    }));
    placed
}
