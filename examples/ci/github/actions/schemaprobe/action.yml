name: Install schemaprobe
description: Builds schemaprobe once for each revision, and puts it on the path

inputs:
  repository:
    description: The git URL that you take schemaprobe from
    default: https://git.example.com/schemaprobe.git
  revision:
    description: The commit to build
    default: REPLACE-WITH-A-COMMIT

runs:
  using: composite
  steps:
    - id: cache
      uses: actions/cache@v4
      with:
        path: ~/.cargo/bin/schemaprobe
        key: schemaprobe-${{ runner.os }}-${{ inputs.revision }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --git "$REPOSITORY" --rev "$REVISION" schemaprobe
      env:
        REPOSITORY: ${{ inputs.repository }}
        REVISION: ${{ inputs.revision }}
