//! What a pack says about itself in `pack.yaml`, and the variables that it gives its specs.

use std::sync::Arc;

use schemaprobe_core::source::{Diagnostic, Source};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::config::pack_source::{self, Unfit};
use super::document::{self, Site};
use super::reserved;

#[derive(Clone, Debug)]
pub struct Manifest {
    pub name: String,
    pub description: Option<String>,
    pub vars: Map<String, Value>,
}

/// What makes a folder of specs a pack.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ManifestFile {
    /// The version of this format: 1.
    #[serde(rename = "version")]
    _version: Option<Value>,
    /// What `pack add` calls the pack.
    name: Option<String>,
    /// What the pack is for.
    description: Option<String>,
    /// Data that every spec of the pack can read by name, and that users can override.
    vars: Option<Map<String, Value>>,
}

impl Manifest {
    pub fn load(source: &Arc<Source>) -> Result<Self, Vec<Diagnostic>> {
        let (document, mistakes) = document::parse(source)?;
        let (file, mut mistakes) = document::read::<ManifestFile>(source, document, mistakes)?;
        let root = Site::root(source);
        match file.name.as_deref().map(pack_source::check_name) {
            None => mistakes.missing(&root, "name", Unfit::Name.help()),
            Some(Err(unfit)) => {
                mistakes.push(
                    root.join("name")
                        .error(unfit.to_string())
                        .help(unfit.help()),
                );
            }
            Some(Ok(())) => {}
        }
        let vars = file.vars.unwrap_or_default();
        for name in vars.keys() {
            mistakes.keep(reserved::check_name(name, &root.join("vars").join(name)));
        }
        mistakes.finish()?;
        Ok(Self {
            name: file.name.unwrap_or_default(),
            description: file.description,
            vars,
        })
    }
}

/// The variables that reach a spec from outside its file.
#[derive(Clone, Debug, Default)]
pub struct PackVars {
    /// From `pack.yaml`.
    pub shared: Map<String, Value>,
    /// From the user's config.
    pub overrides: Map<String, Value>,
}

impl PackVars {
    /// A spec's top-level `vars` outrank the pack's, and the user's outrank both.
    pub(super) fn around(&self, own: Option<Map<String, Value>>) -> Map<String, Value> {
        let mut vars = self.shared.clone();
        vars.extend(own.unwrap_or_default());
        for (name, value) in &self.overrides {
            if let Some(slot) = vars.get_mut(name) {
                slot.clone_from(value);
            }
        }
        vars
    }
}
