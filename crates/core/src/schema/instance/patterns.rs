//! Draws strings that are likely to match a regular expression. The evaluator says whether
//! they do.

use std::collections::HashMap;

use fastrand::Rng;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

const MOST_BYTES: usize = 1 << 20;
const PLAIN: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('a', 'z')];
const PRINTABLE: &[(char, char)] = &[(' ', '~')];

pub struct Pattern {
    body: Hir,
    look_aheads: Vec<Hir>,
}

impl Pattern {
    pub fn parse(pattern: &str, rng: &mut Rng) -> Option<Self> {
        let (body, look_aheads) = regular_parts(pattern, rng);
        let parse = |part: &String| regex_syntax::parse(part).ok();
        Some(Self {
            body: parse(&body)?,
            look_aheads: look_aheads.iter().filter_map(parse).collect(),
        })
    }

    /// Early turns give short, plain text near `length`; later ones range more widely.
    pub fn sample(&self, length: usize, turn: usize, rng: &mut Rng) -> String {
        let text = draw(&self.body, length, turn, rng);
        match rng.choice(&self.look_aheads).filter(|_| turn % 2 == 1) {
            // Most look-aheads stand at the start, so that is where their text goes.
            Some(ahead) => {
                let start = draw(ahead, 0, turn, rng);
                start
                    .chars()
                    .chain(text.chars().skip(start.chars().count()))
                    .collect()
            }
            None => text,
        }
    }
}

fn draw(hir: &Hir, length: usize, turn: usize, rng: &mut Rng) -> String {
    let length = u32::try_from(length).unwrap_or(u32::MAX);
    let reach = match turn % 3 {
        0 => length.max(3),
        1 => rng.u32(..=length.max(12)),
        _ => rng.u32(..=3),
    };
    let alphabet = if turn < 12 { PLAIN } else { PRINTABLE };
    let narrowed = narrow(hir, reach, alphabet, rng);
    let longest = narrowed.properties().maximum_len();
    let generator = longest
        .filter(|bytes| *bytes <= MOST_BYTES)
        .and_then(|_| rand_regex::Regex::with_hir(narrowed, 0).ok());
    let mut source = SmallRng::seed_from_u64(rng.u64(..));
    let drawn = generator.map(|generator| source.sample::<Result<String, _>, _>(&generator));
    drawn.and_then(Result::ok).unwrap_or_default()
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

enum Group {
    LookAround,
    /// Captured under this number.
    Numbered(u32),
    Plain,
}

/// The pattern without look-around, and its positive look-aheads.
///
/// A group that is referred back to becomes one drawn text, in both places.
fn regular_parts(pattern: &str, rng: &mut Rng) -> (String, Vec<String>) {
    let mut look_aheads = Vec::new();
    let mut kept = String::new();
    let mut open = Vec::new();
    let mut captures = 0;
    let mut drawn: HashMap<u32, String> = HashMap::new();
    let mut in_class = false;
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next().filter(|_| kept.len() < MOST_BYTES) {
        let start = kept.len();
        kept.push(character);
        match character {
            '\\' => {
                let escaped = characters.next().map(|(_, escaped)| escaped);
                match escaped.and_then(|digit| drawn.get(&digit.to_digit(10)?)) {
                    Some(text) => kept.replace_range(start.., text),
                    None => kept.extend(escaped),
                }
            }
            // In ECMA-262 a bracket inside a class is a plain character.
            '[' if in_class => kept.insert(start, '\\'),
            '[' | ']' => in_class = character == '[',
            '(' if !in_class => {
                let opens = |mark| pattern[at..].starts_with(mark);
                let group = if ["(?=", "(?!", "(?<=", "(?<!"].into_iter().any(opens) {
                    Group::LookAround
                } else if opens("(?:") {
                    Group::Plain
                } else {
                    captures += 1;
                    Group::Numbered(captures)
                };
                open.push((start, group));
            }
            ')' if !in_class => match open.pop() {
                Some((start, Group::LookAround)) => {
                    let group = kept.split_off(start);
                    look_aheads.extend(group.strip_prefix("(?=").map(|rest| format!("({rest}")));
                }
                Some((start, Group::Numbered(number @ ..10)))
                    if pattern.contains(&format!("\\{number}")) =>
                {
                    let group = regex_syntax::parse(&kept[start..]);
                    let text = group.map(|group| draw(&group, 0, 0, rng));
                    let text = format!("(?:{})", regex_syntax::escape(&text.unwrap_or_default()));
                    kept.replace_range(start.., &text);
                    drawn.insert(number, text);
                }
                _ => {}
            },
            _ => {}
        }
    }
    (kept, look_aheads)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_around_goes_and_escapes_stay() {
        assert_eq!(
            regular_parts(r"^(?=.*(a))\(?![(?=[]x$", &mut Rng::with_seed(0)),
            (r"^\(?![(?=\[]x$".into(), vec!["(.*(a))".into()])
        );
    }

    #[test]
    fn a_pattern_for_gigabytes_is_not_drawn() {
        let pattern = Pattern::parse("((a{9999}){9999}){9999}", &mut Rng::with_seed(0)).unwrap();
        assert_eq!(pattern.sample(0, 0, &mut Rng::with_seed(0)), "");
    }
}
