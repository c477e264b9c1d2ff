- id: schemaprobe-check
  name: schemaprobe check
  description: Holds JSON schemas to the limits that were measured for your endpoints
  entry: scripts/install.sh hook check
  language: script
  files: (^|/)schemas/.*\.(json|ya?ml)$
  require_serial: true
