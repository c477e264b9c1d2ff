# DeepSeek's chat route under /beta, as reported. Not a measurement.
refuse_fields: [response_format.type=json_schema]
require_json_word: true
show_reasoning: true

errors:
  default:
    code: invalid_request_error
  field:
    message: This response_format type is unavailable now
  json_word:
    message: Prompt must contain the word 'json' in some form to use 'response_format' of type 'json_object'.
  tool_choice:
    message: Thinking mode does not support this tool_choice
  quota:
    status: 402
    body: { error: { message: Insufficient Balance, type: unknown_error, param: null, code: invalid_request_error } }
