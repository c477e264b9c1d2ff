//! The template language, its limits, and the traps of minijinja.

use serde_json::{Value as Json, json};

use super::*;
use crate::input::{Source, on_big_stack};
use crate::spec::document::Mistakes;

fn compile(template: &Json) -> Result<Shape, String> {
    let site = Site::root(&Source::decode("a.yaml", b"x").unwrap());
    let mut mistakes = Mistakes::default();
    let shape = Shape::compile(template, site, &mut mistakes);
    shape.ok_or_else(|| mistakes.finish().unwrap_err()[0].message().to_owned())
}

/// As compact JSON, so that key order is compared too.
fn render(template: Json) -> Result<String, String> {
    on_big_stack(|| {
        let variables = from_json(&json!({"n": 3, "s": "<a & 'b'>", "yes": true, "map": {"k": 1}}));
        let value = compile(&template)?.render(&variables);
        value
            .map(|value| value.to_string())
            .map_err(|error| error.message().to_owned())
    })
}

#[track_caller]
fn assert_renders(template: Json, expected: Json) {
    assert_eq!(render(template), Ok(expected.to_string()));
}

#[track_caller]
fn assert_refused(template: Json, words: &str) {
    let message = render(template).map(|text| text.len()).unwrap_err();
    assert!(message.contains(words), "{message}");
}

#[test]
fn only_a_sole_expression_keeps_its_type() {
    assert_renders(
        json!([
            "{{ n }}",
            "{{ n }}\n",
            "{{- n -}}",
            "{{ n }}{{ n }}",
            " {{ n }}",
            "{{ {'a': {'b': n}} }}"
        ]),
        json!([3, 3, 3, "33", " 3", {"a": {"b": 3}}]),
    );
    assert_renders(
        json!({"k{{ n }}": 1, "{{ n }}": 2}),
        json!({"k3": 1, "3": 2}),
    );
}

#[test]
fn text_is_neither_escaped_nor_trimmed_and_values_print_as_json() {
    assert_renders(
        json!([
            "say {{ s }}\n",
            "{{ s | tojson }}",
            "={{ yes }} {{ none }} {{ map }}",
            "a{# b #}c",
            "={{ 1 if not yes }}"
        ]),
        json!([
            "say <a & 'b'>\n",
            "\"<a & 'b'>\"",
            "=true null {\"k\":1}",
            "a{# b #}c",
            "="
        ]),
    );
}

#[test]
fn nothing_undefined_becomes_null() {
    for template in [
        "{{ nn }}",
        "{{ {'a': nn} }}",
        "{{ [map.j] }}",
        "={{ map.j }}",
        "{{ nn | json }}",
    ] {
        assert_refused(json!(template), "undefined");
    }
    assert_refused(json!("{{ 1e308 * 10 }}"), "JSON has no number");
}

#[test]
fn functions_and_builders_make_shapes() {
    assert_renders(
        json!("{{ object(names('f', 2), true) }}"),
        json!({"type": "object", "properties": {"f0": true, "f1": true}, "required": ["f0", "f1"], "additionalProperties": false}),
    );
    assert_renders(
        json!({"$repeat": "{{ n }}", "key": "k{{ 9 - i }}", "value": {"$nest": "{{ i }}", "wrap": ["{{ inner }}"], "leaf": "{{ last }}"}}),
        json!({"k9": false, "k8": [false], "k7": [[true]]}),
    );
    assert_renders(
        json!({"$nest": 2, "wrap": "{{ dict(a=inner, b=inner) }}", "leaf": {"$repeat": 0, "value": 1}}),
        json!({"a": {"a": [], "b": []}, "b": {"a": [], "b": []}}),
    );
    assert_refused(
        json!({"$repeat": 2, "key": "k", "value": 1}),
        "comes out twice",
    );
    assert_refused(json!({"$repeat": "{{ n / 2 }}", "value": 1}), "found 1.5");
}

/// Copying `inner` at each level would pass the limit on values or on work many times over.
#[test]
fn nesting_costs_what_the_result_weighs() {
    let wide = "{{ names('v', 20000) }}";
    let text = render(json!({"$nest": 2000, "wrap": ["{{ inner }}"], "leaf": wide})).unwrap();
    assert!(text.starts_with(&"[".repeat(2001)));
}

#[test]
fn runaway_templates_are_stopped() {
    let endless = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}";
    let costly = "{{ ('x' * 30000000) | length }}";
    let doubling = json!({"$nest": 60, "wrap": ["{{ inner }}", "{{ inner }}"], "leaf": 0});
    let deep = |levels| json!({"$nest": levels, "wrap": ["{{ inner }}"], "leaf": 0});
    assert_refused(json!(endless), "more work than the limit");
    assert_refused(json!("{{ 'x' * 90000000 }}"), "more work than the limit");
    assert_refused(
        json!({"$repeat": 100_000, "value": costly}),
        "more work than the limit",
    );
    assert_refused(
        json!("{{ names('x' * 100000, 100000) }}"),
        "more work than the limit",
    );
    assert_refused(json!("{{ names('v', 2000000) }}"), "0 to 250000 names");
    assert_refused(doubling, "larger than the limit");
    assert_refused(deep(3000), "levels deep");
    assert_refused(deep(250_000), "levels deep");
}

#[test]
fn templates_cannot_read_files() {
    assert_refused(json!("{% include 'Cargo.toml' %}"), "template not found");
}

#[test]
fn reads_include_sliced_values_and_leave_out_bound_names() {
    let shape = compile(
        &json!({"$repeat": "{{ n }}", "value": ["{{ (a ~ i)[:2] }}", "={{ b[1:][::c] }}"]}),
    )
    .unwrap();
    let names: Vec<_> = shape.reads().iter().map(|read| &read.name).collect();
    assert_eq!(names, ["n", "a", "b", "c"]);
}

#[test]
fn overlong_expressions_and_templates_are_refused() {
    let chain = |links| json!(format!("{{{{ n{} }}}}", "*1".repeat(links)));
    assert_renders(chain(500), json!(3));
    assert_refused(chain(MAX_EXPRESSION_BYTES), "limit of 4 KiB");
    assert_refused(json!("{{ n }}".repeat(10_000)), "limit of 64 KiB");
}
