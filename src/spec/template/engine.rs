//! The one minijinja environment, its functions and its limits, and values to and from JSON.

use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State, UndefinedBehavior, Value};
use serde_json::Value as Json;

use super::code::Role;
use crate::source::json::MAX_NESTING;

/// For one template. A unit is about one instruction, or 64 bytes built.
const FUEL_PER_TEMPLATE: u64 = 1_000_000;
/// For all the templates of one schema, bait or prompt.
const FUEL_PER_VALUE: usize = 5_000_000;
const MAX_VALUES: usize = 1_000_000;
const MAX_BYTES: usize = 32 << 20;
/// The longest list that `names`, `object` and `$repeat` make.
pub const MAX_ITEMS: usize = 250_000;

pub const FUEL_USED: &str = "_fuel_used";

/// Filters and tests worth suggesting.
pub const COMMON_NAMES: &str = "abs boolean default defined endingwith first float int integer \
    items join json last length lines list lower map mapping max min none number reject replace \
    reverse round select selectattr sequence sort split startingwith string sum trim unique upper \
    controls free_of_controls in_key_order matching";

pub static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
    engine.set_syntax(syntax.expect("the default delimiters are valid"));
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL_PER_TEMPLATE));
    // The default differs between debug and release builds, and messages should not.
    engine.set_debug(true);
    engine.set_formatter(|out, state, value| {
        let written = match value.as_str() {
            Some(text) => out.write_str(text),
            // Only an `if` with no `else` gets this far undefined.
            None if value.is_undefined() => Ok(()),
            None => out.write_str(&json(state, value)?),
        };
        written.map_err(Error::from)
    });
    engine.remove_global("debug");
    engine.add_function("names", names);
    engine.add_function("object", object);
    engine.add_function(FUEL_USED, |state: &State| {
        state.fuel_levels().map_or(0, |(used, _)| used)
    });
    engine.add_filter("json", json);
    engine.add_filter("tojson", json);
    super::checks::add_to(&mut engine);
    engine
});

/// Whether there is a filter, or a test, of this name.
pub fn knows(role: Role, name: &str) -> bool {
    let question = format!("name is {role}");
    let answer = ENGINE
        .compile_expression_owned(question)
        .and_then(|question| question.eval(Value::from_pairs([("name", name)])));
    answer.is_ok_and(|answer| answer.is_true())
}

pub fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, message.into())
}

fn names(state: &State, prefix: &str, count: i64) -> Result<Value, Error> {
    let count = usize::try_from(count).ok().filter(|&n| n <= MAX_ITEMS);
    let count = count.ok_or_else(|| invalid(format!("`names` makes 0 to {MAX_ITEMS} names")))?;
    state.consume_fuel((count * prefix.len() / 64) as u64)?;
    Ok((0..count).map(|i| format!("{prefix}{i}")).collect())
}

fn object(keys: &Value, schema: &Value) -> Result<Value, Error> {
    let misuse = || {
        invalid(format!(
            "`object` takes a list of up to {MAX_ITEMS} names first"
        ))
    };
    if !matches!(keys.kind(), ValueKind::Seq | ValueKind::Iterable) {
        return Err(misuse());
    }
    let keys: Vec<Value> = keys.try_iter()?.take(MAX_ITEMS + 1).collect();
    if keys.len() > MAX_ITEMS || keys.iter().any(|key| key.as_str().is_none()) {
        return Err(misuse());
    }
    let properties = Value::from_pairs(keys.iter().map(|key| (key, schema)));
    Ok(Value::from_pairs([
        ("type", "object".into()),
        ("properties", properties),
        ("required", keys.into()),
        ("additionalProperties", false.into()),
    ]))
}

fn json(state: &State, value: &Value) -> Result<String, Error> {
    let mut meter = Meter::default();
    let text = meter.convert(value)?.to_string();
    state.consume_fuel(meter.values as u64)?;
    Ok(text)
}

pub fn from_json(value: &Json) -> Value {
    match value {
        Json::Null => ().into(),
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(whole), _) => whole.into(),
            (_, Some(large)) => large.into(),
            _ => number.as_f64().into(),
        },
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Object(map) => Value::from_pairs(map.iter().map(|(k, v)| (k, from_json(v)))),
    }
}

/// Counts the work and the output of one rendering, however many templates it takes.
#[derive(Default)]
pub struct Meter {
    fuel: usize,
    values: usize,
    bytes: usize,
}

impl Meter {
    /// What has been converted, in fuel.
    pub(super) fn work(&self) -> u64 {
        (self.values + self.bytes / 64) as u64
    }

    pub(super) fn burn(&mut self, fuel: usize) -> Result<(), Error> {
        self.fuel = self.fuel.saturating_add(fuel);
        match self.fuel > FUEL_PER_VALUE {
            true => Err(ErrorKind::OutOfFuel.into()),
            false => Ok(()),
        }
    }

    /// Unlike serialising, this refuses what is undefined. Template values share their parts, so
    /// only here does their real size show.
    pub fn convert(&mut self, value: &Value) -> Result<Json, Error> {
        self.convert_at(value, 0)
    }

    fn convert_at(&mut self, value: &Value, depth: usize) -> Result<Json, Error> {
        self.values += 1;
        self.bytes += value.as_str().map_or(0, str::len);
        if self.values > MAX_VALUES || self.bytes > MAX_BYTES {
            let mebibytes = MAX_BYTES >> 20;
            return Err(invalid(format!(
                "the result is larger than the limit of {MAX_VALUES} values or {mebibytes} MiB"
            )));
        }
        if depth > MAX_NESTING {
            return Err(too_deep());
        }
        Ok(match value.kind() {
            ValueKind::None => Json::Null,
            ValueKind::Bool => value.is_true().into(),
            ValueKind::String => value.as_str().into(),
            ValueKind::Number => match serde_json::to_value(value) {
                Ok(number @ Json::Number(_)) => number,
                _ => return Err(invalid(format!("JSON has no number {value}"))),
            },
            ValueKind::Seq | ValueKind::Iterable => {
                let items = value.try_iter()?;
                let items = items.map(|item| self.convert_at(&item, depth + 1));
                Json::Array(items.collect::<Result<_, _>>()?)
            }
            ValueKind::Map => {
                let pairs = value.as_object().and_then(|map| map.try_iter_pairs());
                let mut map = serde_json::Map::new();
                for (key, item) in pairs.into_iter().flatten() {
                    let key = key_text(&key)?;
                    self.bytes += key.len();
                    map.insert(key, self.convert_at(&item, depth + 1)?);
                }
                Json::Object(map)
            }
            ValueKind::Undefined => return Err(invalid("a part of the result is undefined")),
            _ => return Err(invalid("a part of the result is not a JSON value")),
        })
    }
}

pub fn too_deep() -> Error {
    invalid(format!(
        "the result is nested more than {MAX_NESTING} levels deep"
    ))
}

pub fn key_text(key: &Value) -> Result<String, Error> {
    match key.kind() {
        ValueKind::String | ValueKind::Number => Ok(key.to_string()),
        kind => Err(invalid(format!("a key must be text, not {kind}"))),
    }
}
