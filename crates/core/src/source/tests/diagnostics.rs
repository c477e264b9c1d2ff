//! Where a mistake is shown, and how.

use super::*;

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
