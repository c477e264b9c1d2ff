# Structured outputs and strict tools on bedrock-runtime. A model may add limits of its own, as Claude does.
date: 2026-12-26
sources:
  - https://docs.aws.amazon.com/bedrock/latest/userguide/structured-output.html
  - https://github.com/pydantic/pydantic-ai
# Not `bedrock-anthropic`: by public bug reports, Messages on bedrock-mantle refuses `output_config.format`.
speaks_for: [bedrock]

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
    - { keyword: minimum }
    - { keyword: maximum }
    - { keyword: multipleOf }
    - { keyword: format }
    - { keyword: minItems }
    # From pydantic-ai's live tests of Claude Sonnet 4.5.
    - { keyword: exclusiveMinimum }
    - { keyword: exclusiveMaximum }
    - { keyword: maxItems }
  unproven:
    # The page rules these out, and the same tests found them accepted.
    - { keyword: minLength }
    - { keyword: maxLength }
