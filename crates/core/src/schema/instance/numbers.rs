//! Proposes numbers that lie within bounds and on a step.

use fastrand::Rng;
use serde_json::{Number, Value};

use super::arithmetic::{float, tidy};
use super::merged::MergedConstraints;

/// Steps tried on either side of the starting point.
const REACH: usize = 128;
/// Up to here every integer is a float.
const EXACT: f64 = (1u64 << 53) as f64;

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
