//! The cells of a table, as people and spreadsheets type booleans and numbers.

use crate::support::{Mock, Project, Response};

/// A probe with `keys`, over a table that has one of `cells` in each row of its column `cell`.
fn table(keys: &str, cells: &[&str]) -> Project {
    let project = Project::with_spec(&format!(
        "version: 1\nname: shop\nprobes:\n  - name: a\n    samples: 1\n    corpus_file: rows.csv\n    {keys}\n"
    ));
    let rows = cells.iter().zip(1..);
    let rows = rows.map(|(cell, row)| format!("row{row},Hi,\"{cell}\"\n"));
    let text = format!("name,input,cell\n{}", String::from_iter(rows));
    project.write("specs/rows.csv", text);
    project
}

/// How many of the rows pass when the model replies `{"a": A}`.
#[track_caller]
fn passes(assertion: &str, cells: &[&str], a: &str) -> usize {
    let stub = format!("stub: {{ content: '{{\"a\": {a}}}' }}");
    let keys = format!("mode: json_object\n    {stub}\n    assert: \"{assertion}\"");
    let project = table(&keys, cells);
    let ran = project.run("run --target sim");
    assert!(matches!(ran.code, Some(0 | 1)), "{}", ran.text());
    let cases = project.junit();
    let has = |status| cases.iter().filter(|case| case.status == status).count();
    assert_eq!(has("passed") + has("failure assertion"), cells.len());
    has("passed")
}

const NO: [&str; 8] = ["false", "FALSE", "No", "n", "0", "", " off ", "FALSCH"];
const YES: [&str; 8] = ["true", "TRUE", "Yes", "y", "1", "1.0", " on ", "WAHR"];

#[test]
fn the_right_model_passes_and_the_wrong_one_fails_however_a_boolean_is_used() {
    for assertion in [
        "value.a == cell | bool",
        "value.a == cell",
        "not (cell | lower != value.a)",
        "value.a if cell else not value.a",
        "(cell and value.a) or (not cell and not value.a)",
        "value.a == (cell is true)",
        "value.a in [cell]",
    ] {
        for (cells, right, wrong) in [(NO, "false", "true"), (YES, "true", "false")] {
            assert_eq!(passes(assertion, &cells, right), 8, "{assertion}");
            assert_eq!(passes(assertion, &cells, wrong), 0, "{assertion}");
        }
    }
}

#[test]
fn a_number_compares_as_a_number_however_it_is_typed() {
    let cells = ["1200", " 1200 ", "1,200.00", "1.200,00", "1 200", "1.2E+03"];
    for assertion in [
        "value.a == cell | int",
        "value.a == cell | float",
        "value.a == cell",
        "value.a <= cell",
        "cell >= value.a",
        "value.a * 2 == cell * 2",
        "value.a < cell + 1",
        "cell in [value.a]",
        "value.a is le(cell)",
    ] {
        assert_eq!(passes(assertion, &cells, "1200"), 6, "{assertion}");
        assert_eq!(passes(assertion, &cells, "1201"), 0, "{assertion}");
    }
}

#[test]
fn text_stays_text_beside_text() {
    assert_eq!(passes("value.a == cell", &["007", "7", "no"], "\"007\""), 1);
    assert_eq!(passes("value.a == cell", &["no", "fr"], "\"no\""), 1);
    assert_eq!(passes("value.a == cell", &["refund"], "3"), 0);
    assert_eq!(passes("value.a == cell", &["", "3"], "null"), 1);
    assert_eq!(
        passes("not cell or cell == value.a", &["", "A7", "B2"], "\"A7\""),
        2
    );
    assert_eq!(
        passes(
            "cell == 'n/a' or value.a == cell | int",
            &["n/a", "3", "4"],
            "3"
        ),
        2
    );
    assert_eq!(
        passes("value.a == cell | int(0)", &["n/a", "", "4"], "0"),
        2
    );
}

