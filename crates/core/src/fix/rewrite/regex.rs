//! Other ways to write a pattern that match the same strings, by the rules of ECMA-262.

use crate::source::distinct;

/// The characters that `\s` stands for.
const SPACE: &str = r" \t\n\r\x0B\x0C\u00A0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF";
const ANYTHING: &str = r"[\s\S]*";
const SPECIAL: &str = r"\^$.[]()|{}*+?";

#[derive(Clone, Debug, PartialEq)]
enum Token {
    /// One character of the text: a literal, an escape or `.`.
    Char(String),
    /// Its members and ranges, as written.
    Class {
        is_negated: bool,
        members: Vec<String>,
    },
    Open(String),
    Close,
    Or,
    Start,
    End,
    Repeat(String),
    Boundary(String),
    Backreference(String),
}
use Token::*;

impl Token {
    /// By how much the token changes the number of open groups.
    fn nesting(&self) -> i32 {
        match self {
            Open(_) => 1,
            Close => -1,
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern(Vec<Token>);

/// One change to a pattern. They are independent of each other.
pub const RESPELLINGS: [fn(&mut Pattern); 4] = [
    Pattern::spell_out_classes,
    Pattern::use_plain_groups,
    Pattern::drop_needless_escapes,
    Pattern::anchor,
];

/// The escape at the start of `text`, which opens with a backslash.
fn escape(text: &str) -> Option<&str> {
    let letter = text[1..].chars().next()?;
    let length = match letter {
        'p' | 'P' | 'u' | 'x' if text[2..].starts_with('{') => text.find('}')? + 1,
        'k' if text[2..].starts_with('<') => text.find('>')? + 1,
        'u' => 6,
        'x' => 4,
        'c' => 3,
        _ => 1 + letter.len_utf8(),
    };
    text.get(..length)
}

fn first(text: &str) -> Option<&str> {
    match text.chars().next()? {
        '\\' => escape(text),
        other => Some(&text[..other.len_utf8()]),
    }
}

fn is_shorthand(member: &str) -> bool {
    matches!(
        member.as_bytes(),
        [
            b'\\',
            b'd' | b'D' | b'w' | b'W' | b's' | b'S' | b'p' | b'P',
            ..
        ]
    )
}

fn class(text: &str) -> Option<(Token, usize)> {
    let is_negated = text[1..].starts_with('^');
    let (mut at, mut members) = (1 + usize::from(is_negated), Vec::new());
    loop {
        let start = first(&text[at..])?;
        let after = &text[at + start.len()..];
        let end = after.strip_prefix('-').and_then(first);
        let length = match (start, end) {
            // Dialects differ on `[]` and on `[[:alpha:]]`.
            ("]", _) if members.is_empty() => return None,
            ("[", _) if after.starts_with(':') => return None,
            ("]", _) => {
                return Some((
                    Class {
                        is_negated,
                        members,
                    },
                    at + 1,
                ));
            }
            (_, Some(end)) if end != "]" && !is_shorthand(start) && !is_shorthand(end) => {
                start.len() + 1 + end.len()
            }
            _ => start.len(),
        };
        members.push(text[at..at + length].to_owned());
        at += length;
    }
}

/// The bounds of `*`, `+`, `?` or `{2,5}`, lazy or not.
fn bounds(repeat: &str) -> Option<(u64, Option<u64>)> {
    match repeat.chars().next()? {
        '*' => Some((0, None)),
        '+' => Some((1, None)),
        '?' => Some((0, Some(1))),
        _ => {
            let inside = repeat.strip_prefix('{')?.split_once('}')?.0;
            let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
            let most = Some(most).filter(|most| !most.is_empty()).map(str::parse);
            Some((least.parse().ok()?, most.transpose().ok()?))
        }
    }
}

fn token(text: &str) -> Option<(Token, usize)> {
    let own = first(text)?;
    let taking = |length: usize, token: fn(String) -> Token| {
        Some((token(text.get(..length)?.to_owned()), length))
    };
    match own.as_bytes() {
        b"[" => class(text),
        b"(" if !text.starts_with("(?") => taking(1, Open),
        b"(" => match ["(?:", "(?=", "(?!", "(?<=", "(?<!"]
            .iter()
            .find(|open| text.starts_with(**open))
        {
            Some(open) => taking(open.len(), Open),
            None if text.starts_with("(?<") || text.starts_with("(?P<") => {
                taking(text.find('>')? + 1, Open)
            }
            // Flags change what all the rest means.
            None => None,
        },
        b")" => Some((Close, 1)),
        b"|" => Some((Or, 1)),
        b"^" => Some((Start, 1)),
        b"$" => Some((End, 1)),
        b"*" | b"+" | b"?" | b"{" if bounds(text).is_some() => {
            let length = if own == "{" { text.find('}')? + 1 } else { 1 };
            taking(
                length + usize::from(text[length..].starts_with('?')),
                Repeat,
            )
        }
        [b'\\', b'b' | b'B' | b'A' | b'Z' | b'z'] => taking(2, Boundary),
        [b'\\', b'1'..=b'9' | b'k', ..] => taking(own.len(), Backreference),
        _ => taking(own.len(), Char),
    }
}

fn spelled_out(shorthand: &str) -> Option<Vec<String>> {
    let ranges = match shorthand {
        r"\d" => "0-9",
        r"\w" => "A-Za-z0-9_",
        r"\s" => SPACE,
        _ => return None,
    };
    match class(&format!("[{ranges}]"))?.0 {
        Class { members, .. } => Some(members),
        _ => None,
    }
}

/// The character of an escape such as `\-`, which needs none unless it is among `special`.
fn needlessly_escaped<'a>(text: &'a str, special: &str) -> Option<&'a str> {
    let bare = text
        .strip_prefix('\\')
        .filter(|bare| bare.chars().count() == 1)?;
    bare.starts_with(|own: char| !own.is_ascii_alphanumeric() && !special.contains(own))
        .then_some(bare)
}

/// The parts of `tokens` between the `|` that are in no group.
fn alternatives(tokens: &[Token]) -> Vec<&[Token]> {
    let mut open = 0;
    let parts = tokens.split(|token| {
        open += token.nesting();
        open == 0 && *token == Or
    });
    parts.collect()
}

/// The inside of `tokens`, if they are one plain group.
fn inside_group(tokens: &[Token]) -> Option<&[Token]> {
    let [Open(open), inner @ .., Close] = tokens else {
        return None;
    };
    let mut level = 0;
    let stays_inside = inner.iter().all(|token| {
        level += token.nesting();
        level >= 0
    });
    (stays_inside && (open == "(" || open == "(?:")).then_some(inner)
}

/// Adds each alternative as it would stand between `^` and `$`.
fn add_anchored(tokens: &[Token], (has_start, has_end): (bool, bool), found: &mut Vec<Vec<Token>>) {
    let anything = || Pattern::parse(ANYTHING).map_or_else(Vec::new, |pattern| pattern.0);
    for part in alternatives(tokens) {
        let (after_start, before_end) = (part.strip_prefix(&[Start]), part.strip_suffix(&[End]));
        let (has_start, has_end) = (
            has_start || after_start.is_some(),
            has_end || before_end.is_some(),
        );
        let part = after_start.unwrap_or(part);
        let part = part.strip_suffix(&[End]).unwrap_or(part);
        match inside_group(part).filter(|inner| inner.contains(&Start) || inner.contains(&End)) {
            Some(inner) => add_anchored(inner, (has_start, has_end), found),
            None => {
                let pad = |is_anchored: bool| if is_anchored { Vec::new() } else { anything() };
                found.push([pad(has_start), part.to_vec(), pad(has_end)].concat())
            }
        }
    }
}

impl Pattern {
    /// `None` for what is not understood, or is too intricate to rewrite.
    pub fn parse(mut text: &str) -> Option<Self> {
        const MOST_OPEN: i32 = 64;
        let (mut tokens, mut open) = (Vec::new(), 0);
        while !text.is_empty() {
            let (token, length) = token(text)?;
            open += token.nesting();
            (0..=MOST_OPEN).contains(&open).then_some(())?;
            let is_repeatable = matches!(
                tokens.last(),
                Some(Char(_) | Class { .. } | Close | Backreference(_))
            );
            (is_repeatable || !matches!(token, Repeat(_))).then_some(())?;
            tokens.push(token);
            text = &text[length..];
        }
        (open == 0).then_some(Self(tokens))
    }

