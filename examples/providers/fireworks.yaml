# Fireworks, as reported. Its keywords and schema limits are not known. Not a measurement.
max_unstreamed_tokens: 4096
show_reasoning: true
