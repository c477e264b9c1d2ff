//! Guesses which word a misspelt one was meant to be.

/// Longer text is no slip of the fingers, and comparing it would be slow.
const LONGEST_WORD: usize = 64;

/// The known word that is a few slips away from `word`. Case, `-` and `_` are free.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let bare = |word: &str| word.replace(['-', '_'], "").to_lowercase();
    let word = bare(word);
    let slips = if word.chars().count() < 6 { 1 } else { 2 };
    let distance = |candidate| strsim::damerau_levenshtein(&word, &bare(candidate));
    let scored = known.into_iter().map(|name| (distance(name), name));
    let (distance, name) = scored.min_by_key(|(distance, _)| *distance)?;
    (distance <= slips).then_some(name)
}

/// A fix for an unknown word: the nearest known one, or else all of them.
pub fn suggestion(word: &str, known: &[&str]) -> String {
    match nearest(word, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}
