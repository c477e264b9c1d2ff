//! Corpus files as people and spreadsheets save them.

use std::cell::Cell;

use super::*;
use crate::check_property;

const CLEAN: &str = "\
name,input,language,pass_rate
late,\"Late, again\",en,
quote,\"Say \"\"hi\"\"\n{{ twice }}\",fr,80%
,Où; quand ?,fr,
";

fn load_with(probe: &str, path: &str, bytes: &[u8]) -> Result<Spec, Vec<Diagnostic>> {
    let spec = with_probes(&format!(
        "  - name: labels\n    mode: json_object\n    corpus_file: {path}\n    {probe}"
    ));
    let source = Source::decode("shop.yaml", spec.as_bytes()).unwrap();
    load(&source, &|path| Source::decode(path, bytes))
}

/// The name, pass rate and prompt of each entry.
#[track_caller]
fn entries(path: &str, bytes: impl AsRef<[u8]>) -> Vec<(String, f64, String)> {
    let spec = load_with(
        "prompt: '{{ language }}: {{ input }}'",
        path,
        bytes.as_ref(),
    );
    let spec = spec.unwrap_or_else(|mistakes| panic!("{}", report(&mistakes)));
    let row = |case: &std::sync::Arc<Case>| {
        (
            case.entry.as_deref().unwrap().into(),
            case.pass_rate,
            prompt(case),
        )
    };
    spec.cases.iter().map(row).collect()
}

fn prompt(case: &Case) -> String {
    case.render(&SCOPE, None)
        .unwrap()
        .messages
        .pop()
        .unwrap()
        .content
}

#[test]
fn columns_are_keys_or_variables_and_cells_are_data() {
    let found = entries("a.csv", CLEAN);
    assert_eq!(found[0], ("late".into(), 1.0, "en: Late, again".into()));
    assert_eq!(
        found[1],
        ("quote".into(), 0.8, "fr: Say \"hi\"\n{{ twice }}".into())
    );
    let hash = blake3::hash("Où; quand ?".as_bytes()).to_hex();
    assert_eq!(found[2].0, format!("où-quand-{}", &hash[..8]));
}

#[test]
fn saved_forms_of_a_table_read_as_the_clean_one() {
    let semicolons = "name;input;language;pass_rate\nlate;Late, again;en;\n\
        quote;\"Say \"\"hi\"\"\n{{ twice }}\";fr;80%\n;\"Où; quand ?\";fr;\n";
    let tabs = semicolons.replace(';', "\t").replace("Où\t", "Où;");
    let forms = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("en,\n", "en,\n\n,,,\n  \n") + ",,,\n",
        CLEAN.replace(
            "name,input,language,pass_rate",
            "NAME, Input ,Language,Pass rate,,",
        ),
        CLEAN.replace("en,\n", "en\n").replace("80%", "80%,,"),
        CLEAN.replace("en,\n", " en ,\nname,input,language,pass_rate\n"),
        format!("\"Support\" tickets,,,\nExported,May\n,,,\n{CLEAN}"),
        format!("sep=;\r\n{semicolons}"),
        format!("Tickets, by name\n{semicolons}"),
        semicolons.to_owned(),
        tabs.clone(),
    ];
    let clean = entries("a.csv", CLEAN);
    for form in forms {
        assert_eq!(entries("a.csv", &form), clean, "{form:?}");
    }
    let unicode_text = format!("\u{feff}{tabs}");
    let utf16: Vec<u8> = unicode_text
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(entries("a.TXT", utf16), clean);
}

#[test]
fn every_format_gives_the_same_entries() {
    let rows = [
        r#"{"name": "late", "input": "Late, again", "language": "en"}"#,
        r#"{"name": "quote", "input": "Say \"hi\"\n{{ twice }}", "vars": {"language": "fr"}, "pass_rate": 0.8}"#,
        r#"{"name": null, "language": "fr", "input": "Où; quand ?"}"#,
    ];
    let clean = entries("a.csv", CLEAN);
    assert_eq!(entries("a.jsonl", rows.join("\r\n\r\n")), clean);
    assert_eq!(entries("a.json", format!("[{}]", rows.join(",\n"))), clean);
    assert_eq!(
        entries("a.yaml", format!("- {}\n-\n", rows.join("\n- "))),
        clean
    );
}

#[test]
fn a_single_column_may_hold_bare_commas() {
    let spec = load_with("", "a.csv", b"Input\nLate, again; why?\n\" padded \"\n").unwrap();
    let prompts: Vec<_> = spec.cases.iter().map(|case| prompt(case)).collect();
    assert_eq!(prompts, ["Late, again; why?", " padded "]);
}

#[test]
fn without_an_input_column_the_header_is_found_by_its_keys() {
    for table in [
        "prompt\nHi, you\n",
        "Tags\nname;prompt\na;Hi, you\n",
        "Sorted by owner, name\nowner|prompt|name\nweb|Hi, you|a\n",
        "prompt\t\n\"Hi, you\"\t\n",
    ] {
        let spec = load_with("", "a.csv", table.as_bytes()).unwrap();
        let prompts: Vec<_> = spec.cases.iter().map(|case| prompt(case)).collect();
        assert_eq!(prompts, ["Hi, you"], "{table:?}");
    }
}

#[test]
fn prompts_and_schemas_in_a_file_are_not_rendered() {
    let row = r#"{"prompt": "{{ 1 + 1 }} {% if", "schema": {"title": "{{ n }}"}}"#;
    let spec = load_with("", "a.jsonl", row.as_bytes()).unwrap();
    assert_eq!(prompt(&spec.cases[0]), "{{ 1 + 1 }} {% if");
    let schema = spec.cases[0].schema(&SCOPE).unwrap().unwrap();
    assert_eq!(schema.value()["title"], "{{ n }}");
}

