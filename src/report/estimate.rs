//! Says what a run may spend, before it spends it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::text::{dollars, spending, table};
use crate::input::{Diagnostic, printable, thousands};
use crate::runner::{Estimate, Plan, Spending, estimate};
use crate::spec::Budget;
use crate::spec::config::packs::PackCap;

pub struct Forecast<'a> {
    rows: Vec<Row<'a>>,
    packs: Vec<PackRow<'a>>,
    total: Estimate,
    plan: &'a Plan,
}

struct Row<'a> {
    target: &'a str,
    spec: &'a str,
    cap: Option<&'a PackCap>,
    cases: usize,
    priced: bool,
    estimate: Estimate,
}

/// All the specs of a capped pack, on one target.
struct PackRow<'a> {
    target: &'a str,
    cap: &'a PackCap,
    cases: usize,
    priced: bool,
    uncapped: Estimate,
}

impl<'a> PackRow<'a> {
    fn all(rows: &[Row<'a>]) -> Vec<Self> {
        let mut packs: Vec<Self> = Vec::new();
        for row in rows {
            let Some(cap) = row.cap else { continue };
            let is_same = |pack: &&mut Self| (pack.target, pack.cap) == (row.target, cap);
            match packs.iter_mut().find(is_same) {
                Some(pack) => {
                    pack.cases += row.cases;
                    pack.uncapped = pack.uncapped.plus(row.estimate);
                }
                None => packs.push(Self {
                    target: row.target,
                    cap,
                    cases: row.cases,
                    priced: row.priced,
                    uncapped: row.estimate,
                }),
            }
        }
        packs
    }

    fn estimate(&self) -> Estimate {
        self.uncapped.within(self.cap.budget)
    }

    /// Unlike a spec's own `usd`, this is the user's guard, so it is never silently left out.
    fn require_price(&self, plan: &Plan) -> Result<(), Diagnostic> {
        let mut real = plan
            .targets
            .iter()
            .filter(|target| target.config.sim.is_none());
        let is_real = real.any(|target| target.name == self.target);
        if self.priced || !is_real || self.cap.budget.usd.is_none() {
            return Ok(());
        }
        let (pack, target) = (&self.cap.pack, self.target);
        let message =
            format!("the `usd` cap of pack `{pack}` cannot be kept, because {target} has no price");
        let help =
            "give `--price IN,OUT` or the target's `price`, in US dollars per million tokens";
        Err(Diagnostic::plain(message).help(help))
    }
}

pub fn caps_in_words(budget: Budget) -> String {
    let caps = [
        budget
            .requests
            .map(|cap| format!("{} requests", thousands(cap))),
        budget
            .tokens
            .map(|cap| format!("{} tokens", thousands(cap))),
        budget.usd.map(|cap| format!("${cap}")),
        budget
            .time
            .map(|cap| humantime::format_duration(cap).to_string()),
    ];
    Vec::from_iter(caps.into_iter().flatten()).join(", ") + " on each target"
}

impl<'a> Forecast<'a> {
    /// Renders every case for every target, so it also finds templates that fail for one of them.
    pub fn of(plan: &'a Plan) -> Result<Self, Diagnostic> {
        let mut rows = Vec::new();
        for target in &plan.targets {
            for spec in &plan.specs {
                rows.push(Row {
                    target: &target.name,
                    spec: &spec.name,
                    cap: spec.cap.as_ref(),
                    cases: spec.cases.len(),
                    priced: target.config.price.is_some(),
                    estimate: estimate(spec, target, plan.seed, plan.budget)?,
                });
            }
        }
        let packs = PackRow::all(&rows);
        packs.iter().try_for_each(|pack| pack.require_price(plan))?;
        let own = rows.iter().filter(|row| row.cap.is_none());
        let sum = (own.map(|row| row.estimate))
            .chain(packs.iter().map(PackRow::estimate))
            .fold(Estimate::default(), Estimate::plus);
        Ok(Self {
            rows,
            packs,
            total: sum.within(plan.budget),
            plan,
        })
    }

    fn is_priced(&self) -> bool {
        self.rows.iter().all(|row| row.priced)
    }

