//! Puts the conversions of `cells` around each variable that an expression uses as a condition,
//! in a comparison or in arithmetic.
//!
//! minijinja has no hook for those operators and no stable syntax tree, so the text is rewritten
//! before it is compiled. Only text that has compiled as written comes here.

use std::sync::LazyLock;

use regex::Regex;

use super::cells::{AS_CONDITION, AS_NUMBER, COMPARED_WITH, ORDERED_WITH};
use super::code::pattern;

/// Words that are no variable of a spec's own. What a model replied is never converted unasked.
const NOT_OWN: &str = "true false none True False None loop provider model target mode nonce n \
    schema bait inner i last value text usage latency_ms tool";
const OF_THE_REPLY: [&str; 5] = ["value", "text", "tool", "arguments", "calls"];
/// These filters need the members of a list as numbers.
const OF_NUMBERS: [&str; 4] = ["|max", "|min", "|sum", "|sort"];
const ARITHMETIC: [&str; 7] = ["+", "-", "*", "/", "//", "%", "**"];
const BOOLEAN_TESTS: [&str; 4] = ["is true", "is false", "is not true", "is not false"];
/// After these filters, a cell still stands for the same boolean or number.
const TIDYING: [&str; 5] = ["|trim", "|lower", "|upper", "|default", "|d"];
/// An operand is written out a second time for its partner, which must not compound without end.
const LONGEST_COPY: usize = 4 << 10;

#[derive(Debug, Default)]
pub struct Rewritten {
    pub code: String,
    /// Each part of `code` that converts a variable, as an expression of its own.
    pub conversions: Vec<Conversion>,
}

#[derive(Debug)]
pub struct Conversion {
    pub code: String,
    /// An `or` or an `if` may keep it from being evaluated.
    pub is_guarded: bool,
}

/// An expression whose result is a value.
pub fn value(text: &str) -> Rewritten {
    expression(text, false)
}

/// An expression that decides something, as those of `when` and `assert` do.
pub fn condition(text: &str) -> Rewritten {
    expression(text, true)
}

fn expression(text: &str, is_condition: bool) -> Rewritten {
    let (mut rest, mut rewriter) = (text, Rewriter::default());
    let code = rewriter.list(&parts(&mut rest), is_condition) + rest;
    Rewritten {
        code,
        conversions: rewriter.conversions,
    }
}

/// A template, with the expressions in its tags rewritten.
pub fn template(text: &str) -> String {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?s)\{#.*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}|(\{\{[-+]?|\{%[-+]?(?:\s*for\b.*?\bin\b)?)",
        )
    });
    let (mut code, mut rest) = (String::new(), text);
    while let Some(found) = OPENING.captures(rest) {
        let (before, after) = rest.split_at(found.get_match().end());
        code += before;
        rest = after;
        if found.get(1).is_some() {
            code += &Rewriter::default().list(&parts(&mut rest), false);
        }
    }
    code + rest
}

/// A token, or a pair of brackets with all that is between them.
struct Part<'a> {
    /// As written, with the space before it.
    text: &'a str,
    /// Without any space, as in `notin`, `|trim` or `.name`.
    token: String,
    inner: Vec<Part<'a>>,
    closing: &'a str,
}

/// Takes parts from the start of `rest`, up to a closing bracket or the end of a tag.
fn parts<'a>(rest: &mut &'a str) -> Vec<Part<'a>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?s)^\s*(?:([-+]?[%}]\}|[)\]}])|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|not\s+in\b|is\s+(?:not\s+)?\w+|[|.]\s*\w+|\w+|[=!<>]=|\*\*|//|\S)"#,
        )
    });
    let mut all = Vec::new();
    while let Some(found) = TOKEN.captures(rest).filter(|found| found.get(1).is_none()) {
        let text;
        (text, *rest) = rest.split_at(found.get_match().end());
        let token = match text.split_whitespace().next() {
            // The space tells the test `is land` from the variable `island`.
            Some("is") => Vec::from_iter(text.split_whitespace()).join(" "),
            _ => text.split_whitespace().collect(),
        };
        let (mut inner, mut closing) = (Vec::new(), "");
        if matches!(&*token, "(" | "[" | "{") {
            inner = parts(rest);
            let end = rest.find([')', ']', '}']).map_or(0, |at| at + 1);
            (closing, *rest) = rest.split_at(end);
        }
        all.push(Part {
            text,
            token,
            inner,
            closing,
        });
    }
    all
}

