//! What templates render to, and which variables they read.

use super::*;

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

#[test]
fn reads_include_sliced_values_and_leave_out_bound_names() {
    let shape = compile(
        &json!({"$repeat": "{{ n }}", "value": ["{{ (a ~ i)[:2] }}", "={{ b[1:][::c] }}"]}),
    )
    .unwrap();
    let names: Vec<_> = shape.reads().iter().map(|read| &read.name).collect();
    assert_eq!(names, ["n", "a", "b", "c"]);
}
