# A tag such as v1.2.3 builds, tests and releases. A run by hand only builds and tests.
# Nothing goes to a registry unless the repository variable PUBLISH_TO_PYPI or PUBLISH_TO_NPM is `true`.
# Both use trusted publishing, so name this workflow and the job's environment in the registry's settings.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # Building one wheel from the sdist shows that the sdist is complete.
          - { platform: linux-x64, runner: ubuntu-24.04, flags: --sdist }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    steps:
      # The embedded specs must be the same bytes on Windows.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - name: Compare the tag with Cargo.toml
        if: github.event_name == 'push'
        run: |
          grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml ||
            { echo "::error::The tag $GITHUB_REF_NAME is not the version in Cargo.toml."; exit 1; }
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: "1.95"
          manylinux: "2_28"
          args: --out dist ${{ matrix.flags }}
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: dist
          if-no-files-found: error

  package:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          pattern: "*64"
          path: built
      - name: Put each wheel's binary in an npm tarball
        run: |
          binaries=()
          for folder in built/*; do
            unzip -p "$folder"/*.whl '*.data/scripts/schemaprobe*' > "$folder/binary"
            binaries+=("${folder#built/}=$folder/binary")
          done
          node npm/pack.mjs dist "${binaries[@]}"
          cp built/*/schemaprobe-* dist
          cd dist
          sha256sum schemaprobe-* > SHA256SUMS
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist

  smoke:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - name: The wheel finds a fault in a pydantic model
        working-directory: examples/app
        run: |
          python -m pip install pydantic
          python -m pip install --no-index --only-binary :all: --find-links ../../dist schemaprobe
          status=0
          schemaprobe check --python models --profile openai || status=$?
          [ "$status" = 1 ]
          python -m pip uninstall --yes schemaprobe
      - name: The npm package runs on the simulator
        id: npm
        run: |
          tarball=$(echo dist/schemaprobe-"$PLATFORM"-*.tgz)
          echo "tarball=$tarball" >> "$GITHUB_OUTPUT"
          mkdir user && cd user && npm init --yes
          npm install --offline ../dist/schemaprobe-[0-9]*.tgz "../$tarball"
          node_modules/.bin/schemaprobe run --tag quick --target sim
        env:
          PLATFORM: ${{ matrix.platform }}
      - name: The Action installs and runs it
        uses: ./
        with:
          from: ${{ steps.npm.outputs.tarball }}
          args: validate builtin
      - run: schemaprobe --version

  release:
    needs: smoke
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  pypi:
    needs: release
    if: vars.PUBLISH_TO_PYPI == 'true'
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - run: rm dist/*.tgz dist/SHA256SUMS
      - uses: pypa/gh-action-pypi-publish@release/v1

  # npm takes a trusted publisher only for a package that exists, so publish the first version by hand.
  npm:
    needs: release
    if: vars.PUBLISH_TO_NPM == 'true'
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      # The launcher goes last, so that it never names a package that is not there yet.
      - run: for tarball in ./dist/schemaprobe-*64-*.tgz ./dist/schemaprobe-[0-9]*.tgz; do npm publish "$tarball"; done
