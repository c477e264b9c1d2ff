# Each quarter: measure the limits again on three machines, and propose the new boundaries file.
name: schemaprobe sweeps

on:
  schedule:
    - cron: "43 4 1 1,4,7,10 *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  measure:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/schemaprobe
      # Writing to reports/ lets each sweep start from the committed boundary.
      - run: schemaprobe run builtin:limits builtin:keywords --target prod --shard "$SHARD/3" --max-usd 10
        env:
          SHARD: ${{ matrix.shard }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: reports/journal.jsonl
          retention-days: 7

  propose:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/schemaprobe
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      # A failure or a regression is what the pull request is there to show; only exit 2 stops it.
      - run: |
          cp reports/boundaries.json old.json
          schemaprobe merge shards/* || [ $? -ne 2 ]
          schemaprobe diff old.json reports/boundaries.json --format markdown > drift.md || [ $? -ne 2 ]
      - run: |
          branch="boundaries-$GITHUB_RUN_ID"
          git switch -c "$branch"
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m 'Measure the schema boundaries again' reports/boundaries.json
          git push origin "$branch"
          gh pr create --head "$branch" --title 'Schema boundaries, measured again' --body-file drift.md
        env:
          GH_TOKEN: ${{ github.token }}
