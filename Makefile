PYTHON ?= python3
CORES ?= 8
BIN := .venv/bin

.PHONY: study test lint format benchmark

study: .venv/requirements.installed
	$(BIN)/snakemake --cores $(CORES)

test: .venv/dev.installed
	$(BIN)/pytest $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

format: .venv/dev.installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile workflow
	$(BIN)/narrative-layers schema > workflow/schemas/config.schema.json

benchmark: .venv/benchmark.installed
	$(BIN)/python benchmarks/run.py $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11+: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/%.installed: envs/%.txt envs/requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r envs/requirements.txt -r $<
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
