PYTHON ?= python3
BIN := .venv/bin
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
TORCH := $(shell grep -o 'torch==[0-9.]*' pyproject.toml)$(if $(filter Linux,$(shell uname)),+cpu)
export ORT_DISABLE_TELEMETRY := 1

.PHONY: demo training test lint bench

demo: .venv/installed
	$(BIN)/footwise demo

training: .venv/training

test: .venv/training .venv/node_modules/axe-core
	$(BIN)/pytest -n auto -m "not realtime"
	$(BIN)/pytest -m realtime

lint: .venv/training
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

# PyTorch comes first and alone, as its CPU build: on Linux, PyPI's is a CUDA build of several GB.
.venv/training: .venv/installed
	$(BIN)/pip install --quiet --no-deps --retries 1 --extra-index-url $(TORCH_INDEX) "$(TORCH)"
	$(BIN)/pip install --quiet -e ".[training]"
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[device,workstation,dev]"
	touch $@
