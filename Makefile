PYTHON ?= python3
BIN = .venv/bin

.PHONY: lab dashboard test lint notebooks

lab: .venv/installed
	$(BIN)/mixlab lab $(ARGS)

dashboard: .venv/installed
	$(BIN)/mixlab dashboard $(ARGS)

test: .venv/installed
	$(BIN)/pytest --nbval $(ARGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: .venv/installed
	$(BIN)/python -c "from mixlab.course.notebooks import refresh; refresh()"

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	touch $@
