# Strict mode. Fine-tuned models also refuse `pattern`, `format`, and bounds on numbers and arrays.
date: 2026-12-25
sources:
  - https://developers.openai.com/api/docs/guides/structured-outputs
  - https://github.com/pydantic/pydantic-ai
speaks_for: [openai, openai-responses]

limits:
  - { metric: depth, up_to: 10, past_it: rejected }
  - { metric: properties, up_to: 5000, past_it: rejected }
  - { metric: enum_values, up_to: 1000, past_it: rejected }
  - { metric: name_chars, up_to: 120000, past_it: rejected }
  - { metric: large_enum_chars, up_to: 15000, past_it: rejected }

features:
  enforced:
    - { keyword: type }
    - { keyword: type, value: object, at: root }
    - { keyword: properties }
    - { keyword: required }
    - { keyword: additionalProperties, value: false }
    - { keyword: items }
    - { keyword: enum }
    - { keyword: const }
    - { keyword: anyOf }
    - { keyword: $ref }
    - { trait: recursive_ref }
    - { keyword: minimum }
    - { keyword: maximum }
    - { keyword: exclusiveMinimum }
    - { keyword: exclusiveMaximum }
    - { keyword: multipleOf }
    - { keyword: pattern }
    - { keyword: format, value_matches: "^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$" }
    - { keyword: minItems }
    - { keyword: maxItems }
  rejected:
    - { keyword: type, at: root }
    - { keyword: anyOf, at: root }
    - { trait: open_object }
    - { trait: optional_property }
    - { keyword: allOf }
    - { keyword: not }
    - { keyword: if }
    - { keyword: then }
    - { keyword: else }
    - { keyword: dependentRequired }
    - { keyword: dependentSchemas }
    - { keyword: format }
    # From pydantic-ai's profile of this provider.
    - { keyword: pattern, value_matches: '\(\?<?[=!]' }
    - { keyword: uniqueItems }
    - { keyword: contains }
    # From public bug reports.
    - { keyword: oneOf }
    - { trait: ref_siblings }
    - { keyword: enum, value_matches: '["\n]' }
