# Together, as reported. Its keywords and schema limits are not known. Not a measurement.
show_reasoning: true
reasoning_field: reasoning

errors:
  context:
    status: 422
    code: ""
    message: "Input validation error: `inputs` tokens + `max_new_tokens` must be <= {limit}. Given: {input} `inputs` tokens and {cap} `max_new_tokens`"
