//! Tells, for `check`, which findings `fix` can mend and how.
//!
//! Fixing a schema takes many times as long as checking it. So where the first rewrite that fits is
//! sure to be kept, its word is taken. A subschema with nothing inside is fixed alone, once for all
//! its likes. Only for what is left does the whole search run, and only on a small schema.

use std::cell::RefCell;

use foldhash::HashMap;
use serde_json::{Value, json};

use super::account::{Kind, Permits, Summary};
use super::document::{Fixed, Fixer};
use super::rewrite::{self, REDUCE, REWRITES, Site, Whole};
use super::targets::{Targets, allowed, is_mendable, is_tool};
use crate::check::review::Reviewed;
use crate::check::{Gate, GateFinding, Mend, Rule};
use crate::request::document::{Document, Found};
use crate::schema::instance::Builder;
use crate::schema::walk::{self, Child, Keywords};
use crate::schema::{Metric, Metrics};
use crate::source::numbers::Numbers;

/// A gate must answer at once. What these are too little for stays unmarked.
const MOST_WORK: usize = 2 << 20;
const MOST_BYTES: u64 = 12_000;
/// Where a subschema stands while it is fixed alone.
const ALONE: &str = "/properties/v";
const WITH_MAP: Permits = Permits {
    reshape: true,
    loosen_unreachable: false,
};

/// A subschema, whether it is in a tool, and the flag that it is sent with.
type Leaf = (String, bool, Option<bool>);

pub struct Adviser<'a, 'b> {
    fixer: Fixer<'a, 'b>,
    fixed_alone: RefCell<HashMap<Leaf, Fixed>>,
}

enum Advice {
    Mend(Summary),
    Leave,
    Search,
}

