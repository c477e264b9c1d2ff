//! The `packs` section of the config.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::pack_source::{self, GitSource, PackSource, Unfit};
use crate::spec::Budget;
use crate::spec::document::{Mistakes, Site};
use crate::spec::format::BudgetKeys;
use crate::spec::quantity::SmallCount;

/// The name of the pack inside the binary.
pub const BUILTIN: &str = "builtin";

const DEFAULT_CAP: Budget = Budget {
    requests: Some(500),
    tokens: Some(500_000),
    usd: None,
    time: None,
};

/// A pack as the user has set it up.
#[derive(Clone, Debug, Default)]
pub struct PackConfig {
    /// `None` for the built-in pack.
    pub source: Option<PackSource>,
    pub vars: Map<String, Value>,
    pub samples: Option<u32>,
    /// Laid over the budget of each spec.
    pub budget: Budget,
    pub cap: Option<Budget>,
}

/// The most that all the specs of a pack may spend together, on each target.
#[derive(Clone, Debug, PartialEq)]
pub struct PackCap {
    pub pack: String,
    pub budget: Budget,
}

/// A pack of specs: where it comes from, and what this project changes in it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PackKeys {
    /// The URL of the git repository that holds the pack.
    git: Option<String>,
    /// The branch, tag or commit that `pack update` follows. The default branch unless given.
    rev: Option<String>,
    /// The pack's folder in the repository.
    subdir: Option<String>,
    /// The pack's folder, from the folder that holds this file.
    path: Option<String>,
    /// Values in place of the pack's own variables.
    vars: Option<Map<String, Value>>,
    /// Replies to draw, in place of each probe's own number.
    samples: Option<SmallCount>,
    /// Laid over the budget of each of the pack's specs.
    budget: Option<BudgetKeys>,
    /// The most that all of the pack's specs may spend on each target. Laid over `pack_cap`.
    cap: Option<BudgetKeys>,
}

pub(super) fn read(
    packs: Option<BTreeMap<String, PackKeys>>,
    pack_cap: Option<BudgetKeys>,
    site: &Site,
    mistakes: &mut Mistakes,
) -> BTreeMap<String, PackConfig> {
    let shared_cap = DEFAULT_CAP.overlaid(pack_cap.map(Budget::from).unwrap_or_default());
    let mut all = BTreeMap::new();
    for (name, keys) in packs.unwrap_or_default() {
        let site = site.join(&name);
        if let Err(unfit) = pack_source::check_name(&name) {
            mistakes.push(site.key_error(unfit.to_string()).help(unfit.help()));
        }
        let source = source(&name, &keys, &site, mistakes);
        let own_cap = keys.cap.map(Budget::from);
        let pack = PackConfig {
            source,
            vars: keys.vars.unwrap_or_default(),
            samples: keys.samples.map(|count| count.0),
            budget: keys.budget.map(Budget::from).unwrap_or_default(),
            cap: match name.as_str() {
                BUILTIN => own_cap.filter(|cap| *cap != Budget::default()),
                _ => Some(shared_cap.overlaid(own_cap.unwrap_or_default())),
            },
        };
        all.insert(name, pack);
    }
    all
}

fn source(name: &str, keys: &PackKeys, site: &Site, mistakes: &mut Mistakes) -> Option<PackSource> {
    let written = [
        ("git", &keys.git),
        ("rev", &keys.rev),
        ("subdir", &keys.subdir),
        ("path", &keys.path),
    ];
    let written = written.into_iter().filter(|(_, value)| value.is_some());
    for (key, _) in written {
        let (message, help) = match key {
            _ if name == BUILTIN => (
                format!("`{BUILTIN}` is inside the binary, so it takes no `{key}`"),
                "give your pack another name",
            ),
            "git" | "rev" | "subdir" if keys.path.is_some() => (
                format!("a pack with a `path` takes no `{key}`"),
                "keep either `path`, or `git` with its `rev` and `subdir`",
            ),
            _ => continue,
        };
        mistakes.push(site.join(key).key_error(message).help(help));
    }
    if name == BUILTIN || mistakes.lost_key(site, "path") {
        return None;
    }
    if let Some(path) = &keys.path {
        return Some(PackSource::Path(path.clone()));
    }
    let Some(url) = &keys.git else {
        let help = "give the pack's URL as `git`, or its folder as `path`";
        mistakes.missing(site, "git", help);
        return None;
    };
    let at = |key| move |unfit: Unfit| site.join(key).error(unfit.to_string()).help(unfit.help());
    mistakes.keep(pack_source::check_url(url).map_err(at("git")));
    if let Some(rev) = &keys.rev {
        mistakes.keep(pack_source::check_revision(rev).map_err(at("rev")));
    }
    let subdir = pack_source::subfolder(keys.subdir.as_deref().unwrap_or_default());
    Some(PackSource::Git(GitSource {
        url: url.clone(),
        rev: keys.rev.clone(),
        subdir: mistakes.keep(subdir.map_err(at("subdir")))?,
    }))
}
