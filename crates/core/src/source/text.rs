//! Makes text from users and models safe to show, and numbers easy to read.

use std::borrow::Cow;

/// Turns whatever could steer a terminal, break a line or spoil XML into a visible escape.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_plain = text
        .bytes()
        .fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain || !text.chars().any(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_unsafe(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

pub(super) fn is_unsafe(character: char) -> bool {
    let reorders_or_breaks = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || reorders_or_breaks || matches!(character, '\u{fffe}' | '\u{ffff}')
}

/// The first `limit` characters, with an ellipsis if there were more.
pub fn excerpt(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The last `limit` characters, for a path, which is known by its end.
pub fn ending(text: &str, limit: usize) -> String {
    match text.char_indices().nth_back(limit) {
        Some((start, _)) => format!("…{}", &text[start..]),
        None => text.to_owned(),
    }
}

/// `12345` as `12,345`.
pub fn thousands(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// `text` as one word of a shell command.
pub fn quoted(text: &str) -> String {
    format!("'{}'", printable(text).replace('\'', r"'\''"))
}

/// The first of each that is repeated.
pub fn distinct<T: PartialEq>(all: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for one in all {
        if !found.contains(&one) {
            found.push(one);
        }
    }
    found
}

/// The first few of `values`, each as a short piece of JSON.
pub fn some_values(values: &[serde_json::Value]) -> String {
    let shown = values
        .iter()
        .take(3)
        .map(|value| excerpt(&value.to_string(), 100));
    Vec::from_iter(shown).join(" or ")
}

pub const NAMES_SHOWN: usize = 4;

/// The first few of `names`, each in backticks.
pub fn some_names(names: &[&str]) -> String {
    first_names(&names[..names.len().min(NAMES_SHOWN)], names.len())
}

/// The same, for a caller that has kept only the `first` of `count` names.
pub fn first_names(first: &[impl AsRef<str>], count: usize) -> String {
    let shown = first
        .iter()
        .map(|name| format!("`{}`", excerpt(name.as_ref(), 60)));
    let rest = (count > first.len()).then(|| format!("and {} more", count - first.len()));
    Vec::from_iter(shown.chain(rest)).join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_visible() {
        assert_eq!(
            printable("a\0\x1b[2J\n\u{202e}\u{ffff}é"),
            r"a\u{0}\u{1b}[2J\n\u{202e}\u{ffff}é"
        );
    }

    #[test]
    fn an_excerpt_counts_characters() {
        assert_eq!(excerpt("日本語です", 3), "日本語…");
        assert_eq!(excerpt("日本語", 3), "日本語");
    }
}
