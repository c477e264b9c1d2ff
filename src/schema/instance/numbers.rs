//! Judges numbers, and proposes ones that lie within bounds and on a step.

use std::cmp::Ordering;

use fastrand::Rng;
use serde_json::{Number, Value};

use super::merged::MergedConstraints;
use crate::schema::walk::Keywords;

/// Steps tried on either side of the starting point.
const REACH: usize = 128;
/// Up to here every integer is a float.
const EXACT: f64 = (1u64 << 53) as f64;

fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

pub fn is_whole(number: &Number) -> bool {
    float(number).fract() == 0.0
}

pub fn compare(left: &Number, right: &Number) -> Ordering {
    match (left.as_i128(), right.as_i128()) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => float(left)
            .partial_cmp(&float(right))
            .unwrap_or(Ordering::Equal),
    }
}

pub fn holds(keywords: &Keywords, keyword: &str, rule: &Value, number: &Number) -> bool {
    let Value::Number(rule) = rule else {
        return true;
    };
    let order = compare(number, rule);
    // Draft 4 makes a bound exclusive with a flag beside it.
    let is_on_bound = |flag| order.is_eq() && keywords.get(flag) != Some(&Value::Bool(true));
    match keyword {
        "minimum" => order.is_gt() || is_on_bound("exclusiveMinimum"),
        "maximum" => order.is_lt() || is_on_bound("exclusiveMaximum"),
        "exclusiveMinimum" => order.is_gt(),
        "exclusiveMaximum" => order.is_lt(),
        "multipleOf" => is_multiple(number, rule),
        _ => true,
    }
}

fn is_multiple(number: &Number, step: &Number) -> bool {
    if let (Some(number), Some(step)) = (number.as_i128(), step.as_i128()) {
        return number.checked_rem(step).is_none_or(|rest| rest == 0);
    }
    let (number, step) = (float(number), float(step));
    tidy((number / step).round() * step) == number
}

/// Drops the error of binary arithmetic, so that three tenths are 0.3.
fn tidy(number: f64) -> f64 {
    if number.fract() == 0.0 {
        return number;
    }
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn to_value(number: f64) -> Option<Value> {
    if number.fract() == 0.0 && number.abs() <= EXACT {
        return Some((number as i64).into());
    }
    Number::from_f64(number).map(Value::Number)
}

/// Numbers worth trying, the nearest to the wish first.
pub fn candidates(
    merged: &MergedConstraints,
    is_integer: bool,
    wish: Option<&Value>,
    rng: &mut Rng,
) -> impl Iterator<Item = Value> + use<> {
    let numbers = |keyword| merged.rules(keyword).filter_map(Value::as_number);
    let lower = || numbers("minimum").chain(numbers("exclusiveMinimum"));
    let upper = || numbers("maximum").chain(numbers("exclusiveMaximum"));
    let low = lower().map(float).fold(f64::MIN, f64::max);
    let high = upper().map(float).fold(f64::MAX, f64::min);
    let multiple = numbers("multipleOf").map(float).reduce(f64::max);
    let step = match (multiple, is_integer) {
        (Some(step), true) => step.max(1.0),
        (Some(step), false) => step,
        (None, true) => 1.0,
        (None, false) => 10f64.powf((high - low).log10().floor() - 1.0).min(0.5),
    };

    let taken = merged.taken.map_or(0, |taken| taken.len());
    let start = wish.and_then(Value::as_f64).unwrap_or_else(|| {
        let span = (100 + 4 * taken) as f64 * step.max(1.0);
        let from = 0f64.min(high - span).max(low);
        from + rng.f64() * span.min(high - from)
    });
    let start = start.max(low).min(high);
    let on_grid = (0..2 * (REACH + taken)).map(move |turn| {
        let away = turn.div_ceil(2) as f64 * if turn % 2 == 0 { -1.0 } else { 1.0 };
        tidy(((start / step).round() + away) * step)
    });
    // Past 2^53 the grid has gaps, and only integer arithmetic reaches the edge of a bound.
    let bounds = lower().chain(upper()).filter_map(Number::as_i128);
    let edges: Vec<_> = bounds
        .flat_map(|bound| [bound, bound + 1, bound - 1])
        .filter_map(Number::from_i128)
        .map(Value::Number)
        .collect();
    let clamped = (wish.is_some() && !is_integer).then_some(start);
    let floats = clamped
        .into_iter()
        .chain(on_grid)
        .chain([start, start * 2.0]);
    floats.filter_map(to_value).chain(edges)
}
