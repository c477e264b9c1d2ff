//! Asks the gates what they hold against a draft.

use serde_json::Value;

use super::draft::Draft;
use crate::check::{Gate, GateFinding, Headroom, Level, Rule};
use crate::request::document::Found;
use crate::schema::{Metric, Metrics, metrics};

/// Of the subschemas that add most to a sum, these many are tried.
const LARGEST_SHARES: usize = 8;

/// Whether the user has accepted a finding. Its pointer is in the schema as it was read.
pub type Accepts<'a> = &'a dyn Fn(&Found, &GateFinding) -> bool;

pub struct Targets<'a, 'b> {
    pub gates: &'a [Gate<'b>],
    pub found: &'a Found,
    /// For each gate, the sum over the other tools of the request, if there are any.
    pub others: Vec<Option<Metrics>>,
    pub accepts: Option<Accepts<'a>>,
}

/// A finding that a rewrite might mend.
#[derive(Clone)]
pub struct Objection {
    pub gate: usize,
    pub finding: GateFinding,
    /// For a size: the metric, and the most that passes.
    pub size: Option<(Metric, u64)>,
    /// It is about a sum over all tools of the request.
    pub is_shared: bool,
}

impl Objection {
    pub fn is_error(&self) -> bool {
        self.finding.level == Level::Error
    }

    /// Findings of one kind replace each other, as when a crash hides that a pattern is ignored.
    pub fn kind(&self) -> (usize, &str) {
        (self.gate, &self.finding.subject)
    }

    /// `None` for a size, which belongs to no one subschema.
    pub fn place(&self) -> Option<&str> {
        self.size.is_none().then_some(&self.finding.pointer)
    }
}

/// Whether it is sent to any of the targets as a tool.
pub fn is_tool(gates: &[Gate], found: &Found) -> bool {
    gates.iter().any(|gate| gate.policy.sending.is_tool(found))
}

pub fn is_mendable(finding: &GateFinding) -> bool {
    match finding.rule {
        Rule::Limit | Rule::Margin => finding.subject.parse::<Metric>().is_ok(),
        // Under --strict it is an error even where no target minds.
        Rule::Invalid => finding.predicts_failure,
        _ => finding.verdict.is_some() && finding.subject != "live",
    }
}

pub fn allowed(gate: &Gate, metric: Metric) -> Option<u64> {
    match gate.headroom(metric, 0)? {
        Headroom::Exact { left, .. } => Some(left),
        Headroom::AtLeast { .. } => None,
    }
}

impl Targets<'_, '_> {
    /// Sorted by pointer.
    pub fn objections(&self, draft: &Draft, sent: Value) -> Vec<Objection> {
        let (sizes, rewritten) = (Metrics::of(&sent), self.found.holding(sent));
        let mut all = Vec::new();
        for (index, gate) in self.gates.iter().enumerate() {
            let typed = rewritten
                .typed
                .iter()
                .flat_map(|typed| gate.check_typed(typed));
            let own = typed
                .chain(gate.check(&rewritten, sizes))
                .map(|finding| (finding, false));
            let together = self.others[index].into_iter().flat_map(|mut sum| {
                gate.add_to_request(&mut sum, &rewritten, sizes);
                gate.check_together(sum)
            });
            for (finding, is_shared) in own.chain(together.map(|finding| (finding, true))) {
                let is_accepted = |accepts: Accepts| accepts(self.found, &draft.in_input(&finding));
                if is_mendable(&finding) && !self.accepts.is_some_and(is_accepted) {
                    let metric = finding.figures.and(finding.subject.parse().ok());
                    let objection = Objection {
                        gate: index,
                        size: metric.map(|metric| (metric, allowed(gate, metric).unwrap_or(0))),
                        finding,
                        is_shared,
                    };
                    all.extend(at_each_cause(objection, &rewritten.value));
                }
            }
        }
        // Sizes keep their order, which is from the largest share down.
        all.sort_by(|one, other| one.place().cmp(&other.place()));
        all
    }
}

/// The gate names one subschema for a size, and mending it may take several.
fn at_each_cause(objection: Objection, sent: &Value) -> Vec<Objection> {
    use Metric::*;
    let Some((
        metric @ (MaxLength | MaxItems | LargeEnumChars | TotalMaxItems | EnumValues | NameChars
        | OptionalProperties),
        allowed,
    )) = objection.size
    else {
        return vec![objection];
    };
    let mut shares = Vec::new();
    metrics::shares(sent, &mut |pointer, reported, share| {
        if reported == metric && share > if metric.is_sum() { 0 } else { allowed } {
            shares.push((share, pointer.to_owned()));
        }
    });
    shares.sort_by_key(|(share, _)| std::cmp::Reverse(*share));
    shares.truncate(if metric.is_sum() {
        LARGEST_SHARES
    } else {
        usize::MAX
    });
    let at = |(_, pointer)| Objection {
        finding: GateFinding {
            pointer,
            ..objection.finding.clone()
        },
        ..objection.clone()
    };
    match Vec::from_iter(shares.into_iter().map(at)) {
        none if none.is_empty() => vec![objection],
        each => each,
    }
}
