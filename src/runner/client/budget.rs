//! Hard caps on spending: the most that a request can cost is set aside before it is sent.

use schemaprobe_core::source::thousands;

use crate::runner::cost::Cost;
use crate::spec::Budget;

#[derive(Clone, Debug, PartialEq)]
pub enum Funds {
    Enough,
    /// Enough only if requests now in flight turn out cheaper than was set aside for them.
    Pending,
    /// The cap that this request could pass, in words.
    Spent(String),
}

#[derive(Debug)]
pub struct Ledger {
    cap: Budget,
    spent: Cost,
    in_flight: Vec<Cost>,
}

impl Ledger {
    pub fn new(cap: Budget) -> Self {
        Self {
            cap,
            spent: Cost::default(),
            in_flight: Vec::new(),
        }
    }

    pub fn funds(&self, wanted: Cost) -> Funds {
        let mut total = self.spent;
        total += wanted;
        if let Some(cap) = self.cap_passed_by(total) {
            return Funds::Spent(cap);
        }
        self.in_flight
            .iter()
            .for_each(|reserved| total += *reserved);
        self.cap_passed_by(total)
            .map_or(Funds::Enough, |_| Funds::Pending)
    }

    pub fn requests_left(&self) -> u64 {
        let cap = self.cap.requests.unwrap_or(u64::MAX);
        cap.saturating_sub(self.spent.requests)
    }

    pub fn reserve(&mut self, most: Cost) {
        self.in_flight.push(most);
    }

    pub fn settle(&mut self, most: Cost, actual: Cost) {
        if let Some(index) = self.in_flight.iter().position(|reserved| *reserved == most) {
            self.in_flight.swap_remove(index);
        }
        self.spent += actual;
    }

    fn cap_passed_by(&self, total: Cost) -> Option<String> {
        let Budget {
            requests,
            tokens,
            usd,
            ..
        } = self.cap;
        let requests = requests
            .filter(|cap| total.requests > *cap)
            .map(|cap| format!("{} requests", thousands(cap)));
        let tokens = tokens
            .filter(|cap| total.tokens() > *cap)
            .map(|cap| format!("{} tokens", thousands(cap)));
        requests.or(tokens).or(usd
            .filter(|cap| total.usd > *cap)
            .map(|cap| format!("${cap}")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::config::Price;

    #[test]
    fn what_is_set_aside_and_not_used_comes_back() {
        let mut ledger = Ledger::new(Budget {
            tokens: Some(100),
            ..Budget::default()
        });
        let most = Cost::of(10, 50, None);
        assert_eq!(ledger.funds(most), Funds::Enough);
        ledger.reserve(most);
        assert_eq!(ledger.funds(most), Funds::Pending);
        ledger.settle(most, Cost::of(10, 30, None));
        assert_eq!(ledger.funds(most), Funds::Enough);
        assert_eq!(
            ledger.funds(Cost::of(11, 50, None)),
            Funds::Spent("100 tokens".into())
        );
    }

    #[test]
    fn dollars_follow_the_price_per_million() {
        let price = Price {
            input: 2.0,
            output: 10.0,
        };
        let ledger = Ledger::new(Budget {
            usd: Some(0.01),
            ..Budget::default()
        });
        assert_eq!(
            ledger.funds(Cost::of(1000, 700, Some(&price))),
            Funds::Enough
        );
        assert_eq!(
            ledger.funds(Cost::of(1000, 900, Some(&price))),
            Funds::Spent("$0.01".into())
        );
    }
}
