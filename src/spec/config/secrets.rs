//! Keeps API keys out of the config file, and out of what is said about one that holds them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::spec::document::{Mistakes, Site};

const USE_THE_ENVIRONMENT: &str =
    "export the key in a variable and give its name, as in `api_key_env: OPENAI_API_KEY`";

/// Whether `text` is the name of an environment variable, as opposed to a key pasted in its place.
/// Some keys are valid names too; they give themselves away by a long run of letters and digits.
pub fn is_variable_name(text: &str) -> bool {
    let is_word = |word: &str| {
        let is_random = word.len() >= 16 && word.contains(|c: char| c.is_ascii_digit());
        word.len() < 24 && !is_random && word.chars().all(|c| c.is_ascii_alphanumeric())
    };
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && text.split('_').all(is_word)
}

/// Whether a config key or a header of this name holds a credential.
fn holds_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['-', '_'], "");
    let is_whole = matches!(name.as_str(), "key" | "token" | "secret" | "password");
    is_whole || name.ends_with("apikey") || name.ends_with("authorization")
}

/// The bytes of a config file that no diagnostic may show. It works on the text, because a file
/// with a syntax error is shown too, and it errs towards hiding.
pub fn find(text: &str) -> Vec<Range<usize>> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            // The value of a key whose name suggests a secret, on the same line or the next.
            r#"(?i)(?<name>[\w-]*(?:key|token|secret|password|auth|cookie)[\w-]*)["']?[ \t]*[:=]\s*(?:[|>][+-]?\s+)?(?<value>"[^"\r\n]*"|'[^'\r\n]*'|[^\s#][^,}\r\n]*)"#,
            // The user and password, or the query, of a URL.
            r"://(?<value>[^/\s]+)@",
            r#"://[^\s?]+\?(?<value>[^\s"',}]+)"#,
            // Anything that looks like a key, wherever it was pasted.
            r"(?<value>\bsk-[\w-]+|[\w-]*[A-Za-z0-9]{24}[\w-]*)",
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let matches = PATTERNS
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text));
    let secret = |found: regex::Captures| {
        let value = found.name("value")?;
        let bare = value.as_str().split(" #").next()?.trim_end();
        let name = found.name("name").map_or("", |name| name.as_str());
        let is_harmless = name.ends_with("tokens")
            || (name.ends_with("env")
                && is_variable_name(bare.trim_matches(['"', '\'', '$', '{'])));
        (!is_harmless).then(|| value.range())
    };
    matches.filter_map(secret).collect()
}

/// Reports the keys that were written into targets, and takes them out of `document`.
pub fn refuse_keys(document: &mut Value, targets: &Site, mistakes: &mut Mistakes) {
    let all = document.get_mut("targets").and_then(Value::as_object_mut);
    for (name, target) in all.into_iter().flatten() {
        let site = targets.join(name);
        take_credentials(Some(target), &site, mistakes);
        take_credentials(target.get_mut("headers"), &site.join("headers"), mistakes);
        let variable = match target.get("api_key_env") {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Number(digits)) => digits.to_string(),
            _ => continue,
        };
        let site = site.join("api_key_env");
        if variable.starts_with('$') {
            let expanded = site.error("`api_key_env` takes the bare name of a variable");
            mistakes.push(expanded.help("remove the `$` and any braces"));
        } else if !is_variable_name(&variable) {
            let pasted =
                site.error("`api_key_env` takes the name of a variable, and this looks like a key");
            mistakes.push(pasted.help(USE_THE_ENVIRONMENT));
        }
    }
}

fn take_credentials(map: Option<&mut Value>, site: &Site, mistakes: &mut Mistakes) {
    if let Some(Value::Object(map)) = map {
        for key in map.keys().filter(|key| holds_credential(key)) {
            let written = site
                .join(key)
                .key_error("keys come from the environment, never from a file");
            mistakes.push(written.help(USE_THE_ENVIRONMENT));
        }
        map.retain(|key, _| !holds_credential(key));
    }
}
