//! The numbers in an error: the limit that it names and the wait that it asks for.

use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use regex::Regex;

use super::error_body::ErrorBody;
use crate::provider::exchange::HttpResponse;

/// Keeps clock arithmetic safe. How long is worth waiting is for the caller to say.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// In seconds. A reset is when the allowance is full again, and one request fits long before.
const LONGEST_RESET: f64 = 60.0;

/// `#` stands for the number. Messages also give the size that was sent, so order matters.
const LIMIT_PHRASES: [&str; 9] = [
    r"[0-9] (?:tokens )?> #",
    r"(?:must be <=|between [01] and|valid range[a-z_ ]* is \[[01],|context length of only) #",
    r"tokens ?> ?#",
    r"\blimit(?::| of| is)? #",
    r"(?:at most|less than(?: or equal to)?) #",
    r"# (?:[a-z]+ )?(?:tokens|requests) per",
    r"# maximum",
    r"\bmaximum[a-z ]{0,50}[ (]#",
    r"context (?:size|length|window) (?:of |is |\()#",
];

pub fn limit(prose: &str) -> Option<u64> {
    static PHRASES: LazyLock<[Regex; 9]> = LazyLock::new(|| {
        LIMIT_PHRASES.map(|phrase| {
            let phrase = phrase.replace('#', "([0-9]+(?:,[0-9]{3})*)");
            Regex::new(&format!("(?i-u){phrase}")).expect("a valid pattern")
        })
    });
    let found = PHRASES.iter().find_map(|phrase| phrase.captures(prose))?;
    found[1].replace(',', "").parse().ok()
}

pub fn wait(response: &HttpResponse, error: &ErrorBody) -> Option<Duration> {
    let header = |name: &str| Some(response.headers.get(name)?.to_str().ok()?.trim());
    let number = |name| header(name)?.parse::<f64>().ok().filter(|n| *n >= 0.0);
    let until_date = || {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(
            date.duration_since(response.received)
                .unwrap_or_default()
                .as_secs_f64(),
        )
    };
    let seconds = number("retry-after-ms")
        .map(|milliseconds| milliseconds / 1000.0)
        .or_else(|| number("retry-after"))
        .or_else(until_date)
        .or_else(|| seconds_in(error.retry_delay.as_deref()?))
        .or_else(|| number("x-amz-retry-after").map(|milliseconds| milliseconds / 1000.0))
        .or_else(|| seconds_asked_for(&error.message))
        .or_else(|| seconds_until_reset(response))?;
    Some(Duration::from_secs_f64(
        seconds.min(LONGEST_WAIT.as_secs_f64()),
    ))
}

/// Until the last of the rate limits that are used up is reset.
fn seconds_until_reset(response: &HttpResponse) -> Option<f64> {
    let now = response
        .received
        .duration_since(UNIX_EPOCH)
        .ok()?
        .as_secs_f64();
    let waits = response.headers.iter().filter_map(|(name, value)| {
        let (name, value) = (name.as_str(), value.to_str().ok()?.trim());
        let remaining = response.headers.get(name.replace("reset", "remaining"))?;
        if !name.contains("ratelimit") || !name.contains("reset") || remaining != "0" {
            return None;
        }
        match (value.parse::<f64>(), value.parse::<jiff::Timestamp>()) {
            (Ok(epoch_ms @ 1e12..), _) => Some(epoch_ms / 1000.0 - now),
            (Ok(epoch @ 1e9..), _) => Some(epoch - now),
            (Ok(seconds), _) => Some(seconds),
            (_, Ok(time)) => Some(time.as_duration().as_secs_f64() - now),
            _ => seconds_in(value),
        }
    });
    let longest = waits.filter(|wait| *wait > 0.0).reduce(f64::max)?;
    Some(longest.min(LONGEST_RESET))
}

