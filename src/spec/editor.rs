//! JSON Schemas of specs and config, for editors, made from the structs that read those files.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::config::ConfigFile;
use super::format::{AuditKeys, SpecFile};
use super::units::{Count, Percent, SmallCount, Time, Usd};
use super::{Outcome, Verdict};

pub fn spec_schema() -> String {
    text_of::<SpecFile>()
}

pub fn config_schema() -> String {
    text_of::<ConfigFile>()
}

/// Draft 7 is the one that every editor reads.
fn text_of<T: JsonSchema>() -> String {
    let generator = SchemaSettings::draft07().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<T>().as_value())
}

/// Describes a type whose written form differs from its Rust form.
macro_rules! written_as {
    ($name:ident, $schema:expr) => {
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                let schema: fn(&mut SchemaGenerator) -> Schema = $schema;
                schema(generator)
            }
        }
    };
}

fn count(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": ["integer", "string"], "minimum": 1, "pattern": "^[0-9][0-9_]*$"})
}

written_as!(Count, count);
written_as!(SmallCount, count);
written_as!(Percent, |_| {
    json_schema!({"type": ["number", "string"], "minimum": 0, "maximum": 1, "examples": ["80%"]})
});
written_as!(
    Time,
    |_| json_schema!({"type": "string", "examples": ["90s", "10m"]})
);
written_as!(
    Usd,
    |_| json_schema!({"type": ["number", "string"], "minimum": 0})
);

/// A list, or one string in its place.
pub enum Strings {}
written_as!(
    Strings,
    |_| json_schema!({"type": ["array", "string"], "items": {"type": ["string", "number"]}})
);

/// Text, which needs no quotes when it looks like a number.
pub enum Name {}
written_as!(
    Name,
    |_| json_schema!({"type": ["string", "number"], "pattern": "^[^/]+$"})
);

pub enum Version {}
written_as!(Version, |_| json_schema!({"const": 1}));

pub enum Expectation {}
written_as!(Expectation, |generator| {
    json_schema!({"anyOf": [generator.subschema_for::<Outcome>(), generator.subschema_for::<Verdict>()]})
});

pub enum Auditing {}
written_as!(Auditing, |generator| {
    json_schema!({"anyOf": [{"const": true}, generator.subschema_for::<AuditKeys>()]})
});

pub enum Axes {}
written_as!(Axes, |generator| json_schema!({
    "type": "object",
    "properties": {"mode": {"type": ["array", "object"], "items": generator.subschema_for::<super::Mode>()}},
    "additionalProperties": {"type": ["array", "object"], "minItems": 1, "minProperties": 1},
}));
