//! The `check` section of the config: the margin, and the findings that a team has accepted.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::spec::document::{Mistakes, Site};
use crate::spec::units::Percent;

#[derive(Clone, Debug, Default)]
pub struct CheckConfig {
    pub margin: Option<f64>,
    pub accept: Vec<KnownFinding>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckKeys {
    /// How much of an exact limit must stay unused. 20% unless given.
    margin: Option<Percent>,
    /// Findings that the team knows of and lives with.
    accept: Option<Vec<KnownFinding>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    /// The schema's file, relative to this one.
    pub file: String,
    /// The pointer that the finding shows; `"#"` or `""` for the root.
    pointer: String,
    /// Only findings about this keyword, trait or metric.
    subject: Option<String>,
    /// Why it is acceptable.
    pub reason: String,
}

impl KnownFinding {
    pub fn covers(&self, pointer: &str, subject: &str) -> bool {
        self.pointer.trim_start_matches('#') == pointer
            && self.subject.as_ref().is_none_or(|own| own == subject)
    }
}

impl CheckKeys {
    pub fn read(self, site: &Site, mistakes: &mut Mistakes) -> CheckConfig {
        let accept = self.accept.unwrap_or_default();
        for (index, known) in accept.iter().enumerate() {
            let site = site.join("accept").join(index);
            if known.reason.trim().is_empty() {
                mistakes.push(
                    site.join("reason")
                        .error("the reason is empty")
                        .help("say why this finding is acceptable"),
                );
            }
            let pointer = known.pointer.trim_start_matches('#');
            if !pointer.is_empty() && !pointer.starts_with('/') {
                let wrong = site.join("pointer").error("this is no JSON Pointer");
                mistakes.push(wrong.help("copy it from the finding, as in `/properties/price`"));
            }
        }
        CheckConfig {
            margin: self.margin.map(|margin| margin.0),
            accept,
        }
    }
}
