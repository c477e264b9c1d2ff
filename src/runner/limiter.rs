//! Paces one target's requests and tokens evenly. It is told the time and never reads a clock.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

/// A little over a minute, since the network may bring two requests closer than they were sent.
const MINUTE: Duration = Duration::from_millis(60_600);
/// Timers fire late; this much lateness is made up for, or high rates could not be reached.
const CATCH_UP: Duration = Duration::from_millis(3);

const LIGHTEST_BRAKE: Duration = Duration::from_millis(50);
const HARDEST_BRAKE: Duration = Duration::from_secs(8);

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
    /// A gap between requests that the endpoint's pushing back has called for.
    brake: Duration,
    braked_at: Option<Instant>,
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
            brake: Duration::ZERO,
            braked_at: None,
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
        let gap = self.rpm.map_or(Duration::ZERO, |rpm| MINUTE / rpm);
        self.next_request = due + gap.max(self.brake);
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

    /// After a 429 for a request sent at `sent`. Those that were already in flight when the brake
    /// was last put on do not tighten it again.
    pub fn slow_down(&mut self, sent: Instant, now: Instant) {
        if self.braked_at.is_none_or(|braked| sent >= braked) {
            self.brake = (self.brake * 2).clamp(LIGHTEST_BRAKE, HARDEST_BRAKE);
            self.braked_at = Some(now);
        }
    }

    /// After a reply. Three of them undo one 429.
    pub fn speed_up(&mut self) {
        self.brake = Some(self.brake * 3 / 4)
            .filter(|brake| *brake >= LIGHTEST_BRAKE / 2)
            .unwrap_or_default();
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
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..50 {
            let (rpm, tpm) = (rng.u32(1..200), rng.u64(1000..50_000));
            let mut now = Instant::now();
            let mut limiter = Limiter::new(Some(rpm), Some(tpm), now);
            let mut sent = Vec::new();
            for _ in 0..300 {
                let estimate = if rng.u8(..20) == 0 {
                    tpm
                } else {
                    rng.u64(1..300)
                };
                now = now.max(limiter.ready_at(estimate).unwrap());
                let (ticket, used) = (limiter.admit(now, estimate), rng.u64(1..=estimate));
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
    fn pushing_back_slows_requests_and_replies_bring_the_pace_back() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let mut limiter = Limiter::new(None, None, start);
        let gap = |limiter: &mut Limiter, now| {
            limiter.admit(now, 1);
            limiter.ready_at(1).unwrap() + CATCH_UP - now
        };
        (0..10).for_each(|_| limiter.slow_down(at(0), at(1)));
        assert_eq!(gap(&mut limiter, at(2)), LIGHTEST_BRAKE);
        limiter.slow_down(at(2), at(3));
        assert_eq!(gap(&mut limiter, at(4)), LIGHTEST_BRAKE * 2);
        (0..5).for_each(|_| limiter.speed_up());
        assert_eq!(gap(&mut limiter, at(5)), Duration::ZERO);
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
