PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

# WeasyPrint looks for Homebrew's Pango here.
ifeq ($(shell uname),Darwin)
WITH_PANGO := DYLD_FALLBACK_LIBRARY_PATH=$(shell brew --prefix)/lib
endif

.PHONY: demo run test lint format test-full test-postgresql benchmark benchmark-postgresql migration lock

demo: .venv/installed
	@sh .ci/system-packages pdf
	$(WITH_PANGO) $(BIN)/esr demo $(ARGS)

run: .venv/installed
	@sh .ci/system-packages pdf
	$(WITH_PANGO) $(BIN)/esr serve $(ARGS)

test: lint
	@sh .ci/system-packages pdf browser
	$(WITH_PANGO) $(BIN)/pytest -n 2 -m "not full" $(ARGS)

# What is slow, or needs real data, a pretrained model or another server. Here a skip is a failure.
test-full: .venv/models-installed .oidc-provider/installed
	@sh .ci/system-packages pdf browser nginx postgresql postfix
	@sh .ci/verapdf
	$(WITH_PANGO) $(BIN)/pytest -n 2 -m full --no-skips $(ARGS)

# The tests of everything that touches the database, again, on a throwaway PostgreSQL server.
test-postgresql: .venv/installed
	@sh .ci/system-packages pdf postgresql
	$(WITH_PANGO) $(BIN)/pytest -n 2 --postgresql --no-skips -m "not full or hosts" \
		$(addprefix tests/,api cli jobs services web workflow) $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .

benchmark: .venv/models-installed
	$(WITH_PANGO) $(BIN)/python -m benchmarks $(ARGS)

benchmark-postgresql: .venv/installed
	@sh .ci/system-packages postgresql
	$(WITH_PANGO) $(BIN)/python -m benchmarks.on_postgresql $(ARGS)

# After a change to app/models: make migration MESSAGE="Add payments"
migration: .venv/installed
	$(BIN)/python -m app.cli.migration "$(MESSAGE)"

lock: .venv/installed
	$(BIN)/uv pip compile --quiet --universal --no-header --upgrade \
		pyproject.toml --group dev --output-file requirements.txt

.venv/installed: requirements.txt pyproject.toml
	@echo "Installing the pinned requirements into .venv"
	@test -x $(BIN)/pip || { sh .ci/system-packages venv && $(PYTHON) -m venv .venv; }
	$(BIN)/pip install --quiet uv
	$(INSTALL) --requirement requirements.txt --editable .
	@touch $@

.venv/models-installed: .venv/installed
	$(INSTALL) --constraint requirements.txt --editable ".[models]"
	@touch $@

.oidc-provider/installed: .ci/oidc-provider
	sh .ci/oidc-provider
