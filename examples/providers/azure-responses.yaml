# Azure OpenAI's Responses, by its page of May 2026. Not a measurement.
min_output_tokens: 16
require_json_word: true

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
    message: Your input exceeds the context window of this model. Please adjust your input and try again.
  json_word:
    message: Response input messages must contain the word 'json' in some form to use 'text.format' of type 'json_object'.
  schema_limit:
    message: "Invalid schema for response_format 'probe': {actual} {name} exceeds limit of {limit}."
    when:
      properties:
        message: "Invalid schema for response_format 'probe': {actual} parameters exceeds limit of {limit}."
  schema_feature:
    message: "Invalid schema for response_format 'probe': In context=(), '{name}' is not permitted."
    when:
      open_object:
        message: "Invalid schema for response_format 'probe': In context=(), 'additionalProperties' is required to be supplied and to be false."
      optional_property:
        message: "Invalid schema for response_format 'probe': In context=(), 'required' is required to be supplied and to be an array including every key in properties."
