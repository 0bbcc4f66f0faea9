PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint

run: .venv/installed
	$(BIN)/nsad app

test: .venv/installed
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/installed: requirements.txt requirements-dev.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements-dev.txt -e .
	touch $@
