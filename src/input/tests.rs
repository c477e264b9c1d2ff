//! Files as people save them, and the traps of the YAML and snippet crates.

use serde_json::json;

use super::*;

fn file(name: &str, text: &str) -> Arc<Source> {
    Source::decode(name, text.as_bytes()).unwrap()
}

/// As compact JSON, so that key order is compared too.
fn yaml(text: &str) -> String {
    let value = parse(&file("a.yaml", text));
    value.unwrap_or_else(|error| panic!("{error}")).to_string()
}

fn refusal(name: &str, text: &str) -> String {
    on_big_stack(|| shown(&parse(&file(name, text)).unwrap_err()))
}

fn shown(diagnostic: &Diagnostic) -> String {
    anstream::adapter::strip_str(&diagnostic.render()).to_string()
}

#[test]
fn marks_encodings_and_line_ends_change_nothing() {
    let text = "a: é\nb: |\n  x\n  y\nc: 1\n";
    let marked = format!("\u{feff}{text}");
    let saved: [Vec<u8>; 4] = [
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.replace('\n', "\r\n").into(),
    ];
    for bytes in saved {
        let source = Source::decode("a.yaml", &bytes).unwrap();
        assert_eq!(
            parse(&source).unwrap(),
            json!({"a": "é", "b": "x\ny\n", "c": 1})
        );
        assert_eq!(source.line_of("/c"), 5);
    }
}

#[test]
fn other_encodings_and_huge_files_are_refused() {
    let message = |bytes: &[u8]| Source::decode("a.yaml", bytes).unwrap_err().to_string();
    assert_eq!(
        message(b"a: 1\nb: caf\xe9"),
        "a.yaml:2:7: the file is not UTF-8 text"
    );
    assert!(message(b"a\0:\0").contains("not UTF-8"));
    assert!(message(&vec![b' '; MAX_FILE_BYTES + 1]).contains("16 MiB"));
}

