//! A value as compact JSON that shares most of its text with others.
//!
//! Every bait of a schema is one valid value with a small change. Were each kept whole, a schema's
//! baits would take memory in the square of its size.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use schemaprobe_core::source::json;
use serde::{Serialize, Serializer};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    base: Arc<str>,
    replaced: Range<usize>,
    replacement: Arc<str>,
}

impl Variation {
    pub(super) fn whole(value: &Value) -> Self {
        Self::of(&Arc::default(), 0..0, &value.to_string())
    }

    /// `base` with `replacement` in place of the bytes in `replaced`. That must give JSON.
    pub(super) fn of(base: &Arc<str>, replaced: Range<usize>, replacement: &str) -> Self {
        Self {
            base: Arc::clone(base),
            replaced,
            replacement: replacement.into(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.base.len() - self.replaced.len() + self.replacement.len()
    }

    /// Builds the whole value.
    pub fn get(&self) -> Value {
        json::parse(&self.to_string()).unwrap_or_default()
    }
}

impl fmt::Display for Variation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Range { start, end } = self.replaced;
        [&self.base[..start], &self.replacement, &self.base[end..]]
            .into_iter()
            .try_for_each(|piece| out.write_str(piece))
    }
}

impl Serialize for Variation {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(out)
    }
}
