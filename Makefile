# Needs Python 3.11 or later and a Rust toolchain. Everything else goes into .venv.
PYTHON ?= python3
export VIRTUAL_ENV := $(CURDIR)/.venv
BIN := $(VIRTUAL_ENV)/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint wheel bench develop

demo: develop
	$(BIN)/python examples/demo.py

test: develop .venv/test.installed
	cargo test --locked
	$(BIN)/pytest

lint: develop .venv/lint.installed
	cargo fmt --check
	cargo clippy --locked --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest dmw._core

wheel: .venv/build.installed
	$(BIN)/maturin build --release --out dist

# For example: make bench ARGS="pair pdist --data ~/data"
bench: develop .venv/bench.installed
	$(BIN)/python -m benches $(ARGS)

develop: .venv/build.installed
	$(BIN)/maturin develop --release --quiet

.venv/%.installed: pyproject.toml | .venv
	$(BIN)/pip install --quiet --group $*
	touch $@

.venv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
