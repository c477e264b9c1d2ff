//! Damages sound inputs at random: by bytes, or value by value where they are JSON.

use fastrand::Rng;
use serde_json::{Value, json};

const TOKENS: [&str; 36] = [
    "{{",
    "}}",
    "{%",
    "%}",
    "[",
    "]",
    "{",
    "}",
    "\"",
    "'",
    ": ",
    "- ",
    "\n",
    "\r",
    "\t",
    "  ",
    "#",
    "&a ",
    "*a",
    "<<: ",
    "|",
    ">",
    "\\",
    "\\ud800",
    "\0",
    "\u{feff}",
    "é😀",
    "-1",
    "0",
    "1e999",
    "18446744073709551616",
    "999999999",
    "null",
    " * n",
    "---\n",
    "data: ",
];

pub fn mutate(seeds: &[String], rng: &mut Rng) -> Vec<u8> {
    let seed = &seeds[rng.usize(..seeds.len())];
    if rng.u8(..4) > 0
        && let Some(damaged) = by_values(seed, rng)
    {
        return damaged.into_bytes();
    }
    let mut bytes = seed.clone().into_bytes();
    for _ in 0..rng.u8(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = (start + rng.usize(..12)).min(bytes.len());
        let other = seeds[rng.usize(..seeds.len())].as_bytes();
        let from = rng.usize(..=other.len());
        let insert = match rng.u8(..8) {
            0 => Vec::new(),
            1 => vec![rng.u8(..)],
            2 => bytes[start..end].repeat(rng.usize(2..3000)),
            3 | 4 => other[from..(from + rng.usize(..80)).min(other.len())].to_vec(),
            _ => TOKENS[rng.usize(..TOKENS.len())].into(),
        };
        bytes.splice(start..if rng.bool() { end } else { start }, insert);
    }
    bytes
}

/// Works on the whole text if it is JSON, else on one line of it.
fn by_values(seed: &str, rng: &mut Rng) -> Option<String> {
    let lines: Vec<_> = seed
        .lines()
        .map(|line| line.trim_start_matches("data: "))
        .collect();
    let part = if serde_json::from_str::<Value>(seed).is_ok() {
        seed
    } else {
        rng.choice(&lines)?
    };
    let mut document: Value = serde_json::from_str(part).ok().filter(Value::is_object)?;
    for _ in 0..rng.u8(1..4) {
        let odd = json!([null, true, false, 0, -1, 0.5, 1e308, u64::MAX, u32::MAX, "", "#", "\0]]><", [], {}, {"$ref": "#"}, {"allOf": [{"$ref": "#"}]}]);
        let new = if rng.bool() {
            odd[rng.usize(..16)].clone()
        } else {
            somewhere(&mut document, rng).clone()
        };
        *somewhere(&mut document, rng) = new;
    }
    Some(seed.replacen(part, &document.to_string(), 1))
}

fn somewhere<'a>(value: &'a mut Value, rng: &mut Rng) -> &'a mut Value {
    let inside = value
        .as_array()
        .map(Vec::len)
        .or(value.as_object().map(|map| map.len()))
        .unwrap_or(0);
    if inside == 0 || rng.u8(..10) == 0 {
        return value;
    }
    let index = rng.usize(..inside);
    match value {
        Value::Array(items) => somewhere(&mut items[index], rng),
        Value::Object(map) => somewhere(map.values_mut().nth(index).unwrap(), rng),
        _ => unreachable!(),
    }
}
