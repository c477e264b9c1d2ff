//! YAML to JSON values. The only module that touches serde_yaml.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};
use serde_json::{Map, Number, Value};

use super::positions::Cursor;
use super::yaml_scan::{Refusal, scan};
use super::{Diagnostic, Source, excerpt, typed, without_position};

const QUOTE_TEMPLATES: &str = "put the whole value in quotes, as in \"{{ n }}\"";

/// Parses one document, or gives its first mistake.
pub fn parse(source: &Arc<Source>) -> Result<Value, Diagnostic> {
    let (value, mistakes) = parse_past_mistakes(source)?;
    mistakes.into_iter().next().map_or(Ok(value), Err)
}

/// Parses one document into a type, or gives its first mistake.
pub fn load<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T, Diagnostic> {
    typed::from_value(source, "", &parse(source)?)
}

/// Parses as much as can be understood, with the mistakes that did not stand in the way.
pub fn parse_past_mistakes(source: &Arc<Source>) -> Result<(Value, Vec<Diagnostic>), Diagnostic> {
    let scan = scan(source.text(), source.line_starts());
    if let Some((refusal, span)) = scan.refusal {
        return Err(refused(source, &refusal, span));
    }
    let repeats = scan.repeats.into_iter().map(|repeat| {
        let key = source.text().get(repeat.second.clone()).unwrap_or_default();
        let first = source.line_at(repeat.first.start);
        Diagnostic::spanning(
            source,
            repeat.second,
            format!("the key `{key}` appears twice"),
        )
        .help(format!("remove this one or the one on line {first}"))
    });
    let mistakes = RefCell::new(repeats.collect());
    let builder = Builder {
        source,
        at: source.keep_positions(scan.positions),
        mistakes: &mistakes,
    };
    if builder.at.is_none() {
        return Ok((Value::Null, Vec::new()));
    }
    let reader = serde_yaml::Deserializer::from_str(source.text());
    let value = builder.deserialize(reader).map_err(|error| {
        let message = error.to_string();
        // An error in a single character has its offset in the message, and no location.
        let (message, offset) = message
            .split_once(" at position ")
            .unwrap_or((&message, ""));
        let located = error.location().map_or(0, |location| location.index());
        let at = offset.parse().unwrap_or(located);
        let refusal = match without_position(message) {
            "recursion limit exceeded" => Refusal::TooDeep,
            "repetition limit exceeded" => Refusal::AliasesTooLarge,
            other => Refusal::Syntax(other.to_owned()),
        };
        refused(source, &refusal, at..at)
    })?;
    let mut mistakes = mistakes.into_inner();
    Diagnostic::tidy(&mut mistakes);
    Ok((value, mistakes))
}

fn refused(source: &Arc<Source>, refusal: &Refusal, span: Range<usize>) -> Diagnostic {
    let help = match refusal {
        Refusal::Syntax(cause) => {
            let line = source.line_range(source.line_at(span.start));
            syntax_help(cause, &source.text()[line])
        }
        Refusal::TooDeep => "build deep values with `$nest`, or keep them in a JSON file",
        Refusal::AliasesTooLarge => "build large values with `$repeat`",
        Refusal::AliasCycle => "a value cannot hold itself; a schema can, through `$ref`",
        Refusal::SecondDocument => "keep one document in each file",
        Refusal::Tag(_) => "put text that starts with `!` in quotes",
    };
    Diagnostic::spanning(source, span, refusal.to_string()).help(help)
}

