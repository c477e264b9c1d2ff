//! What requests cost, in tokens and in money.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::spec::Usage;
use crate::spec::config::Price;

/// Chat templates and tool preambles add tokens that are not in the body.
const TEMPLATE_TOKENS: u64 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub requests: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Zero where no price is set.
    pub usd: f64,
}

impl Cost {
    /// Of one request.
    pub fn of(input_tokens: u64, output_tokens: u64, price: Option<&Price>) -> Self {
        let usd = |price: &Price| {
            (input_tokens as f64 * price.input + output_tokens as f64 * price.output) / 1e6
        };
        Self {
            requests: 1,
            input_tokens,
            output_tokens,
            usd: price.map_or(0.0, usd),
        }
    }

    /// No tokenizer makes more than one token of a byte.
    pub fn at_most(body_bytes: u64, cap: u64, price: Option<&Price>) -> Self {
        Self::of(body_bytes.saturating_add(TEMPLATE_TOKENS), cap, price)
    }

    pub fn reported(usage: Usage, price: Option<&Price>) -> Self {
        Self::of(usage.input, usage.output, price)
    }

    pub fn tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn times(self, count: u64) -> Self {
        Self {
            requests: self.requests.saturating_mul(count),
            input_tokens: self.input_tokens.saturating_mul(count),
            output_tokens: self.output_tokens.saturating_mul(count),
            usd: self.usd * count as f64,
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, more: Self) {
        self.requests = self.requests.saturating_add(more.requests);
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.usd += more.usd;
    }
}
