//! Names for the entries and matrix values that have none, in their two forms.
//!
//! On the terminal, such a name starts with the first words of a prompt: `my-card-is-4111-9f3a07c2`.
//! A file that is meant for git must not hold those words, so there the name is a hash alone. The
//! second form is computed from the first, which lets older files be migrated without their specs.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::civil::Date;
use regex::{Captures, Regex};

const WORDS_IN_NAME: usize = 4;
const CHARACTERS_IN_NAME: usize = 24;
const HASH_DIGITS: usize = 8;
/// Eight digits alone would give two rows of a large corpus the same name.
const DIGITS_FOR_WORDS: usize = 4;

/// The first words of `text`, to know it by, and a hash of `identity`, to tell it from others.
/// Stored results go by these names, so the recipe must not change.
pub fn derived_name(text: &str, identity: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty()).take(WORDS_IN_NAME);
    let words = words.collect::<Vec<_>>().join("-").to_lowercase();
    let words: String = words.chars().take(CHARACTERS_IN_NAME).collect();
    let hash = blake3::hash(identity.as_bytes()).to_hex();
    match words.trim_end_matches('-') {
        "" => hash[..HASH_DIGITS].to_owned(),
        words => format!("{words}-{}", &hash[..HASH_DIGITS]),
    }
}

/// A name that [`derived_name`] could have made, taken apart.
struct Parts<'a> {
    words: &'a str,
    hash: &'a str,
    /// Such as `-2`, for the second of two equal rows.
    repeat: &'a str,
}

impl<'a> Parts<'a> {
    fn of(name: &'a str) -> Option<Self> {
        let (start, last) = name.rsplit_once('-')?;
        let is_count = last.len() < HASH_DIGITS && last.parse::<u32>().is_ok();
        let (own, repeat) = name.split_at(if is_count { start.len() } else { name.len() });
        let (words, hash) = own.rsplit_once('-')?;
        let is_hash =
            hash.len() == HASH_DIGITS && hash.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'));
        // Lowering the case of a letter can add a combining mark, which is no letter.
        let is_letter = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || !c.is_ascii();
        let is_word = |word: &str| !word.is_empty() && word.chars().all(is_letter);
        let is_derived = is_hash
            && words.chars().count() <= CHARACTERS_IN_NAME
            && words.split('-').count() <= WORDS_IN_NAME
            && words.split('-').all(is_word);
        is_derived.then_some(Self {
            words,
            hash,
            repeat,
        })
    }
}

/// The form of a derived name for git. A name of any other shape comes back as it is.
pub fn without_words(name: &str) -> Cow<'_, str> {
    Parts::of(name).map_or(name.into(), |parts| {
        let more = blake3::hash(parts.words.as_bytes()).to_hex();
        [parts.hash, &more[..DIGITS_FOR_WORDS], parts.repeat]
            .concat()
            .into()
    })
}

/// Whether `name` is taken for a derived one where nothing says who made it. People often end a
/// name in a date, which a hash spells only once in 100,000 times.
pub fn looks_derived(name: &str) -> bool {
    let is_date = |digits: &str| digits.starts_with("20") && digits.parse::<Date>().is_ok();
    Parts::of(name).is_some_and(|parts| !is_date(parts.hash))
}

/// A probe's name, without the words in the labels that its matrix derived.
pub fn probe_without_words(probe: &str) -> Cow<'_, str> {
    static LABEL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"=([^=,\[\]]+)([,\]])").expect("the pattern is valid"));
    if !probe.contains('=') {
        return probe.into();
    }
    LABEL.replace_all(probe, |found: &Captures| match looks_derived(&found[1]) {
        true => format!("={}{}", without_words(&found[1]), &found[2]),
        false => found[0].to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_derived_name_loses_its_words_once() {
        for text in [
            "My card is 4111 1111 1111 1111",
            "4111111111111111",
            "12345678 87654321",
            "İstanbul'da bir GÜN",
            "ΟΔΟΣ 私の番号",
            "averyveryveryveryveryverylongword",
        ] {
            for repeat in ["", "-2", "-100000"] {
                let name = derived_name(text, text) + repeat;
                let short = without_words(&name);
                let hash = short.strip_suffix(repeat).unwrap();
                assert!(looks_derived(&name), "{name}");
                assert!(hash.len() == 12 && hash.chars().all(|c| c.is_ascii_hexdigit()));
                assert!(name.contains(&hash[..HASH_DIGITS]));
                assert_eq!(without_words(&short), short);
            }
        }
    }

    #[test]
    fn ordinary_names_are_not_taken_for_derived_ones() {
        for name in [
            "plain",
            "row-12",
            "order-20240115",
            "Order-9f3a07c2",
            "my_order-9f3a07c2",
            "3fa85f64-5717-4562-b3fc-2c963f66afa6",
            "#/properties/a-9f3a07c2",
        ] {
            assert!(!looks_derived(name), "{name}");
        }
    }

    #[test]
    fn equal_hashes_of_other_words_stay_apart() {
        assert_ne!(without_words("a-9f3a07c2"), without_words("b-9f3a07c2"));
    }
}
