PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint bench

demo: .venv/installed
	$(BIN)/python -m sample runs/demo
	$(BIN)/skyaid analyze runs/demo/composed-fly-over.mp4 --out runs/demo/search --video --overwrite
	$(BIN)/skyaid analyze runs/demo/composed-first-aid.mp4 --out runs/demo/assist --mode assist --video --overwrite
	@echo "Open runs/demo/search/report.html and runs/demo/assist/report.html in a browser."

test: lint
	$(BIN)/pytest

lint: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m loadtests.bench

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-for-tests: pyproject.toml training/pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[test,hub]' --editable training
	touch $@ .venv/installed
