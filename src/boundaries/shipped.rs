//! The measurements in `reports/`, embedded at build time so that `check` can use them by name.

use std::collections::HashMap;

use super::documented::Strict;
use super::file::Boundaries;
use crate::input::Source;

pub struct Shipped {
    pub name: &'static str,
    folder: &'static str,
    text: &'static str,
    pub tools: Strict,
}

macro_rules! shipped {
    ($name:literal, $folder:literal, $tools:ident) => {
        Shipped {
            name: $name,
            folder: $folder,
            text: include_str!(concat!("../../reports/", $folder, "/boundaries.json")),
            tools: Strict::$tools,
        }
    };
}

pub const ALL: [Shipped; 5] = [
    // It builds a grammar from every tool, whatever the flag says.
    shipped!("llama.cpp", "llama-server", Always),
    shipped!("llguidance", "llguidance", OnRequest),
    shipped!("ollama", "ollama", OnRequest),
    shipped!("outlines", "outlines", OnRequest),
    shipped!("xgrammar", "xgrammar", OnRequest),
];

const READ_BY_TESTS: &str = "the tests read every embedded profile";

pub fn named(name: &str) -> Option<&'static Shipped> {
    ALL.iter().find(|shipped| shipped.name == name)
}

impl Shipped {
    pub fn boundaries(&self) -> Boundaries {
        let source = Source::decode("boundaries.json", self.text.as_bytes());
        source
            .and_then(|source| Boundaries::load(&source))
            .expect(READ_BY_TESTS)
    }

    pub fn version(&self) -> String {
        let mut versions: HashMap<String, String> =
            serde_json::from_str(include_str!("../../reports/versions.json")).expect(READ_BY_TESTS);
        versions.remove(self.folder).expect(READ_BY_TESTS)
    }
}
