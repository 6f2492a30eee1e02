# `make` builds the course. Every target sets up what it needs, in .venv/ and the user's cache.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: course preview test lint newest bench constraints clean

course: .venv/installed
	$(BIN)/labsheet build

preview: .venv/installed
	$(BIN)/labsheet preview

test: .venv/installed-dev
	$(BIN)/python tests/equipment.py
	$(BIN)/labsheet check
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Builds the course on the newest Python, with the newest libraries.
newest: .venv/installed
	$(BIN)/python tests/newest.py

bench: .venv/installed-dev
	$(BIN)/python tests/equipment.py
	$(BIN)/python -m bench.run $(ARGS)

# Pins what is installed now.
constraints: .venv/installed-dev
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

clean:
	rm -rf _site .labsheet .venv

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "labsheet needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing labsheet and its libraries into .venv/ (about a minute, once)"
	@$(INSTALL) -e .
	@$(BIN)/python -m compileall -q analysis/labstats report
	@touch $@

.venv/installed-dev: .venv/installed
	@echo "Installing the test tools into .venv/"
	@$(INSTALL) -e '.[dev]'
	@touch $@
