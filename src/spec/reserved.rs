//! The variables and functions that templates have built in, whose names `vars` cannot take.

use schemaprobe_core::source::Diagnostic;

use super::assertion::REPLY_VARIABLES;
use super::document::Site;
use super::template::is_function;

pub const TARGET_VARIABLES: [&str; 4] = ["provider", "model", "target", "mode"];

/// Where a built-in variable exists, for those that do not exist everywhere.
pub fn home_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "n" => "only in a probe with a `sweep`, and not in `when`",
        "nonce" => "everywhere but in `when`",
        "input" => "only in a corpus entry that has `input`, and not in `when`",
        "schema" => "only in the `prompt`, `system` and token cap of a probe that has a schema",
        "bait" => "only in the `prompt`, `system` and token cap of a probe that has a bait",
        "inner" => "only in the `wrap` of a `$nest`",
        "i" | "last" => "only in the `key` and `value` of a `$repeat`",
        _ if REPLY_VARIABLES.contains(&name) => "only in `assert`",
        _ => return None,
    })
}

pub fn is_built_in(name: &str) -> bool {
    home_of(name).is_some() || TARGET_VARIABLES.contains(&name) || is_function(name)
}

/// Refuses a key of `vars` that a built-in name would hide, or that would hide one.
pub fn check_name(name: &str, site: &Site) -> Result<(), Diagnostic> {
    if is_built_in(name) {
        let taken = site.key_error(format!("the name `{name}` is built in"));
        return Err(taken.help(format!("choose another, such as `my_{name}`")));
    }
    Ok(())
}
