# `responseJsonSchema`, as the google-genai SDK 3.12.0 describes it. Gemini has size limits and publishes none.
date: 2026-12-25
sources:
  - https://github.com/googleapis/python-genai
speaks_for: [gemini, vertex]

features:
  enforced:
    - { keyword: type }
    - { keyword: properties }
    - { keyword: required }
    - { keyword: additionalProperties }
    - { keyword: items }
    - { keyword: prefixItems }
    - { keyword: enum }
    - { keyword: anyOf }
    - { keyword: $ref }
    - { keyword: minimum }
    - { keyword: maximum }
    - { keyword: format }
    - { keyword: minItems }
    - { keyword: maxItems }
  accepted:
    - { trait: optional_property }
    - { trait: open_object }
  rejected:
    - { trait: ref_siblings }
  unenforced:
    # Read as `anyOf`, so a reply may match two branches.
    - { keyword: oneOf }
  unproven:
    # Unrolled a few levels, and only through properties that are not required.
    - { trait: recursive_ref }
    # Keywords that are not listed are let through.
    - { keyword: enum, type: boolean }
    - { keyword: enum, type: object }
    - { keyword: enum, type: array }
    - { keyword: const }
    - { keyword: allOf }
    - { keyword: not }
    - { keyword: if }
    - { keyword: then }
    - { keyword: else }
    - { keyword: exclusiveMinimum }
    - { keyword: exclusiveMaximum }
    - { keyword: multipleOf }
    - { keyword: minLength }
    - { keyword: maxLength }
    - { keyword: pattern }
    - { keyword: uniqueItems }
    - { keyword: contains }
    - { keyword: minContains }
    - { keyword: maxContains }
    - { keyword: patternProperties }
    - { keyword: propertyNames }
    - { keyword: minProperties }
    - { keyword: maxProperties }
    - { keyword: dependentRequired }
    - { keyword: dependentSchemas }
    - { keyword: unevaluatedProperties }

# `responseSchema` and `parameters` hold the SDK's `Schema` type, and any other key is a 400. The keys
# that only Vertex takes are left out: `additionalProperties`, `defs` and `ref`.
typed_fields:
  keys: [
    anyOf, default, description, enum, example, format, items, maxItems, maxLength, maxProperties, maximum,
    minItems, minLength, minProperties, minimum, nullable, pattern, properties, propertyOrdering, required,
    title, type,
    # The server takes both spellings.
    any_of, max_items, max_length, max_properties, min_items, min_length, min_properties, property_ordering,
    # Not in the SDK, but errors in public bug reports show that the server reads them.
    allOf, all_of, oneOf, one_of,
  ]
  # From public bug reports.
  never_lists: [type, items]
  only_strings: [enum]
