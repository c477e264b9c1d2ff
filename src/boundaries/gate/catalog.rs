//! The features that the built-in pack asks about, to tell which of them a run has left out.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::input::{Source, yaml};
use crate::schema::Feature;

#[derive(Debug, Deserialize)]
pub struct Probed {
    name: String,
    pub title: String,
    pub feature: Feature,
    #[serde(default)]
    tags: Vec<String>,
}

impl Probed {
    /// A probe's selector may have changed since the entry was written.
    pub fn is(&self, probe: &str, feature: &Feature) -> bool {
        probe.strip_prefix("keywords/") == Some(&self.name) || *feature == self.feature
    }

    pub fn is_destructive(&self) -> bool {
        self.tags.iter().any(|tag| tag == "destructive")
    }
}

pub static CATALOG: LazyLock<Vec<Probed>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Spec {
        probes: Vec<Probed>,
    }
    let source = Source::decode(
        "keywords.yaml",
        include_bytes!("../../../specs/keywords.yaml"),
    );
    let spec = source.and_then(|source| yaml::load::<Spec>(&source));
    spec.expect("the tests read the built-in pack").probes
});
