# OpenAI's chat completions in strict mode, as reported. Not a measurement.
cap_field: max_completion_tokens
require_json_word: true
when_reasoning_fills_cap: error

accept: { depth: 10, properties: 5000, enum_values: 1000, name_chars: 120000, large_enum_chars: 15000 }
reject:
  - { keyword: type, at: root }
  - { keyword: anyOf, at: root }
  - { trait: open_object }
  - { trait: optional_property }
  - { trait: ref_siblings }
  - allOf
  - oneOf
  - not
  - if
  - then
  - else
  - dependentRequired
  - dependentSchemas
  - format
  - uniqueItems
  - contains
  - { keyword: pattern, value_matches: '\(\?<?[=!]' }
  - { keyword: enum, value_matches: '["\n]' }
allow:
  - { keyword: type, value: object }
  - { keyword: format, value_matches: "^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$" }

errors:
  context:
    message: "This model's maximum context length is {limit} tokens. However, you requested {actual} tokens ({input} in the messages, {cap} in the completion). Please reduce the length of the messages or completion."
  schema_limit:
    code: ""
    message: "Invalid schema for response_format 'probe': {actual} {name} exceeds limit of {limit}."
    when:
      properties:
        message: "Invalid schema for response_format 'probe': {actual} parameters exceeds limit of {limit}."
      enum_values:
        message: "Invalid schema for response_format 'probe': Expected at most {limit} enum values in total within a single schema when using structured outputs, but received {actual}."
  schema_feature:
    code: ""
    message: "Invalid schema for response_format 'probe': In context=(), '{name}' is not permitted."
    when:
      open_object:
        message: "Invalid schema for response_format 'probe': In context=(), 'additionalProperties' is required to be supplied and to be false."
      optional_property:
        message: "Invalid schema for response_format 'probe': In context=(), 'required' is required to be supplied and to be an array including every key in properties."
