//! The tests that `assert` has beyond minijinja's: regular expressions, key order and control
//! characters. Each fails on a value of the wrong kind, so that `is not` cannot pass by accident.

use std::cell::RefCell;

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, State, Value};
use regex::{Regex, RegexBuilder};
use schemaprobe_core::source::json;
use serde_json::Value as Json;

use super::meter::{Meter, invalid};

const MAX_REGEX_BYTES: usize = 4 << 20;
const FUEL_PER_MATCH: u64 = 200;
const MOST_CONTROLS_LISTED: usize = 20;

pub fn add_to(engine: &mut Environment) {
    engine.add_test("matching", matching);
    engine.add_test("in_key_order", in_key_order);
    engine.add_test(
        "free_of_controls",
        |state: &State, value: &Value, allowed: Option<&str>| {
            Ok::<_, Error>(controls(state, value, allowed)?.is_empty())
        },
    );
    engine.add_filter("controls", controls);
}

/// The expression that shows why `subject is test(arguments)` came out as it did.
pub fn evidence(subject: &str, test: &str, arguments: &str) -> String {
    match test {
        "in_key_order" => format!("{subject} | list"),
        "free_of_controls" => format!("{subject} | controls{arguments}"),
        _ => subject.to_owned(),
    }
}

pub fn regex(pattern: &str) -> Result<Regex, Error> {
    if pattern.contains('\u{8}') {
        return Err(invalid(
            r"in a string `\b` is a backspace; for a word boundary write `\\b`",
        ));
    }
    let built = RegexBuilder::new(pattern)
        .size_limit(MAX_REGEX_BYTES)
        .build();
    built.map_err(|error| {
        let error = error.to_string();
        let cause = error.rsplit("error: ").next().unwrap_or_default();
        invalid(format!("invalid regular expression: {cause}"))
    })
}

fn matching(state: &State, value: &Value, pattern: &str) -> Result<bool, Error> {
    thread_local! {
        /// `select('matching', ...)` asks for one pattern once for each item.
        static LAST: RefCell<Option<Regex>> = const { RefCell::new(None) };
    }
    let text = value.as_str();
    let text =
        text.ok_or_else(|| invalid(format!("`matching` takes text, not {}", value.kind())))?;
    // The charge is the same whether or not the pattern was kept, so that results never vary.
    state.consume_fuel(((text.len() + pattern.len()) / 64) as u64 + FUEL_PER_MATCH)?;
    let kept = LAST.take().filter(|last| last.as_str() == pattern);
    let compiled = kept.map_or_else(|| regex(pattern), Ok)?;
    let is_match = compiled.is_match(text);
    LAST.set(Some(compiled));
    Ok(is_match)
}

/// Whether the object has all of `keys`, in that order. Other keys may stand anywhere.
fn in_key_order(state: &State, value: &Value, keys: &Value) -> Result<bool, Error> {
    if value.kind() != ValueKind::Map
        || !matches!(keys.kind(), ValueKind::Seq | ValueKind::Iterable)
    {
        return Err(invalid(
            "`in_key_order` tests an object against a list of keys",
        ));
    }
    state.consume_fuel(value.len().unwrap_or(0) as u64)?;
    let mut found = value.try_iter()?;
    Ok(keys
        .try_iter()?
        .all(|wanted| found.any(|key| key == wanted)))
}

/// The first control characters in the strings and keys of a value, as `U+0007 at /path`.
fn controls(state: &State, value: &Value, allowed: Option<&str>) -> Result<Vec<String>, Error> {
    let mut meter = Meter::default();
    let value = meter.convert(value)?;
    state.consume_fuel(meter.work())?;
    let mut found = Vec::new();
    find_controls(
        &value,
        &mut String::new(),
        allowed.unwrap_or_default(),
        &mut found,
    );
    Ok(found)
}

fn find_controls(value: &Json, pointer: &mut String, allowed: &str, found: &mut Vec<String>) {
    let note = |text: &str, pointer: &str, found: &mut Vec<String>| {
        let banned = text
            .chars()
            .filter(|c| c.is_control() && !allowed.contains(*c));
        let at = if pointer.is_empty() { "" } else { " at " };
        let room = MOST_CONTROLS_LISTED - found.len();
        found.extend(
            banned
                .take(room)
                .map(|c| format!("U+{:04X}{at}{pointer}", u32::from(c))),
        );
    };
    let mut enter = |step: &str, inner: &Json| {
        let length = pointer.len();
        json::push_step(pointer, step);
        note(step, pointer, found);
        find_controls(inner, pointer, allowed, found);
        pointer.truncate(length);
    };
    match value {
        Json::Array(items) => items
            .iter()
            .zip(0_usize..)
            .for_each(|(item, i)| enter(&i.to_string(), item)),
        Json::Object(map) => map.iter().for_each(|(key, item)| enter(key, item)),
        Json::String(text) => note(text, pointer, found),
        _ => {}
    }
}
