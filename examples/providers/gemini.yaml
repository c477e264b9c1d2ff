# Gemini's `responseJsonSchema`, as reported. It publishes no size limits. Not a measurement.
lower_large_caps: true
when_reasoning_fills_cap: usage_only

name_limits: false
reject:
  - { trait: ref_siblings }

errors:
  schema_limit:
    message: The specified schema produces a constraint that has too many states for serving.
    when:
      depth:
        message: A schema in GenerationConfig in the request exceeds the maximum allowed nesting depth.
  context:
    message: The input token count ({input}) exceeds the maximum number of tokens allowed ({limit}).
  quota:
    message: Your prepayment credits are depleted. Please go to AI Studio to manage your project and billing.
