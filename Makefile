PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: api demo lint lowest quick test

demo: .venv/installed
	$(BIN)/jamscope demo --open

api: .venv/installed
	$(BIN)/python docs/write_api.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

quick: lint
	$(BIN)/pytest -m "not slow"

test: lint
	$(BIN)/pytest

# The quick tests again, with the lowest version of each package that pyproject.toml allows.
lowest: .venv-lowest/installed
	.venv-lowest/bin/pytest -m "not slow"

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv .venv-lowest
	grep -oE '[]a-z0-9[-]+>=[0-9.]+' pyproject.toml | sed -E 's/\[.*\]//; s/>=/==/' > $@.txt
	.venv-lowest/bin/python -m pip install --quiet --constraint $@.txt --editable ".[dask,dev,jax,onnx,serve]"
	.venv-lowest/bin/python -m pip install --quiet --constraint constraints.txt --no-deps pytorch-ood
	touch $@

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@echo "Installing jamscope in .venv; the first time takes a few minutes."
	$(INSTALL) --editable ".[jax,serve]"
	touch $@

# libmr builds only against the NumPy and Cython that are already there. Without a C++ compiler it
# does not build at all: its test is then skipped, except in CI. pytorch-ood's detectors are tested
# without torchvision, which only its data sets and models need.
.venv/installed-dev: .venv/installed
	$(INSTALL) --editable ".[dask,dev,jax,onnx,serve]"
	$(INSTALL) --no-deps pytorch-ood
	$(INSTALL) --no-build-isolation libmr || test -z "$$CI"
	touch $@
