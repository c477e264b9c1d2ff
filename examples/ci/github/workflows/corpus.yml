# When a prompt or a schema changes, and weekly: your own specs, against the committed results.
# Replace OWNER and TAG with the repository and the release that you take schemaprobe from.
name: schemaprobe corpus

on:
  pull_request:
    paths: [specs/**, schemas/**, prompts/**, schemaprobe.yaml, schemaprobe.lock]
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: schemaprobe-corpus-${{ github.ref }}
  cancel-in-progress: true

jobs:
  corpus:
    # A fork's pull request gets no secrets.
    if: github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/schemaprobe@TAG
      - run: schemaprobe run specs --skip-tag fast --target prod --regressions-only --max-usd 2
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: always()
        run: cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: corpus
          path: reports/junit.xml
