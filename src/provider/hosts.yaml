# One row for each value of `provider`. The fields are described in hosts.rs.

- name: openai
  protocol: chat
  base_url: https://api.openai.com/v1
  key_env: OPENAI_API_KEY
  cap_field: max_completion_tokens
  smallest_cap: 16
  concurrency: 4

- name: compatible
  protocol: chat
  cap_field: max_tokens
  smallest_cap: 1
  concurrency: 4

- name: ollama
  protocol: ollama
  base_url: http://localhost:11434
  cap_field: num_predict
  smallest_cap: 1
  # Ollama queues, so more requests at once only use up their timeouts.
  concurrency: 1
  # By default it drops the start of a prompt that outgrows the context, and says nothing.
  extra_body: { truncate: false, shift: false }

- name: sim
  protocol: chat
  base_url: http://simulator.invalid/v1
  model: schemaprobe-simulator
  keyless: true
  cap_field: max_tokens
  smallest_cap: 1
  concurrency: 4
