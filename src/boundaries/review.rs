//! Puts the schemas of one file through the gates, and finds each finding's place in the text.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::gate::{Gate, GateFinding, Kind, Level, Origin, Rule};
use super::live::{ALL_TOOLS, Unit};
use crate::input::json::{is_within, pointer, steps};
use crate::input::{CodeLine, Diagnostic, Source, ending};
use crate::schema::Metrics;
use crate::schema::file::{Document, Found};

const LONGEST_NAME: usize = 80;

/// One schema, or a file that could not be read.
pub struct Reviewed {
    pub file: String,
    pub name: String,
    pub metrics: Result<Metrics, Diagnostic>,
    /// No gate held it to strict rules.
    pub is_loose: bool,
    /// It was exported from code, so no SDK has rewritten it.
    pub is_raw: bool,
    pub findings: Vec<Placed>,
    /// What it is the first to use of that which was never measured.
    pub gaps: Vec<Placed>,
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
    /// Which of the schema's gates found it. `None` if it holds whatever the target.
    pub gate: Option<usize>,
}

impl Placed {
    pub fn new(finding: GateFinding, source: &Arc<Source>, pointer: String) -> Self {
        let mut placed = Self {
            finding,
            source: source.clone(),
            pointer,
            line: 0,
            gate: None,
        };
        placed.line = source.line_of(&placed.keyword_pointer());
        placed.source = source.for_later();
        placed
    }

    pub fn keyword_pointer(&self) -> String {
        match (&self.finding.keyword, &self.finding.property) {
            (Some(keyword), _) => pointer(&self.pointer, keyword),
            (_, Some(name)) => pointer(&pointer(&self.pointer, "properties"), name),
            _ => self.pointer.clone(),
        }
    }

    /// Where it is written, if the schema was exported from code.
    fn code(&self) -> Option<&CodeLine> {
        // Most schemas are not, and every finding asks several times.
        self.source.exported_name()?;
        self.source.code_at(&self.keyword_pointer())
    }

    /// The file that `line` is in.
    pub fn file(&self) -> &str {
        self.code().map_or(&self.source, |code| &code.source).name()
    }

    /// The model and field, if the schema was exported from code.
    pub fn field(&self) -> Option<&str> {
        Some(&self.code()?.name)
    }

    /// What the finding rests on.
    pub fn basis(&self) -> String {
        match self.source.exported_name() {
            Some(_) => format!(
                "{}; a raw model, not yet rewritten by an SDK",
                self.finding.basis
            ),
            None => self.finding.basis.to_string(),
        }
    }

    /// The finding with its field and its basis, in one line.
    pub fn message(&self) -> String {
        let field = self.field().map(|field| format!("{field}: "));
        format!(
            "{}{} ({})",
            field.unwrap_or_default(),
            self.finding.message,
            self.basis()
        )
    }
}

impl Reviewed {
    fn new(file: &str, name: &str, metrics: Result<Metrics, Diagnostic>) -> Self {
        Self {
            file: file.to_owned(),
            name: name.to_owned(),
            metrics,
            is_loose: false,
            is_raw: false,
            findings: Vec::new(),
            gaps: Vec::new(),
            accepted: Vec::new(),
        }
    }

    pub fn unreadable(file: &str, why: Diagnostic) -> Self {
        Self::new(file, file, Err(why))
    }

    /// What the user calls the part that a finding is about, such as `Invoice.items[].price`.
    pub fn name_of(&self, placed: &Placed) -> String {
        if let Some(field) = placed.field() {
            return field.to_owned();
        }
        let (mut name, mut steps) = (self.name.clone(), steps(&placed.finding.pointer));
        while let Some(step) = steps.next() {
            match &*step {
                "$defs" | "definitions" => name = steps.next().unwrap_or(name),
                "properties" => name.extend(steps.next().map(|key| format!(".{key}"))),
                "items" | "prefixItems" => name += "[]",
                "additionalProperties" => name += ".*",
                "patternProperties" => name.extend(steps.next().map(|_| ".*")),
                "dependentSchemas" | "dependencies" => _ = steps.next(),
                _ => {}
            }
        }
        name.extend(
            placed
                .finding
                .property
                .as_ref()
                .map(|key| format!(".{key}")),
        );
        ending(&name, LONGEST_NAME)
    }

