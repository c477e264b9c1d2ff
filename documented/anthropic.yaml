# Structured outputs and strict tools. The compiled grammar has a size limit too, which is not published.
date: 2026-12-25
sources:
  - https://platform.claude.com/docs/en/build-with-claude/structured-outputs
  - https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules
speaks_for: [anthropic]

limits:
  - { metric: optional_properties, up_to: 24, past_it: rejected, per_request: true }
  - { metric: union_properties, up_to: 16, past_it: rejected, per_request: true }
max_strict_tools: 20

features:
  enforced:
    - { keyword: type }
    - { keyword: properties }
    - { keyword: required }
    - { keyword: additionalProperties, value: false }
    - { keyword: items }
    - { keyword: enum }
    - { keyword: const }
    - { keyword: anyOf }
    - { keyword: $ref }
    - { keyword: pattern }
    - { keyword: format, value_matches: "^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid|uri)$" }
    - { keyword: minItems, value: 0 }
    - { keyword: minItems, value: 1 }
  accepted:
    - { trait: optional_property }
  rejected:
    - { trait: open_object }
    - { trait: recursive_ref }
    - { keyword: $ref, value_matches: "^[^#]" }
    - { keyword: enum, type: object }
    - { keyword: enum, type: array }
    - { keyword: const, type: object }
    - { keyword: const, type: array }
    - { keyword: anyOf, with: type }
    - { keyword: anyOf, with: properties }
    - { keyword: oneOf }
    - { keyword: not }
    - { keyword: minimum }
    - { keyword: maximum }
    - { keyword: exclusiveMinimum }
    - { keyword: exclusiveMaximum }
    - { keyword: multipleOf }
    - { keyword: minLength }
    - { keyword: maxLength }
    # Lookaround, and a backreference or word boundary whose backslash is not itself escaped.
    - { keyword: pattern, value_matches: '\(\?<?[=!]' }
    - { keyword: pattern, value_matches: '(^|[^\\])(\\\\)*\\[1-9bB]' }
    - { keyword: format }
    - { keyword: minItems }
    - { keyword: maxItems }
    - { keyword: uniqueItems }
    - { keyword: contains }

tool_features:
  enforced:
    - { keyword: type, value: object, at: root }
  rejected:
    - { keyword: type, at: root }
    # From public bug reports.
    - { keyword: anyOf, at: root }
    - { keyword: allOf, at: root }
    - { keyword: properties, value_matches: "[^A-Za-z0-9_.-]" }
    - { keyword: properties, value_matches: ".{65}" }
