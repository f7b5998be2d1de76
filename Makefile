PYTHON ?= python3
BIN := .venv/bin
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo test lint bench

demo: .venv/installed
	$(BIN)/footwise demo

test: .venv/installed .venv/node_modules/axe-core
	$(BIN)/pytest -n auto -m "not realtime"
	$(BIN)/pytest -m realtime

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The reports' accessibility audit. Without npm, that one test skips.
.venv/node_modules/axe-core: | .venv/installed
	-npm install --silent --no-save --prefix .venv axe-core@4.14.1

# SOURCES names videos to time; without it, a rendered walk is used.
bench: .venv/installed .venv-yardstick/installed
	$(BIN)/footwise bench --yardstick .venv-yardstick/bin/python $(SOURCES)

.venv-yardstick/installed:
	$(PYTHON) -m venv .venv-yardstick
	.venv-yardstick/bin/pip install --quiet opencv-contrib-python-headless
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[device,workstation,dev]"
	touch $@
