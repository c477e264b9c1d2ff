# Set these CI/CD variables: OPENAI_API_KEY, and PUSH_TOKEN (a project access token with the api and
# write_repository scopes). Add two schedules: a weekly one with PROBE=corpus, and a quarterly one with PROBE=sweeps.
variables:
  # The address of a release's wheel for your runners, and its checksum from that release's SHA256SUMS.
  SCHEMAPROBE_WHEEL: https://git.example.com/OWNER/schemaprobe/releases/download/vVERSION/schemaprobe-VERSION-py3-none-manylinux_2_28_x86_64.whl
  SCHEMAPROBE_SHA256: REPLACE-WITH-THE-CHECKSUM

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

default:
  image: python:3.13
  before_script:
    - pip install "$SCHEMAPROBE_WHEEL#sha256=$SCHEMAPROBE_SHA256"

# On every commit: no key, no network, no cost.
gate:
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule"
  script:
    - schemaprobe validate
    - schemaprobe check schemas --format junit > check.xml
    - schemaprobe run specs builtin --tag fast --target prod --out fast
  artifacts:
    when: always
    reports:
      junit: [check.xml, fast/junit.xml]

# When a prompt or a schema changes, and weekly.
corpus:
  rules:
    - if: $PROBE == "corpus"
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: ["specs/**/*", "schemas/**/*", "prompts/**/*", schemaprobe.yaml, schemaprobe.lock]
  script:
    - schemaprobe run specs --skip-tag fast --target prod --regressions-only --max-usd 2
  artifacts:
    when: always
    reports:
      junit: reports/junit.xml

# Each quarter, on three machines. Writing to reports/ lets each sweep start from the committed boundary.
measure:
  rules:
    - if: $PROBE == "sweeps"
  parallel: 3
  script:
    - schemaprobe run builtin:limits builtin:keywords --target prod --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --max-usd 10
  after_script:
    - mkdir -p "shards/$CI_NODE_INDEX" && cp reports/journal.jsonl "shards/$CI_NODE_INDEX/"
  allow_failure:
    exit_codes: [1, 3]
  artifacts:
    when: always
    expire_in: 1 week
    paths: [shards]

propose:
  rules:
    - if: $PROBE == "sweeps"
  needs: [measure]
  script:
    - cp reports/boundaries.json old.json
    # A failure or a regression is what the merge request is there to show; only shards that cannot be merged stop it.
    - schemaprobe merge shards/* || [ $? -ne 2 ]
    - schemaprobe diff old.json reports/boundaries.json --format markdown > drift.md || true
    - branch="boundaries-$CI_PIPELINE_ID"
    - git -c user.name="$GITLAB_USER_NAME" -c user.email="$GITLAB_USER_EMAIL" commit -m 'Measure the schema boundaries again' reports/boundaries.json
    - git push "https://oauth2:$PUSH_TOKEN@$CI_SERVER_HOST/$CI_PROJECT_PATH.git" "HEAD:refs/heads/$branch"
    - >-
      curl --fail -sS -H "PRIVATE-TOKEN: $PUSH_TOKEN" "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests"
      -d "source_branch=$branch" -d "target_branch=$CI_DEFAULT_BRANCH"
      --data-urlencode 'title=Schema boundaries, measured again' --data-urlencode description@drift.md
  artifacts:
    when: always
    paths: [reports/boundaries.json, drift.md]
