# On every commit: no key, no network, no cost.
# Replace OWNER and TAG with the repository and the release that you take schemaprobe from.
name: schemaprobe gate

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/schemaprobe@TAG
      - run: schemaprobe validate
      - run: schemaprobe check schemas --format github
      - run: schemaprobe run specs builtin --tag fast --target prod --out fast
