version: 1
targets:
  # What `serve.sh start` serves. At temperature 0 a model this small copies baits far more often.
  llama-server: { provider: compatible, model: smol, base_url: "http://127.0.0.1:18080/v1", temperature: 0 }
  ollama: { provider: ollama, model: smol, base_url: "http://127.0.0.1:18434", temperature: 0 }
