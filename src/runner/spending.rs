//! A likely cost and a highest one, and what budgets make of them.

use super::cost::Cost;
use crate::spec::Budget;
use crate::spec::config::Price;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spending {
    pub requests: u64,
    pub tokens: u64,
    pub usd: f64,
}

impl Spending {
    fn plus(self, more: Self) -> Self {
        Self {
            requests: self.requests.saturating_add(more.requests),
            tokens: self.tokens.saturating_add(more.tokens),
            usd: self.usd + more.usd,
        }
    }

    fn least(self, other: Self) -> Self {
        Self {
            requests: self.requests.min(other.requests),
            tokens: self.tokens.min(other.tokens),
            usd: self.usd.min(other.usd),
        }
    }

    /// The part that is spent before the first of the three caps is met.
    fn until(self, cap: Self) -> Self {
        let shares = [
            cap.requests as f64 / self.requests as f64,
            cap.tokens as f64 / self.tokens as f64,
            cap.usd / self.usd,
        ];
        // `min` passes over the NaN of 0 / 0.
        let share = shares.into_iter().fold(1.0, f64::min);
        let part = Self {
            requests: (self.requests as f64 * share).round() as u64,
            tokens: (self.tokens as f64 * share).round() as u64,
            usd: self.usd * share,
        };
        part.least(self).least(cap)
    }
}

impl From<Cost> for Spending {
    fn from(cost: Cost) -> Self {
        Self {
            requests: cost.requests,
            tokens: cost.tokens(),
            usd: cost.usd,
        }
    }
}

impl From<Budget> for Spending {
    fn from(budget: Budget) -> Self {
        Self {
            requests: budget.requests.unwrap_or(u64::MAX),
            tokens: budget.tokens.unwrap_or(u64::MAX),
            usd: budget.usd.unwrap_or(f64::INFINITY),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// On an endpoint that accepts and enforces everything, with no faults and no reasoning.
    pub likely: Spending,
    /// With every retry, canary and token cap used up, as far as the budgets allow.
    pub worst: Spending,
    /// The budget is too small even for the likely case.
    pub over_budget: bool,
    /// Of the likely requests, those in which a model could reason.
    reasoned_replies: u64,
    /// What one unit of a budget can cost in the others.
    tokens_a_request: u64,
    usd_a_request: f64,
    usd_a_token: f64,
    /// Infinite if some tokens are free.
    tokens_a_dollar: f64,
}

impl Estimate {
    /// `each` is the most that a request can cost, for each case.
    pub fn new(
        likely: Spending,
        worst: Spending,
        reasoned_replies: u64,
        each: impl Iterator<Item = Cost> + Clone,
        price: Option<Price>,
    ) -> Self {
        let (input, output) = price.map_or((0.0, 0.0), |price| (price.input, price.output));
        Self {
            likely,
            worst,
            over_budget: false,
            reasoned_replies,
            tokens_a_request: each.clone().map(Cost::tokens).max().unwrap_or(0),
            usd_a_request: each.map(|cost| cost.usd).fold(0.0, f64::max),
            usd_a_token: input.max(output) / 1e6,
            tokens_a_dollar: 1e6 / input.min(output),
        }
    }

    pub fn plus(self, more: Self) -> Self {
        Self {
            likely: self.likely.plus(more.likely),
            worst: self.worst.plus(more.worst),
            over_budget: self.over_budget || more.over_budget,
            reasoned_replies: self.reasoned_replies.saturating_add(more.reasoned_replies),
            tokens_a_request: self.tokens_a_request.max(more.tokens_a_request),
            usd_a_request: self.usd_a_request.max(more.usd_a_request),
            usd_a_token: self.usd_a_token.max(more.usd_a_token),
            tokens_a_dollar: self.tokens_a_dollar.max(more.tokens_a_dollar),
        }
    }

    /// For a model that reasons for so many `tokens` in each reply.
    pub fn with_reasoning(self, tokens: u32, price: Option<&Price>) -> Self {
        let reasoning = Cost::of(0, tokens.into(), price).times(self.reasoned_replies);
        let likely = self.likely.plus(Spending {
            requests: 0,
            ..reasoning.into()
        });
        Self { likely, ..self }
    }

    /// A cap on any one of requests, tokens and dollars also limits the others.
    pub fn within(self, budget: Budget) -> Self {
        let cap = Spending::from(budget);
        let Spending {
            requests,
            tokens,
            usd,
        } = self.worst.least(cap);
        let affordable = (cap.usd * self.tokens_a_dollar).ceil().min(tokens as f64) as u64;
        let tokens = (tokens.min(affordable)).min(requests.saturating_mul(self.tokens_a_request));
        let usd =
            (usd.min(tokens as f64 * self.usd_a_token)).min(requests as f64 * self.usd_a_request);
        let worst = Spending {
            requests,
            tokens,
            usd,
        };
        Self {
            likely: self.likely.until(cap).least(worst),
            worst,
            over_budget: self.over_budget || self.likely.least(cap) != self.likely,
            ..self
        }
    }
}