#[test]
fn a_cell_decides_a_when_and_an_if_in_a_prompt() {
    let mock = Mock::always(Response::reply("{}"));
    let keys = "mode: json_object\n    when: cell";
    let project = table(keys, &["FALSE", "TRUE", "0"]);
    project.run_on(&mock, "").exits(0);
    let statuses = project.junit().into_iter().map(|case| case.status);
    assert_eq!(Vec::from_iter(statuses), ["skipped", "passed", "skipped"]);

    let prompt = "{{ input }}{% if cell %}!{% endif %} {{ cell }} {{ 'b' if not cell }}{% raw %}{{ not cell }}{% endraw %}";
    let project = table(
        &format!("mode: text\n    prompt: \"{prompt}\""),
        &["No", "Yes"],
    );
    for (row, sent) in [(1, "Hi No b{{ not cell }}"), (2, "Hi! Yes {{ not cell }}")] {
        let shown = project.run(&format!("plan --show shop/a/row{row}")).json();
        assert_eq!(shown["messages"][0]["content"], sent);
    }
}

#[test]
fn a_cell_that_cannot_be_converted_is_named_before_anything_is_sent() {
    for (key, cell, words) in [
        (
            "assert: value.a == cell | bool",
            "maybe",
            "`maybe` is neither",
        ),
        (
            "assert: value.a == cell | int",
            "1,234",
            "`1,234` may be 1234 or 1.234",
        ),
        (
            "assert: value.a == cell | int",
            "2.5",
            "`2.5` is not a whole number",
        ),
        (
            "assert: value.a == cell | int",
            "",
            "an empty value is not a number",
        ),
        (
            "assert: value.a < cell | float",
            "n/a",
            "`n/a` is not a number",
        ),
        (
            "assert: value.a < cell | float",
            "NaN",
            "`NaN` is not a number",
        ),
        ("assert: value.a != cell", "$5", "`$5` is not a number"),
        (
            "assert: value.a > 0 if cell else true",
            "n/a",
            "`n/a` is neither",
        ),
        ("when: cell > 0", "many", "`many` is not a number"),
        (
            "prompt: '{{ input }} {{ cell | int }}'",
            "1,234",
            "`1,234` may be",
        ),
    ] {
        let schema = "schema: \"{{ object(['a'], {'type': 'number'}) }}\"";
        let mock = Mock::always(Response::reply("{}"));
        let ran = table(&format!("{schema}\n    {key}"), &["1", cell]).run_on(&mock, "");
        ran.exits(2).says(words).says("`row2` at specs/rows.csv:3");
        assert!(mock.received().is_empty());
    }
    let ran = table("mode: text\n    when: cell", &["true", "flase"]).run("validate");
    ran.exits(2).says("`flase` is neither true nor false");
}

#[test]
fn a_cell_whose_use_only_the_reply_shows_is_not_blamed_on_the_model() {
    let project = table("mode: json_object\n    assert: value.a != cell", &["1,234"]);
    let ran = project.run_on(&Mock::always(Response::reply(r#"{"a": 1234}"#)), "");
    ran.exits(3);
    let message = &project.junit()[0].message;
    assert!(message.contains("`1,234` may be") && message.contains("rows.csv:2"));
}

#[test]
fn a_cell_is_a_number_wherever_it_stands_in_the_expression() {
    for (assertion, right, wrong) in [
        ("value.a <= (cell if input else 1)", "10", "999"),
        ("value.a <= (cell or 5)", "10", "999"),
        ("value.a <= [2, cell] | max", "10", "999"),
        ("value.a is eq(cell)", "10", "3"),
        ("value.a is ne(cell)", "3", "10"),
        (
            "value.a | select('eq', cell) | list | length == 0",
            "[3]",
            "[10]",
        ),
        ("value.a == [2, cell]", "[2, 10]", "[2, 3]"),
    ] {
        assert_eq!(passes(assertion, &["10"], right), 1, "{assertion}");
        assert_eq!(passes(assertion, &["10"], wrong), 0, "{assertion}");
    }
}

#[test]
fn a_reply_that_is_no_number_is_neither_above_nor_below_one() {
    for assertion in [
        "value.a <= 10",
        "2 <= value.a",
        "value.a <= cell",
        "value.a is le(10)",
    ] {
        assert_eq!(passes(assertion, &["10"], "5"), 1, "{assertion}");
        for wrong in ["null", "true", "[]"] {
            assert_eq!(passes(assertion, &["10"], wrong), 0, "{assertion} {wrong}");
        }
    }
    assert_eq!(passes("value.a >= 2", &["10"], r#""none""#), 0);
    assert_eq!(passes("value.a >= cell", &["10"], r#""none""#), 0);
}