fn seconds_asked_for(message: &str) -> Option<f64> {
    static ASKS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(?:try again|retry) (?:in|after) ((?:[0-9][0-9.]* ?[a-z]+ ?)+)")
            .expect("a valid pattern")
    });
    seconds_in(&ASKS.captures(message)?[1])
}

fn seconds_in(span: &str) -> Option<f64> {
    Some(humantime::parse_duration(span.trim()).ok()?.as_secs_f64())
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::provider::tests::support::response;

    #[test]
    fn the_limit_is_told_from_the_size_that_was_sent() {
        for (prose, expected) in [
            ("12 levels is over the limit of 8.", Some(8)),
            (
                "Expected at most 1,500 values, but received 1,501.",
                Some(1500),
            ),
            ("Too long: 900 tokens > 800 maximum", Some(800)),
            ("You sent 70. The maximum number of fields is 64.", Some(64)),
            (
                "A prompt (5000 tokens) is over the context size (2048 tokens)",
                Some(2048),
            ),
            (
                "Over your allowance of 9,000 output tokens per minute",
                Some(9000),
            ),
            ("Deeper than the maximum. You sent 12.", None),
            ("Over the limit of 99999999999999999999999", None),
        ] {
            assert_eq!(limit(prose), expected, "{prose}");
        }
    }

    #[test]
    fn waits_come_from_headers_first_and_then_from_the_body() {
        let day = LONGEST_WAIT.as_millis();
        let cases: [(&[(&str, &str)], &str, _); 16] = [
            (&[("x-amz-retry-after", "1500")], "", Some(1500)),
            (
                &[
                    ("x-ratelimit-remaining-tokens", "0"),
                    ("x-ratelimit-reset-tokens", "1.5s"),
                    ("x-ratelimit-remaining-requests", "7"),
                    ("x-ratelimit-reset-requests", "50s"),
                ],
                "",
                Some(1500),
            ),
            (
                &[
                    ("x-ratelimit-remaining-requests-day", "0"),
                    ("x-ratelimit-reset-requests-day", "9000.5"),
                ],
                "",
                Some(60_000),
            ),
            (
                &[
                    ("anthropic-ratelimit-tokens-remaining", "0"),
                    ("anthropic-ratelimit-tokens-reset", "1970-01-01T00:01:07Z"),
                ],
                "",
                Some(7000),
            ),
            (
                &[("x-ratelimit-remaining", "3"), ("x-ratelimit-reset", "9")],
                "",
                None,
            ),
            (
                &[("retry-after-ms", "250"), ("retry-after", "9")],
                "",
                Some(250),
            ),
            (&[("retry-after", "1.5")], "Retry in 9s", Some(1500)),
            (
                &[("retry-after", "Thu, 01 Jan 1970 00:01:10 GMT")],
                "",
                Some(10_000),
            ),
            (
                &[("retry-after", "Thu, 01 Jan 1970 00:00:10 GMT")],
                "",
                Some(0),
            ),
            (&[("retry-after", "1e999")], "", Some(day)),
            (
                &[("retry-after", "-3"), ("retry-after-ms", "NaN")],
                "",
                None,
            ),
            (
                &[],
                r#"{"error":{"details":[{"retryDelay":"12s"}]}}"#,
                Some(12_000),
            ),
            (&[], "Try again in 1m2.5s. Thanks.", Some(62_500)),
            (&[], "Try again in 125ms", Some(125)),
            (
                &[],
                "Please retry after 20 seconds or upgrade.",
                Some(20_000),
            ),
            (&[], "Try again later.", None),
        ];
        for (headers, body, expected) in cases {
            let mut response = response(429, body);
            response.received = SystemTime::UNIX_EPOCH + Duration::from_secs(60);
            for (name, value) in headers {
                response.headers.insert(*name, value.parse().unwrap());
            }
            let waited = wait(&response, &ErrorBody::read(&response.body));
            assert_eq!(
                waited.map(|wait| wait.as_millis()),
                expected,
                "{headers:?} {body}"
            );
        }
    }
}
