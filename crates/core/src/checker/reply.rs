//! Converts a reply with a map, and validates what goes in and what comes out.

use serde_json::Value;

use super::{Checker, with_stack};
use crate::fix::validator;
use crate::restore::{Map, Mismatch};
use crate::schema::{ROUNDED_INTEGER, Schema, Validity, walk};
use crate::source::{Diagnostic, json, numbers};

#[derive(Debug, thiserror::Error)]
pub enum RestoreError {
    /// The map has no one schema of that name, or its schema is not valid.
    #[error("{0}")]
    Map(#[from] Diagnostic),
    /// Each way in which the value is wrong.
    #[error("{}", .0.join("; "))]
    Value(Vec<String>),
}

fn fault(message: String) -> RestoreError {
    RestoreError::Value(vec![message])
}

impl From<Mismatch> for RestoreError {
    fn from(Mismatch { pointer, message }: Mismatch) -> Self {
        fault(format!(
            "the value at #{pointer} cannot be converted: {message}"
        ))
    }
}

impl Checker {
    /// Gives the JSON of a reply its original shape, and validates it against the original schema.
    /// `name` is that of the schema or the tool, and may be left out if the map has only one.
    pub fn restore(
        &self,
        map: &Map,
        name: Option<&str>,
        reply: &str,
    ) -> Result<String, RestoreError> {
        with_stack(|| self.convert(map, name, reply, false))
    }

    /// Gives a value of the original schema the shape that the model writes.
    pub fn reverse(
        &self,
        map: &Map,
        name: Option<&str>,
        value: &str,
    ) -> Result<String, RestoreError> {
        with_stack(|| self.convert(map, name, value, true))
    }

    fn convert(
        &self,
        map: &Map,
        name: Option<&str>,
        text: &str,
        is_reverse: bool,
    ) -> Result<String, RestoreError> {
        let index = map.find(name)?;
        if text.len() > self.limits.bytes {
            return Err(fault(format!(
                "the value is longer than {} bytes",
                self.limits.bytes
            )));
        }
        let written = numbers::parse(text)
            .map_err(|why| fault(format!("this is not one JSON value: {why}")))?;
        let admit = |value| {
            (self.limits.admit("the value", value)).map_err(|why| fault(why.message().into()))
        };
        admit(&written)?;
        let (entry, given) = map.entry_for(index, &written);
        let original = Validator::new(&entry.name, &entry.original, "the original schema")?;
        let converted = match is_reverse {
            true => {
                let sent = Validator::new(&entry.name, &entry.sent, "the fixed schema")?;
                sent.admit(entry.reverse(&original.admit(given)?)?)?
            }
            false => original.admit(entry.restore(&given)?)?,
        };
        // A string of JSON may have held a deeper value than the reply itself.
        admit(&converted)?;
        Ok(numbers::in_json(&json::for_terminal(
            &entry.numbers.as_written(&converted),
        )))
    }
}

struct Validator {
    schema: Schema,
    which: &'static str,
    /// The floats that stand for long numbers compare as those do, but they do not divide alike.
    divides: bool,
}

impl Validator {
    fn new(name: &str, schema: &Value, which: &'static str) -> Result<Self, Diagnostic> {
        let mut divides = false;
        walk::walk(schema, &mut |_, keywords| {
            divides |= keywords.contains_key("multipleOf")
        });
        let schema = validator(schema).map_err(|error| {
            let message = format!(
                "{which} `{name}` is not valid JSON Schema at #{}: {error}",
                error.pointer
            );
            Diagnostic::plain(message).help("correct it, and run `schemaprobe fix` again")
        })?;
        Ok(Self {
            schema,
            which,
            divides,
        })
    }

    fn admit(&self, value: Value) -> Result<Value, RestoreError> {
        let which = self.which;
        match self.schema.validate(&value) {
            Validity::Valid => Ok(value),
            Validity::Unknown(ROUNDED_INTEGER) if !self.divides => Ok(value),
            Validity::Unknown(why) => {
                Err(fault(format!("the value cannot be held to {which}: {why}")))
            }
            Validity::Invalid(faults) => Err(RestoreError::Value(Vec::from_iter(
                faults.iter().map(|fault| {
                    format!(
                        "the value at #{} breaks `{}` of {which}: {}",
                        fault.pointer, fault.keyword, fault.message
                    )
                }),
            ))),
        }
    }
}
