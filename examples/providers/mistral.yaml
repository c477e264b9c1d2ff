# Mistral, as reported. Its keywords and schema limits are not known. Not a measurement.
refuse_fields: [max_completion_tokens, store, seed, stream_options]
always_stream_usage: true
reasoning_usage: hidden

errors:
  default:
    body: { object: error, message: "{message}", type: invalid_request_error, param: null, code: null }
  field:
    status: 422
    body:
      detail: [{ type: extra_forbidden, loc: [body, "{name}"], msg: Extra inputs are not permitted, input: "{actual}" }]
  context:
    message: Prompt contains {actual} tokens, too large for model with {limit} maximum context length
