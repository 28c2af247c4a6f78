PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test lint bench bench-product

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: setup
	$(BIN)/python serving/demo.py

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: setup
	$(BIN)/pip install --quiet --editable ".[bench]"
	$(BIN)/python -m benchmarks.models

bench-product: setup
	$(BIN)/python -m benchmarks.interfaces
	$(BIN)/python -m benchmarks.scale
