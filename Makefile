PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo run test lint format test-full benchmark migration lock

demo: .venv/installed
	@sh .ci/system-packages pdf
	$(BIN)/esr demo $(ARGS)

run: .venv/installed
	@sh .ci/system-packages pdf
	$(BIN)/esr serve $(ARGS)

test: lint
	@sh .ci/system-packages pdf browser
	$(BIN)/pytest -n 2 -m "not full" $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .

benchmark: .venv/installed
	$(BIN)/python -m benchmarks $(ARGS)

# After a change to app/models: make migration MESSAGE="Add payments"
migration: .venv/installed
	$(BIN)/python -m app.cli.migration "$(MESSAGE)"

lock: .venv/installed
	$(BIN)/uv pip compile --quiet --universal --no-header --python-version 3.11 \
		pyproject.toml --group dev --output-file requirements.txt

.venv/installed: requirements.txt pyproject.toml
	@echo "Installing the pinned requirements into .venv"
	@test -x $(BIN)/pip || { sh .ci/system-packages venv && $(PYTHON) -m venv .venv; }
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --requirement requirements.txt --editable .
	@touch $@