    pub fn headline(&self) -> String {
        let said = |cost: Spending| {
            spending(
                cost.requests,
                cost.tokens,
                self.is_priced().then_some(cost.usd),
            )
        };
        let note = if self
            .plan
            .targets
            .iter()
            .all(|target| target.config.sim.is_some())
        {
            " Simulated: nothing is sent or charged."
        } else if self.is_priced() || self.total.worst.requests == 0 {
            ""
        } else {
            " Give each target a price to see dollars."
        };
        let caps = BTreeSet::from_iter(self.packs.iter().map(|row| {
            let PackCap { pack, budget } = row.cap;
            format!("\nPack `{pack}` is capped at {}.", caps_in_words(*budget))
        }));
        let caps = String::from_iter(caps);
        format!(
            "At most {}. Likely {}.{note}{caps}",
            said(self.total.worst),
            said(self.total.likely)
        )
    }

    pub fn warnings(&self) -> Vec<String> {
        let tight = self.rows.iter().filter(|row| row.estimate.over_budget);
        let mut warnings: Vec<_> = tight
            .map(|row| {
                format!(
                    "the budget of spec `{}` will likely end before its probes do on {}",
                    row.spec, row.target
                )
            })
            .collect();
        let cut = self
            .packs
            .iter()
            .filter(|row| row.estimate().likely != row.uncapped.likely);
        warnings.extend(cut.map(|PackRow { cap, target, .. }| {
            let pack = &cap.pack;
            format!("the cap of pack `{pack}` will likely end its probes early on {target}; `packs.{pack}.cap` in schemaprobe.yaml raises it")
        }));
        if self.total.over_budget && warnings.is_empty() {
            warnings
                .push("the --max-* caps will likely end the run before its probes are done".into());
        }
        let unpriced = self
            .plan
            .targets
            .iter()
            .filter(|target| target.config.price.is_none() && target.config.sim.is_none());
        for target in unpriced {
            for spec in self
                .plan
                .specs
                .iter()
                .filter(|spec| spec.budget.usd.is_some())
            {
                warnings.push(format!(
                    "{} has no price, so the `usd` budget of spec `{}` cannot be applied",
                    target.name, spec.name
                ));
            }
        }
        warnings
            .iter()
            .map(|warning| printable(warning).into_owned())
            .collect()
    }

    pub fn table(&self) -> String {
        let labels = self
            .packs
            .iter()
            .map(|row| format!("all of {}, within its cap", row.cap.pack));
        let labels = Vec::from_iter(labels);
        let packs = self.packs.iter().zip(&labels).map(|(row, label)| Row {
            target: row.target,
            spec: label,
            cap: None,
            cases: row.cases,
            priced: row.priced,
            estimate: row.estimate(),
        });
        let packs = Vec::from_iter(packs);
        let rows = self.rows.iter().chain(&packs).map(|row| {
            let Estimate { likely, worst, .. } = row.estimate;
            let pair = |likely, worst| format!("{} / {}", thousands(likely), thousands(worst));
            vec![
                row.target.to_owned(),
                row.spec.to_owned(),
                row.cases.to_string(),
                pair(likely.requests, worst.requests),
                pair(likely.tokens, worst.tokens),
                if row.priced {
                    format!("{} / {}", dollars(likely.usd), dollars(worst.usd))
                } else {
                    "no price".into()
                },
            ]
        });
        table(
            &[
                "target",
                "spec",
                "cases",
                "requests (likely / most)",
                "tokens",
                "cost",
            ],
            rows,
        )
    }

    pub fn json(&self) -> Value {
        let side = |cost: Spending, priced: bool| json!({"requests": cost.requests, "tokens": cost.tokens, "usd": priced.then_some(cost.usd)});
        let specs = self.rows.iter().map(|row| {
            let Estimate { likely, worst, .. } = row.estimate;
            json!({
                "target": row.target, "spec": row.spec, "cases": row.cases,
                "likely": side(likely, row.priced), "worst": side(worst, row.priced),
            })
        });
        let packs = self.packs.iter().map(|row| {
            let (Estimate { likely, worst, .. }, cap) = (row.estimate(), row.cap.budget);
            let seconds = cap.time.map(|time| time.as_secs_f64());
            json!({
                "target": row.target, "pack": row.cap.pack, "cases": row.cases,
                "cap": {"requests": cap.requests, "tokens": cap.tokens, "usd": cap.usd, "seconds": seconds},
                "likely": side(likely, row.priced), "worst": side(worst, row.priced),
            })
        });
        json!({
            "likely": side(self.total.likely, self.is_priced()),
            "worst": side(self.total.worst, self.is_priced()),
            "specs": Vec::from_iter(specs),
            "packs": Vec::from_iter(packs),
        })
    }
}
