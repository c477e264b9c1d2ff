//! What can be said about a JSON Schema without asking an endpoint.

mod expansion;
pub mod feature;
pub mod graph;
pub mod instance;
pub mod keyword;
pub mod lint;
pub mod meta;
pub mod metrics;
pub mod overlap;
pub mod refs;
pub mod selector;
#[cfg(test)]
mod tests;
pub mod validate;
pub mod walk;

use std::sync::OnceLock;

use serde_json::Value;
use serde_json::value::RawValue;

pub use feature::Feature;
use graph::Graph;
pub use metrics::{Metric, Metrics};
pub use validate::{ROUNDED_INTEGER, Validity, Violation};

/// Levels of objects and arrays in one schema, as written.
pub const MAX_DEPTH: u64 = 500;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SchemaError {
    /// Where in the schema.
    pub pointer: String,
    pub message: String,
}

/// A schema, with the things that are dear to compute from it computed once.
#[derive(Debug)]
pub struct Schema {
    value: Value,
    text: Box<RawValue>,
    metrics: Metrics,
    is_lenient: bool,
    /// Built on first use: asking whether an endpoint accepts a schema needs no validator.
    validator: OnceLock<Result<jsonschema::Validator, SchemaError>>,
}

impl Schema {
    pub fn new(value: Value) -> Result<Self, SchemaError> {
        let refuse = |message| SchemaError {
            pointer: String::new(),
            message,
        };
        let mut metrics = Metrics::of_structure(&Graph::new(&value), false);
        let depth = metrics.get(Metric::DepthWithArrays);
        if depth > MAX_DEPTH {
            return Err(refuse(format!(
                "the schema is {depth} levels deep; the limit is {MAX_DEPTH}"
            )));
        }
        let text =
            serde_json::value::to_raw_value(&value).map_err(|error| refuse(error.to_string()))?;
        metrics.set(Metric::RequestBytes, text.get().len() as u64);
        Ok(Self {
            value,
            text,
            metrics,
            is_lenient: false,
            validator: OnceLock::new(),
        })
    }

    /// For a team's own schema, where an unknown `format` such as `int32` is an annotation.
    pub fn lenient(value: Value) -> Result<Self, SchemaError> {
        Self::new(value).map(|schema| Self {
            is_lenient: true,
            ..schema
        })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Compact JSON, in the key order that it was written in.
    pub fn text(&self) -> &RawValue {
        &self.text
    }

    pub fn metrics(&self) -> Metrics {
        self.metrics
    }

    /// Fails if this is not a valid JSON Schema.
    pub fn compile(&self) -> Result<(), SchemaError> {
        self.validator().map(drop)
    }

    pub fn validate(&self, value: &Value) -> Validity {
        match self.validator() {
            Ok(validator) => validate::validate(&self.value, validator, value)
                .unwrap_or_else(|| instance::faults(&self.value, value)),
            Err(_) => Validity::Unknown("the schema is not valid JSON Schema"),
        }
    }

    fn validator(&self) -> Result<&jsonschema::Validator, SchemaError> {
        let built = self.validator.get_or_init(|| match self.is_lenient {
            true => validate::compile_leniently(&self.value),
            false => validate::compile(&self.value),
        });
        built.as_ref().map_err(Clone::clone)
    }
}