impl Part<'_> {
    fn is(&self, tokens: &[&str]) -> bool {
        tokens.contains(&&*self.token)
    }

    fn is_comparison(&self) -> bool {
        self.is(&["==", "!=", "<", "<=", ">", ">=", "in", "notin"])
    }

    fn is_ordering(&self) -> bool {
        self.is(&["<", "<=", ">", ">="])
    }

    fn ends_an_operand(&self) -> bool {
        self.is_comparison() || self.is(&["and", "or", "not", "if", "elif", "else", ",", ":", "="])
    }

    fn own_variable(&self) -> Option<&str> {
        let name = &*self.token;
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_');
        (is_name && !name.contains(' ') && !NOT_OWN.split(' ').any(|other| other == name))
            .then_some(name)
    }
}

/// The variable that `operand` is, tidied or in brackets as it may be.
fn sole_variable<'a>(operand: &'a [Part]) -> Option<&'a str> {
    let (first, rest) = operand.split_first()?;
    let only_tidies = rest
        .iter()
        .enumerate()
        .all(|(index, part)| part.is(&TIDYING) || (part.is(&["("]) && operand[index].is(&TIDYING)));
    match first.is(&["("]) {
        _ if !only_tidies => None,
        true => sole_variable(&first.inner),
        false => first.own_variable(),
    }
}

/// The variables among which `operand` only chooses, as `(high if vip else 5)` does, or which it lists.
fn offered_variables<'a>(operand: &'a [Part]) -> Vec<&'a str> {
    match operand {
        [group] if group.is(&["(", "["]) && !reads_the_reply(operand) => {
            let members = group.inner.split(Part::ends_an_operand);
            members.flat_map(offered_variables).collect()
        }
        _ => Vec::from_iter(sole_variable(operand)),
    }
}

fn reads_the_reply(parts: &[Part]) -> bool {
    (parts.iter()).any(|part| part.is(&OF_THE_REPLY) || reads_the_reply(&part.inner))
}

#[derive(Default)]
struct Rewriter {
    conversions: Vec<Conversion>,
    is_guarded: bool,
}

impl Rewriter {
    fn keep(&mut self, code: String) -> String {
        self.conversions.push(Conversion {
            code: code.clone(),
            is_guarded: self.is_guarded,
        });
        code
    }

    /// Rewrites operands, and the words and signs that stand between them.
    fn list(&mut self, parts: &[Part], is_condition: bool) -> String {
        let operands = Vec::from_iter(parts.split(Part::ends_an_operand));
        let signs = Vec::from_iter(parts.iter().filter(|part| part.ends_an_operand()));
        let has = |word| signs.iter().any(|sign| sign.is(&[word]));
        let (outer_guard, has_or) = (self.is_guarded, has("or"));
        self.is_guarded |= has("if");

        let mut is_after_if = false;
        let (mut written, mut guards) = (Vec::new(), Vec::new());
        for (index, operand) in operands.iter().enumerate() {
            let before = index.checked_sub(1).map(|index| signs[index]);
            let around = || before.iter().chain(signs.get(index));
            if let Some(sign) = before {
                is_after_if = sign.is(&["if", "elif"]) || (is_after_if && !sign.is(&["else", ","]));
                self.is_guarded |= has_or && sign.is(&["and", "or"]);
            }
            // Outside a condition, `name or 'friend'` chooses between two texts.
            let decides = !around().any(|sign| sign.is_comparison())
                && (is_condition
                    || is_after_if
                    || before.is_some_and(|sign| sign.is(&["not"]))
                    || around().any(|sign| sign.is(&["and"])));
            written.push(self.operand(operand, decides));
            guards.push(self.is_guarded);
        }

        let mut converted = written.clone();
        let comparisons = signs.iter().enumerate();
        for (left, sign) in comparisons.filter(|(_, sign)| sign.is_comparison()) {
            self.is_guarded = guards[left];
            for (own, other) in [(left, left + 1), (left + 1, left)] {
                let partner = (operands[other], written[other].as_str());
                if let Some(code) = self.compared(operands[own], &converted[own], sign, partner) {
                    converted[own] = code;
                }
            }
            let is_about_reply = operands[left..=left + 1]
                .iter()
                .any(|it| reads_the_reply(it));
            let (own, other) = (&converted[left], &converted[left + 1]);
            if sign.is_ordering() && is_about_reply && other.len() <= LONGEST_COPY {
                converted[left] = format!(" (({own})|{ORDERED_WITH}(({other})))");
            }
        }
        self.is_guarded = outer_guard;
        let signs = signs.iter().map(|sign| sign.text).chain([""]);
        (converted.into_iter().zip(signs))
            .map(|(operand, sign)| operand + sign)
            .collect()
    }

