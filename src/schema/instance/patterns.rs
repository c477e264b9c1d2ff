//! Draws strings that are likely to match a regular expression. The judge says whether they do.

use fastrand::Rng;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

const MOST_BYTES: usize = 1 << 20;
const PLAIN: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('a', 'z')];
const PRINTABLE: &[(char, char)] = &[(' ', '~')];

pub struct Pattern(Hir);

impl Pattern {
    pub fn parse(pattern: &str) -> Option<Self> {
        regex_syntax::parse(&regular_part(pattern)).ok().map(Self)
    }

    /// Early turns give short, plain text near `length`; later ones range more widely.
    pub fn sample(&self, length: usize, turn: usize, rng: &mut Rng) -> String {
        let length = u32::try_from(length).unwrap_or(u32::MAX);
        let reach = match turn % 3 {
            0 => length.max(3),
            1 => rng.u32(..=length.max(12)),
            _ => rng.u32(..=3),
        };
        let alphabet = if turn < 12 { PLAIN } else { PRINTABLE };
        let narrowed = narrow(&self.0, reach, alphabet, rng);
        let longest = narrowed.properties().maximum_len();
        let generator = longest
            .filter(|bytes| *bytes <= MOST_BYTES)
            .and_then(|_| rand_regex::Regex::with_hir(narrowed, 0).ok());
        let mut source = SmallRng::seed_from_u64(rng.u64(..));
        let drawn = generator.map(|generator| source.sample::<Result<String, _>, _>(&generator));
        drawn.and_then(Result::ok).unwrap_or_default()
    }
}

/// Drops anchors, which the generator refuses, and keeps to `alphabet` and about `reach` repeats.
fn narrow(hir: &Hir, reach: u32, alphabet: &[(char, char)], rng: &mut Rng) -> Hir {
    let mut each = |parts: &[Hir]| {
        let narrowed = parts.iter().map(|part| narrow(part, reach, alphabet, rng));
        narrowed.collect()
    };
    match hir.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        HirKind::Capture(group) => narrow(&group.sub, reach, alphabet, rng),
        HirKind::Repetition(repeat) => {
            let most = reach.min(repeat.max.unwrap_or(u32::MAX)).max(repeat.min);
            let is_optional = most == 1 && rng.bool();
            Hir::repetition(Repetition {
                min: if is_optional { repeat.min } else { most },
                max: Some(most),
                greedy: true,
                sub: Box::new(narrow(&repeat.sub, reach.min(8), alphabet, rng)),
            })
        }
        HirKind::Class(Class::Unicode(class)) => {
            let within = |ranges: &[(char, char)]| {
                let ranges = ranges
                    .iter()
                    .map(|&(from, to)| ClassUnicodeRange::new(from, to));
                let mut shared = ClassUnicode::new(ranges);
                shared.intersect(class);
                (!shared.ranges().is_empty()).then_some(shared)
            };
            let narrowed = within(alphabet).or_else(|| within(PRINTABLE));
            Hir::class(Class::Unicode(narrowed.unwrap_or_else(|| class.clone())))
        }
        _ => hir.clone(),
    }
}

/// The pattern without look-around, and with each back-reference replaced by its group.
fn regular_part(pattern: &str) -> String {
    let mut kept = String::new();
    // For each open group: where it starts in `kept`, and whether it is look-around.
    let mut open = Vec::new();
    let mut groups: Vec<String> = Vec::new();
    let mut in_class = false;
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        let start = kept.len();
        kept.push(character);
        match character {
            '\\' => match characters.next() {
                Some((_, digit @ '1'..='9')) if start < MOST_BYTES / 1024 => {
                    kept.truncate(start);
                    kept.extend(groups.get(digit as usize - '1' as usize).cloned());
                }
                escaped => kept.extend(escaped.map(|(_, escaped)| escaped)),
            },
            // In ECMA-262 a bracket inside a class is a plain character.
            '[' if in_class => kept.insert(start, '\\'),
            '[' | ']' => in_class = character == '[',
            '(' if !in_class => {
                let opens = |mark| pattern[at..].starts_with(mark);
                open.push((start, ["(?=", "(?!", "(?<=", "(?<!"].into_iter().any(opens)));
            }
            ')' if !in_class => match open.pop() {
                Some((start, true)) => kept.truncate(start),
                Some((start, false)) if groups.len() < 9 && !kept[start..].starts_with("(?") => {
                    groups.push(kept[start..].to_owned());
                }
                _ => {}
            },
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_around_goes_and_escapes_stay() {
        assert_eq!(regular_part(r"^(?=.*(a))\(?![(?=[]x$"), r"^\(?![(?=\[]x$");
    }

    #[test]
    fn a_pattern_for_gigabytes_is_not_drawn() {
        let pattern = Pattern::parse("((a{9999}){9999}){9999}").unwrap();
        assert_eq!(pattern.sample(0, 0, &mut Rng::with_seed(0)), "");
    }
}
