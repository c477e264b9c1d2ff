version: 1
targets:
  # What `serve.sh start` serves. For a server of your own, change `model` and `base_url`.
  ollama: &local
    provider: ollama
    model: smol
    base_url: http://127.0.0.1:18434
    # A model this small then copies baits far more often.
    temperature: 0
    # On a CPU, requests that are sent together only slow each other down.
    rate: { concurrency: 1 }
  llama-server: { <<: *local, provider: compatible, base_url: "http://127.0.0.1:18080/v1" }
