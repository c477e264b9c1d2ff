# The compiled grammar has a size limit too, which is not published.
# A rule with no comment above its group is from the two pages.
date: 2026-12-29
sources:
  - https://platform.claude.com/docs/en/build-with-claude/structured-outputs
  - https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules
  - https://github.com/anthropics/anthropic-sdk-python
speaks_for: [anthropic]
hosts: [api.anthropic.com]

strict: { format: always, tool: on_request }
wrapper: anthropic
request:
  tool_name: '^[A-Za-z0-9_-]{1,128}$' # BerriAI/litellm#26788
  unique_names: true # danny-avila/LibreChat#13162
  validates: true # anthropics/claude-code#86665

limits:
  - { metric: optional_properties, up_to: 24, past_it: rejected, per_request: true }
  - { metric: union_properties, up_to: 16, past_it: rejected, per_request: true }
max_strict_tools: 20

# Unknown keywords have no verdict: BerriAI/litellm#34319 found them ignored, and others saw them refused on objects.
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
    - { keyword: allOf }
    - { keyword: $ref }
    - { keyword: pattern }
    - { keyword: format, value_matches: "^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid|uri)$" }
    - { keyword: minItems, value: 0 }
    - { keyword: minItems, value: 1 }
  accepted:
    - { trait: optional_property }
    - { keyword: default }
  rejected:
    - { trait: open_object }
    - { trait: recursive_ref }
    - keyword: $ref
      value_matches: "^[^#]"
      title: "A reference to another document"
      advice: "Copy the target into `$defs`."
    - keyword: enum
      type: object
      title: "`enum` on an object"
      advice: "Fix only strings, numbers, booleans and null."
    - keyword: enum
      type: array
      title: "`enum` on an array"
      advice: "Fix only strings, numbers, booleans and null."
    - keyword: const
      type: object
      title: "`const` on an object"
      advice: "Fix only strings, numbers, booleans and null."
    - keyword: const
      type: array
      title: "`const` on an array"
      advice: "Fix only strings, numbers, booleans and null."
    - keyword: anyOf
      with: type
      title: "`anyOf` beside `type`"
      advice: "Move `type` into each branch."
    - keyword: anyOf
      with: properties
      title: "`anyOf` beside `properties`"
      advice: "Move `properties` into each branch."
    - { keyword: oneOf, advice: "Use `anyOf`, with branches that cannot overlap." }
    - { keyword: not }
    - { keyword: minimum }
    - { keyword: maximum }
    - { keyword: exclusiveMinimum }
    - { keyword: exclusiveMaximum }
    - { keyword: multipleOf }
    - { keyword: minLength }
    - { keyword: maxLength }
    - keyword: pattern
      value_matches: '(^|[^\\])(\\\\)*\(\?<?[=!]'
      title: "A pattern with lookahead or lookbehind"
      advice: "Simplify the pattern, and check the full one in your own code."
    - keyword: pattern
      value_matches: '(^|[^\\])(\\\\)*\\[1-9bB]'
      title: "A pattern with a backreference or a word boundary"
      advice: "Simplify the pattern, and check the full one in your own code."
    - keyword: format
      title: "A format that the provider does not list"
      advice: "Drop `format`, name it in the description, and check the value in your own code."
    - keyword: minItems
      title: "`minItems` above 1"
      advice: "Use 0 or 1, and check the length in your own code."
    - { keyword: maxItems }
    - { keyword: uniqueItems }
    - { keyword: contains }
    - { keyword: minContains }
    - { keyword: maxContains }
    # BerriAI/litellm#33981, and https://github.com/vercel/ai/blob/7f91bae4/packages/anthropic/src/sanitize-json-schema.ts
    - { keyword: minProperties }
    - { keyword: maxProperties }
    # Live probes in BerriAI/litellm#34319
    - { keyword: patternProperties }
    - { keyword: propertyNames }
    - { keyword: dependentRequired }
    - { keyword: dependentSchemas }
    - { keyword: unevaluatedProperties }
    - { keyword: if }
    - { keyword: then }
    - { keyword: else }
    - { keyword: prefixItems }
    # An `enum` beside a list of types: BerriAI/litellm#37881, openstory-so/openstory#1410
    - keyword: type
      value_matches: "^null$"
      type: string
      with: enum
      title: "An `enum` whose type is string or null"
      advice: "Drop `type` and list null in the `enum`, or use `anyOf` with a null branch."
    - keyword: type
      value_matches: "^null$"
      type: integer
      with: enum
      title: "An `enum` whose type is integer or null"
      advice: "Drop `type` and list null in the `enum`, or use `anyOf` with a null branch."
    - keyword: type
      value_matches: "^null$"
      type: number
      with: enum
      title: "An `enum` whose type is number or null"
      advice: "Drop `type` and list null in the `enum`, or use `anyOf` with a null branch."
    # The SDK's `transform_schema` refuses to send these. The server's refusal of `{}` is in dxos/dxos#12752
    - without: [type, $ref, anyOf, oneOf, allOf, enum, const]
      under: [properties, items, anyOf, $defs, definitions]
      title: "A subschema with no type"
      advice: "Add `type`; for any value, list the types under `anyOf`."
  unproven:
    # Refused when there are two branches or more, which a selector cannot count.
    - keyword: allOf
      inner: { keyword: $ref }
      title: "`allOf` with `$ref` in a branch"
      advice: "Merge the branches if there is more than one."
    - keyword: allOf
      inner: { keyword: anyOf }
      title: "`allOf` with `anyOf` in a branch"
      advice: "Merge the branches if there is more than one."
    - keyword: allOf
      inner: { keyword: allOf }
      title: "`allOf` with `allOf` in a branch"
      advice: "Merge the branches if there is more than one."

tool_features:
  enforced:
    - { keyword: type, value: object, at: root }
  rejected:
    # The SDK's type for `input_schema`.
    - keyword: type
      at: root
      title: "A root that is not an object"
      advice: "Make the root an object, and put this schema under one of its properties."
    - without: type
      at: root
      title: "A root with no type"
      advice: "Give the root `type: object`, and write its properties in place."
    # anthropics/claude-code#44788
    - keyword: anyOf
      at: root
      title: "`anyOf` at the root"
      advice: "Make the root an object, and put this schema under one of its properties."
    - keyword: oneOf
      at: root
      title: "`oneOf` at the root"
      advice: "Make the root an object, and put this schema under one of its properties."
    - keyword: allOf
      at: root
      title: "`allOf` at the root"
      advice: "Make the root an object, and put this schema under one of its properties."
    # anthropics/claude-code#4668. The error names `input_schema.properties`, so nested names are left alone.
    - keyword: properties
      at: root
      value_matches: "[^A-Za-z0-9_.-]"
      title: "An argument name with a character other than letters, digits, `_`, `.` and `-`"
      advice: "Rename the argument, and map it back in your own code."
    - keyword: properties
      at: root
      value_matches: ".{65}"
      title: "An argument name of more than 64 characters"
      advice: "Shorten the name."
