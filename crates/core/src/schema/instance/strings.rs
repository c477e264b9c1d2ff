//! Proposes strings of a given length, format and pattern.

use fastrand::Rng;
use serde_json::Value;

use super::evaluator::{CHEAP, Evaluator};
use super::merged::MergedConstraints;
use super::patterns::Pattern;

const TRIES: usize = 96;
const WORDS: [&str; 8] = [
    "amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron",
];

/// Strings worth trying, the nearest to the wish first. `None` if the lengths allow none.
pub fn candidates<'r>(
    evaluator: &'r Evaluator,
    merged: &MergedConstraints,
    wish: Option<&Value>,
    rng: &'r mut Rng,
) -> Option<impl Iterator<Item = Value> + 'r> {
    let (least, most) = merged.range("minLength", "maxLength")?;
    evaluator.spend(least / CHEAP)?;
    let resize = move |text: &str| -> String {
        let length = text.chars().count().clamp(least, most);
        text.chars()
            .chain(std::iter::repeat('x'))
            .take(length)
            .collect()
    };
    let texts = |keyword| merged.rules(keyword).filter_map(Value::as_str);
    let format = texts("format").next().map(str::to_owned);
    let patterns: Vec<_> = texts("pattern")
        .filter_map(|pattern| Pattern::parse(pattern, rng))
        .collect();
    let wished = wish.and_then(Value::as_str).map(resize);

    let made_up = (0..TRIES).map_while(move |turn| {
        let formatted = format.as_deref().and_then(|name| example(name, rng));
        let text = match (formatted, patterns.as_slice()) {
            (Some(text), patterns) if patterns.is_empty() || turn % 4 == 0 => text,
            (_, []) if turn == 0 => word(rng).to_owned(),
            (_, []) => (0..rng.usize(1..10)).map(|_| rng.lowercase()).collect(),
            (_, [pattern]) => pattern.sample(least, turn, rng),
            // Unanchored patterns can each be met by a part of the text.
            (_, several) if turn % 2 == 0 => several
                .iter()
                .map(|each| each.sample(0, turn, rng))
                .collect(),
            (_, several) => several[rng.usize(..several.len())].sample(least, turn, rng),
        };
        evaluator.spend(text.len().max(least) / CHEAP)?;
        Some(resize(&text))
    });
    Some(wished.into_iter().chain(made_up).map(Value::String))
}

fn word(rng: &mut Rng) -> &'static str {
    WORDS[rng.usize(..WORDS.len())]
}

fn example(format: &str, rng: &mut Rng) -> Option<String> {
    let (word, number) = (word(rng), rng.u8(1..));
    let date = format!(
        "20{}-{:02}-{:02}",
        rng.u8(10..40),
        rng.u8(1..=12),
        rng.u8(1..=28)
    );
    let time = format!("{:02}:{:02}:00Z", rng.u8(..24), rng.u8(..60));
    Some(match format {
        "date" => date,
        "time" => time,
        "date-time" => format!("{date}T{time}"),
        "duration" => format!("P{number}D"),
        "email" | "idn-email" => format!("{word}{number}@example.com"),
        "hostname" | "idn-hostname" => format!("{word}{number}.example.com"),
        "ipv4" => format!("192.0.2.{number}"),
        "ipv6" => format!("2001:db8::{number:x}"),
        "uri" | "iri" | "url" => format!("https://example.com/{word}{number}"),
        "uri-reference" | "iri-reference" | "json-pointer" => format!("/{word}/{number}"),
        "uri-template" => format!("/{word}{number}/{{id}}"),
        "relative-json-pointer" => format!("{number}/{word}"),
        "regex" => format!("^{word}{number}$"),
        "uuid" => format!(
            "{:08x}-0000-4000-8000-{:012x}",
            rng.u32(..),
            rng.u64(..1 << 48)
        ),
        _ => return None,
    })
}
