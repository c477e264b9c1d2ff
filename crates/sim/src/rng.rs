//! All chance in the simulator, drawn from the profile's seed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use fastrand::Rng;

use crate::profile::Faults;

/// Distinct bodies remembered, at 16 bytes each. Past this, counting starts again.
const MOST_REMEMBERED: usize = 900_000;

pub struct SimRng {
    seed: u64,
    requests: AtomicU64,
    sightings: Mutex<HashMap<u64, u64>>,
}

impl SimRng {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            requests: AtomicU64::new(0),
            sightings: Mutex::default(),
        }
    }

    /// Depends on the body and how often it was seen, and so not on the order of arrival.
    pub fn of(&self, body: &[u8]) -> Rng {
        let digest = hash(body);
        let mut sightings = self
            .sightings
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if sightings.len() >= MOST_REMEMBERED {
            sightings.clear();
        }
        let seen = sightings.entry(digest).or_default();
        *seen += 1;
        self.draw(digest, *seen)
    }

    /// The number of the request that has just come, from 1.
    pub fn arrival(&self) -> u64 {
        self.requests.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// The status with which that request fails, if it does. Whole bursts fail or pass.
    pub fn fault(&self, arrival: u64, faults: &Faults) -> Option<u16> {
        let mut rng = self.draw((arrival - 1) / faults.burst.max(1), 0);
        let is_due = faults
            .every
            .is_some_and(|every| arrival.is_multiple_of(every));
        (rng.f64() < faults.rate || is_due).then(|| rng.choice(&faults.statuses).copied())?
    }

    fn draw(&self, subject: u64, turn: u64) -> Rng {
        let words = [self.seed, subject, turn].map(u64::to_le_bytes);
        Rng::with_seed(hash(words.as_flattened()))
    }
}

fn hash(bytes: &[u8]) -> u64 {
    let mut first = [0; 8];
    blake3::Hasher::new()
        .update(bytes)
        .finalize_xof()
        .fill(&mut first);
    u64::from_le_bytes(first)
}
