//! Damages sound inputs at random: by bytes, or value by value where they are JSON.

use std::fmt;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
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

pub struct Input(pub Vec<u8>);

/// As a literal, to paste into a test.
impl fmt::Debug for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "b\"{}\"", self.0.escape_ascii())
    }
}

pub fn damaged(seeds: &[String]) -> impl Strategy<Value = Input> {
    let edits = (
        select(seeds.to_vec()),
        proptest::option::weighted(0.75, (any::<Index>(), vec(replacement(), 1..4))),
        vec(splice(seeds), 1..4),
    );
    edits.prop_map(|(seed, replacements, splices)| {
        let json = replacements.and_then(|(line, all)| by_values(&seed, line, all));
        Input(json.map_or_else(|| by_bytes(seed, splices), String::into_bytes))
    })
}

/// Where, how many bytes go, what comes in their place, and how often.
type Splice = (Index, usize, Vec<u8>, usize);

fn splice(seeds: &[String]) -> impl Strategy<Value = Splice> + use<> {
    let excerpt = |most: usize| {
        (select(seeds.to_vec()), any::<Index>(), 0..most).prop_map(|(seed, from, length)| {
            Vec::from_iter(seed.bytes().skip(from.index(seed.len() + 1)).take(length))
        })
    };
    let inserted = prop_oneof![
        2 => (vec(any::<u8>(), 0..2), Just(1)),
        1 => (excerpt(12), 2..3000_usize),
        2 => (excerpt(80), Just(1)),
        3 => (select(&TOKENS).prop_map(Vec::from), Just(1)),
    ];
    (any::<Index>(), prop_oneof![Just(0), 0..12_usize], inserted)
        .prop_map(|(at, removed, (piece, times))| (at, removed, piece, times))
}

fn by_bytes(seed: String, splices: Vec<Splice>) -> Vec<u8> {
    let mut bytes = seed.into_bytes();
    for (at, removed, piece, times) in splices {
        let start = at.index(bytes.len() + 1);
        bytes.splice(start..bytes.len().min(start + removed), piece.repeat(times));
    }
    bytes
}

/// The way to a value, and an odd one to put there or else the way to one to copy.
type Replacement = (Vec<Index>, Option<Value>, Vec<Index>);

fn replacement() -> impl Strategy<Value = Replacement> {
    let odd = json!([null, true, false, 0, -1, 0.5, 1e308, u64::MAX, u32::MAX, "", "#", "\0]]><", [], {}, {"$ref": "#"}, {"allOf": [{"$ref": "#"}]}]);
    let odd = select(odd.as_array().unwrap().clone());
    let way = || vec(any::<Index>(), 0..12);
    (way(), proptest::option::of(odd), way())
}

/// Works on the whole text if it is JSON, else on one line of it.
fn by_values(seed: &str, line: Index, replacements: Vec<Replacement>) -> Option<String> {
    let part = match serde_json::from_str::<Value>(seed) {
        Ok(_) => seed,
        Err(_) => line
            .get(&Vec::from_iter(seed.split('\n')))
            .trim_start_matches("data: "),
    };
    let mut document: Value = serde_json::from_str(part).ok().filter(Value::is_object)?;
    for (to, odd, from) in replacements {
        let new = odd.unwrap_or_else(|| follow(&mut document, &from).clone());
        *follow(&mut document, &to) = new;
    }
    Some(seed.replacen(part, &document.to_string(), 1))
}

fn follow<'a>(value: &'a mut Value, way: &[Index]) -> &'a mut Value {
    let inside = value
        .as_array()
        .map(Vec::len)
        .or(value.as_object().map(|map| map.len()))
        .unwrap_or(0);
    let Some((step, rest)) = way.split_first().filter(|_| inside > 0) else {
        return value;
    };
    match value {
        Value::Array(items) => follow(step.get_mut(items), rest),
        Value::Object(map) => follow(map.values_mut().nth(step.index(inside)).unwrap(), rest),
        _ => unreachable!(),
    }
}
