//! Stops the validator when listing the faults of a value takes too long.
//!
//! jsonschema remembers whether a shared definition allows a value, but lists its faults again for
//! each way to it, and each layer of sharing can double the ways. It has no limit of its own, so a
//! keyword of ours in each definition counts the visits, and unwinds when there are too many.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use jsonschema::paths::Location;
use jsonschema::{Keyword, ValidationError};
use serde_json::Value;

use crate::schema::refs::{REFERENCES, Refs};
use crate::schema::walk::{self, Keywords};

pub const KEYWORD: &str = "x-schemaprobe-meter";

thread_local! {
    /// The steps left, while [`within`] runs. A keyword is given no context to keep them in.
    static LEFT: Cell<Option<u64>> = const { Cell::new(None) };
}

struct OutOfSteps;

/// The result of `work`, unless the validator takes more than `steps` to list faults.
pub fn within<T>(steps: u64, work: impl FnOnce() -> T) -> Option<T> {
    LEFT.set(Some(steps));
    let result = catch_unwind(AssertUnwindSafe(work));
    LEFT.set(None);
    match result {
        Ok(result) => Some(result),
        Err(stop) if stop.is::<OutOfSteps>() => None,
        Err(panic) => resume_unwind(panic),
    }
}

/// Puts the keyword, with the steps that a visit costs, in all that `root` refers to.
pub fn install(root: &Value, copy: &mut Cow<Value>) {
    let (refs, mut seen) = (Refs::new(root), HashSet::new());
    let mut pending = vec![(None, root)];
    while let Some((target, schema)) = pending.pop() {
        let mut steps = 1;
        walk::walk(schema, &mut |_, keywords| {
            steps +=
                walk::members(keywords, "anyOf").len() + walk::members(keywords, "oneOf").len();
            let targets = REFERENCES.map(|keyword| refs.follow_keyword(keywords, keyword));
            for (pointer, schema) in targets.into_iter().flatten() {
                if seen.insert(std::ptr::from_ref(schema)) {
                    pending.push((Some(pointer), schema));
                }
            }
        });
        if let Some(Value::Object(keywords)) = target.and_then(|at| copy.to_mut().pointer_mut(&at))
        {
            keywords.insert(KEYWORD.into(), steps.into());
        }
    }
}

pub fn keyword<'a>(
    _: &'a Keywords,
    steps: &'a Value,
    _: Location,
) -> Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>> {
    Ok(Box::new(Meter(steps.as_u64().unwrap_or(1))))
}

struct Meter(u64);

impl<'i> Keyword<'i> for Meter {
    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        if let Some(left) = LEFT.get() {
            // Unlike `panic!`, this prints nothing.
            let stop = || resume_unwind(Box::new(OutOfSteps));
            LEFT.set(Some(left.checked_sub(self.0).unwrap_or_else(stop)));
        }
        Ok(())
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        true
    }
}
