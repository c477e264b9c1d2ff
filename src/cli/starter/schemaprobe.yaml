# yaml-language-server: $schema=specs/config.schema.json
# The endpoints that `--target NAME` can measure. `--target sim`, the simulator, needs no entry.
version: 1
targets:
  prod:
    provider: openai
    model: gpt-4o-mini
    api_key_env: OPENAI_API_KEY  # the variable's name; a key never goes in this file
    rate: { concurrency: 4, rpm: 300 }
    # With your prices, in US dollars per million tokens, `plan` shows costs and `--max-usd` works.
    # price: { input: 0.15, output: 0.60 }

  # Any server that speaks chat completions:
  # local:
  #   provider: compatible
  #   base_url: http://127.0.0.1:8080/v1
  #   model: my-model
