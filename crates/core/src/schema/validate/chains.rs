//! Refuses references that the validator cannot follow in bounded time and stack.
//!
//! A chain is a run of subschemas that all apply to the same value, as through `$ref` or `anyOf`.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::schema::SchemaError;
use crate::schema::refs::{REFERENCES, Refs};
use crate::schema::walk;

const LONGEST_CHAIN: usize = 2000;
/// The validator remembers no verdict inside a loop, and tries every way through it.
const MOST_LOOP_STEPS: usize = 10_000;

/// Follows the chains that start at `targets`, each given with its pointer.
pub fn check<'a>(refs: &Refs<'a>, targets: &[(String, &'a Value)]) -> Result<(), SchemaError> {
    let mut chains = Chains {
        refs,
        open: HashSet::new(),
        lengths: HashMap::new(),
        loop_steps: 0,
    };
    for (pointer, target) in targets {
        chains.length(target).map_err(|message| SchemaError {
            pointer: pointer.clone(),
            message,
        })?;
    }
    Ok(())
}

struct Chains<'r, 'a> {
    refs: &'r Refs<'a>,
    open: HashSet<*const Value>,
    /// Of the subschemas from which no chain loops.
    lengths: HashMap<*const Value, usize>,
    loop_steps: usize,
}

impl<'a> Chains<'_, 'a> {
    /// Of the longest chain from `schema`. `None` if one of them loops.
    fn length(&mut self, schema: &'a Value) -> Result<Option<usize>, String> {
        let Some(keywords) = schema.as_object() else {
            return Ok(Some(0));
        };
        let address = std::ptr::from_ref(schema);
        let known = self.lengths.get(&address).copied();
        if self.open.len() + known.unwrap_or(1) > LONGEST_CHAIN {
            return Err(format!(
                "a chain of references passes the limit of {LONGEST_CHAIN} subschemas for one value"
            ));
        }
        if known.is_some() || !self.open.insert(address) {
            return Ok(known);
        }
        let children = walk::children(keywords).into_iter();
        let inner = children.filter(|child| walk::IN_PLACE.contains(&child.keyword));
        let targets = REFERENCES.map(|keyword| self.refs.follow_keyword(keywords, keyword));
        let targets = targets.into_iter().flatten().map(|(_, target)| target);
        let mut longest = Some(1);
        for next in inner.map(|child| child.schema).chain(targets) {
            let both = longest.zip(self.length(next)?);
            longest = both.map(|(longest, rest)| longest.max(1 + rest));
        }
        self.open.remove(&address);
        match longest {
            Some(length) => drop(self.lengths.insert(address, length)),
            None => self.loop_steps += 1,
        }
        if self.loop_steps > MOST_LOOP_STEPS {
            return Err(format!(
                "references loop without entering a property or item, and following them passes \
                 the limit of {MOST_LOOP_STEPS} steps"
            ));
        }
        Ok(longest)
    }
}
