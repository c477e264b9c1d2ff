//! Looks at the text of expressions for what minijinja's compiler does not tell.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The expression with its string literals blanked, so that offsets still hold.
fn without_strings(expression: &str) -> String {
    static STRING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"#));
    let blank = |found: &Captures| "?".repeat(found[0].len());
    STRING.replace_all(expression, blank).into_owned()
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Callee {
    Filter,
    Test,
    Method,
}

/// The filters, tests and methods that an expression names.
pub fn callees(expression: &str) -> Vec<(Callee, String)> {
    static CALLEE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\|\s*(\w+)|(?:^|[^.\w])is\s+(?:not\s+)?(\w+)|\.(\w+)\s*\("));
    let code = without_strings(expression);
    let callee = |found: Captures| {
        let mut kinds = [Callee::Filter, Callee::Test, Callee::Method]
            .into_iter()
            .zip(1..);
        kinds.find_map(|(kind, group)| Some((kind, found.get(group)?.as_str().to_owned())))
    };
    CALLEE.captures_iter(&code).filter_map(callee).collect()
}

/// The bytes in the longest `{{ ... }}` or `{% ... %}` of a template.
pub fn longest_tag(template: &str) -> usize {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)\{\{.*?(?:\}\}|$)|\{%.*?(?:%\}|$)"));
    TAG.find_iter(template)
        .map(|tag| tag.len())
        .max()
        .unwrap_or(0)
}

/// Whether the template copes with `name` being undefined.
pub fn tests_for(template: &str, name: &str) -> bool {
    static GUARD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(\w+)\s*(?:\|\s*(?:default|d)\b|\sis\s+(?:not\s+|un)?defined\b)")
    });
    GUARD.captures_iter(template).any(|found| &found[1] == name)
}

/// The string literals that are the whole argument of `matching`, with their quotes.
pub fn patterns(expression: &str) -> Vec<&str> {
    static ARGUMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\bmatching\s*(?:\(\s*(\?+)\s*\)|(\?+))"));
    let code = without_strings(expression);
    let literal = |found: Captures| expression.get(found.get(1).or(found.get(2))?.range());
    ARGUMENT.captures_iter(&code).filter_map(literal).collect()
}

/// The subject, the name and the bracketed arguments of an expression that is one test.
pub fn sole_test(expression: &str) -> Option<(&str, &str, &str)> {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^((?:[\w.?\[\]-]|\s*\|\s*)+)\s+is\s+(?:not\s+)?(\w+)\s*(\([^()]*\)|)$")
    });
    let code = without_strings(expression);
    let found = TEST.captures(&code)?;
    let part = |group| expression.get(found.get(group)?.range());
    Some((part(1)?, part(2)?, part(3)?))
}

/// The two sides of an expression that is one comparison and nothing more.
pub fn comparison(expression: &str) -> Option<(&str, &str)> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[(\[{}\])]|[=!<>]=|[<>]|\b(?:not\s+in|in|and|or|not|if)\b"));
    let code = without_strings(expression);
    let (mut depth, mut operator) = (0, None);
    for token in TOKEN.find_iter(&code) {
        match token.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ if depth > 0 => {}
            "and" | "or" | "not" | "if" => return None,
            _ if operator.is_some() => return None,
            _ => operator = Some(token.range()),
        }
    }
    let operator = operator?;
    let (left, right) = (&expression[..operator.start], &expression[operator.end..]);
    Some((left.trim(), right.trim()))
}

/// The template with each slice turned into an index that reads the same variables, so that
/// `a[b:]` is `a[b+0]`. `None` if it has no slice.
pub fn without_slices(template: &str) -> Option<String> {
    let mut rewritten = String::new();
    let mut brackets = Vec::new();
    for character in template.chars() {
        let is_slice = character == ':' && brackets.last() == Some(&'[');
        if (is_slice || character == ']') && rewritten.trim_end().ends_with(['[', '+']) {
            rewritten.push('0');
        }
        match character {
            '[' | '{' | '(' => brackets.push(character),
            ']' | '}' | ')' => _ = brackets.pop(),
            _ => {}
        }
        rewritten.push(if is_slice { '+' } else { character });
    }
    (rewritten != template).then_some(rewritten)
}
