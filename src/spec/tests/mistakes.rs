//! Typical mistakes. Each snapshot should be enough to fix its spec.

use super::{report, try_load, with_probes};

fn refusal(text: &str) -> String {
    report(&try_load(text).map(|spec| spec.name).unwrap_err())
}

macro_rules! mistakes {
    ($($name:ident: $probes:literal)*) => {$(
        #[test]
        fn $name() {
            insta::assert_snapshot!(stringify!($name), refusal(&with_probes($probes)), $probes);
        }
    )*};
}

mistakes! {
    misspelt_keys: "
  - name: a
    mode: json-object
    sampels: 5
    colour: red
    prompt: Hello
  - name: b
    sweep: { form: 1, to: 8 }
    schema: { maxLength: '{{ n }}' }"

    unquoted_template: "
  - name: a
    sweep: { from: 1, to: 8 }
    schema:
      maxLength: {{ n }}
      enum: {{ names('v', n) }}"

    undefined_variables: r#"
  - name: a
    when: provder == 'openai'
    schema: { maxLength: "{{ n }}" }
    prompt: |
      Do not say "inptu".
      {{ inptu }}
    assert: ["valeu[:2] == 'ab'", usage.ouput < 9]
    corpus: [{ name: one, input: a }, { name: two, input: b }]"#

    broken_expressions: r#"
  - name: a
    mode: text
    system: 'Reply as {{"a": 1}'
    prompt: "\"{{ nonce + }}\""
    when: "{{ provider == 'openai' }}"
    assert:
      - value | lenght == 3
      - text.startswith('{')
      - value.a = 1"#

    invalid_schemas: "
  - { name: a, prompt: Hi, schema: { properties: { id: { type: strng } } } }
  - { name: b, prompt: Hi, schema: { type: [string, null] } }
  - { name: c, prompt: Hi, schema: { properties: { id: { required: true } } } }
  - { name: d, prompt: Hi, schema: { $ref: '#/$defs/absent' } }
  - { name: e, prompt: Hi, schema: { $ref: 'other.json' } }
  - { name: f, prompt: Hi, schema: { pattern: '(' } }
  - { name: g, prompt: Hi, schema: { format: phone } }"

    schema_files: "
  - { name: a, prompt: Hi, schema_file: absent.json }
  - { name: b, prompt: Hi, schema_file: broken.json }
  - { name: c, prompt: Hi, schema_file: order.yaml, schema: {} }"

    names: "
  - { name: a, mode: text, prompt: Hi }
  - { name: a, mode: text, prompt: Hi }
  - { name: a/b, mode: text, corpus: [{ name: x, input: a }, { name: x, input: b }] }
  - { mode: text, prompt: Hi, vars: { model: big } }"

    numbers: "
  - name: a
    mode: text
    prompt: Hi
    samples: 0
    pass_rate: 80
    max_tokens: lots
budget: { time: 10, usd: -1 }"

    wrong_kinds_of_value: "
  - name: a
    prompt: { items: [] }
    corpus:
      - List three fruits."

    sweep_range: "
  - { name: a, sweep: { from: 9, to: 2 }, schema: { maxLength: '{{ n }}' } }
  - { name: b, sweep: { from: 1 }, schema: { maxLength: '{{ n }}' } }
  - { name: c, sweep: { from: 1, to: 8, at_least: 9 }, schema: { maxLength: '{{ n }}' } }"

    sweep_that_does_not_grow: "
  - { name: a, sweep: { from: 1, to: 8 }, schema: { maxLength: 8 } }
  - { name: b, sweep: { from: 1, to: 8, measures: depth }, schema: { maxLength: '{{ n }}' } }
  - { name: c, sweep: { from: 1, to: 8, measures: max_lenght }, schema: { maxLength: '{{ n }}' } }"

    sweep_past_the_limits: r#"
  - name: a
    sweep: { from: 1, to: 501 }
    schema: { $nest: "{{ n }}", wrap: { items: "{{ inner }}" }, leaf: {} }
  - name: b
    sweep: { from: 1, to: 1000000 }
    schema: { enum: "{{ names('v', n) }}" }"#

    builders: r#"
  - name: a
    prompt: Hi
    schema:
      allOf: { $repaet: 2, value: {} }
      anyOf: { $repeat: 2, vaule: {} }
      not: { $nest: 2, wrap: { not: {} } }"#

    expect_of_the_wrong_kind: "
  - { name: a, mode: text, prompt: Hi, expect: enforced }
  - { name: b, feature: { keyword: const }, schema: { const: 1 }, bait: 2, expect: valid }
  - { name: c, feature: { keyword: const }, schema: { const: 1 }, expect: enforced }
  - { name: d, sweep: { from: 1, to: 2 }, schema: { const: '{{ n }}' }, expect: rejected }"

    bait_that_is_valid: "
  - { name: a, feature: { keyword: minimum }, schema: { minimum: 0 }, bait: 5 }
  - { name: b, feature: { keyword: minimum }, schema: { minimum: 5000 }, bait: '{{ nonce }}' }"

    control_that_the_bait_breaks: "
  - name: a
    feature: { keyword: minimum }
    schema: { type: number, minimum: 0 }
    bait: -2.5
    control: { type: integer }"

    missing_parts: "
  - { name: a, corpus: [{ name: x, input: a }, { name: y, input: b }] }
  - { name: b, mode: text }
  - { name: c, mode: text, corpus: [] }
  - { name: d, schema: {}, prompt: Hi, control: {} }"

    features: "
  - { name: a, feature: { type: string }, schema: {} }
  - { name: b, feature: { keyword: minimun }, schema: { minimum: 1 } }
  - { name: c, feature: { trait: open_objects }, schema: {} }
  - { name: d, feature: { keyword: title, type: str, value_matches: '(' }, schema: { title: a } }"

    keys_that_do_not_go_together: "
  - { name: a, feature: { trait: open_object }, sweep: { from: 1, to: 2 } }
  - { name: b, feature: { trait: open_object }, schema: {}, mode: json_object }
  - { name: c, feature: { trait: open_object }, schema: {}, stub: { content: a } }
  - { name: d, stub: { status: 42 } }"
}

#[test]
fn versions_and_empty_files() {
    let files = [
        "",
        "name: shop",
        "version: 2\nnew_key: 1",
        "- name: a",
        "version: one\nname: a\nprobes: []",
    ];
    insta::assert_snapshot!(files.map(refusal).join("\n\n"));
}

#[test]
fn warnings_do_not_stop_a_spec() {
    let spec = try_load(&with_probes(
        "
  - name: a
    prompt: Hi
    schema: { type: string, maxLenght: 3, nullable: true }
    corpus: [{ name: x, input: unused }]
  - { name: b, feature: { keyword: nullable }, schema: { nullable: true } }",
    ));
    insta::assert_snapshot!(report(&spec.unwrap().warnings));
}
