#!/usr/bin/env bash
# Serves SmolLM2-135M-Instruct as `smol` from llama-server and Ollama, on 127.0.0.1 only.
# Needs Linux, micromamba, curl, ps and setsid. Writes nothing outside DIR.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: serve.sh start [DIR [LLAMA_PORT [OLLAMA_PORT]]]   install what is missing, start what is down
       serve.sh stop [DIR]                               stop the servers that were started from DIR
DIR defaults to .local-model at the top of the repository, and the ports to 18080 and 18434.
THREADS sets each server's threads (default 1). With RESTART=1, a server that dies is started again.
END
  exit 2
}

case ${1:-}:$# in
  start:[1-4] | stop:[12]) action=$1 ;;
  *) usage ;;
esac
here=$(cd "$(dirname "$0")" && pwd)
dir=${2:-$here/../../.local-model}
if [ "$action" = stop ] && [ ! -d "$dir" ]; then exit 0; fi

mkdir -p "$dir"
dir=$(cd "$dir" && pwd)
llama_port=${3:-18080}
ollama_port=${4:-18434}
threads=${THREADS:-1}
llama=$dir/llama-env/bin/llama-server
ollama=$dir/ollama-env/bin/ollama
weights=https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main

say() { echo "[${SECONDS}s] $*" >&2; }
fail() { say "$*"; exit 1; }

# A recorded id may since have gone to another program, so the path must match as well.
alive() {
  [ -f "$dir/$1.pid" ] && [[ $(ps -ww -o args= -p "$(cat "$dir/$1.pid")") == *"$dir/$1-env/bin/"* ]]
}

# The ids of a server and its children: programs from our install, in the session we gave it.
members() {
  [ -f "$dir/$1.pid" ] || return 0
  ps -ww -o pid=,args= -s "$(cat "$dir/$1.pid")" |
    awk -v path="$dir/$1-env/bin/" 'index($0, path) { print $1 }' || true
}

# Also collects the runner that a crashed Ollama leaves behind.
halt() {
  local pid
  for pid in $(members "$1"); do kill "$pid" 2>/dev/null || true; done
  for _ in $(seq 25); do
    [ -n "$(members "$1")" ] || break
    sleep 0.2
  done
  for pid in $(members "$1"); do kill -9 "$pid" 2>/dev/null || true; done
  rm -f "$dir/$1.pid"
}

ask() { curl -s --noproxy '*' -m 2 -o /dev/null "$@"; }

# launch NAME PORT HEALTH_PATH COMMAND...
launch() {
  local name=$1 port=$2 url=http://127.0.0.1:$2$3
  shift 3
  if ! alive "$name"; then
    halt "$name"
    if ask "$url"; then fail "port $port is in use by another program; choose another for $name"; fi
    # shellcheck disable=SC2016
    [ -z "${RESTART:-}" ] || set -- bash -c 'while :; do "$@"; sleep 0.2; done' supervise "$@"
    HOME=$dir/home setsid "$@" >>"$dir/$name.log" 2>&1 </dev/null &
    echo $! >"$dir/$name.pid"
  fi
  for _ in $(seq 300); do
    sleep 0.2
    if ask -f "$url"; then
      say "$name is up"
      return
    fi
    kill -0 "$(cat "$dir/$name.pid")" 2>/dev/null || break
  done
  tail -20 "$dir/$name.log" >&2
  fail "$name does not answer on port $port"
}

# Runs a command quietly, and shows the end of its output if it fails.
logged() {
  HOME=$dir/home "$@" >>"$dir/create.log" 2>&1 && return
  tail -5 "$dir/create.log" >&2
  exit 1
}

# Each server has its own prefix: in a shared one, Ollama loads llama.cpp's libggml and segfaults.
install_server() {
  command -v micromamba >/dev/null || fail "micromamba is not installed; it is needed to install $2"
  micromamba create -q -y -r "$dir/mamba" -p "$dir/$1-env" -c conda-forge "$2"
}

build_model() {
  local file converted
  for file in config.json generation_config.json model.safetensors special_tokens_map.json \
    tokenizer.json tokenizer_config.json; do
    [ -s "$dir/hf/$file" ] && continue
    curl -fsSL --retry 2 -o "$dir/hf/$file.part" "$weights/$file"
    mv "$dir/hf/$file.part" "$dir/hf/$file"
  done
  say "model downloaded"
  # Ollama converts safetensors without torch, but labels the pre-tokenizer "default", which
  # splits JSON punctuation wrongly. Quantizing corrects the label.
  echo "FROM ./hf" >"$dir/Modelfile"
  logged "$ollama" create raw -f "$dir/Modelfile"
  converted=$(HOME=$dir/home "$ollama" show raw --modelfile | sed -n 's/^FROM //p')
  logged "$dir/llama-env/bin/llama-quantize" --override-kv tokenizer.ggml.pre=str:smollm \
    "$converted" "$dir/smol.part" q8_0
  mv "$dir/smol.part" "$dir/smol.gguf"
  logged "$ollama" rm raw
  say "model converted"
}

# Ollama refuses tools unless the template reads them, and learns from it how a call is written.
register_model() {
  cat >"$dir/Modelfile" <<END
FROM ./smol.gguf
TEMPLATE """{{- range .Tools }}<|im_start|>system
A function to call: {{ .Function.Name }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<call>{{ range .ToolCalls -}}
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{- end }}</call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
SYSTEM You are a helpful AI assistant named SmolLM, trained by Hugging Face
PARAMETER stop <|im_end|>
PARAMETER num_thread $threads
END
  logged "$ollama" create smol -f "$dir/Modelfile"
  # A prompt that fills the usual context takes long to read; one that fills this does not.
  echo "PARAMETER num_ctx 512" >>"$dir/Modelfile"
  logged "$ollama" create smol-512 -f "$dir/Modelfile"
}

if [ "$action" = stop ]; then
  halt llama
  halt ollama
  exit
fi

mkdir -p "$dir/home" "$dir/hf"
[ -x "$llama" ] || install_server llama 'llama.cpp=9222=cpu*'
[ -x "$ollama" ] || install_server ollama 'ollama=0.24.0=cpu*'

export OLLAMA_HOST=127.0.0.1:$ollama_port OLLAMA_MODELS=$dir/models OLLAMA_NO_CLOUD=1 OLLAMA_KEEP_ALIVE=-1
launch ollama "$ollama_port" /api/version "$ollama" serve
[ -s "$dir/smol.gguf" ] || build_model
register_model

launch llama "$llama_port" /health "$llama" -m "$dir/smol.gguf" --alias smol \
  --chat-template-file "$here/chat.jinja" \
  --host 127.0.0.1 --port "$llama_port" -c 4096 -t "$threads" --offline
echo "llama-server http://127.0.0.1:$llama_port/v1  Ollama http://127.0.0.1:$ollama_port  model smol"
