//! Checks the names of specs, probes and entries.

use std::collections::HashMap;

use arcstr::ArcStr;

use crate::spec::document::{Mistakes, Site};

/// The names in one list, with the line of each.
#[derive(Default)]
pub struct Names(HashMap<ArcStr, usize>);

impl Names {
    pub fn claim(
        &mut self,
        name: Option<String>,
        owner: &Site,
        what: &str,
        mistakes: &mut Mistakes,
    ) -> ArcStr {
        let Some(name) = name.map(ArcStr::from) else {
            mistakes.missing(
                owner,
                "name",
                &format!("give the {what} a `name`; results go by it"),
            );
            return ArcStr::new();
        };
        let site = owner.join("name");
        let help = "use a short name such as `long-enum`";
        if name.trim().is_empty() {
            mistakes.push(site.error("the name is empty").help(help));
        } else if name.contains('/') {
            let slash = site.error("a name cannot hold `/`, which joins spec, probe and entry");
            mistakes.push(slash.help("use `-` in its place"));
        } else if name.contains(char::is_control) {
            mistakes.push(
                site.error("a name must be one line of visible text")
                    .help(help),
            );
        } else if let Some(first) = self.0.get(&name) {
            let taken = site.error(format!("the name `{name}` is used twice"));
            mistakes.push(taken.help(format!("rename this {what} or the one on line {first}")));
        } else {
            self.0.insert(name.clone(), site.line());
        }
        name
    }
}