#[test]
fn merges_chain_and_keep_key_order() {
    let text =
        "a: &a {x: 1, y: 1}\nb: &b {<<: *a, y: 2, z: 2}\nc: {w: 3, z: 3, <<: [*b, {x: 9}], v: 3}";
    assert!(yaml(text).ends_with(r#""c":{"w":3,"z":3,"x":1,"y":2,"v":3}}"#));
    assert_eq!(file("a.yaml", text).line_of("/c/x"), 1);
    assert_eq!(yaml("'<<': 1"), r#"{"<<":1}"#);
    assert!(refusal("a.yaml", "<<: 1").contains("merges only a map"));
}

#[test]
fn keys_are_text_as_written_and_scalars_follow_yaml_1_2() {
    assert_eq!(
        yaml("200: a\n1.10: b\ntrue: c\nnull: d"),
        r#"{"200":"a","1.10":"b","true":"c","null":"d"}"#
    );
    assert_eq!(
        yaml("[no, on, 010, 1e3, 1.10, !!str 5]"),
        r#"["no","on","010",1000.0,1.1,"5"]"#
    );
    assert_eq!(
        yaml("18446744073709551616"),
        json!(18446744073709551616.0).to_string()
    );
    assert_eq!(yaml("# only a comment\n"), "null");
}

#[test]
fn json_pasted_into_yaml_and_harmless_tabs_are_taken() {
    let pasted = "a:\n  b: [\n    1,\n  ]\n  c: {\n    \"d\":2\n  }\ne: {\n  \"f\": 3\n}\n";
    assert_eq!(yaml(pasted), r#"{"a":{"b":[1],"c":{"d":2}},"e":{"f":3}}"#);
    assert_eq!(yaml("a:\t1\nb: 2\t# note\n"), r#"{"a":1,"b":2}"#);
    assert_eq!(yaml("{\n\t\"a\": [\n\t\t1\n\t]\n}"), r#"{"a":[1]}"#);
}

#[test]
fn numbers_read_as_text_keep_their_spelling() {
    #[derive(serde::Deserialize)]
    struct Named {
        names: Vec<String>,
    }
    let named: Named = yaml::load(&file("a.yaml", "names: [42, &v 1.10, *v, true]")).unwrap();
    assert_eq!(named.names, ["42", "1.10", "1.10", "true"]);
}

#[test]
fn aliases_and_nesting_are_bounded() {
    let mut bomb = "a0: &a0 [x, x]\n".to_owned();
    for level in 1..60 {
        bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(200));
    for text in [bomb, long] {
        assert!(refusal("a.yaml", &text).contains("aliases expand to more than"));
    }
    assert!(refusal("a.yaml", "a: &a [*a]").contains("inside the value that it names"));
    let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
    on_big_stack(|| assert_eq!(yaml(&nested(128)), nested(128)));
    for text in [nested(129), nested(100_000), "- ".repeat(100_000)] {
        assert!(refusal("a.yaml", &text).contains("more than 128 levels"));
    }
}

#[test]
fn pointers_lead_to_lines_and_columns() {
    let place = |source: &Arc<Source>, pointer| Diagnostic::at(source, pointer, "").to_string();
    let yaml = file(
        "a.yaml",
        "# é\nt: |\n  日本\né: [ü, {a/b: 1}]\nempty:\nm:\n  - x\n",
    );
    assert_eq!(place(&yaml, "/é/1/a~1b"), "a.yaml:4:14: ");
    assert_eq!(place(&yaml, "/empty"), "a.yaml:5:1: ");
    assert_eq!(place(&yaml, "/m/7/absent"), "a.yaml:6:1: ");
    let json = file(
        "a.json",
        "{\"\\ud83d\\ude00\": \"}\\\"\",\n \"k\": [[], -1.5,\n true]}",
    );
    assert_eq!(place(&json, "/😀"), "a.json:1:18: ");
    assert_eq!(place(&json, "/k/2"), "a.json:3:2: ");
}

#[test]
fn a_huge_line_is_cut_and_keeps_its_column() {
    let padding = "é".repeat(50_000);
    let source = file("a.json", &format!(r#"["{padding}", 12345, "{padding}"]"#));
    let shown = shown(&Diagnostic::at(&source, "/1", "here"));
    assert!(
        shown.contains("a.json:1:50006\n") && shown.contains("12345"),
        "{shown}"
    );
    assert!(shown.len() < 800);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let source = file("a\x1b.yaml", "k: \"\x1b]0;x\x07\u{202e}\" z");
    let rendered = Diagnostic::spanning(&source, 3..9, "\x1b[2J")
        .help("\x07")
        .render();
    for raw in ["\x1b]", "\x1b[2J", "\x1b.", "\x07", "\u{202e}"] {
        assert!(!rendered.contains(raw), "{rendered:?}");
    }
}

#[test]
fn any_span_can_be_shown() {
    for text in ["", "\n", "é日\r\n\r😀"] {
        let source = file("a.yaml", text);
        for (start, end) in (0..16).flat_map(|start| (0..16).map(move |end| (start, end))) {
            assert!(shown(&Diagnostic::spanning(&source, start..end, "here")).contains("a.yaml"));
        }
    }
}

#[test]
fn broken_files_say_where_and_what_to_do() {
    let cases = [
        ("twice.yaml", "a: 1\nb: 2\na: [3]"),
        ("tab.yaml", "a:\n\tb: 1"),
        ("infinite.yaml", "maximum: .inf"),
        ("template.yaml", "prompt: {{ input }} as JSON"),
        ("colon.yaml", "prompt: Reply with: JSON"),
        ("backslash.yaml", "pattern: \"^\\d+$\""),
        ("quote.yaml", "a: \"open\nb: 1\n"),
        ("indent.yaml", "a:\n  b: 1\n c: 2"),
        ("bracket.yaml", "a:\n  b: [1, 2\n  c: 3"),
        ("star.yaml", "a: *bold*"),
        ("control.yaml", "é: 1\nb: x\x1by"),
        ("tag.yaml", "a: !include b.yaml"),
        ("two.yaml", "a: 1\n---\nb: 2"),
        ("comma.json", "{\n  \"a\": 1,\n}"),
        ("twice.json", "{\"a\": 1,\n \"a\": 2}"),
        ("huge.json", "[1e999]"),
    ];
    insta::assert_snapshot!(cases.map(|(name, text)| refusal(name, text)).join("\n\n"));
}
