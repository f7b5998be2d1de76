PYTHON ?= python3
BIN := .venv/bin
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/footwise demo

test: .venv/installed
	$(BIN)/pytest -n auto -m "not realtime"
	$(BIN)/pytest -m realtime

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[device,workstation,dev]"
	touch $@
