version: 1

check:
  gates:
    - python: [models]
      node: [tools.mjs]
      profiles: [openai, anthropic, gemini, ollama]
