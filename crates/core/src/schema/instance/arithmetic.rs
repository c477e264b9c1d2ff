//! Compares numbers as JSON Schema does, and judges them by bounds and steps.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use crate::schema::walk::Keywords;

pub fn float(number: &Number) -> f64 {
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
pub fn tidy(number: f64) -> f64 {
    if number.fract() == 0.0 {
        return number;
    }
    format!("{number:.14e}").parse().unwrap_or(number)
}
