# Azure OpenAI's chat completions, by its page of May 2026. Not a measurement.
cap_field: max_completion_tokens
require_json_word: true
when_reasoning_fills_cap: error

accept: { depth: 5, properties: 100 }
reject:
  - { keyword: anyOf, at: root }
  - { trait: open_object }
  - { trait: optional_property }
  - minLength
  - maxLength
  - pattern
  - format
  - minimum
  - maximum
  - multipleOf
  - minItems
  - maxItems
  - uniqueItems
  - contains
  - minContains
  - maxContains
  - unevaluatedItems
  - patternProperties
  - propertyNames
  - minProperties
  - maxProperties
  - unevaluatedProperties

errors:
  context:
    message: "This model's maximum context length is {limit} tokens. However, you requested {actual} tokens ({input} in the messages, {cap} in the completion). Please reduce the length of the messages or completion."
  schema_limit:
    code: ""
    message: "Invalid schema for response_format 'probe': {actual} {name} exceeds limit of {limit}."
    when:
      properties:
        message: "Invalid schema for response_format 'probe': {actual} parameters exceeds limit of {limit}."
  schema_feature:
    code: ""
    message: "Invalid schema for response_format 'probe': In context=(), '{name}' is not permitted."
    when:
      open_object:
        message: "Invalid schema for response_format 'probe': In context=(), 'additionalProperties' is required to be supplied and to be false."
      optional_property:
        message: "Invalid schema for response_format 'probe': In context=(), 'required' is required to be supplied and to be an array including every key in properties."