    /// Two gates may find the same, as when it follows from the schema alone.
    fn add(&mut self, placed: Placed) {
        let is_shared = matches!(placed.finding.basis.origin, Origin::Schema)
            || placed.finding.subject == "live";
        let is_same = |other: &&mut Placed| {
            (
                &other.pointer,
                &other.finding.message,
                other.finding.basis.to_string(),
            ) == (
                &placed.pointer,
                &placed.finding.message,
                placed.finding.basis.to_string(),
            )
        };
        let is_candidate = |other: &&mut Placed| {
            other.finding.rule == placed.finding.rule && other.line == placed.line
        };
        if placed.finding.is_gap {
            self.gaps.push(placed);
        } else if is_shared
            && let Some(twin) = self.findings.iter_mut().filter(is_candidate).find(is_same)
        {
            twin.gate = None;
            twin.finding.level = twin.finding.level.min(placed.finding.level);
        } else {
            self.findings.push(placed);
        }
    }

    pub fn has_errors(&self) -> bool {
        (self.findings.iter().chain(&self.gaps)).any(|placed| placed.finding.level == Level::Error)
    }

    /// Sets aside the findings for which `reason` gives one. An old measurement is not the schema's
    /// doing, so it cannot be accepted.
    pub fn accept(&mut self, mut reason: impl FnMut(&Placed) -> Option<String>) {
        for placed in std::mem::take(&mut self.findings)
            .into_iter()
            .chain(std::mem::take(&mut self.gaps))
        {
            let (found, fails) = (&placed.finding, placed.finding.level == Level::Error);
            match (found.rule != Rule::Stale && (fails || !found.is_gap))
                .then(|| reason(&placed))
                .flatten()
            {
                Some(reason) => self.accepted.push((placed, reason)),
                None if placed.finding.is_gap => self.gaps.push(placed),
                None => self.findings.push(placed),
            }
        }
    }
}

/// `recorded` gives the file's name as `live.json` has it.
pub fn review(document: &Document, gates: &[Gate], recorded: &dyn Fn() -> String) -> Vec<Reviewed> {
    let (source, schemas) = (&document.source, &document.schemas);
    let sizes = Vec::from_iter(schemas.iter().map(|found| Metrics::of(&found.value)));
    let of_schema = |(found, sizes): (&Found, &Metrics)| Reviewed {
        is_loose: !gates.iter().any(|gate| gate.is_strict(found)),
        is_raw: source.exported_name().is_some(),
        ..Reviewed::new(source.name(), &found.name, Ok(*sizes))
    };
    let mut all = Vec::from_iter(schemas.iter().zip(&sizes).map(of_schema));
    let mut lists = BTreeMap::new();
    for (number, gate) in gates.iter().enumerate() {
        for unit in gate.policy.sending.units(document) {
            let seen = gate.live.check(&unit, source.name(), recorded);
            let (mut found, sum) = predict(gate, document, &unit, &sizes);
            let is_accepted = seen.is_fresh && seen.findings.is_empty();
            found.retain(|(_, placed)| !(is_accepted && placed.finding.predicts_failure));

            let (first, head, _) = unit.schemas[0];
            let whole = (unit.schemas.len() == 1).then_some(first);
            let at = whole.map_or(document.requests[head.request].pointer.clone(), |_| {
                head.locate("").1
            });
            let is_unknown =
                gate.profile.kind == Kind::Live && !seen.is_fresh && seen.findings.is_empty();
            let of_unit = seen
                .findings
                .into_iter()
                .chain(is_unknown.then(|| gate.never_sent()));
            found.extend(of_unit.map(|finding| (whole, Placed::new(finding, source, at.clone()))));
            for (index, placed) in found {
                let list = || Reviewed::new(source.name(), ALL_TOOLS, Ok(sum));
                let reviewed = match index {
                    Some(index) => &mut all[index],
                    None => lists.entry(head.request).or_insert_with(list),
                };
                reviewed.add(Placed {
                    finding: gate.graded(placed.finding),
                    gate: Some(number),
                    ..placed
                });
            }
        }
    }
    all.extend(lists.into_values());
    for reviewed in &mut all {
        (reviewed.findings)
            .sort_by_key(|placed| (placed.finding.is_own_duty(), placed.finding.level));
    }
    all
}

