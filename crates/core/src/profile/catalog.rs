//! The features that the built-in pack asks about, to tell which of them a run has left out.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::schema::Feature;
use crate::schema::selector::Selector;

#[derive(Debug, Deserialize)]
pub struct Probed {
    name: String,
    pub title: String,
    #[serde(rename = "feature")]
    pub selector: Selector,
    /// The probe may take the server down.
    pub is_destructive: bool,
}

impl Probed {
    pub fn feature(&self) -> &Feature {
        &self.selector.feature
    }

    /// A probe's selector may have changed since the entry was written.
    pub fn is(&self, probe: &str, feature: &Feature) -> bool {
        probe.strip_prefix("keywords/") == Some(&self.name) || feature == self.feature()
    }
}

pub static CATALOG: LazyLock<Vec<Probed>> = LazyLock::new(|| {
    let text = include_str!("../../profiles/catalog.json");
    serde_json::from_str(text).expect("the tests read the catalog")
});
