# One row for each value of `provider`. The fields are described in hosts.rs.

- &openai
  name: openai
  protocol: chat
  base_url: https://api.openai.com/v1
  key_env: OPENAI_API_KEY
  cap_field: max_completion_tokens

- <<: *openai
  name: openai-responses
  protocol: responses
  cap_field: max_output_tokens

- &azure
  name: azure
  protocol: chat
  azure_routes: true
  example_url: https://RESOURCE.openai.azure.com
  key_env: AZURE_OPENAI_API_KEY
  key_header: api-key
  cap_field: max_completion_tokens

- <<: *azure
  name: azure-responses
  protocol: responses
  cap_field: max_output_tokens

- name: anthropic
  protocol: anthropic
  base_url: https://api.anthropic.com
  key_env: ANTHROPIC_API_KEY
  headers: { anthropic-version: "2026-10-21" }
  smallest_cap: 1
  lacks:
    json_object: the Messages API has no JSON mode without a schema; use json_schema or text

- name: gemini
  protocol: gemini
  base_url: https://generativelanguage.googleapis.com
  key_env: GEMINI_API_KEY
  key_header: x-goog-api-key
  cap_field: maxOutputTokens

- name: ollama
  protocol: ollama
  base_url: http://localhost:11434
  cap_field: num_predict
  smallest_cap: 1
  # Ollama queues, so more requests at once only use up their timeouts.
  concurrency: 1
  # By default it drops the start of a prompt that outgrows the context, and says nothing.
  extra_body: { truncate: false, shift: false }
  lacks:
    tool: /api/chat can neither force a call nor make it strict; use `compatible` on Ollama's /v1 to see what becomes of one

- name: compatible
  protocol: chat
  smallest_cap: 1
  # With one tool this means the same as naming it, which some servers refuse or take for `auto`.
  tool_body: { tool_choice: required }

- name: openrouter
  protocol: chat
  base_url: https://openrouter.ai/api/v1
  key_env: OPENROUTER_API_KEY
  # Without this header, `strict` is taken off a tool on its way to Claude.
  headers: { x-anthropic-beta: structured-outputs-2025-11-13 }
  upstream_field: provider.only
  extra_body:
    # Otherwise a format that the upstream lacks is dropped in silence.
    provider: { require_parameters: true, allow_fallbacks: false }
    # A field that the upstream does not advertise is then a 404. Usage is sent unasked.
    parallel_tool_calls: null
    stream_options: null
  reserved: [provider.only, provider.order, provider.allow_fallbacks, provider.require_parameters, models, route]

- name: groq
  protocol: chat
  base_url: https://api.groq.com/openai/v1
  key_env: GROQ_API_KEY

- name: together
  protocol: chat
  base_url: https://api.together.ai/v1
  key_env: TOGETHER_API_KEY
  # The other choice lowers the token cap in silence.
  extra_body: { context_length_exceeded_behavior: error }

- name: fireworks
  protocol: chat
  base_url: https://api.fireworks.ai/inference/v1
  key_env: FIREWORKS_API_KEY

- name: mistral
  protocol: chat
  base_url: https://api.mistral.ai/v1
  key_env: MISTRAL_API_KEY
  # A field that it does not know is a 422. Usage is sent unasked.
  extra_body: { stream_options: null }

- name: deepseek
  protocol: chat
  # Strict tools exist only under /beta.
  base_url: https://api.deepseek.com/beta
  key_env: DEEPSEEK_API_KEY
  # It refuses to force a tool while it thinks.
  tool_body: { thinking: { type: disabled } }
  lacks:
    json_schema: its chat route takes no schema as a format; use tool or json_object

- name: xai
  protocol: chat
  base_url: https://api.x.ai/v1
  key_env: XAI_API_KEY

- name: vllm
  protocol: chat
  base_url: http://localhost:8000/v1
  key_env: VLLM_API_KEY
  key_optional: true
  smallest_cap: 1

- name: llamacpp
  aliases: [llama.cpp]
  protocol: chat
  base_url: http://localhost:8080/v1
  key_env: LLAMA_API_KEY
  key_optional: true
  smallest_cap: 1
  # Requests at once share the same cores, and each gets that much slower.
  concurrency: 1
  # It takes a named tool for `auto`.
  tool_body: { tool_choice: required }

- name: lmstudio
  protocol: chat
  base_url: http://localhost:1234/v1
  key_env: LM_API_TOKEN
  key_optional: true
  smallest_cap: 1
  concurrency: 1
  # It refuses a named tool.
  tool_body: { tool_choice: required }
  lacks:
    json_object: it takes only `json_schema` and `text` as formats

- name: sim
  protocol: chat
  base_url: http://simulator.invalid/v1
  model: schemaprobe-simulator
  keyless: true
  smallest_cap: 1
