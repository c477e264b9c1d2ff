//! What YAML is read as, and its limits.

use super::*;
use crate::on_big_stack;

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
