//! Looks into a body whose keys differ from protocol to protocol.

use serde_json::Value;

pub fn is_set(value: &Value) -> bool {
    !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
}

/// The value under the first of `keys` that is there.
pub fn either<'a>(holder: &'a Value, keys: &[&str]) -> &'a Value {
    let mut given = keys.iter().map(|key| &holder[key]);
    given.find(|value| !value.is_null()).unwrap_or(&Value::Null)
}
