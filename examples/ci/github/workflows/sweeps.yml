# Each quarter: measure the limits again on three machines, and propose the new boundaries file.
# Needs "Allow GitHub Actions to create and approve pull requests", under Settings > Actions > General.
# Replace OWNER and TAG with the repository and the release that you take schemaprobe from.
name: schemaprobe sweeps

on:
  schedule:
    - cron: "43 4 1 1,4,7,10 *"
  workflow_dispatch:

permissions:
  contents: read

env:
  GIT_AUTHOR_NAME: github-actions[bot]
  GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
  GIT_COMMITTER_NAME: github-actions[bot]
  GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com

jobs:
  # The workflow's token cannot read that setting, so the pull request is opened before anything is paid for.
  open:
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    outputs:
      branch: ${{ steps.open.outputs.branch }}
      number: ${{ steps.open.outputs.number }}
    steps:
      - uses: actions/checkout@v4
      - id: open
        run: |
          branch="boundaries-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          git switch -c "$branch"
          git commit --allow-empty -m 'Start to measure the schema boundaries'
          git push origin "$branch"
          if ! url=$(gh pr create --head "$branch" --title 'Schema boundaries, being measured' \
            --body "The results will come from $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"); then
            echo '::error::Nothing was measured. Check that Actions may create pull requests, under Settings > Actions > General.'
            git push origin --delete "$branch"
            exit 1
          fi
          printf 'branch=%s\nnumber=%s\n' "$branch" "${url##*/}" >> "$GITHUB_OUTPUT"
        env:
          GH_TOKEN: ${{ github.token }}

  measure:
    needs: open
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/schemaprobe@TAG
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
    needs: [open, measure]
    if: ${{ !cancelled() && needs.open.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ needs.open.outputs.branch }}
      - uses: OWNER/schemaprobe@TAG
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      # A failure or a regression is what the pull request is there to show; only shards that cannot be merged stop it.
      - run: |
          cp reports/boundaries.json old.json
          schemaprobe merge shards/* || [ $? -ne 2 ]
          schemaprobe diff old.json reports/boundaries.json --format markdown > drift.md || true
      - uses: actions/upload-artifact@v4
        with:
          name: boundaries
          path: |
            reports/boundaries.json
            drift.md
          overwrite: true
      - run: |
          git commit --allow-empty -m 'Measure the schema boundaries again' reports/boundaries.json
          git push origin HEAD
          gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/pulls/$NUMBER" \
            -f title='Schema boundaries, measured again' -F body=@drift.md
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ needs.open.outputs.number }}
