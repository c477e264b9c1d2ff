//! Stops the validator when shared definitions multiply its work.
//!
//! jsonschema remembers whether a shared definition allows a value, but lists its faults again for
//! each way to it, and each layer of sharing can double the ways. It has no limit of its own, so a
//! keyword of ours in each definition counts the visits, and unwinds when there are too many.

use std::borrow::Cow;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use jsonschema::{Keyword, ValidationError, ValidationOptions};
use serde_json::{Value, json};

use crate::schema::walk;

pub const KEYWORD: &str = "x-schemaprobe-meter";
/// A definition is compiled again for each sequence of `$id`s that leads to it.
const COPIES_EACH: usize = 8;
const SPARE_COPIES: usize = 20_000;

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

/// Puts the keyword in each of `targets` in `schema`, with the steps that a visit costs.
pub fn install(targets: &[(String, &Value)], schema: &mut Cow<Value>) {
    for (pointer, target) in targets {
        let mut steps = 1;
        walk::walk(target, &mut |_, keywords| {
            steps +=
                walk::members(keywords, "anyOf").len() + walk::members(keywords, "oneOf").len();
        });
        if let Some(Value::Object(keywords)) = schema.to_mut().pointer_mut(pointer) {
            // An object, since a stray reference may lead to a map that must hold schemas.
            keywords.insert(KEYWORD.into(), json!({"steps": steps}));
        }
    }
}

/// `options` with the keyword, for a schema that has it in this many `targets`.
pub fn register(options: ValidationOptions, targets: usize) -> ValidationOptions {
    let (copies, most) = (AtomicUsize::new(0), COPIES_EACH * targets + SPARE_COPIES);
    options.with_keyword(KEYWORD, move |_, cost, _| {
        if copies.fetch_add(1, Ordering::Relaxed) >= most {
            return Err(ValidationError::custom(format!(
                "definitions are reached in so many ways that compiling them passes the limit of \
                 {most} copies; remove the `$id` of shared ones"
            )));
        }
        Ok(Box::new(Meter(cost["steps"].as_u64().unwrap_or(1))))
    })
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
