//! JSON Schemas of specs and config, for editors, made from the structs that read those files.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

use super::config::ConfigFile;
use super::format::SpecFile;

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
