//! What a template may cost and reach.

use super::*;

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
fn overlong_expressions_and_templates_are_refused() {
    let chain = |links| json!(format!("{{{{ n{} }}}}", "*1".repeat(links)));
    assert_renders(chain(500), json!(3));
    assert_refused(chain(MAX_EXPRESSION_BYTES), "limit of 4 KiB");
    assert_refused(json!("{{ n }}".repeat(10_000)), "limit of 64 KiB");
}
