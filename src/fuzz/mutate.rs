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

pub fn mutate(seeds: &[String], luck: &mut Rng) -> Vec<u8> {
    let seed = &seeds[luck.usize(..seeds.len())];
    if luck.u8(..4) > 0
        && let Some(damaged) = by_values(seed, luck)
    {
        return damaged.into_bytes();
    }
    let mut bytes = seed.clone().into_bytes();
    for _ in 0..luck.u8(1..4) {
        let start = luck.usize(..=bytes.len());
        let end = (start + luck.usize(..12)).min(bytes.len());
        let other = seeds[luck.usize(..seeds.len())].as_bytes();
        let from = luck.usize(..=other.len());
        let insert = match luck.u8(..8) {
            0 => Vec::new(),
            1 => vec![luck.u8(..)],
            2 => bytes[start..end].repeat(luck.usize(2..3000)),
            3 | 4 => other[from..(from + luck.usize(..80)).min(other.len())].to_vec(),
            _ => TOKENS[luck.usize(..TOKENS.len())].into(),
        };
        bytes.splice(start..if luck.bool() { end } else { start }, insert);
    }
    bytes
}

/// Works on the whole text if it is JSON, else on one line of it.
fn by_values(seed: &str, luck: &mut Rng) -> Option<String> {
    let lines: Vec<_> = seed
        .lines()
        .map(|line| line.trim_start_matches("data: "))
        .collect();
    let part = if serde_json::from_str::<Value>(seed).is_ok() {
        seed
    } else {
        luck.choice(&lines)?
    };
    let mut document: Value = serde_json::from_str(part).ok().filter(Value::is_object)?;
    for _ in 0..luck.u8(1..4) {
        let odd = json!([null, true, false, 0, -1, 0.5, 1e308, u64::MAX, u32::MAX, "", "#", "\0]]><", [], {}, {"$ref": "#"}, {"allOf": [{"$ref": "#"}]}]);
        let new = if luck.bool() {
            odd[luck.usize(..16)].clone()
        } else {
            somewhere(&mut document, luck).clone()
        };
        *somewhere(&mut document, luck) = new;
    }
    Some(seed.replacen(part, &document.to_string(), 1))
}

fn somewhere<'a>(value: &'a mut Value, luck: &mut Rng) -> &'a mut Value {
    let inside = value
        .as_array()
        .map(Vec::len)
        .or(value.as_object().map(|map| map.len()))
        .unwrap_or(0);
    if inside == 0 || luck.u8(..10) == 0 {
        return value;
    }
    let index = luck.usize(..inside);
    match value {
        Value::Array(items) => somewhere(&mut items[index], luck),
        Value::Object(map) => somewhere(map.values_mut().nth(index).unwrap(), luck),
        _ => unreachable!(),
    }
}
