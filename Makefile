# Every target makes its own environment in .venv. It needs only make and Python 3.11 or later.

PYTHON ?= $(shell for python in python3 python3.11 python3.12 python3.13 python3.14 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
VENDOR := kg/doors/web/static/vendor
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist worksteal

.PHONY: help demo test test-slow soak conformance bench bench-recall generate vendor lint bytecode

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1:\2/p' Makefile | awk -F: '{ printf "make %-13s %s\n", $$1, $$2 }'

demo: .venv/with-all ## Serve a small team memory on port 8710
	$(BIN)/kg demo $(ARGS)

test: .venv/with-test bytecode ## Run the tests
	$(PYTEST) $(ARGS)

test-slow: .venv/with-test tests/clients/comunica/node_modules bytecode ## Run the full-size checks, and property tests with all their examples
	$(PYTEST) -m "slow or hypothesis" $(ARGS)

soak: .venv/with-test bytecode ## Kill a busy server 100 times, and check what it holds
	$(BIN)/python -m pytest -m slow --capture=no tests/soak $(ARGS)

conformance: .venv/with-conformance bytecode ## Run the W3C SPARQL tests against kg and the bare Oxigraph server
	$(BIN)/python -m tests.conformance $(ARGS)

bench: .venv/with-all .venv-memoose/bin/memoose bytecode ## Measure speed and memory, beside Memoose and the bare Oxigraph server
	$(BIN)/python -m benchmarks $(ARGS)

bench-recall: .venv/with-all bytecode ## Measure how much evidence recall finds in three public sets
	$(BIN)/python -m benchmarks recall_quality

.venv-memoose/bin/memoose:
	$(PYTHON) -m venv .venv-memoose
	.venv-memoose/bin/python -m pip install --disable-pip-version-check memoose==0.6.0

generate: .venv/with-all ## Write the files that derive from the operation table
	$(BIN)/python -m kg.doors.generate

vendor: ## Fetch the workbench's libraries again, with npm
	@packs=$$(mktemp -d) && trap 'rm -r "$$packs"' EXIT && \
	grep -v '^#' kg/doors/web/static/vendor/SOURCES.txt | while read package file target; do \
		pack=$$(npm pack --silent --pack-destination "$$packs" $$package) && mkdir -p $(VENDOR)/$${target%/*} && \
		tar -xzOf "$$packs/$$pack" package/$$file > $(VENDOR)/$$target || exit; \
	done

lint: .venv/with-lint ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

# Tests start kg hundreds of times. Where Python may not cache bytecode, each start would compile it all.
bytecode: | $(BIN)/pip
	@$(BIN)/python -m compileall -q kg

# Each stamp says that the extra of its name is installed.
.venv/with-all .venv/with-test .venv/with-conformance .venv/with-lint: .venv/with-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing kg[$*] into .venv. The first time takes a minute or two."
	@$(INSTALL) '.[$*]'
	@touch $@

# Without npm, or with a Node older than 22, Comunica's test is skipped.
tests/clients/comunica/node_modules: tests/clients/comunica/package.json
	-npm install --no-package-lock --no-audit --no-fund --prefix $(@D) && touch $@

$(BIN)/pip:
	$(or $(PYTHON),$(error kg needs Python 3.11 or later. Install it, or name it with PYTHON=/path/to/python)) -m venv .venv
