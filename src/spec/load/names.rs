//! Names of specs, probes and entries: checks those that are written, and derives the others.

use std::collections::HashMap;

use arcstr::ArcStr;

use crate::spec::document::{Mistakes, Site};

const WORDS_IN_NAME: usize = 4;
const CHARACTERS_IN_NAME: usize = 24;
const HASH_DIGITS: usize = 8;

/// The first words of `text`, to know it by, and a hash of `identity`, to tell it from others.
/// Stored results go by these names, so the recipe must not change.
pub fn derived_name(text: &str, identity: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty()).take(WORDS_IN_NAME);
    let words = words.collect::<Vec<_>>().join("-").to_lowercase();
    let words: String = words.chars().take(CHARACTERS_IN_NAME).collect();
    let hash = blake3::hash(identity.as_bytes()).to_hex();
    match words.trim_end_matches('-') {
        "" => hash[..HASH_DIGITS].to_owned(),
        words => format!("{words}-{}", &hash[..HASH_DIGITS]),
    }
}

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
