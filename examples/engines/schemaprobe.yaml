version: 1
targets:
  # What engines.py serves. It works on one request at a time, and gives up on one after 20 s.
  xgrammar: &engine
    provider: compatible
    model: xgrammar
    base_url: http://127.0.0.1:23000/v1
    rate: { concurrency: 1 }
    timeout: 30s
  llguidance: { <<: *engine, model: llguidance }
  outlines: { <<: *engine, model: outlines }
