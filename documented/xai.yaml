# Known largely through third-party copies of the page.
date: 2026-12-25
sources:
  - https://docs.x.ai/developers/model-capabilities/text/structured-outputs
speaks_for: [xai]

limits:
  - { metric: max_length, up_to: 2048, past_it: unenforced }
  - { metric: max_items, up_to: 256, past_it: unenforced }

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
    - { keyword: minimum }
    - { keyword: maximum }
    - { keyword: minLength }
    - { keyword: maxLength }
    # Always matched against the whole string.
    - { keyword: pattern }
    - { keyword: format, value_matches: "^(date|time|date-time|email|uuid|ipv4|ipv6|uri)$" }
    - { keyword: minItems }
    - { keyword: maxItems }
  rejected:
    - { trait: recursive_ref }
    - { keyword: enum, value: [] }
    - { keyword: anyOf, value: [] }
    - { keyword: minContains }
    - { keyword: maxContains }
  unenforced:
    # Read as `anyOf`, so a reply may match two branches.
    - { keyword: oneOf }
    - { keyword: not }
    - { keyword: if }
    - { keyword: then }
    - { keyword: else }
  unproven:
    # Supported with a single subschema only.
    - { keyword: allOf }
