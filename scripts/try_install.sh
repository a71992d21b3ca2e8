#!/usr/bin/env bash
# Installs dmw into a new environment outside the checkout, and runs the README's example there.
# Usage: scripts/try_install.sh PYTHON SOURCE, where SOURCE is a wheel, an sdist or a git URL.
set -euo pipefail
python=$1 source=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cp "$(dirname "$0")/../README.md" "$scratch"
"$python" -m venv "$scratch/venv"
path=$scratch/venv/bin
# A wheel must need no compiler.
[[ $source == *.whl ]] || path=$path:$PATH
PATH=$path "$scratch/venv/bin/pip" install --quiet --disable-pip-version-check "$source"

cd "$scratch"
PATH=$path venv/bin/python -m doctest README.md
echo "$(venv/bin/dmw --version) works on $(venv/bin/python --version), from $source"
