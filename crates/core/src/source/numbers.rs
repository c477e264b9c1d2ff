//! Keeps numbers as the user wrote them.
//!
//! A JSON value holds a number in 64 bits, which rounds a long one and forgets the spelling of
//! `1.50`. So a value *as written* has a placeholder in place of each such number: a string that
//! holds its digits. [`in_json`] and [`in_yaml`] put the digits back once the value is printed.
//! Code that must compare the numbers gets floats for them from [`Numbers`].

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use foldhash::fast::FixedState;
use regex::{Captures, Regex};
use serde_json::{Number, Value};

use super::Source;
use super::json::{self, JsonError};

/// The start of a placeholder. It is random, so that no text of a user's can pass for one.
static TAG: LazyLock<String> = LazyLock::new(|| format!("number{:032x}_", fastrand::u128(..)));
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r#""?{}([-+.0-9A-Za-z]+)"?"#, *TAG)).expect("the pattern is valid")
});
/// Of the steps that lead to a number, these many tell its spelling from that of an equal one.
const MOST_STEPS: usize = 12;

impl Source {
    /// Some JSON that is no file of its own, such as one line of a batch.
    pub fn of_json(text: &str) -> Arc<Self> {
        Self::new(".json", text.to_owned(), Vec::new())
    }

    /// The text of the value at `pointer`, which may lead into a string that holds JSON.
    pub fn literal(&self, pointer: &str) -> Option<String> {
        let (mut here, mut rest) = (self.root()?, pointer);
        for step in json::steps(pointer) {
            match here.entry(&step).or_else(|| here.item(step.parse().ok()?)) {
                Some(next) => here = next,
                None => break,
            }
            rest = rest[1..].find('/').map_or("", |end| &rest[end + 1..]);
        }
        let text = self.text().get(here.span())?;
        if rest.is_empty() {
            return Some(text.to_owned());
        }
        // Each inner text must take a step, or the search would never end.
        (rest.len() < pointer.len()).then_some(())?;
        let inner = serde_json::from_str::<String>(text);
        Self::of_json(inner.as_deref().unwrap_or(text.trim_matches('\''))).literal(rest)
    }
}

/// Puts a placeholder wherever a number would not be printed as it stands in its file. `locate`
/// gives that file, and the pointer there, for a pointer in `value`.
pub fn mark<'a>(value: &mut Value, locate: impl Fn(&str) -> (&'a Arc<Source>, String)) {
    let is_json = locate("").0.is_json();
    each_number(value, &mut Vec::new(), &mut |steps, leaf| {
        // JSON has one way to write a whole number, and finding a place costs an index of the file.
        let Some(number) = leaf.as_number().filter(|own| own.is_f64() || !is_json) else {
            return;
        };
        let mut pointer = String::new();
        steps
            .iter()
            .for_each(|step| json::push_step(&mut pointer, step));
        let (source, pointer) = locate(&pointer);
        if let Some(literal) = source.literal(&pointer)
            && literal != number.to_string()
            && number_of(&literal).as_ref() == Some(number)
        {
            *leaf = format!("{}{literal}", *TAG).into();
        }
    });
}

/// [`mark`] for the value at `pointer` of one file.
pub fn mark_at(value: &mut Value, source: &Arc<Source>, pointer: &str) {
    mark(value, |inner| (source, format!("{pointer}{inner}")));
}

/// Parses JSON into a value as written.
pub fn parse(text: &str) -> Result<Value, JsonError> {
    let mut value = json::parse(text)?;
    mark_at(&mut value, &Source::of_json(text), "");
    Ok(value)
}

/// Keeps only the placeholders of long integers. It is for JSON that a program printed, whose way
/// to spell a float is no choice of the user's.
pub fn keep_only_integers(value: &mut Value) {
    each_number(value, &mut Vec::new(), &mut |_, leaf| {
        let float = literal_of(leaf).filter(|literal| literal.contains(['.', 'e', 'E']));
        if let Some(number) = float.and_then(number_of) {
            *leaf = number.into();
        }
    });
}

/// Whether a JSON value would hold another number than `literal` says.
pub fn is_rounded(literal: &str) -> bool {
    number_of(literal).is_some_and(|number| {
        Decimal::of(&number.to_string()) != Decimal::of(&as_json(literal.trim()))
    })
}

/// Printed JSON, with the number of each placeholder.
pub fn in_json(text: &str) -> String {
    let digits = |found: &Captures| as_json(&found[1]);
    PLACEHOLDER.replace_all(text, digits).into_owned()
}

/// Printed YAML, with the number of each placeholder.
pub fn in_yaml(text: &str) -> String {
    PLACEHOLDER.replace_all(text, "$1").into_owned()
}