    /// `operand`, which reads `code` so far, as one side of a comparison. `None` if it needs no change.
    fn compared(
        &mut self,
        operand: &[Part],
        code: &str,
        sign: &Part,
        partner: (&[Part], &str),
    ) -> Option<String> {
        let (other, other_code) = partner;
        if let [list] = operand
            && list.is(&["["])
            && sign.is(&["in", "notin"])
        {
            let members = list.inner.split(|part| part.is(&[","]));
            let names = Option::<Vec<_>>::from_iter(members.map(|member| match member {
                [only] if only.inner.is_empty() => Some(only),
                _ => None,
            }))?;
            let members = names.into_iter().map(|member| {
                let alone = std::slice::from_ref(member);
                (self.compared(alone, member.text, sign, partner)).unwrap_or(member.text.into())
            });
            return Some(format!(" [{}]", Vec::from_iter(members).join(",")));
        }
        let name = offered_variables(operand).join(" ");
        (!name.is_empty() && other_code.len() <= LONGEST_COPY).then_some(())?;
        let is_ordered = sign.is_ordering();
        Some(self.keep(match sole_variable(other) {
            Some(_) if is_ordered => format!(" (({code})|{AS_NUMBER}('{name}'))"),
            _ => format!(" (({code})|{COMPARED_WITH}('{name}', ({other_code}), {is_ordered}))"),
        }))
    }

    /// Rewrites what is inside one operand. `decides` if its truth is all that counts.
    fn operand(&mut self, operand: &[Part], decides: bool) -> String {
        let mut code = String::new();
        // Where in `code` the current term starts, if it starts with a variable.
        let mut term = None;
        for (index, part) in operand.iter().enumerate() {
            let before = index.checked_sub(1).map(|index| &operand[index]);
            let after = operand.get(index + 1);
            if before.is_none_or(|sign| sign.is(&ARITHMETIC) || sign.is(&["~"])) {
                let name = sole_variable(std::slice::from_ref(part));
                term = name.map(|_| code.len());
            }
            code += &match part.own_variable() {
                Some(name) if is_in_arithmetic(operand, index) => {
                    self.keep(format!(" ({name}|{AS_NUMBER}('{name}'))"))
                }
                Some(name) if after.is_some_and(|test| test.is(&BOOLEAN_TESTS)) => {
                    self.keep(format!(" ({name}|{COMPARED_WITH}('{name}', true, false))"))
                }
                _ if part.inner.is_empty() => format!("{}{}", part.text, part.closing),
                _ if part.is(&["["]) && after.is_some_and(|filter| filter.is(&OF_NUMBERS)) => {
                    let members = part.inner.split(|part| part.is(&[","])).map(|member| {
                        let code = self.list(member, false);
                        match sole_variable(member) {
                            Some(name) => self.keep(format!("(({code})|{AS_NUMBER}('{name}'))")),
                            None => code,
                        }
                    });
                    format!("{}{}]", part.text, Vec::from_iter(members).join(","))
                }
                _ => {
                    let is_whole = operand.len() == 1 && part.is(&["("]);
                    let inner = self.list(&part.inner, decides && is_whole);
                    format!("{}{inner}{}", part.text, part.closing)
                }
            };
            let filter = before.filter(|_| part.is(&["("])).unwrap_or(part);
            if let Some(start) = term
                && filter.is(&["|bool", "|int", "|float"])
                && !after.is_some_and(|arguments| arguments.is(&["("]))
            {
                self.keep(code[start..].to_owned());
            }
        }
        // Whether there is an `input` does not depend on what it says.
        match sole_variable(operand).filter(|name| decides && *name != "input") {
            Some(name) => self.keep(format!(" (({code})|{AS_CONDITION}('{name}'))")),
            None => code,
        }
    }
}

/// Whether the part at `index` is a whole term beside an arithmetic sign. `+` also joins texts, so
/// it counts only in a sum of variables and numbers.
fn is_in_arithmetic(operand: &[Part], index: usize) -> bool {
    let before = index.checked_sub(1).map(|index| &operand[index]);
    let signs = Vec::from_iter(before.into_iter().chain(operand.get(index + 1)));
    let is_numeric = |part: &Part| {
        part.is(&ARITHMETIC)
            || part.own_variable().is_some()
            || part
                .token
                .trim_start_matches('.')
                .starts_with(|c: char| c.is_ascii_digit())
    };
    !signs.is_empty()
        && signs.iter().all(|sign| sign.is(&ARITHMETIC))
        && (signs.iter().any(|sign| !sign.is(&["+"])) || operand.iter().all(is_numeric))
}
