//! Says what a run may spend, before it spends it.

use std::collections::BTreeSet;

use schemaprobe_core::source::{Diagnostic, printable, thousands};
use serde_json::{Value, json};

use super::text::{dollars, spending, table};
use crate::runner::{Estimate, OUTSIDE_CAP, Plan, Spending, Target, estimate, preview};
use crate::spec::config::Price;
use crate::spec::config::packs::PackCap;
use crate::spec::{Budget, Spec};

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
    price: Option<Price>,
    budget: Budget,
    unbudgeted: Estimate,
    has_reasoning: bool,
}

impl Row<'_> {
    fn estimate(&self) -> Estimate {
        self.unbudgeted.within(self.budget)
    }
}

/// All the specs of a capped pack, on one target.
struct PackRow<'a> {
    target: &'a str,
    cap: &'a PackCap,
    cases: usize,
    price: Option<Price>,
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
                    pack.uncapped = pack.uncapped.plus(row.estimate());
                }
                None => packs.push(Self {
                    target: row.target,
                    cap,
                    cases: row.cases,
                    price: row.price,
                    uncapped: row.estimate(),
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
        if self.price.is_some() || !is_real || self.cap.budget.usd.is_none() {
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

fn pairs(plan: &Plan) -> impl Iterator<Item = (&Target, &Spec)> {
    let specs = |target| plan.specs.iter().map(move |spec| (target, spec));
    plan.targets.iter().flat_map(specs)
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
        let estimates =
            pairs(plan).map(|(target, spec)| estimate(spec, target, plan.seed, plan.budget));
        let forecast = Self::with(plan, estimates.collect::<Result<_, _>>()?);
        (forecast.packs.iter()).try_for_each(|pack| pack.require_price(plan))?;
        Ok(forecast)
    }

    /// The dear part of a forecast, for [`Forecast::with`].
    pub fn into_estimates(self) -> Vec<Estimate> {
        self.rows.iter().map(|row| row.unbudgeted).collect()
    }

    pub fn with(plan: &'a Plan, estimates: Vec<Estimate>) -> Self {
        let rows = pairs(plan)
            .zip(estimates)
            .map(|((target, spec), unbudgeted)| Row {
                target: &target.name,
                spec: &spec.name,
                cap: spec.cap.as_ref(),
                cases: spec.cases.len(),
                price: target.config.price,
                budget: spec.budget,
                unbudgeted,
                has_reasoning: false,
            });
        Self::sum(rows.collect(), plan)
    }

    fn sum(rows: Vec<Row<'a>>, plan: &'a Plan) -> Self {
        let packs = PackRow::all(&rows);
        let own = rows.iter().filter(|row| row.cap.is_none());
        let sum = (own.map(Row::estimate))
            .chain(packs.iter().map(PackRow::estimate))
            .fold(Estimate::default(), Estimate::plus);
        Self {
            rows,
            packs,
            total: sum.within(plan.budget),
            plan,
        }
    }

    /// Adds what `target` has been seen to reason for, and says what the run is now likely to cost.
    /// Only the first time.
    pub fn correct(&mut self, target: &str, tokens: u32) -> Option<String> {
        (self.rows.iter()).find(|row| row.target == target && !row.has_reasoning)?;
        let mut rows = std::mem::take(&mut self.rows);
        for row in rows.iter_mut().filter(|row| row.target == target) {
            row.unbudgeted = row.unbudgeted.with_reasoning(tokens, row.price.as_ref());
            row.has_reasoning = true;
        }
        *self = Self::sum(rows, self.plan);
        let early = match self.total.over_budget {
            true => " A budget will likely end the run early.",
            false => "",
        };
        Some(format!(
            "{} reasons: its first whole reply took {} tokens for that. At this rate the run is likely {}.{early} \
             --reasoning-effort may lower it.",
            printable(target),
            thousands(tokens.into()),
            self.in_words(self.total.likely)
        ))
    }

    fn in_words(&self, cost: Spending) -> String {
        let usd = self.is_priced().then_some(cost.usd);
        spending(cost.requests, cost.tokens, usd)
    }

    fn is_priced(&self) -> bool {
        self.rows.iter().all(|row| row.price.is_some())
    }

    pub fn headline(&self) -> String {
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
            "At most {}. Likely {}, leaving out any reasoning.{note}{caps}",
            self.in_words(self.total.worst),
            self.in_words(self.total.likely)
        )
    }

    pub fn warnings(&self) -> Vec<String> {
        let tight = self.rows.iter().filter(|row| row.estimate().over_budget);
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
            .filter(|row| row.estimate().likely.requests < row.uncapped.likely.requests);
        warnings.extend(cut.map(|PackRow { cap, target, .. }| {
            let pack = &cap.pack;
            format!("the cap of pack `{pack}` will likely end its probes early on {target}; `packs.{pack}.cap` in schemaprobe.yaml raises it")
        }));
        if self.total.over_budget && warnings.is_empty() {
            warnings
                .push("the --max-* caps will likely end the run before its probes are done".into());
        }
        let mut tell = |notices: Vec<preview::Notice>, fate: &str| {
            warnings.extend(notices.iter().map(|notice| {
                let (target, cases) = (notice.target, notice.subject());
                format!("{target}: {cases} {fate}: {}", notice.text)
            }));
        };
        tell(
            preview::unaffordable(self.plan),
            "could pass a cap, and will not be sent",
        );
        tell(preview::changed(self.plan), "will not be sent as written");
        let uncapped =
            (self.plan.targets.iter()).filter(|target| target.endpoint.reasons_outside_cap());
        warnings.extend(uncapped.map(|target| format!("{}: {OUTSIDE_CAP}", target.name)));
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
            price: row.price,
            budget: row.cap.budget,
            unbudgeted: row.uncapped,
            has_reasoning: false,
        });
        let packs = Vec::from_iter(packs);
        let rows = self.rows.iter().chain(&packs).map(|row| {
            let Estimate { likely, worst, .. } = row.estimate();
            let pair = |likely, worst| format!("{} / {}", thousands(likely), thousands(worst));
            vec![
                row.target.to_owned(),
                row.spec.to_owned(),
                row.cases.to_string(),
                pair(likely.requests, worst.requests),
                pair(likely.tokens, worst.tokens),
                if row.price.is_some() {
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
            let Estimate { likely, worst, .. } = row.estimate();
            json!({
                "target": row.target, "spec": row.spec, "cases": row.cases,
                "likely": side(likely, row.price.is_some()), "worst": side(worst, row.price.is_some()),
            })
        });
        let packs = self.packs.iter().map(|row| {
            let (Estimate { likely, worst, .. }, cap) = (row.estimate(), row.cap.budget);
            let seconds = cap.time.map(|time| time.as_secs_f64());
            json!({
                "target": row.target, "pack": row.cap.pack, "cases": row.cases,
                "cap": {"requests": cap.requests, "tokens": cap.tokens, "usd": cap.usd, "seconds": seconds},
                "likely": side(likely, row.price.is_some()), "worst": side(worst, row.price.is_some()),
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
