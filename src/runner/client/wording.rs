//! What can be read from a complaint that no rule explains.

/// Its words without numbers, ids or case, which are the same for requests of any size.
pub fn gist(message: &str) -> String {
    let words = message.split_whitespace();
    let plain = words.filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
    Vec::from_iter(plain).join(" ").to_lowercase()
}

/// The numbers that stand as words of their own.
pub fn numbers(message: &str) -> impl Iterator<Item = u64> {
    let words = message.split(|c: char| !c.is_alphanumeric() && !matches!(c, ',' | '-' | '_'));
    words.filter_map(|word| word.replace(',', "").parse().ok())
}
