# Anthropic's Messages at version 2026-10-21, as reported. Not a measurement.
refuse_blank_messages: true
refuse_fields: [temperature, top_p, top_k]
show_reasoning: true
when_reasoning_fills_cap: stop_short

accept: { optional_properties: 24, union_properties: 16 }
reject:
  - { trait: open_object }
  - { trait: recursive_ref }
  - { keyword: $ref, value_matches: "^[^#]" }
  - { keyword: enum, type: object }
  - { keyword: enum, type: array }
  - { keyword: const, type: object }
  - { keyword: const, type: array }
  - { keyword: anyOf, with: type }
  - { keyword: anyOf, with: properties }
  - oneOf
  - not
  - minimum
  - maximum
  - exclusiveMinimum
  - exclusiveMaximum
  - multipleOf
  - minLength
  - maxLength
  - { keyword: pattern, value_matches: '\(\?<?[=!]' }
  - { keyword: pattern, value_matches: '(^|[^\\])(\\\\)*\\[1-9bB]' }
  - format
  - minItems
  - maxItems
  - uniqueItems
  - contains
reject_in_tools:
  - { keyword: type, at: root }
  - { keyword: anyOf, at: root }
  - { keyword: properties, value_matches: "[^A-Za-z0-9_.-]" }
  - { keyword: properties, value_matches: ".{65}" }
allow:
  - { keyword: type, value: object }
  - { keyword: format, value_matches: "^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid|uri)$" }
  - { keyword: minItems, value: 0 }
  - { keyword: minItems, value: 1 }

errors:
  field:
    message: "`{name}` is deprecated for this model."
  context:
    message: "input length and max_tokens exceed context limit: {input} + {cap} > {limit}, decrease input length or max_tokens and try again"
  quota:
    status: 400
    message: Your credit balance is too low to access the Anthropic API.
  schema_limit:
    message: "The compiled grammar is too large, which would cause performance issues. Simplify your tool schemas or reduce the number of strict tools."
    when:
      optional_properties:
        message: "Schemas contains too many optional parameters ({actual}), which would make grammar compilation inefficient. Reduce the number of optional parameters in your tool schemas (limit: {limit})."
      union_properties:
        message: "Schemas contains too many parameters with union types ({actual} parameters with type arrays or anyOf). This causes exponential compilation cost. Reduce the number of nullable or union-typed parameters (limit: {limit} parameters with unions)."
  schema_feature:
    message: "output_config.format.schema: '{name}' is not supported"
    when:
      tool:
        message: "tools.0.custom: '{name}' is not supported"
  crash:
    status: 400
    message: "Grammar compilation timed out."
