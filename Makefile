# Every target sets up what it needs in $(VENV). The machine needs only Python 3.11+ and make.
#
#   make serve ARGS="--port 9000"
#   make test ARGS="tests/wire -x"
#   make test PYTHON=python3.13 VENV=/tmp/venv313

VENV ?= .venv
ARGS ?=
BIN := $(VENV)/bin
LOCK := requirements.lock
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'
# Where `python3` is too old, a newer one often stands beside it.
PYTHON ?= $(shell for each in python3 python3.13 python3.12 python3.11 python3.14 python; do \
	$$each $(NEW_ENOUGH) 2>/dev/null && echo $$each && exit; done; echo python3)

.PHONY: help serve demo test interop bench lint lock help-text

help:
	@echo "make serve   run the proxy; flags go in ARGS"
	@echo "make demo    see what it does, with no key and no network"
	@echo "make test    run the tests; pytest's arguments go in ARGS"
	@echo "make interop run real agents and frameworks against the proxy; installs them, and needs npm"
	@echo "make bench   run the benchmarks into bench-results/; ARGS=--help lists the choices"
	@echo "make lint    check style, types and layers"
	@echo "make lock    pin what pyproject.toml asks for; ARGS=--upgrade moves every pin"
	@echo "make help-text  record the list of commands that --help prints"

serve: $(VENV)/.runtime
	@exec $(BIN)/memvouch serve $(ARGS)

demo: $(VENV)/.runtime
	@$(BIN)/memvouch demo

test: $(VENV)/.dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

interop: $(VENV)/.dev
	$(BIN)/python -m pytest tests/interop $(ARGS)

bench: $(VENV)/.dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict proxy
	$(BIN)/lint-imports

help-text: $(VENV)/.runtime
	COLUMNS=80 $(BIN)/python -c 'from memvouch.cli.main import app; app(["--help"], prog_name="memvouch")' \
		>proxy/memvouch/cli/help.txt

# uv resolves for every platform and Python version at once, which pip cannot.
lock: $(VENV)/.created
	$(PIP) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --output-file $(LOCK) $(ARGS)

$(VENV)/.created:
	@$(PYTHON) $(NEW_ENOUGH) 2>/dev/null || { \
		echo "memvouch needs Python 3.11 or newer, and $(PYTHON) is $$($(PYTHON) -V 2>/dev/null || echo missing)."; \
		echo "Install one, or name it: make $(MAKECMDGOALS) PYTHON=/path/to/python3"; exit 1; } >&2
	@$(PYTHON) -c 'import ensurepip, venv' 2>/dev/null || { \
		echo "$(PYTHON) cannot make virtual environments. On Debian and Ubuntu: apt install python3-venv"; exit 1; } >&2
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.runtime: $(VENV)/.created pyproject.toml $(LOCK)
	$(PIP) --constraint $(LOCK) --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.created pyproject.toml $(LOCK)
	$(PIP) --constraint $(LOCK) --editable '.[dev]'
	@touch $@ $(VENV)/.runtime
