//! Reads the fields of a reply leniently: one that is missing or of an odd type costs only itself.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// Above any real count, and low enough that sums and prices of counts cannot overflow.
const MOST_TOKENS: u64 = u32::MAX as u64;

/// A field of any type, to be read on demand.
pub type Lenient<'a> = Option<&'a RawValue>;

/// The field, if it has the type asked for.
pub fn read<'a, T: Deserialize<'a>>(field: Lenient<'a>) -> Option<T> {
    serde_json::from_str(field?.get()).ok()
}

/// What a string holds. Anything else is JSON that the server has parsed for us, and is kept
/// as it was written, with its repeated keys and at any depth.
pub fn string_or_json(field: Lenient) -> serde_json::Result<String> {
    match field.map_or("", RawValue::get) {
        string if string.starts_with('"') => serde_json::from_str(string),
        other => Ok(other.to_owned()),
    }
}

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Whether the field says anything: some servers fill unused fields with empty values.
pub fn is_set(field: Lenient) -> bool {
    field.is_some_and(|raw| !matches!(raw.get(), "\"\"" | "[]" | "{}" | "false"))
}

/// A count of tokens, also if written as `12.0` or `"12"`.
pub fn count(field: Lenient) -> Option<u64> {
    let number: f64 = field?.get().trim_matches('"').parse().ok()?;
    (number >= 0.0).then(|| (number as u64).min(MOST_TOKENS))
}
