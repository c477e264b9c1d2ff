//! Builds values that a schema allows, as near to a wished-for value as it can. Pure and seeded.
//!
//! `search` chooses among alternatives, `objects`, `arrays`, `strings` and `numbers` build one
//! value each, and `evaluator` has the last word, so a value that comes back is valid. The search is
//! not complete: it may find nothing where a value exists.

mod arithmetic;
mod arrays;
mod evaluator;
mod faults;
mod fuel;
mod merged;
mod negation;
mod numbers;
mod objects;
mod order;
mod patterns;
mod search;
mod strings;
#[cfg(test)]
mod tests;

use fastrand::Rng;
use serde_json::Value;

use super::refs::rooted;
use super::walk::Keywords;
pub use arithmetic::compare;
use evaluator::Evaluator;
pub use evaluator::same;
pub use faults::faults;
use search::Search;

/// The value nearest to `wish` that `root` allows, or a small one if there is no wish.
///
/// Every allowed part of the wish is kept, as a constrained decoder would keep it. A `$ref` that
/// leads nowhere allows anything. `None` if nothing was found within a fixed amount of work.
pub fn conform(root: &Value, wish: Option<&Value>, rng: &mut Rng) -> Option<Value> {
    let root = rooted(root);
    Builder::new(&root).fit(&[&root], wish, rng, false)
}

/// Builds many values for one document, whose patterns it compiles once.
pub struct Builder<'a>(Evaluator<'a>);

impl<'a> Builder<'a> {
    /// `root` must be [`rooted`].
    pub fn new(root: &'a Value) -> Self {
        Self(Evaluator::new(root))
    }

    /// A builder for another document, whose work counts as this one's.
    pub fn for_root<'b>(&self, root: &'b Value) -> Builder<'b> {
        let mut evaluator = Evaluator::new(root);
        evaluator.fuel = self.0.fuel.share();
        Builder(evaluator)
    }

    /// The steps taken so far.
    pub fn steps(&self) -> usize {
        self.0.fuel.used()
    }

    pub fn root(&self) -> &'a Value {
        self.0.root
    }

    /// As [`conform`], for a value that all of `schemas` allow, with as little made up as
    /// possible. Their `$ref`s lead into the root.
    pub fn build(&self, schemas: &[&Value], wish: Option<&Value>, seed: u64) -> Option<Value> {
        self.fit(schemas, wish, &mut Rng::with_seed(seed), true)
    }

    pub fn allows(&self, schema: &Value, value: &Value) -> bool {
        self.0.fuel.refill();
        self.0.remembering(|| self.0.allows(schema, value)) && !self.0.is_spent()
    }

    /// Puts the keys of `value` in the order of `schema`. Where the value breaks a union, the
    /// order is that of the branch among `meant`.
    pub fn reorder(&self, schema: &Value, meant: &[&Value], value: &mut Value) {
        self.0.fuel.refill();
        order::reorder(&self.0, &[schema], meant, value);
    }

    /// Whether this draft has a `$ref` hide the other `keywords`.
    pub fn is_only_reference(&self, keywords: &Keywords) -> bool {
        self.0.sole_ref(keywords).is_some()
    }

    fn fit(
        &self,
        schemas: &[&Value],
        wish: Option<&Value>,
        rng: &mut Rng,
        is_sparing: bool,
    ) -> Option<Value> {
        let is_valid = |value: &Value| schemas.iter().all(|schema| self.allows(schema, value));
        if let Some(wish) = wish.filter(|wish| is_valid(wish)) {
            return Some(wish.clone());
        }
        let search = || Search::new(&self.0, rng, is_sparing).fit(schemas, wish, None);
        self.0.fuel.ration(search).filter(is_valid)
    }
}
