//! A spec that is ready to run, whether it was read from a file or made for an audit.

use std::sync::Arc;

use arcstr::ArcStr;
use schemaprobe_core::source::{Diagnostic, Source};

use super::config::packs::PackCap;
use super::{Budget, Case};

#[derive(Clone, Debug)]
pub struct Spec {
    pub name: ArcStr,
    pub description: Option<String>,
    pub budget: Budget,
    /// Shared with the other specs of its pack.
    pub cap: Option<PackCap>,
    pub cases: Vec<Arc<Case>>,
    pub warnings: Vec<Diagnostic>,
    pub source: Arc<Source>,
    /// Of its text, its variables and every file that it reads, whatever their line endings.
    pub digest: blake3::Hash,
}
