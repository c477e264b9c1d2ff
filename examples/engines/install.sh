#!/usr/bin/env bash
# Makes a Python environment with the three grammar engines that engines.py serves: about 160 MB, with no torch.
set -euo pipefail

if [ $# != 1 ] || [[ $1 == -* ]]; then
  echo "usage: install.sh VENV" >&2
  exit 2
fi

python3 -m venv "$1"
pip=("$1/bin/pip" install -q --disable-pip-version-check)
# jsonschema-rs and PyYAML are for scripts/engine_check.py.
"${pip[@]}" llguidance==1.9.1 outlines-core==0.2.14 apache-tvm-ffi==0.1.16 numpy pydantic jsonschema-rs==0.66.1 pyyaml
# --no-deps leaves out torch and transformers.
"${pip[@]}" --no-deps xgrammar==0.2.9