/// A float for each number of some values as written, and the way back. Numbers that would round
/// to one float get neighbouring floats, so they stay distinct and keep their order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numbers {
    floats: HashMap<Decimal, f64>,
    /// By the number that is computed with, and by each ending of the way to it.
    written: HashMap<(Number, u64), Value>,
}

impl Numbers {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let values = Vec::from_iter(values);
        if !values.iter().any(|value| has_placeholder(value)) {
            return Self::default();
        }
        let mut leaves = Vec::new();
        for value in values {
            each_number(&mut value.clone(), &mut Vec::new(), &mut |steps, leaf| {
                leaves.push((endings(steps), leaf.take()))
            });
        }
        let mut numbers = Self {
            floats: spread(leaves.iter().filter_map(|(_, leaf)| read(leaf)).collect()),
            written: HashMap::default(),
        };
        for (endings, leaf) in leaves {
            if let Some(number) = numbers.number(&leaf) {
                for ending in endings {
                    let place = numbers.written.entry((number.clone(), ending));
                    place.or_insert_with(|| leaf.clone());
                }
            }
        }
        numbers
    }

    /// `written`, with a number for each placeholder. One that this was not made of is rounded.
    pub fn computable<'a>(&self, written: &'a Value) -> Cow<'a, Value> {
        if self.written.is_empty() && !has_placeholder(written) {
            return Cow::Borrowed(written);
        }
        changed(written, |_, leaf| self.number(leaf).map(Value::from))
    }

    /// The reverse of [`Self::computable`], wherever in `value` the numbers have moved to.
    pub fn as_written<'a>(&self, value: &'a Value) -> Cow<'a, Value> {
        if self.written.is_empty() {
            return Cow::Borrowed(value);
        }
        changed(value, |steps, leaf| {
            let number = leaf.as_number()?;
            let mut longest_first = endings(steps).into_iter().rev();
            longest_first.find_map(|ending| self.written.get(&(number.clone(), ending)).cloned())
        })
    }

    /// `value` as compact JSON, with its numbers as written.
    pub fn text(&self, value: &Value) -> String {
        match self.as_written(value) {
            Cow::Borrowed(same) => same.to_string(),
            Cow::Owned(written) => in_json(&written.to_string()),
        }
    }

    fn number(&self, leaf: &Value) -> Option<Number> {
        let (decimal, rounded) = read(leaf)?;
        match self.floats.get(&decimal).filter(|_| rounded.is_f64()) {
            Some(float) => Number::from_f64(*float),
            None => Some(rounded),
        }
    }
}

fn changed<'a>(
    value: &Value,
    change: impl Fn(&[String], &Value) -> Option<Value>,
) -> Cow<'a, Value> {
    let mut value = value.clone();
    each_number(&mut value, &mut Vec::new(), &mut |steps, leaf| {
        if let Some(new) = change(steps, leaf) {
            *leaf = new;
        }
    });
    Cow::Owned(value)
}

/// Gives each decimal a float above that of the one before. Where there is room, only a number
/// that its float could not hold anyway is moved.
fn spread(mut all: Vec<(Decimal, Number)>) -> HashMap<Decimal, f64> {
    all.sort_by(|(one, _), (other, _)| one.compare(other));
    all.dedup_by(|(one, _), (other, _)| one == other);
    let (mut floats, mut below) = (Vec::new(), f64::NEG_INFINITY);
    for (decimal, rounded) in &all {
        let float = rounded.as_f64().unwrap_or_default();
        let is_exact = Decimal::of(&rounded.to_string()) == *decimal;
        below = if is_exact {
            float
        } else {
            float.max(below.next_up())
        };
        floats.push(below);
    }
    let mut above = f64::INFINITY;
    for float in floats.iter_mut().rev() {
        above = if *float < above {
            *float
        } else {
            above.next_down()
        };
        *float = above;
    }
    all.into_iter()
        .map(|(decimal, _)| decimal)
        .zip(floats)
        .collect()
}

/// The exact value of a number: `sign` times 0.`digits` times ten to the `power`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Decimal {
    sign: i8,
    power: i64,
    digits: String,
}

