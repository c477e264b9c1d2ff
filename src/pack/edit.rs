//! Adds a pack to the text of a config. Every byte that was there stays. No I/O.

use std::sync::Arc;

use schemaprobe_core::source::{Diagnostic, Source, yaml};
use serde_json::{Map, Value};

use super::contents::CONFIG;
use crate::spec::config::pack_source::PackSource;

pub const NEW_CONFIG: &str = "version: 1\n";

/// `file` is a config that loads. The result has its encoding and its line ends.
pub fn with_pack(file: &[u8], name: &str, pack: &PackSource) -> Result<Vec<u8>, Diagnostic> {
    let source = Source::decode(CONFIG, file)?;
    let mut expected = yaml::parse(&source)?;
    let keys = pack.keys();
    let pairs = Vec::from_iter(
        keys.iter()
            .map(|(key, value)| format!("{key}: {}", scalar(value))),
    );
    let entry = Entry {
        name: scalar(name),
        pairs,
    };
    let (at, addition) = insertion(&source, expected.get("packs"), &entry);
    let mut text = source.text().to_owned();
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    text.insert_str(at, &addition.replace('\n', line_end));

    // YAML has more layouts than `insertion` knows, so the result is read back.
    let keys = keys
        .into_iter()
        .map(|(key, value)| (key.into(), value.into()));
    expected["packs"][name] = Value::Object(Map::from_iter(keys));
    if parse(&text) != Some(expected) {
        let message = "the config is laid out in a way that `pack add` cannot extend safely";
        return Err(Diagnostic::plain(message).help(format!(
            "write `{}` under `packs` yourself, then run `schemaprobe pack update {name}`",
            entry.flow()
        )));
    }
    let marked = || format!("\u{feff}{text}");
    Ok(match file {
        [0xef, 0xbb, 0xbf, ..] => marked().into_bytes(),
        [0xff, 0xfe, ..] => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    })
}

struct Entry {
    name: String,
    pairs: Vec<String>,
}

impl Entry {
    fn flow(&self) -> String {
        format!("{}: {{ {} }}", self.name, self.pairs.join(", "))
    }

    fn block(&self, margin: usize, step: usize) -> String {
        let (outer, inner) = (" ".repeat(margin + step), " ".repeat(margin + 2 * step));
        let pairs = self.pairs.iter().map(|pair| format!("{inner}{pair}\n"));
        format!("{outer}{}:\n{}", self.name, String::from_iter(pairs))
    }
}

/// An offset in the text, and what to put there.
fn insertion(source: &Arc<Source>, packs: Option<&Value>, entry: &Entry) -> (usize, String) {
    let lines: Vec<_> = source.text().split_inclusive('\n').collect();
    let start_of = |index: usize| lines.iter().take(index).map(|line| line.len()).sum();
    let line_of = |pointer| {
        let index = source.line_of(pointer).saturating_sub(1);
        (index, lines.get(index).copied().unwrap_or_default())
    };
    let margin = indent(line_of("/version").1).unwrap_or(0);
    let step_from = |index: usize| {
        let deeper = lines
            .iter()
            .skip(index)
            .filter_map(|line| indent(line))
            .find(|at| *at > margin);
        deeper.map_or(2, |at| at - margin)
    };
    let on_new_line = |at: usize, text: String| match source.text()[..at].ends_with('\n') {
        true => (at, text),
        false => (at, format!("\n{text}")),
    };
    let Some(packs) = packs else {
        let block = entry.block(margin, step_from(0));
        let section = format!("{}packs:\n{block}", " ".repeat(margin));
        return on_new_line(source.text().len(), section);
    };
    let (first, line) = line_of("/packs");
    if let Some(brace) = line.split('#').next().and_then(|code| code.find('{')) {
        let is_empty = packs.as_object().is_some_and(Map::is_empty);
        let addition = format!(" {}{}", entry.flow(), if is_empty { " " } else { "," });
        return (start_of(first) + brace + 1, addition);
    }
    let later = lines.iter().enumerate().skip(first + 1);
    let inside = later.filter_map(|(index, line)| Some((index, indent(line)?)));
    let last = inside.take_while(|(_, at)| *at > margin).last();
    let last = last.map_or(first, |(index, _)| index);
    on_new_line(start_of(last + 1), entry.block(margin, step_from(first)))
}

/// `None` for a blank line or a comment.
fn indent(line: &str) -> Option<usize> {
    let code = line.trim_start();
    (!code.is_empty() && !code.starts_with('#')).then(|| line.len() - code.len())
}

/// Quoted only where YAML would read something else, as it would a revision `1.10`.
fn scalar(text: &str) -> String {
    let is_plain = parse(&format!("- [{text}]")) == Some(serde_json::json!([[text]]));
    match is_plain {
        true => text.to_owned(),
        false => Value::from(text).to_string(),
    }
}

fn parse(text: &str) -> Option<Value> {
    yaml::parse(&Source::decode(CONFIG, text.as_bytes()).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(file: &[u8]) -> Result<Vec<u8>, Diagnostic> {
        with_pack(file, "new", &PackSource::Path("1.10".into()))
    }

    #[test]
    fn comments_and_layout_stay() {
        // `|` marks the place, and the second text is what must appear there.
        for (layout, addition) in [
            (
                "# Ours\nversion: 1 # one|",
                "\npacks:\n  new:\n    path: \"1.10\"\n",
            ),
            (
                "version: 1\r\n|",
                "packs:\r\n  new:\r\n    path: \"1.10\"\r\n",
            ),
            (
                "\u{feff}packs: # {none}\n|version: 1\n",
                "  new:\n    path: \"1.10\"\n",
            ),
            (
                "version: 1\npacks:\n    old:\n# why\n        path: a\n|\n# Where\ntargets:\n",
                "    new:\n        path: \"1.10\"\n",
            ),
            ("version: 1\npacks: {|}\n", " new: { path: \"1.10\" } "),
            (
                "version: 1\npacks: {| old: { path: a } }\n",
                " new: { path: \"1.10\" },",
            ),
        ] {
            let after = added(layout.replace('|', "").as_bytes()).expect(layout);
            assert_eq!(
                String::from_utf8(after).unwrap(),
                layout.replace('|', addition)
            );
        }
    }

    #[test]
    fn utf_16_stays_utf_16() {
        let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(
            added(&wide("\u{feff}version: 1\n")).unwrap(),
            wide("\u{feff}version: 1\npacks:\n  new:\n    path: \"1.10\"\n")
        );
    }

    #[test]
    fn a_layout_that_cannot_be_extended_is_refused() {
        for layout in ["{ version: 1 }\n", "version: 1\n...\n"] {
            assert!(added(layout.as_bytes()).is_err(), "{layout}");
        }
    }
}
