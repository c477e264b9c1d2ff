# Groq in strict mode, as reported. Not a measurement.
require_json_word: true
show_reasoning: true
reasoning_field: reasoning
when_cut: error_unless_text
when_reasoning_fills_cap: error_unless_text

reject:
  - { trait: open_object }
  - { trait: optional_property }

errors:
  schema_feature:
    code: ""
    message: "invalid schema for response format: response_format/json_schema/probe: {name} is not supported"
  reasoning_filled_cap:
    code: json_validate_failed
    message: Failed to validate JSON. Please adjust your prompt. See 'failed_generation' for more details.
    body:
      error: { message: "{message}", type: invalid_request_error, code: "{code}", failed_generation: "" }
    when:
      tool:
        code: tool_use_failed
        message: Tool choice is required, but model did not call a tool
  cut:
    code: json_validate_failed
    message: Failed to validate JSON. Please adjust your prompt. See 'failed_generation' for more details.
    body:
      error: { message: "{message}", type: invalid_request_error, code: "{code}", failed_generation: "max completion tokens reached before generating a valid document" }
    when:
      tool:
        code: tool_use_failed
        message: Failed to parse tool call arguments as JSON
  failed_check:
    code: json_validate_failed
    message: Failed to validate JSON. Please adjust your prompt. See 'failed_generation' for more details.
    body:
      error: { message: "{message}", type: invalid_request_error, code: "{code}", failed_generation: "{output}" }
    when:
      tool:
        code: tool_use_failed
        message: Failed to parse tool call arguments as JSON
