PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint mutants fuzz bench soak install install-dev clean

demo: $(VENV)/.installed
	$(BIN)/bj-tourney round-robin examples/players.toml

# The first two lines compile once what every command and every worker would compile for itself.
# Many tests mostly wait, so six workers pay even on two cores. Each takes whole files, so that no
# module's fixture is made twice. Numpy's threads would only spin.
test: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q blackjack
	-PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --collect-only >/dev/null
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 6 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.4.10 ci --error-on-warnings

mutants: $(VENV)/.installed-dev
	$(BIN)/python -m tests.mutants $(ONLY)

fuzz: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto --timeout 0 --hypothesis-profile long tests/fuzz

bench: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q blackjack
	$(BIN)/python -m benchmarks $(ONLY)

soak: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q blackjack
	$(BIN)/python -m benchmarks.soak $(WITH)

install: $(VENV)/.installed

install-dev: $(VENV)/.installed-dev

clean:
	rm -rf $(VENV) build dist .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"bj-tourney needs Python 3.11 or later. Name one: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); exit 1; }

# An editable install compiles nothing, and players start thousands of times.
$(VENV)/.installed: pyproject.toml blackjack/version.py | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q blackjack
	@touch $@

# pip would compile on one core, and much that never runs.
$(VENV)/.installed-dev: pyproject.toml blackjack/version.py | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[dev]'
	-$(BIN)/python -m compileall -q -j 0 -x 'site-packages/(mypyc?|.*/tests)/' blackjack $(VENV)/lib
	@touch $(VENV)/.installed $@
