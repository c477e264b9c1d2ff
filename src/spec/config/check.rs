//! The `check` section of the config: what is checked against what, and the findings that a team has accepted.

use std::path::PathBuf;

use schemaprobe_core::request::Mode;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::spec::document::{Mistakes, Site};
use crate::spec::quantity::Percent;

#[derive(Clone, Debug, Default)]
pub struct CheckConfig {
    pub margin: Option<f64>,
    pub gates: Vec<GateConfig>,
    pub accept: Vec<KnownFinding>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckKeys {
    /// How much of an exact limit must stay unused. 20% unless given.
    margin: Option<Percent>,
    /// Which schemas are checked against what, when the command line does not say.
    gates: Option<Vec<GateConfig>>,
    /// Findings that the team knows of and lives with.
    accept: Option<Vec<KnownFinding>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GateConfig {
    /// Schema files and folders, relative to this file.
    #[serde(default)]
    pub paths: Vec<PathBuf>,
    /// Python modules or files to import for their pydantic models, from this file's folder.
    #[serde(default)]
    pub python: Vec<String>,
    /// JavaScript or TypeScript files to import for their zod exports, relative to this file.
    #[serde(default)]
    pub node: Vec<String>,
    /// Built-in profiles, such as `openai` or `ollama`.
    #[serde(default)]
    pub profiles: Vec<String>,
    /// Boundaries files, relative to this file. reports/boundaries.json unless there are only profiles.
    #[serde(default)]
    pub boundaries: Vec<PathBuf>,
    /// Targets of those files. Each of them unless given.
    #[serde(default)]
    pub targets: Vec<String>,
    /// How bare schemas are sent.
    #[serde(default)]
    pub mode: Mode,
    /// Overrides what the files say of their tools.
    pub tools: Option<Tools>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Tools {
    Strict,
    Loose,
}

/// A finding is accepted if it matches every key that is given.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    /// The schema's file or a folder, relative to this file.
    pub file: Option<String>,
    /// The pointer that the finding shows; `"#"` or `""` for the root.
    pointer: Option<String>,
    /// Only findings about this keyword, trait or metric.
    subject: Option<String>,
    /// Only findings of this rule, such as `unreachable`.
    rule: Option<String>,
    /// Only findings on this target or profile.
    pub target: Option<String>,
    /// Why it is acceptable.
    pub reason: String,
}

impl KnownFinding {
    pub fn covers(&self, pointer: &str, subject: &str, rule: &str, target: &str) -> bool {
        let own_pointer = self
            .pointer
            .as_deref()
            .map(|own| own.trim_start_matches('#'));
        let keys = [
            (own_pointer, pointer),
            (self.subject.as_deref(), subject),
            (self.rule.as_deref(), rule),
            (self.target.as_deref(), target),
        ];
        keys.into_iter()
            .all(|(own, found)| own.is_none_or(|own| own == found))
    }
}

impl CheckKeys {
    pub fn read(self, site: &Site, mistakes: &mut Mistakes) -> CheckConfig {
        let (gates, accept) = (
            self.gates.unwrap_or_default(),
            self.accept.unwrap_or_default(),
        );
        for (index, gate) in gates.iter().enumerate() {
            let site = site.join("gates").join(index);
            if gate.paths.is_empty() && gate.python.is_empty() && gate.node.is_empty() {
                mistakes.push(
                    site.join("paths")
                        .error("there are no paths")
                        .help("list the files or folders that hold the schemas under `paths`, or code under `python` or `node`"),
                );
            }
            if !gate.mode.sends_schema() {
                mistakes.push(
                    site.join("mode")
                        .error("this mode sends no schema")
                        .help("use json_schema or tool"),
                );
            }
        }
        for (index, known) in accept.iter().enumerate() {
            let site = site.join("accept").join(index);
            if known.reason.trim().is_empty() {
                mistakes.push(
                    site.join("reason")
                        .error("the reason is empty")
                        .help("say why this finding is acceptable"),
                );
            }
            if known.rule.is_none()
                && known.subject.is_none()
                && known.file.as_ref().zip(known.pointer.as_ref()).is_none()
            {
                let wide = site.error("this would accept every finding");
                mistakes.push(wide.help("give a `file` and a `pointer`, a `rule` or a `subject`"));
            }
            let pointer = known
                .pointer
                .as_deref()
                .unwrap_or_default()
                .trim_start_matches('#');
            if !pointer.is_empty() && !pointer.starts_with('/') {
                let wrong = site.join("pointer").error("this is no JSON Pointer");
                mistakes.push(wrong.help("copy it from the finding, as in `/properties/price`"));
            }
        }
        CheckConfig {
            margin: self.margin.map(|margin| margin.0),
            gates,
            accept,
        }
    }
}
