//! Paces one target's requests and tokens evenly. It is told the time and never reads a clock.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

/// A little over a minute, since the network may bring two requests closer than they were sent.
const MINUTE: Duration = Duration::from_millis(60_600);
/// Timers fire late; this much lateness is made up for, or high rates could not be reached.
const CATCH_UP: Duration = Duration::from_millis(3);

#[derive(Debug)]
pub struct Limiter {
    rpm: Option<u32>,
    tpm: Option<u64>,
    next_request: Instant,
    next_tokens: Instant,
    /// Pacing alone would let one large request overfill a minute.
    last_minute: VecDeque<Ticket>,
    tokens_last_minute: u64,
    admitted: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    number: u64,
    at: Instant,
    tokens: u64,
}

impl Limiter {
    pub fn new(rpm: Option<u32>, tpm: Option<u64>, now: Instant) -> Self {
        Self {
            rpm,
            tpm,
            next_request: now,
            next_tokens: now,
            last_minute: VecDeque::new(),
            tokens_last_minute: 0,
            admitted: 0,
        }
    }

    /// When a request of this size may go; `None` if it is more than a minute allows.
    pub fn ready_at(&self, tokens: u64) -> Option<Instant> {
        let mut ready = self.next_request.max(self.next_tokens);
        if let Some(tpm) = self.tpm {
            let mut excess = self
                .tokens_last_minute
                .saturating_sub(tpm.checked_sub(tokens)?);
            for earlier in &self.last_minute {
                if excess == 0 {
                    break;
                }
                excess = excess.saturating_sub(earlier.tokens);
                ready = ready.max(earlier.at + MINUTE);
            }
        }
        Some(ready)
    }

    pub fn admit(&mut self, now: Instant, tokens: u64) -> Ticket {
        let due = self
            .next_request
            .max(self.next_tokens)
            .max(now.checked_sub(CATCH_UP).unwrap_or(now));
        let ticket = Ticket {
            number: self.admitted,
            at: now,
            tokens,
        };
        self.admitted += 1;
        if let Some(rpm) = self.rpm {
            self.next_request = due + MINUTE / rpm;
        }
        if self.tpm.is_some() {
            self.next_tokens = due + self.time_for(tokens);
            while let Some(old) = self.last_minute.pop_front_if(|old| old.at + MINUTE <= now) {
                self.tokens_last_minute -= old.tokens;
            }
            self.last_minute.push_back(ticket);
            self.tokens_last_minute += tokens;
        }
        ticket
    }

    /// Replaces a request's estimate with what it really used.
    pub fn settle(&mut self, ticket: Ticket, used: u64) {
        let Some(tpm) = self.tpm else {
            return;
        };
        let used = used.min(tpm);
        let owed = self.next_tokens + self.time_for(used);
        self.next_tokens = owed
            .checked_sub(self.time_for(ticket.tokens))
            .unwrap_or(owed);
        if let Ok(index) = self
            .last_minute
            .binary_search_by_key(&ticket.number, |entry| entry.number)
        {
            self.last_minute[index].tokens = used;
            self.tokens_last_minute = self.tokens_last_minute - ticket.tokens + used;
        }
    }

    /// Holds every request back, when the endpoint has asked for a pause.
    pub fn pause_until(&mut self, until: Instant) {
        self.next_request = self.next_request.max(until);
    }

    fn time_for(&self, tokens: u64) -> Duration {
        self.tpm.map_or(Duration::ZERO, |tpm| {
            MINUTE.mul_f64(tokens as f64 / tpm as f64)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_minute_holds_more_than_its_requests_or_tokens() {
        let mut luck = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let (rpm, tpm) = (luck.u32(1..200), luck.u64(1000..50_000));
            let mut now = Instant::now();
            let mut limiter = Limiter::new(Some(rpm), Some(tpm), now);
            let mut sent = Vec::new();
            for _ in 0..300 {
                let estimate = if luck.u8(..20) == 0 {
                    tpm
                } else {
                    luck.u64(1..300)
                };
                now = now.max(limiter.ready_at(estimate).unwrap());
                let (ticket, used) = (limiter.admit(now, estimate), luck.u64(1..=estimate));
                limiter.settle(ticket, used);
                sent.push((now, used));
                let minute = sent
                    .iter()
                    .filter(|(at, _)| now - *at <= Duration::from_secs(60));
                assert!(minute.clone().count() <= rpm as usize);
                assert!(minute.map(|(_, used)| used).sum::<u64>() <= tpm);
            }
        }
    }

    #[test]
    fn requests_are_evenly_spaced_and_unused_tokens_return() {
        let start = Instant::now();
        let mut limiter = Limiter::new(Some(60), Some(6000), start);
        let ticket = limiter.admit(start, 3000);
        assert_eq!(limiter.ready_at(1), Some(start + MINUTE / 2));
        limiter.settle(ticket, 10);
        assert_eq!(limiter.ready_at(1), Some(start + MINUTE / 60));
        assert_eq!(limiter.ready_at(6001), None);
    }
}
