//! One machine's part of a run that several share.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::spec::{Budget, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
}

impl Default for Shard {
    /// The whole run.
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.split_once('/').and_then(|(index, count)| {
            Some(Self {
                index: index.trim().parse().ok()?,
                count: count.trim().parse().ok()?,
            })
        });
        parsed
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N with I from 1 to N, such as 2/3")
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl Shard {
    /// Deals the cases out in turn, so that neighbours, which cost alike, go to different machines.
    pub fn keep_own(self, specs: &mut Vec<Spec>) {
        let mut turns = (1..=self.count).cycle();
        for spec in specs.iter_mut() {
            spec.cases.retain(|_| turns.next() == Some(self.index));
            // The user's cap, like a --max-* flag, holds for all shards together.
            if let Some(cap) = &mut spec.cap {
                cap.budget = self.budget(cap.budget);
            }
        }
        specs.retain(|spec| !spec.cases.is_empty());
    }

    /// The places that this shard's cases have in the whole plan.
    pub fn positions(self) -> impl Iterator<Item = usize> {
        (self.index as usize - 1..).step_by(self.count as usize)
    }

    /// Rounded down, but never to a standstill.
    pub fn rate(self, whole: u32) -> u32 {
        (whole / self.count).max(1)
    }

    /// Shards run side by side, so each has all of the time.
    pub fn budget(self, whole: Budget) -> Budget {
        let part = |cap: u64| cap / u64::from(self.count);
        Budget {
            requests: whole.requests.map(part),
            tokens: whole.tokens.map(part),
            usd: whole.usd.map(|usd| usd / f64::from(self.count)),
            time: whole.time,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn every_cap_but_time_is_divided() {
        let budget = |requests, tokens, usd| Budget {
            requests: Some(requests),
            tokens: Some(tokens),
            usd: Some(usd),
            time: Some(Duration::from_secs(600)),
        };
        let shard = Shard { index: 2, count: 3 };
        assert_eq!(shard.budget(budget(11, 900, 6.0)), budget(3, 300, 2.0));
    }
}