impl Decimal {
    fn of(json: &str) -> Self {
        let size = json.trim_start_matches('-');
        let (mantissa, exponent) = size.split_once(['e', 'E']).unwrap_or((size, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let digits = all.trim_start_matches('0');
        if digits.is_empty() {
            return Self::default();
        }
        // A larger exponent than this can only be negative, or the number would not have been read.
        let exponent = exponent.parse().unwrap_or(i32::MIN);
        Self {
            sign: if size == json { 1 } else { -1 },
            power: i64::from(exponent) + digits.len() as i64 - fraction.len() as i64,
            digits: digits.trim_end_matches('0').to_owned(),
        }
    }

    fn compare(&self, other: &Self) -> Ordering {
        let size = (self.power, &self.digits).cmp(&(other.power, &other.digits));
        let signed = if self.sign < 0 { size.reverse() } else { size };
        self.sign.cmp(&other.sign).then(signed)
    }
}

/// The exact value of a number or a placeholder, and the nearest number that JSON values hold.
fn read(leaf: &Value) -> Option<(Decimal, Number)> {
    match leaf {
        Value::Number(number) => Some((Decimal::of(&number.to_string()), number.clone())),
        other => {
            let literal = literal_of(other)?;
            Some((Decimal::of(&as_json(literal)), number_of(literal)?))
        }
    }
}

fn literal_of(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix(&*TAG)
}

fn number_of(literal: &str) -> Option<Number> {
    serde_json::from_str(&as_json(literal)).ok()
}

/// YAML also has `+1`, `.5`, `5.`, `01.5` and `0x10`.
fn as_json(literal: &str) -> String {
    let sign = if literal.starts_with('-') { "-" } else { "" };
    let size = literal.trim_start_matches(['+', '-']);
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(Ok(whole)) =
            (size.strip_prefix(prefix)).map(|own| u128::from_str_radix(own, radix))
        {
            return format!("{sign}{whole}");
        }
    }
    let (mantissa, exponent) = size.split_at(size.find(['e', 'E']).unwrap_or(size.len()));
    let mantissa = mantissa.trim_start_matches('0');
    let before = if mantissa.is_empty() || mantissa.starts_with('.') {
        "0"
    } else {
        ""
    };
    let after = if mantissa.ends_with('.') { "0" } else { "" };
    format!("{sign}{before}{mantissa}{after}{exponent}")
}

/// A hash of the last 0, 1, 2 and more of `steps`.
fn endings(steps: &[String]) -> Vec<u64> {
    let ending = |length| FixedState::default().hash_one(&steps[steps.len() - length..]);
    (0..=steps.len().min(MOST_STEPS)).map(ending).collect()
}

fn has_placeholder(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_placeholder),
        Value::Object(entries) => entries.values().any(has_placeholder),
        leaf => literal_of(leaf).is_some(),
    }
}

/// Visits each number and each placeholder, with the steps that lead to it.
fn each_number(
    value: &mut Value,
    steps: &mut Vec<String>,
    visit: &mut dyn FnMut(&[String], &mut Value),
) {
    let mut enter = |step: String, inner: &mut Value| {
        steps.push(step);
        each_number(inner, steps, visit);
        steps.pop();
    };
    match value {
        Value::Array(items) => {
            (items.iter_mut().enumerate()).for_each(|(index, item)| enter(index.to_string(), item))
        }
        Value::Object(entries) => {
            (entries.iter_mut()).for_each(|(key, inner)| enter(key.clone(), inner))
        }
        leaf if leaf.is_number() || literal_of(leaf).is_some() => visit(steps, leaf),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_that_round_alike_keep_their_order_and_their_digits() {
        let ascending = [
            "-18446744073709551618",
            "-18446744073709551617",
            "-1e-999",
            "0.0",
            "1e-999",
            "0.09999999999999999999",
            "0.10",
            "0.10000000000000000001",
            "0.99999999999999999999",
            "1",
            "1.00000000000000000001",
            "18446744073709551616",
            "18446744073709551617",
            "1.8446744073709556e19",
            "1.7976931348623157e308",
            "1.79769313486231571e308",
        ];
        let text = format!("[{}]", ascending.join(","));
        let written = parse(&text).unwrap();
        let numbers = Numbers::of([&written]);
        let mut list = json::list(&numbers.computable(&written)).to_vec();
        let floats = Vec::from_iter(list.iter().map(|number| number.as_f64().unwrap()));
        assert!(floats.is_sorted_by(|one, next| one < next), "{floats:?}");
        assert_eq!([floats[3], floats[6], floats[9]], [0.0, 0.1, 1.0]);

        list.reverse();
        let descending = Vec::from_iter(ascending.into_iter().rev()).join(",");
        assert_eq!(numbers.text(&list.into()), format!("[{descending}]"));
    }

    #[test]
    fn a_number_of_yaml_is_spelled_as_json_allows() {
        let spelled = ["+1", ".5", "-5.", "01.50", "0x10", "-0o17", "0", "0e3"].map(as_json);
        assert_eq!(
            spelled,
            ["1", "0.5", "-5.0", "1.50", "16", "-15", "0", "0e3"]
        );
    }
}
