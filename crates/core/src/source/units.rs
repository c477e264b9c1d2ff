//! Percentages, durations, counts and money, as specs, config and flags all write them.

use std::time::Duration;

/// What is wrong with a quantity, and how to write it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not {wanted}; {fix}")]
pub struct UnitError {
    text: String,
    wanted: &'static str,
    fix: &'static str,
}

fn refuse(text: &str, wanted: &'static str, fix: &'static str) -> UnitError {
    let text = crate::source::excerpt(text, 200);
    UnitError { text, wanted, fix }
}

/// `80%` or `0.8`, as a share from 0 to 1.
pub fn parse_percent(text: &str) -> Result<f64, UnitError> {
    let (number, whole) = match text.trim().strip_suffix('%') {
        Some(number) => (number, 100.0),
        None => (text, 1.0),
    };
    let share = number.trim().parse().map(|number: f64| number / whole);
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| {
            refuse(
                text,
                "a share from 0% to 100%",
                "write it as `80%` or `0.8`",
            )
        })
}

/// `90s`, `10m` or `1h 30m`. The cap keeps a deadline from overflowing the clock.
pub fn parse_duration(text: &str) -> Result<Duration, UnitError> {
    const YEAR: Duration = Duration::from_secs(366 * 24 * 3600);
    let fix = "write a number with a unit, as in `90s`, `10m` or `1h 30m`";
    match humantime::parse_duration(text.trim()) {
        Ok(time) if !time.is_zero() && time <= YEAR => Ok(time),
        Ok(_) => Err(refuse(text, "a time above 0 and up to a year", fix)),
        Err(_) => Err(refuse(text, "a length of time", fix)),
    }
}

/// A whole number of at least 1: `500000` or `500_000`; from a spreadsheet, also `3.0` or `5E+05`.
pub fn parse_count<T: TryFrom<u64>>(text: &str) -> Result<T, UnitError> {
    let digits = text.trim().replace('_', "");
    let count = digits.parse::<u64>().ok().or_else(|| whole_float(&digits));
    let count = count.filter(|&count| count > 0).ok_or_else(|| {
        let fix = "write digits only, as in `3` or `500_000`";
        refuse(text, "a whole number of at least 1", fix)
    })?;
    T::try_from(count).map_err(|_| refuse(text, "in range", "write a smaller number"))
}

/// `1.000` is refused: it is a thousand in much of Europe.
fn whole_float(text: &str) -> Option<u64> {
    const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let is_clear = text.ends_with(".0") || text.ends_with(".00") || text.contains(['e', 'E']);
    let number: f64 = text.parse().ok()?;
    let is_whole = number.fract() == 0.0 && (0.0..=LARGEST_EXACT).contains(&number);
    (is_clear && is_whole).then_some(number as u64)
}

/// `2`, `0.15` or `$2`.
pub fn parse_usd(text: &str) -> Result<f64, UnitError> {
    let number = text.trim().strip_prefix('$').unwrap_or(text.trim());
    let amount = number.parse::<f64>().ok();
    amount
        .filter(|amount| amount.is_finite() && amount.is_sign_positive())
        .ok_or_else(|| refuse(text, "an amount in dollars", "write it as `2` or `0.15`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_a_percentage_or_a_fraction() {
        for (text, share) in [("80%", 0.8), ("0.8", 0.8), (" 100 % ", 1.0), ("0%", 0.0)] {
            assert_eq!(parse_percent(text), Ok(share));
        }
        for text in ["80", "101%", "-1%", "NaN", "%", ""] {
            assert!(parse_percent(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_duration_needs_a_unit_and_a_sane_length() {
        assert_eq!(parse_duration("1h 30m"), Ok(Duration::from_secs(5400)));
        for text in ["10", "0s", "soon", "500000000000years"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn counts_and_money_refuse_what_cannot_be_a_cap() {
        assert_eq!(parse_count("500_000"), Ok(500_000_u64));
        assert_eq!(["3.0", "5E+05"].map(parse_count), [Ok(3_u64), Ok(500_000)]);
        for text in ["0", "-1", "1.5", "1.000", "1e-1", "1e99", "4294967296"] {
            assert!(parse_count::<u32>(text).is_err(), "{text}");
        }
        assert_eq!(parse_usd("$0.5"), Ok(0.5));
        for text in ["-1", "inf", "NaN", "two"] {
            assert!(parse_usd(text).is_err(), "{text}");
        }
    }
}
