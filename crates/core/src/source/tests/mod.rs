//! Files as people save them, and the traps of the YAML and snippet crates.

mod diagnostics;
mod encodings;
mod yaml_values;

use serde_json::json;

use super::*;
use crate::on_big_stack;

fn file(name: &str, text: &str) -> Arc<Source> {
    Source::decode(name, text.as_bytes()).unwrap()
}

/// As compact JSON, so that key order is compared too.
fn yaml(text: &str) -> String {
    let value = parse(&file("a.yaml", text));
    value.unwrap_or_else(|error| panic!("{error}")).to_string()
}

fn refusal(name: &str, text: &str) -> String {
    on_big_stack(|| shown(&parse(&file(name, text)).unwrap_err()))
}

fn shown(diagnostic: &Diagnostic) -> String {
    anstream::adapter::strip_str(&diagnostic.render()).to_string()
}
