#!/usr/bin/env bash
# Gets the binary for the GitHub Action (action.yml) and for the pre-commit hook (.pre-commit-hooks.yaml).
# It must run on macOS's bash 3.2 and in Git Bash too.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
version=$(sed -n '/^version = /{s/^[^"]*"\([^"]*\)".*/\1/p;q;}' "$root/Cargo.toml")
name=schemaprobe
case $(uname -s) in
  Linux) system=linux ;;
  Darwin) system=darwin ;;
  MINGW* | MSYS*) system=win32 name=schemaprobe.exe ;;
  *) system=$(uname -s) ;;
esac
case $(uname -m) in
  x86_64) platform=$system-x64 ;;
  aarch64 | arm64) platform=$system-arm64 ;;
  *) platform=$system-$(uname -m) ;;
esac

say() { echo "schemaprobe: $*" >&2; }
fail() { say "$*"; exit 2; }

download() { curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --output "$2" --url "$1"; }

# The binary is made ready in $scratch and then moved, so a failed install leaves nothing to run.
begin() {
  mkdir -p "$1"
  folder=$(cd "$1" && pwd)
  scratch=$(mktemp -d "$folder/partial.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
}

finish() {
  mv -f "$scratch/$name" "$folder/$name"
  rm -rf "$scratch"
}

# verify FILE SHA256 SOURCE
verify() {
  local found
  found=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1")
  found=${found%% *}
  [ "$found" = "$(tr A-F a-f <<<"$2")" ] || fail "Nothing was installed, because the SHA-256 of $3 is $found and should be $2."
}

# unpack FILE SOURCE: fails unless that gives a program which runs here.
unpack() {
  case ${2%%[?#]*} in
    *.whl) unzip -p "$1" "*.data/scripts/$name" ;;
    *.tgz) tar -xzOf - "package/$name" <"$1" ;;
    *) cat "$1" ;;
  esac >"$scratch/$name" && chmod +x "$scratch/$name" && "$scratch/$name" --version >/dev/null
}

# from_release REPOSITORY_URL: fails if there is no build for this machine, and exits if a checksum is wrong.
from_release() {
  # This is the platform's npm tarball, which needs only tar.
  local release=$1/releases/download/v$version asset=schemaprobe-$platform-$version.tgz sum
  download "$release/SHA256SUMS" "$scratch/sums" || return
  sum=$(awk -v asset="$asset" '$2 == asset { print $1 }' "$scratch/sums")
  [ -n "$sum" ] && download "$release/$asset" "$scratch/download" || return
  verify "$scratch/download" "$sum" "$asset"
  unpack "$scratch/download" "$asset"
}

# from_input SOURCE SHA256
from_input() {
  local file=$1
  case $1 in
    http://* | https://*)
      [ -n "$2" ] || fail "The input 'from' is a URL, so give the file's checksum in the input 'sha256'."
      file=$scratch/download
      download "$1" "$file" || fail "$1 could not be downloaded."
      ;;
    *) [ -f "$1" ] || fail "There is no file $1." ;;
  esac
  if [ -n "$2" ]; then verify "$file" "$2" "$1"; fi
  unpack "$file" "$1" || fail "$1 gave no schemaprobe that runs on $platform."
}

action() {
  begin "$RUNNER_TEMP/schemaprobe-bin"
  if [ -n "$INPUT_FROM" ]; then
    from_input "$INPUT_FROM" "$INPUT_SHA256"
  elif [ -n "$INPUT_SHA256" ]; then
    fail "The input 'sha256' is the checksum of the input 'from', which is not set."
  elif [ -z "$ACTION_REPOSITORY" ]; then
    fail "A local copy of the Action has no release. Name a wheel or a binary in the input 'from'."
  else
    from_release "$GITHUB_SERVER_URL/$ACTION_REPOSITORY" ||
      fail "No build of v$version for $platform could be had from the releases of $ACTION_REPOSITORY." \
        "Call the Action at a release's tag, or name a wheel or a binary in the input 'from'."
  fi

  # xargs splits at spaces and honours quotes, but expands and runs nothing.
  local word words=()
  if [[ $INPUT_ARGS == *[![:space:]]* ]]; then
    xargs printf '%s\0' <<<"$INPUT_ARGS" >"$scratch/words" || fail "The input 'args' has a quote that is not closed."
    while IFS= read -r -d '' word; do words+=("$word"); done <"$scratch/words"
  fi
  finish
  # On Windows $folder is in Git Bash's form, which other shells cannot read.
  echo "$RUNNER_TEMP/schemaprobe-bin" >>"$GITHUB_PATH"
  say "Installed $("$folder/$name" --version)."
  if [ "${#words[@]}" -gt 0 ]; then exec "$folder/$name" "${words[@]}"; fi
}

# During a commit, git's variables can point at the user's repository, so ours is named.
own_git() { git --git-dir="$root/.git" "$@"; }

# A later commit has the same version in Cargo.toml as the release before it, but other code.
is_released() {
  local tags
  tags=$(own_git ls-remote origin "refs/tags/v$version" "refs/tags/v$version^{}") &&
    [[ $tags == *"$(own_git rev-parse HEAD)"* ]]
}

# Prints the web address of the repository that pre-commit cloned, and fails if that is a folder.
origin_url() {
  local url
  url=$(own_git config remote.origin.url | sed -E '
    s#(\.git)?/*$##
    s#^ssh://([^@/]*@)?([^:/]+)(:[0-9]+)?/#https://\2/#
    s#^[^@/]+@([^:/]+):/?#https://\1/#')
  [[ $url == http://* || $url == https://* ]] && echo "$url"
}

from_source() {
  local missing="No release build of this revision could be had for $platform"
  command -v cargo >/dev/null ||
    fail "$missing, and there is no cargo to build one. Set 'rev' to a release's tag, or put schemaprobe or cargo on the PATH."
  local notice="$missing, so cargo builds it. This takes several minutes, once."
  say "$notice"
  # pre-commit holds a hook's output back until the hook ends.
  if [ -n "${PRE_COMMIT:-}" ]; then { printf '\nschemaprobe: %s\n' "$notice" >/dev/tty; } 2>/dev/null || true; fi
  # From our own folder, so that the user's rust-toolchain.toml does not apply.
  (cd "$root" && cargo install --quiet --locked --path . --root "$scratch" --target-dir "$scratch/target") ||
    fail "cargo could not build schemaprobe."
  mv -f "$scratch/bin/$name" "$scratch/$name"
}

hook() {
  if command -v schemaprobe >/dev/null; then exec schemaprobe "$@"; fi
  # pre-commit keeps one clone for each revision, so this is a cache for each revision too.
  local cache=$root/target/hook url
  if [ ! -x "$cache/$name" ]; then
    begin "$cache"
    { url=$(origin_url) && is_released && from_release "$url"; } || from_source
    finish
  fi
  exec "$cache/$name" "$@"
}

case ${1:-} in
  action) action ;;
  hook) hook "${@:2}" ;;
  *) fail "Run this as 'install.sh action' or 'install.sh hook ARGUMENT...'." ;;
esac