#[test]
fn derived_names_survive_sorting_and_new_columns() {
    let names = |table: &str| {
        let mut names: Vec<_> = entries("a.csv", table)
            .into_iter()
            .map(|row| (row.2, row.0))
            .collect();
        names.sort();
        names
    };
    let before = names("input,language\na/b,en\na/b,fr\nc,en\nc,en\n");
    assert_eq!(
        before,
        names("language,input\nen,c\nfr,a/b\nen,c\nen,a/b\n")
    );
    assert_eq!(before[2].1, format!("{}-2", before[1].1));
    assert_eq!(
        names("input,language\nd,en\n"),
        names("input,language,owner\nd,en,web\n")
    );
}

#[test]
fn a_blank_cell_keeps_the_probes_value() {
    let probe = "vars: { expected: three }\n    prompt: '{{ input }} {{ expected }}'";
    let table = "input,expected,tags,mode,max tokens\na,,,,\nb,one,\"slow, eu\",Text,40\n";
    let spec = load_with(probe, "a.csv", table.as_bytes()).unwrap();
    let [blank, full] = &spec.cases[..] else {
        panic!()
    };
    assert_eq!(
        (prompt(blank), blank.mode),
        ("a three".into(), Mode::JsonObject)
    );
    assert_eq!((prompt(full), full.mode), ("b one".into(), Mode::Text));
    assert_eq!(*full.tags, ["slow", "eu"]);
    assert_eq!(full.render(&SCOPE, None).unwrap().max_tokens, 40);
    assert_eq!((full.origin.file.as_str(), full.origin.line), ("a.csv", 3));
}

#[test]
fn a_null_is_not_sent_as_text() {
    let row = b"- { input: a, language: }";
    let mistakes = load_with("prompt: '{{ language }} {{ input }}'", "a.yaml", row).unwrap_err();
    assert_eq!(mistakes[0].message(), "undefined variable `language`");
}

#[test]
fn twenty_thousand_rows_share_their_templates() {
    let rows = (0..20_000).map(|row| format!("Ticket {row},en\n"));
    let table = "input,language\n".to_owned() + &rows.collect::<String>();
    let spec = load_with("prompt: '{{ input }}'", "a.csv", table.as_bytes()).unwrap();
    assert_eq!(
        std::sync::Arc::strong_count(&spec.cases[0].templates),
        20_000
    );
    assert_eq!(spec.cases[19_999].origin.line, 20_001);
}

#[test]
fn a_file_that_is_wrong_throughout_gets_a_few_messages() {
    let table = "input,samples\n".to_owned() + &"a,many\n".repeat(500);
    assert_eq!(
        load_with("", "a.csv", table.as_bytes()).unwrap_err().len(),
        10
    );
    let unused = load_with("prompt: Hello", "a.jsonl", "\"a\"\n".repeat(500).as_bytes());
    assert_eq!(unused.unwrap().warnings.len(), 1);
}

#[test]
fn too_many_rows_are_refused() {
    let mistakes = load_with("", "a.jsonl", "1\n".repeat(200_000).as_bytes()).unwrap_err();
    assert_eq!(mistakes[0].line(), Some(100_001));
    assert!(mistakes[0].message().contains("limit of 100000"));
}

#[test]
fn ambiguous_files_name_the_cause() {
    let files = [
        ("twice.csv", "name,input\na,\"one\ntwo\"\nb,x\na,y\n"),
        ("typo.csv", "name,inptu\na,x\nb,y\n"),
        ("built-in.csv", "name,text\na,x\n"),
        ("headless.csv", "late,My parcel is late.\n"),
        ("sorted.csv", "a,x\nname,input\nz,y\n"),
        ("columns.csv", "Input,input\nx,y\n"),
        ("comma.csv", "name,input\na,Late, again\n"),
        ("unclosed.csv", "name,input\na,\"Late\nb,Lost\n"),
        ("stray.csv", "name,input\na,\"Late\" again\n"),
        (
            "cells.csv",
            "input,samples,max_tokens,stub\na,0,,\nb,,{{ n }},\nc,,,x\n",
        ),
        ("total.csv", "name,input,samples\na,x,2.0\nTotal,,2\n"),
        ("header-only.csv", "name,input\n"),
        (
            "broken.jsonl",
            "{\"input\": \"a\"}\n\n{\"input\": \"b\"},\n",
        ),
        (
            "typo.jsonl",
            "{\"input\": \"a\"}\n\n{\"input\": \"b\", \"expcet\": \"empty\"}\n",
        ),
        ("wrapped.yaml", "corpus:\n  - input: a\n"),
        ("sheet.xlsx", ""),
    ];
    let reports =
        files.map(|(path, text)| report(&load_with("", path, text.as_bytes()).unwrap_err()));
    insta::assert_snapshot!(reports.join("\n\n"));
}

#[test]
fn no_table_panics() {
    let noise = r#"(input|name|sep=|""|[,;\t"\n\r é\u{feff}])"#;
    let tables = format!("{noise}{{0,3}}input\n{noise}{{0,11}}");
    let loads = Cell::new(0);
    check_property(500, tables.as_str(), |table| {
        match load_with("", "a.csv", table.as_bytes()) {
            Ok(_) => loads.update(|count| count + 1),
            Err(mistakes) => assert!(report(&mistakes).contains("a.csv")),
        }
    });
    assert!(loads.get() > 20, "{loads:?}");
}