/// Each finding with the index of its schema, unless it is about the whole list; and the sizes that
/// add up over the request.
fn predict(
    gate: &Gate,
    document: &Document,
    unit: &Unit,
    sizes: &[Metrics],
) -> (Vec<(Option<usize>, Placed)>, Metrics) {
    let in_file = |finding: GateFinding| {
        let pointer = finding.pointer.clone();
        Placed::new(finding, &document.source, pointer)
    };
    let mut placed = Vec::new();
    for &(index, found, _) in &unit.schemas {
        let named = gate
            .requests
            .as_ref()
            .zip(found.head.as_ref())
            .filter(|_| !found.is_tool);
        let of_name = named
            .and_then(|(rules, head)| rules.check_head(head, false))
            .map(in_file);
        placed.extend(
            check(gate, found, sizes[index])
                .into_iter()
                .chain(of_name)
                .map(|placed| (Some(index), placed)),
        );
    }

    // What concerns the whole request is said with its last unit, which has the tools if there are any.
    let (last, found, _) = unit.schemas[unit.schemas.len() - 1];
    let (mut sum, mut strict_tools) = (Metrics::default(), 0);
    if document
        .schemas
        .get(last + 1)
        .is_some_and(|next| next.request == found.request)
    {
        return (placed, sum);
    }
    let first = document
        .schemas
        .partition_point(|other| other.request < found.request);
    for (other, sizes) in document
        .schemas
        .iter()
        .zip(sizes)
        .take(last + 1)
        .skip(first)
    {
        gate.add_to_request(&mut sum, other, *sizes);
        strict_tools += u64::from(other.is_tool && gate.is_strict(other));
    }
    let request = &document.requests[found.request];
    let together = (found.is_tool && first < last).then(|| gate.check_together(sum));
    placed.extend(together.into_iter().flatten().map(|finding| {
        (
            None,
            Placed::new(finding, &document.source, request.pointer.clone()),
        )
    }));
    for finding in gate
        .requests
        .iter()
        .flat_map(|rules| rules.check(request, strict_tools))
    {
        let is_its_own =
            |index: &usize| is_within(&document.schemas[*index].locate("").1, &finding.pointer);
        let owner = (first..=last)
            .find(is_its_own)
            .filter(|_| finding.rule != Rule::Limit);
        placed.push((owner, in_file(finding)));
    }
    (placed, sum)
}

fn check(gate: &Gate, found: &Found, metrics: Metrics) -> Vec<Placed> {
    let refusals = found.typed.iter().flat_map(|typed| gate.check_typed(typed));
    let mut placed = Vec::from_iter(refusals.map(|finding| {
        let (source, pointer) = found.locate_as_written(&finding.pointer);
        Placed::new(finding, source, pointer)
    }));
    let refused: HashSet<_> = placed.iter().map(Placed::keyword_pointer).collect();
    let others = gate.check(found, metrics).into_iter().map(|finding| {
        let (source, pointer) = found.locate(&finding.pointer);
        Placed::new(finding, source, pointer)
    });
    // A keyword that the field refuses must not also be listed as accepted.
    placed.extend(others.filter(|other| {
        !(other.finding.is_own_duty() && refused.contains(&other.keyword_pointer()))
    }));
    placed
}
