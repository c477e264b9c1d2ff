//! The template language, its limits, and the traps of minijinja.

mod language;
mod limits;

use schemaprobe_core::source::Source;
use serde_json::{Value as Json, json};

use super::*;
use crate::input::on_big_stack;
use crate::spec::document::Mistakes;

fn compile(template: &Json) -> Result<Shape, String> {
    let site = Site::root(&Source::decode("a.yaml", b"x").unwrap());
    let mut mistakes = Mistakes::default();
    let shape = Shape::compile(template, site, &mut mistakes);
    shape.ok_or_else(|| mistakes.finish().unwrap_err()[0].message().to_owned())
}

/// As compact JSON, so that key order is compared too.
fn render(template: Json) -> Result<String, String> {
    on_big_stack(|| {
        let variables = from_json(&json!({"n": 3, "s": "<a & 'b'>", "yes": true, "map": {"k": 1}}));
        let value = compile(&template)?.render(&variables);
        value
            .map(|value| value.to_string())
            .map_err(|error| error.message().to_owned())
    })
}

#[track_caller]
fn assert_renders(template: Json, expected: Json) {
    assert_eq!(render(template), Ok(expected.to_string()));
}

#[track_caller]
fn assert_refused(template: Json, words: &str) {
    let message = render(template).map(|text| text.len()).unwrap_err();
    assert!(message.contains(words), "{message}");
}