impl<'a, 'b> Adviser<'a, 'b> {
    /// The gates must not be those that gave the findings, since a gate names each thing that was
    /// never measured only once.
    pub fn new(gates: &'a [Gate<'b>]) -> Self {
        Self {
            fixer: Fixer {
                most_work: MOST_WORK,
                ..Fixer::new(gates, WITH_MAP)
            },
            fixed_alone: RefCell::default(),
        }
    }

    /// Points to `--loosen-unreachable` wherever that flag would drop a constraint.
    pub fn mark_unreachable(&self, document: &Document, reviewed: &mut [Reviewed]) {
        for (found, reviewed) in document.schemas.iter().zip(reviewed) {
            let findings = (reviewed.findings.iter_mut()).map(|placed| &mut placed.finding);
            let unreachable =
                Vec::from_iter(findings.filter(|finding| finding.rule == Rule::Unreachable));
            if unreachable.is_empty() {
                continue;
            }
            let (input, numbers) = (Builder::new(&found.value), Numbers::default());
            let whole = Whole::new(
                &found.value,
                &input,
                &numbers,
                is_tool(self.fixer.gates, found),
            );
            for finding in unreachable {
                if let Some(edit) =
                    site_of(&whole, finding).and_then(|own| rewrite::loosening(&own))
                {
                    let command = "`schemaprobe fix --loosen-unreachable`";
                    finding.advice = format!(
                        "if you need such values, {command} {}",
                        edit.summary.message
                    )
                    .into();
                }
            }
        }
    }

    /// `reviewed` is what `review` gave for `document`.
    pub fn mark(&self, document: &Document, reviewed: &mut [Reviewed]) {
        // A rewrite that keeps the constraint replaces this advice below.
        self.mark_unreachable(document, reviewed);
        let (schemas, lists) = reviewed.split_at_mut(document.schemas.len());
        let sizes = Vec::from_iter(
            schemas
                .iter()
                .map(|reviewed| reviewed.metrics.as_ref().copied().unwrap_or_default()),
        );
        let mut of_tools = Metrics::default();
        for (_, own) in document
            .schemas
            .iter()
            .zip(&sizes)
            .filter(|(found, _)| found.is_tool)
        {
            own.iter()
                .for_each(|(metric, size)| of_tools.include(metric, size));
        }
        let mut is_searched = Vec::new();
        for ((found, reviewed), own) in document.schemas.iter().zip(&mut *schemas).zip(&sizes) {
            let is_sure = reviewed.findings.is_empty()
                || self.mark_at_once(found, reviewed, if found.is_tool { &of_tools } else { own });
            is_searched.push(
                (!is_sure || !lists.is_empty()) && own.get(Metric::RequestBytes) <= MOST_BYTES,
            );
        }
        if !is_searched.contains(&true) {
            return;
        }

        let all = self.fixer.fix(document, |index| is_searched[index]);
        for (index, reviewed) in schemas
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| is_searched[*index])
        {
            let findings = reviewed
                .findings
                .iter_mut()
                .map(|placed| &mut placed.finding);
            for finding in findings.filter(|finding| {
                finding.fix.is_none() && (is_mendable(finding) || finding.rule == Rule::Request)
            }) {
                if let Some(change) = all[index].mending(finding) {
                    mark(finding, &change.summary);
                }
            }
        }
        // A sum over all tools is mended once the last of them has done its part.
        let of_lists = lists
            .iter_mut()
            .flat_map(|list| &mut list.findings)
            .map(|placed| &mut placed.finding);
        for finding in
            of_lists.filter(|finding| is_mendable(finding) && !is_searched.contains(&false))
        {
            let change = all.iter().flat_map(|fixed| &fixed.changes).find(|change| {
                change
                    .reasons
                    .iter()
                    .any(|reason| reason.subject == finding.subject)
            });
            if let Some(change) = change
                && all.last().is_some_and(|last| !last.has_left(finding))
            {
                mark(finding, &change.summary);
            }
        }
    }

    /// Gives whether that settled every finding.
    fn mark_at_once(&self, found: &Found, reviewed: &mut Reviewed, sizes: &Metrics) -> bool {
        let gates = self.fixer.gates;
        // Each optional property may become a union, and many rewrites add one.
        let unions = sizes.get(Metric::UnionProperties) + sizes.get(Metric::OptionalProperties);
        let has_room = |gate| {
            allowed(gate, Metric::UnionProperties)
                .is_none_or(|allowed| unions + unions / 2 <= allowed)
        };
        let has_room = gates.iter().all(has_room);
        let (input, numbers) = (Builder::new(&found.value), Numbers::default());
        let whole = Whole::new(&found.value, &input, &numbers, is_tool(gates, found));
        let mut is_sure = true;
        for finding in reviewed
            .findings
            .iter_mut()
            .map(|placed| &mut placed.finding)
        {
            let advice = match site_of(&whole, finding) {
                _ if finding.subject == "name" || found.typed.is_some() => Advice::Search,
                Some(site) if is_mendable(finding) => self.advice(found, &site, has_room),
                _ => Advice::Leave,
            };
            match advice {
                Advice::Mend(summary) => mark(finding, &summary),
                Advice::Leave => {}
                Advice::Search => is_sure = false,
            }
        }
        is_sure
    }

    fn advice(&self, found: &Found, site: &Site, has_room: bool) -> Advice {
        let rewrites = match site.finding.figures {
            None => REWRITES,
            Some(_) if site.is_about(&["max_length", "max_items"]) => &[REDUCE],
            Some(_) => return Advice::Search,
        };
        let Some(edit) = rewrites
            .iter()
            .find_map(|rewrite| rewrite::proposals(*rewrite, site, WITH_MAP).next())
        else {
            // Mending what stands around an error may mend it too.
            return if site.is_error() {
                Advice::Search
            } else {
                Advice::Leave
            };
        };
        let adds_no_union =
            ["close", "describe"].contains(&edit.summary.rewrite) && !site.is_about(&["oneOf"]);
        let is_kept =
            site.is_error() || (edit.summary.rewrite == "close" && !is_in_a_combination(site));
        let is_leaf = !site.pointer.is_empty()
            && !site.has("$ref")
            && walk::children(site.keywords).is_empty();
        // The search refuses an edit that leaves nothing of the root.
        if (!has_room && !adds_no_union) || (edit.loosens && edit.at.is_empty()) {
            Advice::Search
        } else if is_kept && edit.clears.is_empty() && !edit.is_preparation {
            Advice::Mend(edit.summary)
        } else if is_leaf && (site.is_error() || !is_in_a_combination(site)) {
            self.alone(found, site).map_or(Advice::Leave, Advice::Mend)
        } else {
            Advice::Search
        }
    }

    fn alone(&self, found: &Found, site: &Site) -> Option<Summary> {
        let blank = |(key, rule): (&String, &Value)| match key.as_str() {
            "title" | "description" => (key.clone(), "".into()),
            _ => (key.clone(), rule.clone()),
        };
        let leaf = match site.schema {
            Value::Object(keywords) => Keywords::from_iter(keywords.iter().map(blank)).into(),
            other => other.clone(),
        };
        let mut known = self.fixed_alone.borrow_mut();
        let fixed = known.entry((leaf.to_string(), found.is_tool, found.strict)).or_insert_with(|| {
            let holder = json!({"type": "object", "properties": {"v": leaf}, "required": ["v"], "additionalProperties": false});
            let gates = self.fixer.gates;
            let targets = Targets { gates, found: &found.holding(holder), others: vec![None; gates.len()], accepts: None };
            Fixed::of(&targets, &self.fixer)
        });
        let finding = GateFinding {
            pointer: ALONE.into(),
            ..site.finding.clone()
        };
        fixed.mending(&finding).map(|change| change.summary.clone())
    }
}

fn site_of<'a>(whole: &'a Whole<'a>, finding: &'a GateFinding) -> Option<Site<'a>> {
    let schema = whole.root.pointer(&finding.pointer)?;
    Some(Site {
        whole,
        pointer: &finding.pointer,
        schema,
        keywords: Child::root(schema).keywords(),
        finding,
        allowed: 0,
        enforces_patterns: true,
    })
}

/// Then what stands around it may keep a warning from being mended.
fn is_in_a_combination(site: &Site) -> bool {
    let context = site.whole.context(site.pointer);
    [
        context.inverted,
        context.conditional,
        context.shared,
        context.one_of,
    ]
    .iter()
    .any(Option::is_some)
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
