#!/usr/bin/env bash
# Runs the built-in pack against a model on this machine.
set -euo pipefail

usage() {
  cat <<'END'
usage: run.sh [ARGS...]                  start a small model on llama-server and Ollama, and probe both
       run.sh --ollama MODEL [ARGS...]   probe MODEL on the Ollama that you already run
ARGS go to `schemaprobe run`, for example: --only 'limits/depth'

SCHEMAPROBE               the binary to use (default: build it with cargo)
OLLAMA_HOST               where your Ollama listens (default 127.0.0.1:11434)
LLAMA_PORT, OLLAMA_PORT   ports for the servers that this script starts (default 18080, 18434)
END
}

here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)

own_model=
case ${1:-} in
  -h | --help) usage; exit ;;
  --ollama)
    if [[ ${2:--} == -* ]]; then usage >&2; exit 2; fi
    own_model=$2
    shift 2
    ;;
esac

if [ -n "${SCHEMAPROBE:-}" ]; then
  schemaprobe=("$SCHEMAPROBE")
else
  schemaprobe=(cargo run --release --manifest-path "$root/Cargo.toml" --)
fi

# probe FOLDER TARGET URL [ARGS...]
probe() {
  local defaults=()
  [[ " ${*:4}" == *" --timeout"* ]] || defaults+=(--timeout 15s)
  # On a CPU, requests sent together only slow each other down, and then time out.
  [[ " ${*:4}" == *" --concurrency"* ]] || defaults+=(--concurrency 1)
  [[ " ${*:4}" == *" --out"* ]] || defaults+=(--out "$root/.local-model/reports/$1")
  "${schemaprobe[@]}" run builtin --target "$2" --base-url "$3" ${defaults[@]+"${defaults[@]}"} "${@:4}"
}

if [ -n "$own_model" ]; then
  # Like Ollama itself, take a URL, HOST:PORT or a bare host.
  url=${OLLAMA_HOST:-127.0.0.1}
  [[ $url == *://* || $url =~ :[0-9]+$ ]] || url=$url:11434
  [[ $url == *://* ]] || url=http://$url
  probe own-ollama "ollama:$own_model" "$url" "$@"
  exit
fi

llama_port=${LLAMA_PORT:-18080}
ollama_port=${OLLAMA_PORT:-18434}
trap '"$here/serve.sh" stop "$root/.local-model"' EXIT
"$here/serve.sh" start "$root/.local-model" "$llama_port" "$ollama_port"

# A failed probe on one server is a finding, and no reason to skip the other. Bad usage and Ctrl-C are.
status=0
note() {
  case $1 in
    1) status=1 ;;
    3) [ "$status" = 1 ] || status=3 ;;
    *) exit "$1" ;;
  esac
}
probe llama-server llama-server "http://127.0.0.1:$llama_port/v1" --config "$here/schemaprobe.yaml" "$@" || note $?
probe ollama ollama "http://127.0.0.1:$ollama_port" --config "$here/schemaprobe.yaml" "$@" || note $?
exit "$status"
