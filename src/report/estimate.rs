//! Says what a run may spend, before it spends it.

use serde_json::{Value, json};

use super::text::{dollars, spending, table};
use crate::probe::thousands;
use crate::runner::{Estimate, Plan, Spending, estimate};
use crate::source::{Diagnostic, printable};

pub struct Forecast<'a> {
    rows: Vec<Row<'a>>,
    total: Estimate,
    plan: &'a Plan,
}

struct Row<'a> {
    target: &'a str,
    spec: &'a str,
    cases: usize,
    priced: bool,
    estimate: Estimate,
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
                    cases: spec.cases.len(),
                    priced: target.config.price.is_some(),
                    estimate: estimate(spec, target, plan.seed, plan.budget)?,
                });
            }
        }
        let sum = rows
            .iter()
            .fold(Estimate::default(), |sum, row| sum.plus(row.estimate));
        Ok(Self {
            rows,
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
        format!(
            "At most {}. Likely {}.{note}",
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
        let rows = self.rows.iter().map(|row| {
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
        json!({
            "likely": side(self.total.likely, self.is_priced()),
            "worst": side(self.total.worst, self.is_priced()),
            "specs": Vec::from_iter(specs),
        })
    }
}
