# LM Studio, as reported. Not a measurement.
refuse_fields: [response_format.type=json_object]
refuse_tool_choice: [named]
lower_large_caps: true
show_reasoning: true

errors:
  default:
    body: { error: "{message}" }
  field:
    message: "'response_format.type' must be 'json_schema' or 'text'"
  tool_choice:
    message: "Invalid tool_choice type: 'object'. Supported string values: none, auto, required"
  context:
    message: Trying to keep the first {input} tokens when context the overflows. However, the model is loaded with context length of only {limit} tokens, which is not enough. Try to load the model with a larger context length, or provide a shorter input
