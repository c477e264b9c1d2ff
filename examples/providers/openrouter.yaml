# OpenRouter with `require_parameters`, as reported. Its upstream takes any schema, and advertises
# only `max_completion_tokens`, as Azure does. Not a measurement.
cap_field: max_completion_tokens
min_output_tokens: 16
refuse_fields: [parallel_tool_calls]
always_stream_usage: true
show_reasoning: true
reasoning_field: reasoning
when_cut: error_in_stream

errors:
  default:
    body: { error: { message: "{message}", code: "{status}" } }
  cap_field:
    status: 404
    message: No endpoints found that can handle the requested parameters.
  field:
    status: 404
    message: No endpoints found that can handle the requested parameters.
  quota:
    status: 402
    message: Insufficient credits.
