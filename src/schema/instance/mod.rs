//! Builds values that a schema allows, as near to a wished-for value as it can. Pure and seeded.
//!
//! `search` chooses among alternatives, `objects`, `arrays`, `strings` and `numbers` build one
//! value each, and `judge` has the last word, so a value that comes back is valid. The search is
//! not complete: it may find nothing where a value exists.

mod arrays;
mod demands;
mod judge;
mod negation;
mod numbers;
mod objects;
mod patterns;
mod search;
mod strings;
#[cfg(test)]
mod tests;

use fastrand::Rng;
use serde_json::Value;

use judge::Judge;
pub use judge::same;
use search::Search;

/// The value nearest to `wish` that `root` allows, or a small one if there is no wish.
///
/// Every allowed part of the wish is kept, as a constrained decoder would keep it. A `$ref` that
/// leads nowhere allows anything. `None` if nothing was found within a fixed amount of work.
pub fn conform(root: &Value, wish: Option<&Value>, rng: &mut Rng) -> Option<Value> {
    let judge = Judge::new(root);
    let is_valid = |value: &Value| judge.allows(root, value) && !judge.is_spent();
    if let Some(wish) = wish.filter(|wish| is_valid(wish)) {
        return Some(wish.clone());
    }
    judge.refuel();
    let found = Search::new(&judge, rng).fit(&[root], wish, None)?;
    judge.refuel();
    is_valid(&found).then_some(found)
}