    fn has_backreference(&self) -> bool {
        self.0.iter().any(|token| matches!(token, Backreference(_)))
    }

    fn spell_out_classes(&mut self) {
        for token in &mut self.0 {
            match token {
                Char(text) => {
                    if let Some(members) = spelled_out(&text.to_ascii_lowercase()) {
                        let is_negated = text.ends_with(|letter: char| letter.is_ascii_uppercase());
                        *token = Class {
                            is_negated,
                            members,
                        };
                    }
                }
                // `[\s\S]` stays, since half of it cannot be spelled out.
                Class { members, .. }
                    if !members
                        .iter()
                        .any(|member| [r"\D", r"\W", r"\S"].contains(&&**member)) =>
                {
                    let each = members
                        .iter()
                        .flat_map(|member| spelled_out(member).unwrap_or(vec![member.clone()]));
                    let spelled = Vec::from_iter(each);
                    if spelled != *members {
                        *members = tidy(spelled);
                    }
                }
                _ => {}
            }
        }
    }

    fn use_plain_groups(&mut self) {
        let is_referred_to = self.has_backreference();
        for token in self.0.iter_mut().filter(|_| !is_referred_to) {
            if matches!(token, Open(open) if open == "(?:" || open.ends_with('>')) {
                *token = Open("(".into());
            }
        }
    }

