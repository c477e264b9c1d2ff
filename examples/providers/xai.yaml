# xAI, as reported, but with none of the silent limits that it documents. Not a measurement.
reasoning_outside_cap: true
reasoning_usage: apart

reject:
  - { trait: recursive_ref }
  - { keyword: enum, value: [] }
  - { keyword: anyOf, value: [] }
  - minContains
  - maxContains

errors:
  default:
    body: { code: Client specified an invalid argument, error: "{message}" }
  context:
    message: This model's maximum prompt length is {limit} but the request contains {actual} tokens.
  quota:
    status: 403
    body:
      code: The caller does not have permission to execute the specified operation
      error: Your newly created teams doesn't have any credits yet.
