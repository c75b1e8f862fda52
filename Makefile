VERSION := $(shell cat .python-version)
CORES ?= 8
BIN := .venv/bin
# A uv before 0.9 knows no finished release of Python 3.14, so it counts as missing.
FETCHED_UV := $(if $(shell uv --version 2>/dev/null | grep -v '^uv 0\.[0-8]\.'),,.uv/bin/uv)
UV := $(or $(FETCHED_UV),uv)
# Where Python may not store bytecode, as in many containers, each job would compile torch anew.
INSTALL := $(UV) pip install --compile-bytecode --python $(BIN)/python
VENV_VERSION := $(BIN)/python -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null

.PHONY: study test lint format benchmark pins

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

pins: | $(FETCHED_UV)
	$(UV) run --no-project --python $(VERSION) envs/pin.py

# Debian's Python may lack either venv or pip, so both are tried. They run outside this folder,
# where pyenv would read .python-version and refuse to start any other Python.
.uv/bin/uv:
	@echo "Installing uv into .uv"
	@uv=$$(grep '^uv==' envs/dev.txt) folder=$$PWD/.uv; cd /; \
	{ python3 -m venv "$$folder" && "$$folder/bin/python" -m pip install --quiet $$uv; } \
	|| python3 -m pip install --quiet --upgrade --target "$$folder" $$uv \
	|| { echo "Error: Install uv (https://docs.astral.sh/uv/), then run make again."; exit 1; }

# A .venv that is of another Python, or no longer starts, is made anew.
ifneq ($(shell $(VENV_VERSION)),$(VERSION))
.PHONY: .venv/pyvenv.cfg
endif
.venv/pyvenv.cfg: | $(FETCHED_UV)
	@echo "Building .venv on Python $(VERSION)"
	@$(UV) venv --quiet --clear --seed --python "$(or $(PYTHON),$(VERSION))" .venv \
	|| { echo "Error: Install Python $(VERSION) if uv could not, or move .venv if it is in the way."; exit 1; }
	@[ "$$($(VENV_VERSION))" = $(VERSION) ] \
	|| { echo "Error: PYTHON=$(PYTHON) is not Python $(VERSION). Leave PYTHON unset."; exit 1; }

# immutables goes first, so that a missing compiler shows before torch's gigabytes are downloaded.
.venv/requirements.installed: envs/requirements.txt pyproject.toml .venv/pyvenv.cfg | $(FETCHED_UV)
	@$(INSTALL) --quiet --constraints $< immutables || { \
	echo "Error: Snakemake's immutables did not install. It needs the network, a C compiler and" \
	"Python's headers: see docs/install.md."; exit 1; }
	$(INSTALL) --requirements $< --editable .
	@touch $@

.venv/%.installed: envs/%.txt .venv/requirements.installed | $(FETCHED_UV)
	$(INSTALL) --no-deps --requirements $<
	@touch $@
