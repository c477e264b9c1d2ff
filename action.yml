name: schemaprobe
description: Puts schemaprobe on the PATH, and optionally runs it

inputs:
  args:
    description: >-
      Arguments to run it with, such as `check --format github`. Quotes keep words together; variables and
      wildcards are not expanded. If empty, it is only installed.
    default: ""
  from:
    description: >-
      The path or URL of a wheel, a platform's npm tarball or a binary. If empty, it comes from the release
      whose version is in Cargo.toml at the ref that the Action was called at.
    default: ""
  sha256:
    description: The checksum of `from`. A URL needs one.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/scripts/install.sh" action
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_SHA256: ${{ inputs.sha256 }}
