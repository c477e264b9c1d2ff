//! Byte-order marks, encodings and line ends.

use super::*;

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
