- id: schemaprobe-check
  name: schemaprobe check
  description: Holds JSON schemas to the limits that were measured for your endpoints
  entry: schemaprobe check
  language: rust
  files: (^|/)schemas/.*\.(json|ya?ml)$
  require_serial: true
