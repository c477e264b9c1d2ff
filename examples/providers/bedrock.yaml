# Claude on Amazon Bedrock, as reported. It takes `minLength` and `maxLength`. Not a measurement.
refuse_blank_messages: true
show_reasoning: true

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
  cap_too_large:
    message: The maximum tokens you requested exceeds the model limit of {limit}. Try again with a maximum tokens value that is lower than {limit}.
  context:
    message: "The model returned the following errors: Input is too long for requested model."
  tool_choice:
    message: 'The model returned the following errors: tool_choice: type "tool" and "any" are not supported for this model.'
  schema_limit:
    message: "The model returned the following errors: The compiled grammar is too large, which would cause performance issues. Simplify your tool schemas or reduce the number of strict tools."
    when:
      optional_properties:
        message: "The model returned the following errors: Schemas contains too many optional parameters ({actual}), which would make grammar compilation inefficient. Reduce the number of optional parameters in your tool schemas (limit: {limit})."
      union_properties:
        message: "The model returned the following errors: Schemas contains too many parameters with union types ({actual} parameters with type arrays or anyOf). This causes exponential compilation cost. Reduce the number of nullable or union-typed parameters (limit: {limit} parameters with unions)."
  schema_feature:
    message: "The model returned the following errors: output_config.format.schema: '{name}' is not supported"
    when:
      tool:
        message: "The model returned the following errors: tools.0.custom: '{name}' is not supported"
  crash:
    status: 400
    message: "The model returned the following errors: Grammar compilation timed out."
