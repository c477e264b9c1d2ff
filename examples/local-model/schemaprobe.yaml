version: 1
targets:
  # What `serve.sh start` serves. For an Ollama of your own, name its model and remove `base_url`.
  local:
    provider: ollama
    model: smol
    base_url: http://127.0.0.1:18434
    rate: { concurrency: 1 }