    fn drop_needless_escapes(&mut self) {
        for token in &mut self.0 {
            match token {
                Char(text) => *text = needlessly_escaped(text, SPECIAL).unwrap_or(text).to_owned(),
                Class { members, .. } => {
                    let bare = |member: &String| {
                        needlessly_escaped(member, r"\[]")
                            .unwrap_or(member)
                            .to_owned()
                    };
                    let plain = Vec::from_iter(members.iter().map(bare));
                    if plain != *members {
                        *members = tidy(plain);
                    }
                }
                _ => {}
            }
        }
    }

    fn anchor(&mut self) {
        if self.has_backreference() {
            return;
        }
        let mut parts = Vec::new();
        add_anchored(&self.0, (false, false), &mut parts);
        let body = match parts.len() {
            1 => parts.remove(0),
            _ => [vec![Open("(".into())], parts.join(&Or), vec![Close]].concat(),
        };
        self.0 = [vec![Start], body, vec![End]].concat();
    }

    /// The same pattern for strings of `least` to `most` characters. That can be said only where
    /// at most one character of an anchored pattern repeats a varying number of times.
    pub fn with_length(&self, least: u64, most: Option<u64>) -> Option<Self> {
        let [Start, body @ .., End] = &self.0[..] else {
            return None;
        };
        let (mut fixed, mut varying) = (0_u64, None);
        for (index, token) in body.iter().enumerate() {
            match (token, index.checked_sub(1).map(|before| &body[before])) {
                (Char(_) | Class { .. }, _) => fixed = fixed.checked_add(1)?,
                (Repeat(repeat), Some(Char(_) | Class { .. })) => match bounds(repeat)? {
                    (low, Some(high)) if low == high => fixed = (fixed - 1).checked_add(low)?,
                    (low, high) if varying.is_none() => {
                        (fixed, varying) = (fixed - 1, Some((index + 1, low, high)))
                    }
                    _ => return None,
                },
                _ => return None,
            }
        }
        let most = most
            .map(|most| most.checked_sub(fixed))
            .map_or(Some(None), |left| left.map(Some))?;
        let Some((index, low, high)) = varying else {
            return (least <= fixed).then(|| self.clone());
        };
        let (new_low, new_high) = (
            low.max(least.saturating_sub(fixed)),
            high.into_iter().chain(most).min(),
        );
        let mut bounded = self.clone();
        bounded.0[index] = match new_high {
            _ if (new_low, new_high) == (low, high) => return Some(bounded),
            Some(high) if high < new_low => return None,
            Some(high) if high == new_low => Repeat(format!("{{{high}}}")),
            Some(high) => Repeat(format!("{{{new_low},{high}}}")),
            None => Repeat(format!("{{{new_low},}}")),
        };
        Some(bounded)
    }
}

/// Each member once, with `^` not first and `-` last, where they mean themselves.
fn tidy(members: Vec<String>) -> Vec<String> {
    // Another member might come to stand before a range that starts with one of these.
    let escaped = |member: String| match member.len() > 1 && member.starts_with(['-', '^']) {
        true => format!("\\{member}"),
        false => member,
    };
    let mut tidy = distinct(members.into_iter().map(escaped));
    tidy.sort_by_key(|member| (member == "-", member == "^"));
    if tidy[0] == "^" {
        tidy[0] = r"\^".into();
    }
    tidy
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.iter().try_for_each(|token| match token {
            Char(text) | Open(text) | Repeat(text) | Boundary(text) | Backreference(text) => {
                out.write_str(text)
            }
            Class {
                is_negated,
                members,
            } => write!(
                out,
                "[{}{}]",
                if *is_negated { "^" } else { "" },
                members.concat()
            ),
            Close => out.write_str(")"),
            Or => out.write_str("|"),
            Start => out.write_str("^"),
            End => out.write_str("$"),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use serde_json::json;

    use super::*;
    use crate::schema::{Schema, Validity};

    fn respelled(text: &str) -> String {
        let mut pattern = Pattern::parse(text).unwrap();
        RESPELLINGS.iter().for_each(|respell| respell(&mut pattern));
        pattern.to_string()
    }

    #[test]
    fn patterns_are_written_in_the_plainest_way() {
        for (given, plain) in [
            (r"^INV-\d{6}$", r"^INV-[0-9]{6}$"),
            (r"^[\w-.]+\D$", r"^[A-Za-z0-9_.-]+[^0-9]$"),
            (r"^(?:a|b)(?<rest>c)\/\.$", r"^(a|b)(c)/\.$"),
            (r"^[\-\^a\.]\\d$", r"^[a.^-]\\d$"),
            (r"^a$|(^b$)", r"^(a|b)$"),
            (r"^https://", r"^https://[\s\S]*$"),
            (r"^(?:a)(b)\1$", r"^(?:a)(b)\1$"),
        ] {
            assert_eq!(respelled(given), plain);
        }
        for odd in ["(?i)a", "[[:alpha:]]", "(a", "a)", "[a", "\\", "\\u12"] {
            assert_eq!(Pattern::parse(odd), None, "{odd}");
        }
    }

    #[test]
    fn a_length_goes_into_the_one_part_that_varies() {
        let bounded =
            |text, least, most| Some(Pattern::parse(text)?.with_length(least, most)?.to_string());
        assert_eq!(
            bounded("^#[a-f]+x{2}$", 5, Some(9)).unwrap(),
            "^#[a-f]{2,6}x{2}$"
        );
        assert_eq!(bounded("^a{3}$", 1, Some(3)).unwrap(), "^a{3}$");
        for (text, least, most) in [
            ("^a+b+$", 0, 5),
            ("a+$", 0, 5),
            ("^(ab)+$", 0, 5),
            ("^a{3}$", 0, 2),
            ("^a?$", 2, 3),
        ] {
            assert_eq!(bounded(text, least, Some(most)), None, "{text}");
        }
    }

    #[test]
    fn a_respelled_or_bounded_pattern_matches_the_same_strings() {
        let parts = r"a b \d \w \s \D \W \S . \- \. \/ [\w-] [^\d\.] [\-\^] [a\-z] [\s\S] (?:a|\d) (a$|^b) (?<n>1) | ^ $ + * ? {2} {1,3}";
        let patterns = prop::collection::vec(select(Vec::from_iter(parts.split(' '))), 0..6);
        let letters = [
            "a", "b", "z", "1", "-", ".", "/", "^", "_", " ", "\n", "é", "\u{a0}", "٣",
        ];
        let texts =
            prop::collection::vec(prop::collection::vec(select(letters.to_vec()), 0..5), 40);
        crate::check_property(
            300,
            (patterns, texts, any::<bool>(), 0..3_u64),
            |(parts, texts, is_anchored, least)| {
                let given = if is_anchored {
                    format!("^{}$", parts.concat())
                } else {
                    parts.concat()
                };
                let Some(pattern) = Pattern::parse(&given) else {
                    return;
                };
                let mut pairs = vec![(json!({"pattern": given}), respelled(&given))];
                let bounded = pattern.with_length(least, Some(3));
                pairs.extend(bounded.map(|bounded| {
                    (
                        json!({"pattern": given, "minLength": least, "maxLength": 3}),
                        bounded.to_string(),
                    )
                }));
                for (before, after) in pairs {
                    let [before, after] = [before, json!({"pattern": after})]
                        .map(|schema| Schema::new(schema).unwrap());
                    for text in texts.iter().filter(|_| before.compile().is_ok()) {
                        let is_valid = |schema: &Schema| {
                            schema.validate(&text.concat().into()) == Validity::Valid
                        };
                        assert_eq!(
                            is_valid(&before),
                            is_valid(&after),
                            "{} {} {text:?}",
                            before.text(),
                            after.text()
                        );
                    }
                }
            },
        );
    }
}
