//! Counts steps, so that no schema can keep a search going.

use std::cell::Cell;
use std::rc::Rc;

/// Steps for one search or verdict. Each property or item takes a few.
const TANK: usize = 400_000;
/// What a search may always take. It draws the rest from the reserve.
const RATION: usize = 8_000;
/// For all searches on one document. Hopeless ones use it up, and then end after their ration.
const RESERVE: usize = 5 * TANK;

pub struct Fuel {
    left: Cell<usize>,
    filled: Cell<usize>,
    totals: Rc<Totals>,
}

#[derive(Default)]
struct Totals {
    used: Cell<usize>,
    drawn: Cell<usize>,
}

impl Fuel {
    pub fn new() -> Self {
        Self {
            left: Cell::new(TANK),
            filled: Cell::new(TANK),
            totals: Rc::default(),
        }
    }

    /// A full tank that shares this one's reserve and count.
    pub fn share(&self) -> Self {
        let totals = Rc::clone(&self.totals);
        Self {
            totals,
            ..Self::new()
        }
    }

    /// `None` once the work allowed has been done.
    pub fn spend(&self, steps: usize) -> Option<()> {
        let steps = steps.min(self.left.get());
        self.left.update(|left| left - steps);
        self.totals.used.update(|used| used + steps);
        (!self.is_spent()).then_some(())
    }

    /// Gives up, without counting the steps that were left as taken.
    pub fn drain(&self) {
        self.left.set(0);
    }

    pub fn is_spent(&self) -> bool {
        self.left.get() == 0
    }

    /// Whether there is work to spare for what would only be nice to have.
    pub fn is_fresh(&self) -> bool {
        self.left.get() > self.filled.get() - self.filled.get() / 4
    }

    pub fn used(&self) -> usize {
        self.totals.used.get()
    }

    pub fn refill(&self) {
        self.fill(TANK);
    }

    /// Runs `search` on its ration and what is left of the reserve.
    pub fn ration<T>(&self, search: impl FnOnce() -> T) -> T {
        let (before, drawn) = (self.used(), &self.totals.drawn);
        self.fill(TANK.min(RATION + RESERVE.saturating_sub(drawn.get())));
        let found = search();
        drawn.update(|drawn| drawn + (self.used() - before).saturating_sub(RATION));
        found
    }

    fn fill(&self, steps: usize) {
        self.left.set(steps);
        self.filled.set(steps);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hopeless_searches_use_up_a_shared_reserve_and_cheap_ones_do_not() {
        let fuel = Fuel::new();
        let hopeless = || {
            let (other, before) = (fuel.share(), fuel.used());
            other.ration(|| other.spend(usize::MAX));
            fuel.used() - before
        };
        for _ in 0..1000 {
            assert!(fuel.ration(|| fuel.spend(RATION - 1)).is_some());
        }
        let taken = [(); 8].map(|()| hopeless());
        assert_eq!((taken[0], taken[7]), (TANK, RATION));
    }
}