/// The likeliest fix, judged by the parser's words and the line that it stopped on.
fn syntax_help(cause: &str, line: &str) -> &'static str {
    static BARE_TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[:,\[-])\s*[^"':,\s]*\{[{%]"#).expect("the pattern is valid")
    });
    if line.trim_start_matches([' ', '-']).starts_with('\t') || cause.contains("tab") {
        "indent with spaces; YAML does not allow tabs there"
    } else if cause.contains("escape") || cause.contains("hexadecimal") {
        "a backslash is special in double quotes; use single quotes, or write `\\\\`"
    } else if cause.contains("control characters") {
        "write the character as an escape in double quotes, as in \"\\u001b\""
    } else if cause.contains("anchor") {
        "define `&name` above `*name`, or put text that starts with `*` or `&` in quotes"
    } else if BARE_TEMPLATE.is_match(line) {
        QUOTE_TEMPLATES
    } else if cause == "invalid indentation" || cause.contains("indentation in flow") {
        "close the bracket above, or indent the lines inside it further than its key"
    } else if cause.contains("quoted scalar") {
        "close the quote, escape any like it inside, and indent the lines that continue it"
    } else if cause.contains("mapping values are not allowed") {
        "put text that holds `: ` in quotes, and line up the keys of one map"
    } else {
        "check the indentation, brackets and quotes on this line and the one above"
    }
}

pub fn to_text(value: &Value) -> Result<String, Diagnostic> {
    serde_yaml::to_string(value)
        .map_err(|error| Diagnostic::plain(format!("cannot write YAML: {error}")))
}

/// Builds the value that is written at `at`. Going through `serde_yaml::Value` would
/// rewrite keys such as `1.10`, and its `apply_merge` reorders keys, which matters to a decoder.
#[derive(Clone, Copy)]
struct Builder<'a> {
    source: &'a Arc<Source>,
    at: Option<Cursor<'a>>,
    mistakes: &'a RefCell<Vec<Diagnostic>>,
}

impl<'a> Builder<'a> {
    fn written(self) -> &'a str {
        let span = self.at.map_or(0..0, Cursor::span);
        self.source.text().get(span).unwrap_or_default()
    }

    fn report(self, message: &str, help: &str) {
        let span = self.at.map_or(0..0, Cursor::span);
        let mistake = Diagnostic::spanning(self.source, span, message).help(help);
        self.mistakes.borrow_mut().push(mistake);
    }

    fn inside(self, step: impl FnOnce(Cursor<'a>) -> Option<Cursor<'a>>) -> Self {
        let at = self.at.and_then(step);
        Self { at, ..self }
    }

    /// An unquoted template is reported, then taken as it was meant so that loading can go on.
    fn compound_key(self) -> Value {
        let written = self.written();
        if !written.starts_with("{{") {
            self.report("a key here is a list or a map, not text", QUOTE_TEMPLATES);
            return Value::Object(Map::new());
        }
        let quoted = Value::from(excerpt(written, 100));
        self.report(
            "YAML reads an unquoted `{{ ... }}` as a map",
            &format!("put it in quotes: {quoted}"),
        );
        written.into()
    }

    /// Keys written in the map win over merged ones, and earlier merged maps over later ones.
    fn merge(self, merged: Value, into: &mut Map<String, Value>) {
        let maps = match merged {
            Value::Array(maps) => maps,
            one => vec![one],
        };
        for map in maps {
            let Value::Object(map) = map else {
                let message = "`<<` merges only a map or a list of maps";
                return self.report(message, "point it at an anchored map, as in `<<: *base`");
            };
            for (key, value) in map {
                into.entry(key).or_insert(value);
            }
        }
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        if self.at.is_some_and(Cursor::has_compound_key) {
            reader.deserialize_ignored_any(IgnoredAny)?;
            return Ok(self.compound_key());
        }
        reader.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    // Integers past 64 bits become floats, as they do in JSON.
    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        let number = Number::from_f64(value).unwrap_or_else(|| {
            let message = format!("JSON has no number `{}`", self.written());
            self.report(&message, "write a finite number, or quote it if it is text");
            1.into()
        });
        Ok(number.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self.inside(|at| at.item(list.len())))? {
            list.push(item);
        }
        Ok(Value::Array(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let merged = self.inside(Cursor::merged);
        let mut map = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if key == "<<" && merged.at.is_some() {
                merged.merge(entries.next_value_seed(merged)?, &mut map);
            } else {
                let value = entries.next_value_seed(self.inside(|at| at.entry(&key)))?;
                map.insert(key, value);
            }
        }
        Ok(Value::Object(map))
    }
}
